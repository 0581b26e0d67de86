import assert from 'node:assert/strict';
import { WatchedFolders } from '../../../src/platform/watch/watched-folders.js';
import { recorder } from './support.js';

function watched(added, rootNames = []) {
  const { listener, take } = recorder();
  const folders = new WatchedFolders(listener, rootNames);
  for (const folder of added) folders.add(folder);
  return {
    folders,
    modified: (file) => (folders.noteModified(file.split('/')), take()),
    replaced: (file) => (folders.noteReplaced(file.split('/')), take()),
  };
}

describe('the folders that an event concerns', () => {
  it('are named as they were added, whatever the case and Unicode form of the event', () => {
    const { modified } = watched(['Src', 'Src/caf\u00e9', 'straße', 'ΟΔΟΣ']);
    assert.deepEqual(modified('SRC/a'), ['changed Src']);
    assert.deepEqual(modified('src/CAFE\u0301/a'), ['changed Src/caf\u00e9']);
    assert.deepEqual(modified('STRASSE/a'), ['changed straße']);
    assert.deepEqual(modified('οδοσ/a'), ['changed ΟΔΟΣ']);
  });

  it('are all those that differ only in case', () => {
    const { folders, modified } = watched(['src', 'SRC']);
    assert.deepEqual(modified('src/a'), ['changed SRC', 'changed src']);
    folders.remove('SRC');
    assert.deepEqual(modified('SRC/a'), ['changed src']);
  });

  it('include all below a replaced folder, also past one that was not added', () => {
    const { replaced, modified } = watched(['', 'a', 'a/b/c', 'other']);
    assert.deepEqual(replaced('A'), ['changed ', 'lost a', 'lost a/b/c']);
    assert.deepEqual(modified('a/b/c/file'), []);
  });

  it('include a modified folder, but nothing below it', () => {
    assert.deepEqual(watched(['', 'a', 'a/b']).modified('a'), ['changed ', 'changed a']);
  });

  it('still include those below a removed one', () => {
    const { folders, modified } = watched(['a', 'a/b']);
    folders.remove('a');
    assert.deepEqual([modified('a/file'), modified('a/b/file')], [[], ['changed a/b']]);
  });

  it('are none for a change in a folder that was never added, or beside the root', () => {
    const { replaced } = watched(['', 'src'], ['root']);
    assert.deepEqual([replaced('root/node_modules/a/b'), replaced('beside/src/a'), replaced('beside')], [[], [], []]);
    assert.deepEqual(replaced('ROOT'), ['lost ', 'lost src']);
  });

  it('are all that an 8.3 name could stand for', () => {
    const added = ['', 'src', 'src/long folder'];
    assert.deepEqual(watched(added).modified('src/LONGFO~1/a'), ['lost src/long folder']);
    assert.deepEqual(watched(added).replaced('src/LO3F2A~1'), ['changed src', 'lost src/long folder']);
    assert.deepEqual(watched([''], ['a project']).modified('APROJE~1/a'), ['lost ']);
    assert.deepEqual(watched(added).replaced('src/backup.js~'), ['changed src']);
  });

  it('are all that an unknown folder with letters beyond ASCII could be', () => {
    assert.deepEqual(watched(['', 'ab']).modified('a\u200cb/file'), ['lost ab']);
  });
});
