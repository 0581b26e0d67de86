import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { listGitFiles } from '../../../src/draft/replica/git/git-files.js';
import { newMarkerName } from '../../../src/platform/watch/marker.js';
import { RecursiveWatcher } from '../../../src/platform/watch/recursive-watcher.js';
import { afterTest } from '../../support/clean-up.js';
import { Project } from '../../support/project.js';
import { onPosix } from '../../support/systems.js';
import { watching } from './support.js';

/** A watcher whose only real events are those of its markers. `onMarker` gets each, and the function that passes it on. */
function scripted(
  project,
  { onMarker = (pass) => pass(), root = project.cwd, markerTimeoutMs = 30_000, ...rest } = {},
) {
  const { markerFolder = project.at('.git'), ...ofSource } = rest;
  const subscribed = [];
  const source = {
    isOrdered: true,
    covers: () => true,
    subscribe(folder, sink) {
      const seen = new Set();
      const watch = fs.watch(markerFolder, (_kind, name) => {
        if (!name.endsWith('.lock') || seen.has(name)) return;
        seen.add(name);
        onMarker(() => sink.replaced(['.git', name.toUpperCase()]), sink);
      });
      subscribed.push({ folder, sink });
      afterTest(() => watch.close());
      return () => watch.close();
    },
    ...ofSource,
  };
  const create = (listener) => new RecursiveWatcher(source, root, listener, { markerFolder, markerTimeoutMs });
  return { ...watching(root, create), subscribed };
}

const repository = () => new Project({ '.git/HEAD': '', 'src/a': '' });

// On macOS, the watch that stands in for the source here starts late and can miss a marker.
(process.platform === 'darwin' ? describe.skip : describe)('one watch for a whole tree', () => {
  it('has reported the events before its marker when a flush ends, and leaves no marker', async () => {
    const project = repository();
    const { watcher, add, take } = scripted(project, {
      onMarker: (pass, sink) => (sink.modified(['src', 'a']), pass()),
    });
    assert.ok(add('src'));
    const flushed = watcher.flush();
    assert.deepEqual(fs.readdirSync(project.at('.git')), ['HEAD']);
    await flushed;
    assert.deepEqual(take(), ['changed src']);
  });

  it('names its markers so that a replica gets no copy', () => {
    const project = repository();
    project.write(`.git/${newMarkerName()}`, '');
    const gitDir = project.at('.git');
    assert.deepEqual([...listGitFiles({ workTree: project.cwd, gitDir, commonDir: gitDir }).entries.keys()], ['HEAD']);
  });

  it('waits for events that a marker has overtaken, if the source has no order', async () => {
    const late = ['src', 'lib'];
    function onMarker(pass, sink) {
      if (late.length > 0) sink.modified([late.pop(), 'a']);
      pass();
    }
    const project = repository();
    project.write('lib/a', '');
    const { watcher, add, take } = scripted(project, { isOrdered: false, onMarker });
    assert.ok(late.every(add));
    await watcher.flush();
    assert.deepEqual(take(), ['changed lib', 'changed src']);
  });

  it('trusts nothing if a source without order does not fall quiet', async () => {
    const onMarker = (pass, sink) => (sink.modified(['busy']), pass());
    const { watcher, take } = scripted(repository(), { isOrdered: false, onMarker });
    await watcher.flush();
    assert.deepEqual(take(), ['lost ']);
  });

  it('ends a flush when events are dropped, and goes on watching', async () => {
    const { watcher, add, take, subscribed } = scripted(repository(), { onMarker: (_pass, sink) => sink.dropped() });
    for (let round = 0; round < 5; round++) {
      await watcher.flush();
      assert.deepEqual(take(), ['lost ']);
      assert.ok(add('src'));
    }
    assert.equal(subscribed.length, 1);
  });

  it("trusts nothing after a marker that does not come back, takes no other's, and gives up after three", async () => {
    const onMarker = (_pass, sink) => sink.replaced(['.git', newMarkerName()]);
    const { watcher, add, take, subscribed } = scripted(repository(), { onMarker, markerTimeoutMs: 10 });
    for (let round = 0; round < 3; round++) {
      await watcher.flush();
      assert.deepEqual(take(), ['lost ']);
    }
    await watcher.flush();
    assert.deepEqual([add('src'), subscribed.length], [false, 3]);
  });

  it('starts again after each failure, as long as markers come back between them', async () => {
    const { watcher, add, take, subscribed } = scripted(repository());
    for (let round = 0; round < 5; round++) {
      subscribed.at(-1).sink.failed();
      assert.deepEqual([take(), add('src')], [['lost '], false]);
      await watcher.flush();
      assert.ok(add('src'));
    }
  });

  it('refuses folders while .git is missing or a file, and accepts them once it is a folder', async () => {
    const project = new Project({ 'src/a': '' });
    const { watcher, add, take } = scripted(project);
    assert.equal(add('src'), false);
    project.write('.git', 'gitdir: elsewhere\n');
    await watcher.flush();
    assert.equal(add('src'), false);
    fs.rmSync(project.at('.git'));
    project.write('.git/HEAD', '');
    await watcher.flush();
    assert.ok(add('src'));
    fs.renameSync(project.at('.git'), project.at('aside'));
    await watcher.flush();
    assert.deepEqual([take(), add('src')], [['lost '], false]);
  });

  it('refuses a volume that the source does not cover, another device, and a source that cannot start', () => {
    const project = repository();
    assert.equal(scripted(project, { covers: () => false }).add('src'), false);
    assert.equal(scripted(project).watcher.add('src', project.at('src'), fs.statSync(project.cwd).dev + 1), false);
    assert.equal(scripted(project, { subscribe: () => assert.fail('No addon') }).add('src'), false);
  });

  it('watches from the folder above the root if the markers go there', () => {
    const project = repository();
    const { add, take, subscribed } = scripted(project, { markerFolder: project.parent });
    add('src');
    const [{ folder, sink }] = subscribed;
    sink.modified([path.basename(project.cwd), 'src', 'a']);
    assert.deepEqual([folder, take()], [project.parent, ['changed src']]);
  });

  it('ends a flush when it is closed, and does not start again', async () => {
    const { watcher, add } = scripted(repository(), { onMarker: () => watcher.close() });
    await watcher.flush();
    await watcher.flush();
    assert.equal(add('src'), false);
  });

  onPosix(it)('follows a link to the root that comes to lead elsewhere', async () => {
    const project = new Project({ 'one/.git/HEAD': '', 'two/.git/HEAD': '', root: { link: 'one' } });
    const root = project.at('root');
    const { watcher, take, subscribed } = scripted(project, { root, markerFolder: project.at('root/.git') });
    fs.unlinkSync(root);
    fs.symlinkSync('two', root);
    await watcher.flush();
    assert.deepEqual(take(), ['lost ']);
    assert.deepEqual(
      subscribed.map(({ folder }) => path.basename(folder)),
      ['one', 'two'],
    );
  });

  onPosix(it)('refuses folders if .git is a link out of the tree', () => {
    const project = new Project({ 'src/a': '', '.git': { link: '../shared' } });
    assert.equal(scripted(project).add('src'), false);
  });
});
