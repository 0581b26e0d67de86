import assert from 'node:assert/strict';
import { ReviewProgress } from '../../src/vscode/review/progress.js';

/** The position of a hunk after some lists. A list is like `{ a: 'xy' }`: the file a with the hunks x and y. */
function after(lists, path, id) {
  const progress = new ReviewProgress();
  for (const list of lists)
    progress.update(
      Object.entries(list).map(([name, ids]) => ({
        layer: 'draft',
        path: name,
        hunks: [...ids].map((one) => ({ id: one })),
      })),
    );
  const { hunk, hunks, file, files } = progress.of({ layer: 'draft', path }, id);
  return `${hunk}/${hunks} ${file}/${files}`;
}

describe('the position in a review', () => {
  const all = { a: 'w', b: 'xyz', c: 'v' };

  it('counts what is decided, before and after an undo', () => {
    assert.equal(after([all, { b: 'z', c: 'v' }], 'b', 'z'), '3/3 2/3');
    assert.equal(after([all, { b: 'z' }, { a: 'w', b: 'yz' }], 'b', 'y'), '2/3 2/3');
  });

  it('gives an edited hunk the number that it had', () => {
    assert.equal(after([all, { b: 'yz' }, { b: 'Yz' }], 'b', 'Y'), '2/3 2/3');
  });

  it('starts again when a review has ended, or another file has come', () => {
    assert.equal(after([all, {}, { b: 'q' }], 'b', 'q'), '1/1 1/1');
    assert.equal(after([all, { c: 'v' }, { c: 'v', d: 'u' }], 'd', 'u'), '1/1 2/2');
  });
});
