import assert from 'node:assert/strict';
import fc from 'fast-check';
import { append, findFirst, findLast, replace } from '../../src/protocol/transcript/pages.js';

describe("a transcript's pages", () => {
  it('behave as one list, and leave earlier states as they were', () => {
    const edits = fc.array(fc.record({ at: fc.nat(), count: fc.nat(2) }), { maxLength: 300, size: 'max' });
    const property = fc.property(fc.nat(300), edits, (length, steps) => {
      const start = Array.from({ length }, (_, n) => ({ n }));
      const first = start.reduce(append, []);
      let pages = first;
      let list = start;
      for (const { at, count } of steps) {
        if (list.length === 0) break;
        const items = Array.from({ length: count }, () => ({ n: at }));
        pages = replace(pages, list[at % list.length], ...items);
        list = list.toSpliced(at % list.length, 1, ...items);
      }
      assert.deepEqual([pages.flat(), first.flat()], [list, start]);
      assert.equal(findLast(pages), list.at(-1));
      const isWanted = ({ n }) => n > 200 && n % 2 === 1;
      assert.equal(findFirst(pages, isWanted), list.find(isWanted));
      assert.equal(
        findLast(pages, ({ n }) => n === 3),
        list.findLast(({ n }) => n === 3),
      );
    });
    fc.assert(property, { seed: 15, numRuns: 50 });
  });
});
