import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { cleanUpReplicas } from '../../../src/index.js';
import { Home } from '../../../src/store/home.js';
import { afterTest } from '../../support/clean-up.js';
import { folderOutside, setEnv } from '../../support/machine.js';
import { Project } from '../../support/project.js';
import { shell } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

const poolOf = ({ cwd, home }) => new Home(cwd, home).replicas;
const filesIn = (folder) => fs.readdirSync(folder, { recursive: true });

describe('replicas', () => {
  it('are in the cache folder, closed to other users, and not in the store', async () => {
    const cache = folderOutside();
    setEnv({ XDG_CACHE_HOME: cache });
    const { project } = await afterRun({ files: { marker: '' }, script: [shell('true')] });
    assert.match(path.relative(cache, poolOf(project)), /^tiller\/\w{10}$/);
    assert.equal(fs.statSync(poolOf(project)).mode & 0o777, 0o700);
    const holdsCopy = (folder) => filesIn(folder).some((file) => file.endsWith('marker'));
    assert.deepEqual([cache, project.home].map(holdsCopy), [true, false]);
  });

  it('are hidden from the sandboxes of every project, while the rest of the cache folder gets a private layer', async () => {
    const cache = folderOutside({ 'tool/kept': 'cached\n' });
    setEnv({ XDG_CACHE_HOME: cache });
    const other = await afterRun({ files: { '.env': 'API_TOKEN=made-up-4f1c9e27\n' } });
    await other.session.verify({ command: 'true' });
    assert.ok(filesIn(cache).some((file) => file.endsWith('.env')));
    const script = [shell(`cd ${cache}; find . -name .env; cat tool/kept; echo changed > tool/kept; cat tool/kept`)];
    const { model } = await afterRun({ script });
    assert.equal(model.results()[0], 'cached\nchanged\n[exit code 0]');
    assert.equal(fs.readFileSync(path.join(cache, 'tool/kept'), 'utf8'), 'cached\n');
  });

  it('are hidden from a host that was started with another cache folder', async () => {
    const caches = folderOutside();
    setEnv({ HOME: folderOutside(), XDG_CACHE_HOME: `${caches}/first` });
    await (await afterRun({ files: { '.env': 'API_TOKEN=made-up-4f1c9e27\n' } })).session.verify({ command: 'true' });
    for (const XDG_CACHE_HOME of [`${caches}/second`, '']) {
      setEnv({ XDG_CACHE_HOME });
      assert.equal(
        (await afterRun({ script: [shell(`find ${caches} -name .env`)] })).model.results()[0],
        '[exit code 0]',
      );
    }
  });

  for (const [what, cacheOf] of [
    ['has a space', (project) => path.join(project.parent, 'My Cache')],
    ['is in the project', (project) => path.join(project.parent, '.cache')],
    ['cannot be made', (project) => path.join(project.parent, 'file/cache')],
  ]) {
    it(`are in a private folder elsewhere if the cache folder ${what}`, async () => {
      const project = new Project({ '../file': '', ...(what.includes('project') && { '../.git/HEAD': '' }) });
      setEnv({ XDG_CACHE_HOME: cacheOf(project) });
      const pool = poolOf(project);
      afterTest(() => fs.rmSync(pool, { recursive: true, force: true }));
      const { model } = await afterRun({ project, security: { isolation: 'off' }, script: [shell('pwd | rev')] });
      assert.match(
        [...model.results()[0].split('\n')[0]].reverse().join(''),
        /^\/var\/tmp\/tiller-\d+\/\w{10}\/wu0\/t\/a project$/,
      );
      assert.equal(fs.existsSync(cacheOf(project)), false);
    });
  }

  it('that the first release left in the store are deleted, and its sessions stay', async () => {
    const { project, session } = await afterRun();
    const old = (workspace) => path.join(project.home, 'workspaces', workspace, 'replicas');
    const leave = (workspace) =>
      project.write(path.relative(project.cwd, `${old(workspace)}/check-bound-0/tree/app/.env`), 'x');
    const [own] = fs.readdirSync(path.join(project.home, 'workspaces'));
    leave(own);
    await session.verify({ command: 'true' });
    assert.equal(fs.existsSync(old(own)), false);
    leave('another');
    await cleanUpReplicas({ home: project.home, idleMs: 60_000 });
    assert.deepEqual([fs.existsSync(old('another')), fs.existsSync(session.getEventLog().path)], [false, true]);
  });

  it('of another store are left alone, until that store is deleted', async () => {
    setEnv({ XDG_CACHE_HOME: folderOutside() });
    const { project, session } = await afterRun({ files: { marker: '' }, script: [shell('true')] });
    await session.dispose();
    const [pool, { home }] = [poolOf(project), new Project()];
    await cleanUpReplicas({ home });
    assert.ok(filesIn(pool).some((file) => file.endsWith('marker')));
    fs.rmSync(project.home, { recursive: true });
    await cleanUpReplicas({ home, idleMs: 60_000 });
    assert.equal(fs.existsSync(pool), false);
  });

  it('are deleted without an error by several processes at once', async () => {
    const pools = Array.from({ length: 150 }, (_, index) => `.cache/tiller/${String(index).padStart(10, '0')}`);
    const files = pools.flatMap((pool) => ['store', 'wb0/tree/a', 'cb0/tree/a'].map((file) => `${pool}/${file}`));
    const HOME = folderOutside(Object.fromEntries(files.map((file) => [file, '/deleted/store'])));
    const code = `import { removeIdleReplicas } from './src/draft/replica/pool.ts';
      await removeIdleReplicas({ store: '${HOME}', idleMs: 0 });`;
    const args = ['--import', './test/support/load-source.js', '--input-type=module', '--eval', code];
    await Promise.all([1, 2, 3].map(() => execa('node', args, { env: { HOME, XDG_CACHE_HOME: undefined } })));
    assert.ok(!filesIn(HOME).some((file) => file.endsWith('tree/a')));
  });
});
