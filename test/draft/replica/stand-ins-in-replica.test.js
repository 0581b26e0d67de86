import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Replica } from '../../../src/draft/replica/replica.js';
import { WindowFolders } from '../../../src/draft/files/window-folders.js';
import { canBind } from '../../../src/exec/bind.js';
import { Home } from '../../../src/store/home.js';
import { afterTest } from '../../support/clean-up.js';
import { Project } from '../../support/project.js';
import { say, shell } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const SECRET = 'made-up-7c41e9b2a6';
const REVERSED = [...SECRET].reverse().join('');
const DOT_ENV = `PORT=3000\nAPI_TOKEN=${SECRET}\nDATABASE_URL=postgres://app:${SECRET}@db.example.test/app\n`;

function assertHidden(model) {
  assert.ok(!model.results().join().includes(REVERSED), model.results().join('\n'));
}

/** The files of the model's replicas that hold the secret. */
function keptSecrets(project) {
  const { stdout } = spawnSync('grep', ['-rlF', SECRET, new Home(project.cwd, project.home).replicas]);
  return String(stdout)
    .split('\n')
    .filter((file) => /\/w[bu]\d\//.test(file));
}

for (const isolation of ['auto', 'off']) {
  const security = { isolation };

  describe(`secrets in the model's replica, with isolation ${isolation}`, () => {
    it('are made up at any depth, keep their keys and harmless values, and are real for a check', async () => {
      const names = ['.env', 'deploy/eu/.env', 'app/.env.local', 'build/.env'];
      const files = { '.gitignore': 'deploy/\nbuild/\n', ...Object.fromEntries(names.map((name) => [name, DOT_ENV])) };
      const show = shell('cat deploy/eu/.env');
      const script = [shell(`rev ${names.join(' ')}`), show, say('Done.'), show];
      const { model, pending, session, project } = await afterRun({ security, files, git: true, script });
      project.write('deploy/eu/.env', DOT_ENV);
      await session.run('Again.', { mode: 'quick' });
      assertHidden(model);
      assert.match(model.results()[1], /^PORT=3000\nAPI_TOKEN=([\w-]{18})\n.*app:\1@db.example.test\/app\n/);
      assert.deepEqual([model.results()[2], await pending(), keptSecrets(project)], [model.results()[1], [], []]);
      const command = `test "$(rev ${names.join(' ')} | grep -c ${REVERSED})" = 8`;
      assert.equal((await session.verify({ command })).outcome, 'passed');
    });

    for (const [command, told] of [
      ['echo A=1 >> .env', '.env'],
      ['rm -r deploy', 'deploy/.env'],
      ['cp .env copy.txt', 'copy.txt'],
      ['mv .env settings', '.env, settings'],
      ['grep TOKEN deploy/.env >> notes', 'notes'],
      ['cat notes .env > both; rm notes', 'both, notes'],
      ['mkdir private; echo mine > private/plan', 'private/plan'],
      ['mkdir private; mv notes private/', 'notes, private/notes'],
    ]) {
      it(`are in no hunk after "${command}", which is undone and said to be`, async () => {
        const files = {
          '.gitignore': 'deploy/\n',
          '.tillerignore': 'private/\n',
          'private/plan': 'plan\n',
          notes: 'notes\n',
        };
        const look = shell('find . -type f | sort | xargs cksum');
        const { model, pending, eventsOf } = await afterRun({
          security,
          files: { ...files, '.env': DOT_ENV, 'deploy/.env': DOT_ENV },
          script: [look, shell(command), look],
        });
        const [before, result, after] = model.results();
        assert.ok(result.endsWith(`they are undone: ${told}]`), result);
        assert.equal(eventsOf('tool-result')[1].display.output, result);
        assert.deepEqual([after, await pending()], [before, []]);
      });
    }

    it('do not stand in the way of a template of their keys, a new key or a move of the files beside them', async () => {
      const { pending } = await afterRun({
        security,
        files: { 'old/.env': DOT_ENV, 'old/a': 'A text that no made-up value holds by chance.\n' },
        script: [
          shell('cut -d= -f1 old/.env > .env.example; echo fresh > new.key; mv old new'),
          shell('grep fresh new.key > seen'),
        ],
      });
      assert.deepEqual((await pending()).map((line) => line.split(' ')[1]).sort(), [
        '.env.example',
        'new.key',
        'new/a',
        'old/a',
        'seen',
      ]);
    });

    it('are not reached through a link, wherever it leads', async () => {
      const files = {
        '.gitignore': 'local\n',
        local: DOT_ENV,
        '../shared/prod.env': DOT_ENV,
        '../shared/values': DOT_ENV,
      };
      const project = new Project({ ...files, '.env': { link: 'local' }, 'a/.env': { link: '../../shared/values' } });
      project.write('settings', { link: path.join(project.shared, 'prod.env') });
      project.write('folder', { link: '../shared' });
      const script = [shell('rev .env local a/.env settings folder/prod.env')];
      const { model, pending } = await afterRun({ security, project, script });
      assertHidden(model);
      assert.ok(model.results()[0].match(/0003=TROP/g).length >= 4, model.results()[0]);
      assert.deepEqual(await pending(), []);
    });

    it("are made up in a package manager's settings, which are otherwise ordinary files", async () => {
      const files = { '.npmrc': `//registry.example.test/:_authToken=${SECRET}\n`, 'web/.npmrc': 'fund=false\n' };
      const opened = await afterRun({ security, files, script: [shell('echo audit=false >> web/.npmrc')] });
      assert.deepEqual(await opened.pending(), ['modified web/.npmrc']);
      if (isolation === 'auto' && (await canBind())) assert.deepEqual(keptSecrets(opened.project), []);
    });

    it('leave alone the keys of packages and of committed tests', async () => {
      const names = ['test/fixtures/server.key', 'node_modules/tls/sample.key'];
      const files = {
        '.gitignore': 'node_modules',
        ...Object.fromEntries(names.map((name) => [name, 'sample4f9a81c2d7e3\n'])),
      };
      const { model } = await afterRun({
        security,
        files,
        git: true,
        script: [shell(`cat ${names.join(' ')} | grep -c 'sample4f9a.*e3'`)],
      });
      assert.equal(model.results()[0], '2\n[exit code 0]');
    });
  });

  describe(`a path in .tillerignore, with isolation ${isolation}`, () => {
    it('is missing for commands and there for checks, but installed packages stay unless a rule names one', async () => {
      const { model, session, pending } = await afterRun({
        security,
        files: {
          '.tillerignore': 'private/\rnode_modules/\r*.csv\rnode_modules/inside/\r',
          'app/.tillerignore': 'local',
          ...Object.fromEntries(
            ['private/a', 'app/local', 'b.csv', 'node_modules/dep/c.csv', 'node_modules/inside/d'].map((name) => [
              name,
              'x',
            ]),
          ),
        },
        script: [shell('find . -type f -not -name .tillerignore')],
      });
      assert.deepEqual([model.results()[0], await pending()], ['./node_modules/dep/c.csv\n[exit code 0]', []]);
      assert.equal((await session.verify({ command: 'cat private/a app/local b.csv' })).outcome, 'passed');
    });

    it('leaves nothing in a warm replica once the user lists it', async () => {
      const first = await afterRun({ security, files: { notes: SECRET, a: 'a\n' }, script: [shell('true')] });
      await first.session.dispose();
      const { project } = first;
      project.write('.tillerignore', 'notes');
      const { model, pending } = await afterRun({ security, project, script: [shell('ls; echo b >> a')] });
      assert.match(model.results()[0], /^a\n\[exit/);
      assert.deepEqual([keptSecrets(project), await pending()], [[], ['modified a']]);
    });
  });
}

describe('the real secrets', () => {
  async function leased(project, purpose, leftOut = []) {
    const options = {
      workspace: project.cwd,
      pool: new Home(project.cwd, project.home).replicas,
      store: project.home,
      purpose,
      isBound: false,
    };
    const parts = {
      changes: {},
      events: { show() {} },
      folders: new WindowFolders(project.cwd),
      budget: { leftOut },
    };
    const replica = await Replica.lease(options, parts);
    afterTest(() => replica.release());
    const sync = (terms, overlay = new Map()) => replica.sync(overlay, new AbortController().signal, terms);
    const holds = () =>
      ['.env', 'private']
        .map((name) => path.join(replica.cwd, name))
        .map((file) => fs.existsSync(file) && fs.readFileSync(file, 'utf8').includes(SECRET));
    return { replica, sync, holds };
  }
  const files = { '.env': DOT_ENV, '.tillerignore': 'private', private: SECRET };

  it('are given by one sync, and taken away by the next or by the release', async () => {
    const project = new Project(files);
    const { replica, sync, holds } = await leased(project, 'work');
    await sync({ realSecrets: true });
    assert.deepEqual(holds(), [true, true]);
    await sync();
    assert.deepEqual(keptSecrets(project), []);
    await sync({ realSecrets: true });
    await replica.release();
    assert.deepEqual(keptSecrets(project), []);
  });

  it("are not kept in a check's replica, or in its manifest, after the release", async () => {
    const project = new Project({ '.env': DOT_ENV });
    const { replica, sync } = await leased(project, 'check');
    await sync();
    const found = () =>
      String(spawnSync('grep', ['-rl', SECRET, project.home, new Home(project.cwd, project.home).replicas]).stdout);
    assert.match(found(), /\.env/);
    await replica.release();
    assert.equal(found(), '');
  });

  it("are swapped in a check's replica while what an install made stays", async () => {
    const { replica, sync, holds } = await leased(new Project(files), 'check');
    await sync();
    await replica.swapSecrets(false);
    assert.deepEqual(holds(), [false, false]);
    fs.mkdirSync(path.join(replica.cwd, 'node_modules'));
    await replica.swapSecrets(true);
    assert.deepEqual([...holds(), fs.existsSync(path.join(replica.cwd, 'node_modules'))], [true, true, true]);
  });

  it('that a check wrote into a lasting build folder are not there for a run with stand-ins', async () => {
    const project = new Project({ ...files, '.gitignore': 'target', 'target/old': '' });
    const { replica, sync } = await leased(project, 'check', [{ path: 'target', kind: 'build', bytes: 1 }]);
    const built = path.join(replica.cwd, 'target/app');
    await sync();
    fs.mkdirSync(path.dirname(built));
    fs.writeFileSync(built, SECRET);
    await sync({ realSecrets: false });
    assert.equal(fs.existsSync(built), false);
    await sync();
    assert.equal(fs.readFileSync(built, 'utf8'), SECRET);
  });

  it("are not in git's history for a check that runs with stand-ins", async () => {
    const { replica, sync } = await leased(new Project(files, { git: true }), 'check');
    const isShown = () =>
      String(execFileSync('git', ['show', 'HEAD:.env', 'HEAD:private'], { cwd: replica.cwd })).includes(SECRET);
    for (const realSecrets of [true, false, true]) {
      await sync({ realSecrets });
      assert.equal(isShown(), realSecrets);
    }
    for (const realSecrets of [false, true]) {
      await replica.swapSecrets(realSecrets);
      assert.equal(isShown(), realSecrets);
    }
  });

  it('are made up in text that the user has not saved', async () => {
    const project = new Project({ '.env': '' });
    const { replica, sync } = await leased(project, 'work');
    await sync({}, new Map([['.env', { type: 'file', bytes: Buffer.from(DOT_ENV) }]]));
    assert.match(fs.readFileSync(path.join(replica.cwd, '.env'), 'utf8'), /^PORT=3000/);
    assert.deepEqual(keptSecrets(project), []);
  });

  it('are not kept by a replica whose manifest is of an earlier version', async () => {
    const project = new Project({ '.env': DOT_ENV });
    const folder = path.join(new Home(project.cwd, project.home).replicas, 'wu0');
    execFileSync('mkdir', ['-p', path.join(folder, 't/a project')]);
    for (const file of ['t/a project/.env', 'pack']) fs.writeFileSync(path.join(folder, file), DOT_ENV);
    fs.writeFileSync(path.join(folder, 'manifest.jsonl'), '[[".env",{"source":1,"copy":2}]]\n');
    await (await leased(project, 'work')).sync();
    assert.deepEqual(keptSecrets(project), []);
  });

  if (process.platform === 'linux') {
    it('are covered in a folder that is too large to copy, and is read in place', async () => {
      const { model } = await afterRun({
        files: {
          '.gitignore': 'data',
          '.tillerignore': 'people',
          'data/set': 'x'.repeat(50_000),
          'data/eu/.env': DOT_ENV,
          'data/people/list': SECRET,
        },
        replicaBudgetBytes: 20_000,
        script: [shell('wc -c < data/set; rev data/eu/.env data/people/list')],
      });
      assert.match(model.results()[0], /50000\n[^]*0003=TROP/);
      assertHidden(model);
    });

    it('are at no second mount of the workspace where a bound replica has no sandbox', async () => {
      const project = new Project({ '.gitignore': '.env', '.env': DOT_ENV }, { git: true });
      const script = [shell(`find '${new Home(project.cwd, project.home).replicas}' -name .env -exec rev {} +`)];
      const { model } = await afterRun({ project, security: { sandboxMode: 'danger-full-access' }, script });
      assert.match(model.results()[0], /0003=TROP/);
      assertHidden(model);
    });
  }
});
