import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setEnv } from '../../support/machine.js';
import { Project } from '../../support/project.js';
import { call, edit, read, shell, write } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const DOT_ENV = 'PORT=3000\nAPI_TOKEN=made-up-7c41e9b2a6\n';
const security = { isolation: 'off' };

describe("the replica's own path, without a sandbox", () => {
  it('is not shown by read or search in an ignored file, nor staged by an edit of one', async () => {
    const project = new Project({ '.gitignore': 'out/\n' });
    project.write('out/kept', `root=${project.cwd}\n`);
    const { model, draftOf } = await afterRun({
      security,
      project,
      script: [
        shell('echo "root=$PWD" > out/made; echo "mode=a" >> out/made'),
        read('out/made'),
        call('search', { pattern: 'root=', path: 'out' }),
        call('search', { pattern: project.cwd, path: 'out' }),
        edit('out/made', 'mode=a', 'mode=b'),
      ],
    });
    const [, shown, found, foundByPath] = model.results();
    assert.ok(shown.includes(`root=${project.cwd}\n`), shown);
    assert.equal(found.split(`root=${project.cwd}`).length, 3, found);
    assert.equal(foundByPath, found);
    assert.equal(await draftOf('out/made'), `root=${project.cwd}\nmode=b\n`);
  });

  it("is in no hunk after a command replaces the start of the user's path", async () => {
    const project = new Project({});
    project.write('run.sh', `cd "${project.cwd}/bin"\n`);
    setEnv({ XDG_CACHE_HOME: path.join(project.parent, 'cache') });
    const script = [shell(`sed -i 's|${project.parent}|$HOME|' run.sh`)];
    const { draftOf } = await afterRun({ security, project, script });
    assert.equal(await draftOf('run.sh'), 'cd "$HOME/a project/bin"\n');
  });

  it('is in no hunk after a command replaces a word of it', async () => {
    const project = new Project({ other: 'tiller\n' });
    project.write('run.sh', `cd "${project.cwd}"; tiller\n`);
    const { model, pending } = await afterRun({
      security,
      project,
      script: [shell('sed -i s/tiller/bush/g run.sh other')],
    });
    assert.deepEqual(await pending(), ['modified other']);
    assert.match(model.results()[0], /Use edit or write.*: run\.sh\]/);
  });

  it('does not replace ~ in text that a command writes', async () => {
    const project = new Project({});
    setEnv({ HOME: project.parent });
    const text = 'cd ~/a\\ project\ncd "$HOME/a project"\n';
    const script = [shell(`cd ~/a\\ project && cat > README <<'EOF'\n${text}EOF`)];
    const { draftOf, before } = await afterRun({ security, project, script });
    assert.deepEqual([await draftOf('README'), project.snapshot()], [text, before]);
  });

  it('takes the place of ~ and $HOME wherever a shell may expand them', async () => {
    const project = new Project({});
    project.write('run.sh', `cd "${project.cwd}"\n`);
    setEnv({ HOME: project.parent });
    const script = [
      shell(`sed -i 's|${project.cwd}|$HOME/a project|' run.sh`),
      shell(`sh -c 'touch "$HOME/a project/a"'`),
      shell(`cat <<'EOF' | sh\ntouch ~/a\\ project/b\nEOF`),
      shell(`echo "$(tee ~/a\\ project/c)"`),
      shell(`cat <<'EOF' > ~/a\\ project/d\nit's text\nEOF`),
      shell(`echo 'text' > "$HOME/a project/e" # it's ~/a\\ project`),
    ];
    const { draftOf, pending, before } = await afterRun({ security, project, script });
    assert.deepEqual(project.snapshot(), before);
    assert.deepEqual([await draftOf('run.sh'), (await pending()).length], ['cd "$HOME/a project"\n', 6]);
  });
});

describe('a package beside the workspace, without a sandbox', () => {
  const SOURCE = '../libs/one/cache/index.js';
  const withPackage = () =>
    new Project({
      notes: 'notes\n',
      '.gitignore': 'node_modules\n',
      'node_modules/one': { link: '../../libs/one' },
      '../libs/one/package.json': '{}',
      [SOURCE]: 'mine\n',
    });

  it('keeps its files when a command puts a link to its real folder in the place of the copy', async () => {
    const project = withPackage();
    const script = [shell(`rm -r ../libs; ln -s '${project.parent}/libs' ../libs`), shell('echo new > ../libs/one/a')];
    const { ino } = fs.statSync(project.at(SOURCE));
    await afterRun({ security, project, script });
    assert.deepEqual(fs.readdirSync(project.at('../libs/one')).sort(), ['cache', 'package.json']);
    assert.equal(fs.statSync(project.at(SOURCE)).ino, ino);
  });

  it('is not changed through the real path that commands print for it, and the model is told', async () => {
    const project = withPackage();
    const real = path.join(project.parent, 'libs/one');
    const script = [shell('cd node_modules/one; pwd -P'), shell(`cd '${real}' && echo new > cache/index.js`)];
    const { model } = await afterRun({ security, project, script });
    assert.equal(model.results()[0], `${real}\n[exit code 0]`);
    assert.equal(fs.readFileSync(project.at(SOURCE), 'utf8'), 'mine\n');
    assert.ok(model.results()[1].endsWith(`are dropped: ${SOURCE}]`), model.results()[1]);
  });

  for (const target of ['../libs/one/notes', '../notes']) {
    it(`takes no file out of the draft that is moved to ${target}`, async () => {
      const { model, pending } = await afterRun({
        security,
        project: withPackage(),
        script: [shell(`mv notes ${target}`)],
      });
      assert.deepEqual(await pending(), []);
      assert.ok(model.results()[0].endsWith(`are dropped: ${target}, notes]`), model.results()[0]);
    });
  }

  it("has the user's path in a hunk, also where only one file of it is linked", async () => {
    const project = new Project({ settings: { link: '../libs/settings' }, '../libs/settings': 'a\n' });
    const { draftOf } = await afterRun({ security, project, script: [shell('realpath settings > where')] });
    assert.equal(await draftOf('where'), `${project.parent}/libs/settings\n`);
  });

  it('is found once the draft names it, in a manifest at any depth', async () => {
    const project = new Project({ '../one/Cargo.toml': 'one\n', '../two/Cargo.toml': 'two\n' });
    project.write('crates/a/Cargo.toml', 'two = { path = "../../../two" }\n');
    const script = [
      write('Cargo.toml', 'one = { path = "../one" }\n'),
      shell('cat ../one/Cargo.toml ../two/Cargo.toml'),
    ];
    const { model } = await afterRun({ security, project, script });
    assert.equal(model.results()[1], 'one\ntwo\n[exit code 0]');
  });
});

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`everyday commands, with isolation ${isolation}`, () => {
    it('keep a new .env for later commands, and do not send the model to a tool that refuses it', async () => {
      const { model } = await afterRun({
        security,
        files: { '.gitignore': '.env\n', '.env.example': 'PORT=1\n' },
        script: [shell('cp .env.example .env'), shell('cat .env')],
      });
      assert.match(model.results()[0], /tell the user.*: \.env\]$/i);
      assert.equal(model.results()[1], 'PORT=1\n[exit code 0]');
    });

    it('put no made-up value into a hunk by way of an ignored file and edit', async () => {
      const { model, pending } = await afterRun({
        security,
        files: { '.gitignore': '.env\nlocal\n', '.env': DOT_ENV, local: 'mode=a\n' },
        script: [shell('cat .env >> local'), edit('local', 'mode=a', 'mode=b')],
      });
      assert.deepEqual(await pending(), [], model.results()[1]);
    });

    it('are not said to change an ignored file or a file of secrets that they write again with the same bytes', async () => {
      const script = [shell('sed -i s/old/new/ .env local a; chmod 600 .env')];
      const { model } = await afterRun({
        security,
        files: { '.gitignore': 'local\n', local: '', '.env': DOT_ENV, a: 'old\n' },
        script,
      });
      assert.equal(model.results()[0], '[exit code 0]\n[Changed in the draft: a]');
    });

    it('keep a removal beside a lock file that .tillerignore lists', async () => {
      const { pending } = await afterRun({
        security,
        files: { '.tillerignore': 'yarn.lock\n', 'yarn.lock': 'a\n', old: 'old\n' },
        script: [shell('rm old; echo b > yarn.lock')],
      });
      assert.deepEqual(await pending(), ['deleted old']);
    });

    it("keep what a package manager does to its own clones, and a repository's installs", async () => {
      const clones = ['deps/plug', '.terraform/modules/net', 'vendor/acme/log', 'mine'];
      const written = [
        ...clones.slice(0, -1).map((clone) => `${clone}/a`),
        'mine/__pycache__/a',
        'mine/node_modules/a',
      ];
      const files = { '.gitignore': 'deps\n.terraform\nvendor\nmine\n', 'mix.exs': '', 'vendor/autoload.php': '' };
      const project = new Project({ ...files, ...Object.fromEntries(clones.map((clone) => [`${clone}/a`, 'old\n'])) });
      for (const clone of clones) project.git('init', '-q', clone);
      const script = [
        shell(`mkdir mine/__pycache__ mine/node_modules; echo new | tee ${written.join(' ')}`),
        shell(`cat ${written.join(' ')}`),
      ];
      const { model } = await afterRun({ security, project, script });
      assert.equal(model.results()[1], `${'new\n'.repeat(written.length)}[exit code 0]`);
    });
  });
}

describe('a .tillerignore at the top of the repository', () => {
  for (const git of [true, false]) {
    it(`closes its paths in a workspace that is ${git ? 'a tracked' : 'an untracked'} subfolder`, async () => {
      const files = { '.tillerignore': '/web/private/\n', 'web/private/plan': 'the plan\n', 'web/a': 'open\n' };
      const project = new Project(files, { git });
      project.git('init', '-q');
      const script = [read('a'), read('private/plan'), call('search', { pattern: 'plan' }), shell('cat private/plan')];
      const { model } = await afterRun({ project, cwd: project.at('web'), script });
      assert.match(model.results()[0], /open/);
      assert.doesNotMatch(model.results().join(), /the plan/);
    });
  }

  it('is named as the cause if it keeps the workspace itself from commands', async () => {
    const project = new Project({ '.tillerignore': 'web/\n', 'web/a': 'open\n' }, { git: true });
    const { model } = await afterRun({ project, cwd: project.at('web'), script: [read('a'), shell('ls')] });
    assert.match(model.results()[0], /open/);
    assert.match(model.results()[1], /\.tillerignore of the repository lists web/);
  });
});
