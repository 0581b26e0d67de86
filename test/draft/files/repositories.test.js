import assert from 'node:assert/strict';
import fs from 'node:fs';
import { cleanUpReplicas } from '../../../src/index.js';
import { setEnv } from '../../support/machine.js';
import { Project, scratchFolder } from '../../support/project.js';
import { edit, read, say, shell } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';
import { needsSandbox } from '../../support/systems.js';

const COMMIT = 'git -c user.name=T -c user.email=t@example.com commit -qam Draft';

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`git in a replica, with isolation ${isolation}`, () => {
    it('works in a nested repository and a submodule, and writes to neither', async () => {
      const library = new Project({ f: 'library\n' }, { git: true });
      const project = new Project({ '.gitignore': 'nested\n' }, { git: true });
      project.git('-c', 'protocol.file.allow=always', 'submodule', 'add', library.cwd, 'module');
      project.commit('Add the module');
      project.git('clone', library.cwd, 'nested');
      const inEach = (command) => shell(`for d in module nested; do (cd $d; ${command}); done`);
      const script = [
        shell('git status -s'),
        inEach('git log --format=%s; git remote'),
        inEach(`echo x > f; ${COMMIT}`),
      ];
      const { model, before, pending } = await afterRun({ security, project, script });
      assert.deepEqual(model.results().slice(0, 2), ['[exit code 0]', 'Begin\norigin\nBegin\norigin\n[exit code 0]']);
      assert.deepEqual([project.snapshot(), await pending()], [before, ['modified module/f']]);
    });

    it('works in a worktree, and says that a commit is only in the replica', async () => {
      const project = new Project({ f: 'a\n' }, { git: true });
      const cwd = `${project.parent}/worktree`;
      project.git('worktree', 'add', '-b', 'side', cwd);
      const script = [edit('f', 'a', 'b'), shell('git branch --show-current; git status -s'), shell(COMMIT)];
      const { model, before, pending } = await afterRun({ security, project, cwd, script });
      assert.equal(model.results()[1], 'side\n M f\n[exit code 0]');
      assert.match(model.results()[2], /exists only in the draft's copy.*handoff/);
      assert.deepEqual([project.snapshot(), await pending()], [before, ['modified f']]);
    });

    it('works in a subfolder, whose commands reach the rest of the repository but cannot change it', async () => {
      const project = new Project({ '.gitignore': '*.log\n', shared: 'shared\n', 'app/f': 'a\n' }, { git: true });
      const script = [
        edit('f', 'a', 'b'),
        shell('cat ../shared; git status -s'),
        shell('echo x | tee ../shared out.log new'),
      ];
      const { model, before, pending } = await afterRun({ security, project, cwd: project.at('app'), script });
      assert.equal(model.results()[1], 'shared\n M f\n[exit code 0]');
      assert.deepEqual([project.snapshot(), await pending()], [before, ['modified f', 'added new']]);
    });

    it("follows the user's switch of branch, with the draft on top", async () => {
      const project = new Project({ f: 'one\n\ntwo\n' }, { git: true });
      const look = shell('git branch --show-current; cat f');
      const { session, model } = await afterRun({
        security,
        project,
        script: [edit('f', 'two', 'TWO'), look, say('Done.'), look],
      });
      project.git('switch', '-c', 'other');
      project.write('f', 'ONE\n\ntwo\n');
      project.commit('Shout');
      await session.run('Look.', { mode: 'quick' });
      assert.equal(model.results()[2], 'other\nONE\n\nTWO\n[exit code 0]');
    });
  });
}

describe("a replica's size", () => {
  const large = 'x'.repeat(50_000);
  const files = {
    '.gitignore': 'target\ndata\n.env\n',
    '.env': 'KEY\n',
    'target/old': large,
    'data/set': large,
    'node_modules/dep': large,
  };

  it('is kept down by starting a build folder empty and leaving out data, and both sides are told', async () => {
    const { model, eventsOf } = await afterRun({
      files,
      replicaBudgetBytes: 20_000,
      security: { isolation: 'off' },
      script: [
        shell('find . -type f | LC_ALL=C sort; mkdir target; echo 1 > target/new'),
        shell('ls target'),
        read('data/set'),
      ],
    });
    assert.match(
      model.results()[0],
      /^\.\/\.env\n\.\/\.gitignore\n\.\/node_modules\/dep\n\[exit code 0\]\n.*too large to copy.*\n.*too large/,
    );
    assert.equal(model.results()[1], 'new\n[exit code 0]');
    assert.match(model.results()[2], /^1\txxx/);
    assert.deepEqual(
      eventsOf('left-out')[0]
        .paths.map(({ path, kind }) => `${kind} ${path}`)
        .sort(),
      ['build target', 'data data'],
    );
  });

  it('lets the build folder persist from check to check', async () => {
    const { session } = await openSession({ files, replicaBudgetBytes: 20_000 });
    const command = 'test -e target/built || { mkdir -p target; touch target/built; false; }';
    assert.equal((await session.verify({ command })).outcome, 'failed');
    assert.equal((await session.verify({ command })).outcome, 'passed');
  });

  it('binds the data read-only under bubblewrap', async () => {
    await needsSandbox('bubblewrap');
    const { model, project, before } = await afterRun({
      files,
      replicaBudgetBytes: 20_000,
      script: [shell('wc -c < data/set; rm data/set')],
    });
    assert.match(model.results()[0], /50000\n.*Read-only|Read-only.*\n50000/);
    assert.deepEqual(project.snapshot(), before);
  });

  it('is given back by a clean-up, unless the replica is in use or was used lately', async () => {
    // The clean-up reaches every root that the home folder links to, and other tests have replicas there.
    const own = scratchFolder();
    setEnv({ HOME: own, LOCALAPPDATA: own });
    await cleanUpReplicas({ home: own });
    const { session, project } = await afterRun({ files, script: [shell('true')] });
    const { home } = project;
    assert.equal(await cleanUpReplicas({ home }), 0);
    await session.dispose();
    assert.equal(await cleanUpReplicas({ home, idleMs: 60_000 }), 0);
    assert.ok((await cleanUpReplicas({ home })) > 150_000);
    assert.match((await afterRun({ project, script: [shell('cat .env')] })).model.results()[0], /^KEY/);
  });

  it('drops, and undoes, a change that is too large for the draft', async () => {
    const script = [shell('head -c 68000000 /dev/zero | tee huge > a'), shell('ls; cat a')];
    const { model, pending } = await afterRun({ files: { a: 'small\n' }, script });
    assert.match(model.results()[0], /these changes are dropped: a, huge/);
    assert.deepEqual([model.results()[1], await pending()], ['a\nsmall\n[exit code 0]', []]);
  });
});

describe('a replica that is not bound', () => {
  it('has scripts, editable installs and the PATH that lead to itself', async () => {
    const project = new Project({ value: 'old\n', '.gitignore': 'env\n' });
    project.write('env/bin/show', {
      executable: `#!/bin/sh\ncat '${project.at('value')}'; echo '${project.cwd}-other' >/dev/null\n`,
    });
    project.write('env/lib/site-packages/app.pth', `${project.at('value')}\n`);
    const { PATH } = process.env;
    process.env.PATH = `${project.at('env/bin')}:${PATH}`;
    try {
      const script = [edit('value', 'old', 'new'), shell('show; cat "$(cat env/lib/site-packages/app.pth)"')];
      const { model } = await afterRun({ project, security: { isolation: 'off' }, script });
      assert.equal(model.results()[1], 'new\nnew\n[exit code 0]');
    } finally {
      process.env.PATH = PATH;
    }
  });

  it('is made again if a command removes it, and no deletion is staged', async () => {
    const script = [shell('rm -r "$PWD"'), shell('cat a')];
    const { model, pending, project } = await afterRun({ files: { a: 'a\n' }, security: { isolation: 'off' }, script });
    assert.deepEqual(
      [model.results()[1], await pending(), fs.readdirSync(project.cwd)],
      ['a\n[exit code 0]', [], ['a']],
    );
  });
});
