import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { fingerprint } from '../../../src/draft/changes/version.js';
import { listFiles } from '../../../src/draft/files/list-files.js';
import { isBelow } from '../../../src/draft/files/paths.js';
import { CLOCK_TICK_MS } from '../../../src/draft/index/stamp.js';
import { ReplicaTree } from '../../../src/draft/replica/replica-tree.js';
import { identify } from '../../../src/draft/work/content-id.js';
import { afterTest } from '../../support/clean-up.js';
import { largeProject } from '../../support/large-project.js';
import { makeChange, overflowWatcher, randomChange } from '../../support/random-changes.js';

const signal = new AbortController().signal;
const ACCESS = { realSecrets: false, registryLogins: false, standIns: { key: 'key', publicValues: [] }, hidden: [] };
/** The folder in which the random changes happen. */
const AREA = 'area';

function versionsIn(root, folder = AREA) {
  return fs.readdirSync(path.join(root, folder)).flatMap((name) => {
    const file = `${folder}/${name}`;
    const at = path.join(root, file);
    const stats = fs.lstatSync(at);
    if (stats.isDirectory()) return versionsIn(root, file);
    const type = stats.isSymbolicLink() ? 'link' : stats.mode & 0o100 ? 'executable' : 'file';
    return [[file, { type, bytes: type === 'link' ? fs.readlinkSync(at, 'buffer') : fs.readFileSync(at) }]];
  });
}

/** A sync redirects a link that leaves the tree, so a link's target is left out. */
const described = (versions) =>
  versions.map(([file, { type, bytes }]) => `${file} ${type} ${type === 'link' ? '' : bytes}`).sort();

/** What a replica must hold, worked out from the disk alone. */
function draftOf(root, overlay) {
  const laid = [...overlay].filter(([, version]) => version);
  const isHidden = (file) => overlay.has(file) || laid.some(([other]) => isBelow(other, file) || isBelow(file, other));
  return described([...versionsIn(root).filter(([file]) => !isHidden(file)), ...laid]);
}

async function replicaOf(project, purpose, overlay) {
  const host = {
    overlaid: async (file) => overlay.get(file),
    hasRoomFor: async () => true,
    misplacedAmong: async () => [],
    stage: async (file, _seen, written) => void overlay.set(file, written),
    showProgress: async () => {},
  };
  const options = { workspace: project.cwd, pool: project.shared, store: project.home, purpose, isBound: true };
  const replica = await ReplicaTree.lease(options, host);
  afterTest(() => replica.release());
  const stamps = () => new Map([...overlay].map(([file, version]) => [file, version && fingerprint(version)]));
  const sync = () => replica.sync(stamps(), { bytes: undefined, leftOut: [] }, ACCESS);
  return { replica, host, sync, stamps, tree: replica.layout().tree };
}

(process.platform === 'linux' ? describe : describe.skip)('a replica of a watched workspace', () => {
  const changes = fc.array(randomChange, { maxLength: 4 });
  const round = fc.record({ byUser: changes, byCommand: changes, byCheck: changes, dice: fc.nat(19) });

  for (const seed of [1, 2]) {
    it(`follows random changes on both sides, and its harvest misses none (seed ${seed})`, async () => {
      const project = largeProject({ 'area/kept': '', 'area/a/a': 'one\n', 'area/b/a/c': 'two\n' });
      const overlay = new Map();
      const work = await replicaOf(project, 'work', overlay);
      const check = await replicaOf(project, 'check', overlay);
      const change = (root, some) => some.forEach((one) => makeChange(path.join(root, AREA), one));

      for (const { byUser, byCommand, byCheck, dice } of fc.sample(round, { seed, numRuns: 80 })) {
        if (dice === 0) overflowWatcher(project.at('many'));
        // The user rejects the draft.
        if (dice > 14) overlay.clear();
        change(project.cwd, byUser);
        await work.sync();
        assert.deepEqual(described(versionsIn(work.tree)), draftOf(project.cwd, overlay));

        const synced = new Map(versionsIn(work.tree));
        change(work.tree, byCommand);
        for (const file of (await work.replica.harvest(true)).staged) synced.set(file, overlay.get(file));
        assert.deepEqual(described([...synced].filter(([, version]) => version)), described(versionsIn(work.tree)));

        const { id } = await check.sync();
        assert.deepEqual(described(versionsIn(check.tree)), draftOf(project.cwd, overlay));
        assert.deepEqual(
          id,
          await identify({ workspace: project.cwd, store: project.home, overlay: check.stamps() }, signal),
        );
        change(check.tree, byCheck);

        const listed = await listFiles({ root: project.cwd, from: AREA, withIgnored: false }, signal);
        assert.deepEqual(
          [...listed.files, ...listed.links].sort(),
          versionsIn(project.cwd)
            .map(([file]) => file)
            .sort(),
        );
      }
      assert.ok(work.replica.requireAudit() && check.replica.requireAudit(), 'Both replicas are watched.');
    });
  }

  it("copies a file that was saved just before a sync once, and so keeps a command's change to it", async () => {
    const project = largeProject({ '.gitignore': 'dist/\n' });
    const { replica, sync, tree } = await replicaOf(project, 'work', new Map());
    for (const file of ['dist/a', 'dist/b', 'dist/c', 'dist/d', 'dist/e']) {
      project.write(file, 'saved');
      await sync();
      fs.writeFileSync(path.join(tree, file), 'built');
      await replica.harvest(true);
      await sync();
      assert.equal(fs.readFileSync(path.join(tree, file), 'utf8'), 'built');
    }
  });

  it('stages no old build in place of an edit whose sync has failed', async () => {
    const project = largeProject({ '.gitignore': 'dist/\n' });
    const overlay = new Map();
    const { replica, sync, tree, host } = await replicaOf(project, 'work', overlay);
    await sync();
    fs.mkdirSync(path.join(tree, 'dist'));
    fs.writeFileSync(path.join(tree, 'dist/x'), 'built');
    await replica.harvest(true);
    for (const file of ['a', 'dist/x']) overlay.set(file, { type: 'file', bytes: Buffer.from('edited') });
    host.overlaid = () => Promise.reject(new Error('Stopped.'));
    await assert.rejects(sync(), /Stopped/);
    assert.deepEqual((await replica.harvest(true)).staged, []);
  });

  it('follows a .tillerignore that changes between a sync and a swap of secrets', async () => {
    const project = largeProject({ '.tillerignore': 'other\n', 'private/plan': '' });
    const { replica, sync, tree } = await replicaOf(project, 'check', new Map());
    await sleep(2 * CLOCK_TICK_MS);
    await sync();
    project.write('.tillerignore', 'private/\n');
    await replica.swapSecrets(ACCESS);
    await sync();
    assert.ok(!fs.existsSync(path.join(tree, 'private')));
  });
});
