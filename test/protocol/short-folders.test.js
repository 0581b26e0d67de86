import assert from 'node:assert/strict';
import fc from 'fast-check';
import { shortFolders } from '../../src/protocol/short-folders.js';

const labels = (folders, room) => [...shortFolders(folders, room).values()];

describe('the folders of changed files', () => {
  it('are whole where they fit', () => {
    assert.deepEqual(labels(['', 'src', 'src/a/b', 'src'], 16), ['', 'src', 'src/a/b']);
  });

  it('lose their middle', () => {
    const folder = 'packages/app/src/features/billing';
    assert.deepEqual(labels([folder], 8), ['…/billing']);
    assert.deepEqual(labels([folder], 18), ['packages/…/billing']);
    assert.deepEqual(labels([folder], 28), ['packages/…/features/billing']);
  });

  it('keep the part that tells them apart, wherever it is', () => {
    const folders = ['packages/web/src/api/v1/users', 'packages/web/src/api/v2/users', 'packages/cli/src/api/v1/users'];
    assert.deepEqual(labels(folders, 10), ['…/web/…/v1/users', '…/web/…/v2/users', '…/cli/…/users']);
  });

  it('never look the same, and always end as they do', () => {
    const part = fc.constantFrom('a', 'b', 'src', 'packages', '…');
    const folder = fc.array(part, { maxLength: 6 }).map((parts) => parts.join('/'));
    const property = fc.property(fc.uniqueArray(folder, { maxLength: 30 }), fc.nat(30), (folders, room) => {
      const short = labels(folders, room);
      const ends = (paths) => paths.map((one) => one.split('/').at(-1));
      assert.deepEqual([new Set(short).size, ends(short)], [folders.length, ends(folders)]);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
