import assert from 'node:assert/strict';
import { selectedLines } from '../../src/vscode/review/selected-lines.js';

/** Lines 2 to 6 are removed, and then one line is replaced by two. Inline, the hunks stand at 2 to 6 and 8 to 10. */
const HUNKS = [
  { id: 'gone', base: { start: 2, end: 7 }, draft: { start: 2, end: 2 }, inline: { start: 2, end: 7 } },
  { id: 'more', base: { start: 8, end: 9 }, draft: { start: 3, end: 5 }, inline: { start: 8, end: 11 } },
];

function select(side, start, end) {
  const shown = { place: { side }, hunks: HUNKS.map((hunk) => ({ ...hunk, lines: hunk[side] })) };
  const selected = selectedLines(shown, { start: { line: start }, end: { line: end, character: 0 }, isEmpty: false });
  return selected && `${selected.hunks.map(({ id }) => id)} ${Object.values(selected.lines).join(' ')}`;
}

describe('a selection in a diff', () => {
  it('names the hunks that it touches, with its lines on that side', () => {
    assert.deepEqual(
      [select('draft', 4, 5), select('base', 3, 4), select('draft', 0, 3)],
      ['more draft 4 5', 'gone base 3 4', undefined],
    );
  });

  it('picks among old lines in an inline diff, unless it takes in new ones', () => {
    assert.deepEqual([select('inline', 5, 8), select('inline', 10, 11)], ['gone base 5 8', 'more draft 4 5']);
  });
});
