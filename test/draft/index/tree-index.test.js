import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { walk } from '../../../src/draft/files/walk.js';
import { CLOCK_TICK_MS, FOLDER, stampOf } from '../../../src/draft/index/stamp.js';
import { systemWatcher, TreeIndex } from '../../../src/draft/index/tree-index.js';
import { RecursiveWatcher } from '../../../src/platform/watch/recursive-watcher.js';
import { fsEventsOnLinux } from '../../platform/watch/support.js';
import { afterTest } from '../../support/clean-up.js';
import { Project } from '../../support/project.js';
import { makeChange, overflowWatcher, randomChange } from '../../support/random-changes.js';

const EVERYTHING = { enters: () => true };
const settle = () => sleep(2 * CLOCK_TICK_MS);

/** A watched index of a new project. */
function indexed(files, options = {}) {
  const project = new Project(files);
  const watch = systemWatcher(project.cwd, project.parent);
  const index = new TreeIndex(project.cwd, { watch, watchesFrom: 0, ...options });
  afterTest(() => index.stopWatching());
  return { project, index };
}

function stampsIn(index, options = EVERYTHING) {
  const stamps = {};
  return index.read(options, () => index.visit((file, { stamp }) => (stamps[file] = stamp)).then(() => stamps));
}

async function walked(root) {
  const stamps = {};
  await walk(root, { visit: (file, stats) => (stamps[file] = stampOf(stats)) });
  return stamps;
}

/** A watcher that accepts every folder and reports nothing. */
const deaf = () => ({ add: () => true, remove() {}, flush: async () => {}, close() {} });

describe('the index of a tree', () => {
  const rounds = fc.array(
    fc.record({
      changes: fc.array(randomChange, { maxLength: 8 }),
      overflows: fc.nat(11).map((number) => number === 0),
      // A reader that skips a folder, or stops, must not make the index lose its changes.
      skipped: fc.constantFrom(undefined, 'a', 'b/a'),
    }),
    { minLength: 4, maxLength: 10 },
  );

  const bySystem = ({ cwd, parent }) => systemWatcher(cwd, parent);
  const asOnMacOs = ({ cwd, parent }) => {
    const source = fsEventsOnLinux();
    return (listener) => new RecursiveWatcher(source, cwd, listener, { markerFolder: parent });
  };
  const shortOfWatches = (watchOf) => (project) => (listener) => {
    const watcher = watchOf(project)(listener);
    const add = watcher.add.bind(watcher);
    return Object.assign(watcher, { add: (folder, ...rest) => !folder.endsWith('b') && add(folder, ...rest) });
  };

  for (const [how, watchOf] of [
    ['watched', bySystem],
    ['not watched', () => undefined],
    ['short of watches', shortOfWatches(bySystem)],
    ...(process.platform === 'linux' ? [['watched as on macOS, with events from inotify', asOnMacOs]] : []),
  ]) {
    it(`equals a fresh walk after any changes, and names each of them, when it is ${how}`, async () => {
      let sparedReads = 0;
      const property = fc.asyncProperty(rounds, async (given) => {
        const project = new Project({ 'a/a/a': 'one\n', 'a/b': 'one\n', 'b/a/c': 'two\n', c: 'two\n' });
        const { cwd } = project;
        const listed = new Set();
        const pin = (absolute, use) => (listed.add(absolute), use(absolute));
        const index = new TreeIndex(cwd, { watch: watchOf(project), watchesFrom: 0, pin });
        const named = new Set();
        index.followers.add(named);
        try {
          let before = await stampsIn(index);
          for (const { changes, overflows, skipped } of given) {
            named.clear();
            listed.clear();
            if (overflows) overflowWatcher(cwd);
            for (const change of changes) makeChange(cwd, change);
            if (skipped) await stampsIn(index, { enters: (folder) => folder !== skipped });
            const after = await stampsIn(index);
            assert.deepEqual(after, await walked(cwd));
            for (const file of Object.keys({ ...before, ...after }))
              assert.ok(before[file] === after[file] || named.has(file), file);
            if (listed.size <= Object.values(after).filter((stamp) => stamp === FOLDER).length) sparedReads++;
            before = after;
          }
        } finally {
          await index.stopWatching();
        }
      });
      // On macOS, each read waits a tenth of a second or more for its marker.
      await fc.assert(property, { seed: 19, numRuns: process.platform === 'darwin' ? 10 : 40 });
      // A watcher that always falls back to a walk would pass all of the above.
      assert.equal(sparedReads > 0, how !== 'not watched');
    });
  }

  it('reads only the folders in which something has changed', async () => {
    const read = [];
    const pin = (absolute, use) => (read.push(path.basename(absolute)), use(absolute));
    const { project, index } = indexed({ 'one/a': '', 'two/a': '', 'three/a': '' }, { pin });
    await settle();
    await stampsIn(index);
    await stampsIn(index);
    read.length = 0;
    fs.writeFileSync(project.at('two/a'), 'saved');
    assert.deepEqual(await stampsIn(index), await walked(project.cwd));
    assert.deepEqual(read, ['two']);
  });

  it('sees a write through another name of the same file', async () => {
    const { project, index } = indexed({ 'src/a': 'one\n', 'node_modules/own/other': '' });
    fs.linkSync(project.at('src/a'), project.at('node_modules/own/a'));
    await settle();
    await stampsIn(index);
    await stampsIn(index);
    fs.appendFileSync(project.at('src/a'), 'two\n');
    assert.deepEqual(await stampsIn(index), await walked(project.cwd));
  });

  it('follows a root that is replaced along with the folder above it', async () => {
    const project = new Project({ 'outer/root/a/old': '' });
    const root = project.at('outer/root');
    const index = new TreeIndex(root, { watch: systemWatcher(root, path.dirname(root)), watchesFrom: 0 });
    afterTest(() => index.stopWatching());
    await settle();
    await stampsIn(index);
    fs.renameSync(project.at('outer'), project.at('before'));
    fs.mkdirSync(path.join(root, 'a/new'), { recursive: true });
    assert.deepEqual(Object.keys(await stampsIn(index)), ['a', 'a/new']);
  });

  it('finds what no watcher has reported in an audit, also after a reader that skipped it', async () => {
    const { project, index } = indexed({ 'a/changed': 'one\n', 'b/removed': '', 'c/d/kept': '' }, { watch: deaf });
    await settle();
    const before = await stampsIn(index);
    fs.writeFileSync(project.at('a/changed'), 'two\n');
    fs.rmSync(project.at('b/removed'));
    fs.writeFileSync(project.at('c/d/added'), '');
    assert.deepEqual(await stampsIn(index), before);
    index.requireAudit();
    await stampsIn(index, { enters: (folder) => folder !== 'c/d' });
    assert.deepEqual(await stampsIn(index), await walked(project.cwd));
  });

  it('names a file again that was read within a clock tick of its change', async () => {
    const { project, index } = indexed(
      {},
      { watch: deaf, prepare: (_, stats) => Object.assign(stats, { ctimeMs: 9e12 }) },
    );
    fs.writeFileSync(project.at('a'), 'one\n');
    await stampsIn(index);
    const named = new Set();
    index.followers.add(named);
    await stampsIn(index);
    assert.deepEqual([...named], ['a']);
  });

  it('still serves a narrower reader after a wide one has passed the limit', async () => {
    const files = Object.fromEntries(Array.from({ length: 20 }, (_, number) => [`wide/${number}`, '']));
    const { project, index } = indexed({ ...files, 'src/a': '' }, { maxEntries: 10 });
    const narrow = { enters: (folder) => folder !== 'wide' };
    await stampsIn(index, narrow);
    await assert.rejects(stampsIn(index), /holds more than 10 files/);
    project.write('src/new/b', '');
    assert.deepEqual(Object.keys(await stampsIn(index, narrow)).sort(), [
      'src',
      'src/a',
      'src/new',
      'src/new/b',
      'wide',
    ]);
  });

  it('lets a reader stop that waits for another', async () => {
    const { index } = indexed({ a: '' });
    const stopper = new AbortController();
    await index.read(EVERYTHING, async () => {
      const waiting = stampsIn(index, { ...EVERYTHING, signal: stopper.signal });
      stopper.abort();
      await assert.rejects(waiting, { name: 'AbortError' });
    });
    assert.deepEqual(Object.keys(await stampsIn(index)), ['a']);
  });

  it('loses nothing when a read is stopped', async () => {
    const stopper = new AbortController();
    const prepare = (_, stats) => {
      if (!stopper.signal.aborted) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 15);
      stopper.abort();
      return stats;
    };
    const files = Object.fromEntries(Array.from({ length: 200 }, (_, number) => [`${number % 2}/${number}`, '']));
    const { project, index } = indexed(files, { prepare });
    await assert.rejects(stampsIn(index, { ...EVERYTHING, signal: stopper.signal }), { name: 'AbortError' });
    assert.deepEqual(await stampsIn(index), await walked(project.cwd));
  });

  it('sees the changes from the time in which it had given its watches back', async () => {
    const { project, index } = indexed({ 'a/b': '' });
    await settle();
    await stampsIn(index);
    await index.stopWatching();
    fs.writeFileSync(project.at('a/b'), 'saved');
    assert.deepEqual(await stampsIn(index), await walked(project.cwd));
  });
});
