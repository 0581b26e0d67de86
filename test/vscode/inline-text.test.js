import assert from 'node:assert/strict';
import fc from 'fast-check';
import { changeBetween } from '../../src/draft/changes/file-change.js';
import { inlineText, withInlineRanges } from '../../src/vscode/review/documents/inline-text.js';

it('an inline diff is the draft without its removed lines, and the base without its added ones', () => {
  const text = fc
    .tuple(fc.array(fc.constantFrom(...'abcde'), { minLength: 1, maxLength: 12 }), fc.constantFrom('', '\n'))
    .map(([lines, end]) => lines.join('\n') + end);
  const linesOf = (whole) => whole.trimEnd().split('\n');
  const holds = (base, draft) => {
    const { hunks } = changeBetween('a', ...[base, draft].map((side) => ({ type: 'file', bytes: Buffer.from(side) })));
    const lines = linesOf(inlineText(base, draft, hunks));
    const marks = lines.map(() => ' ');
    for (const { inline, base: old } of withInlineRanges(hunks))
      marks.fill('+', inline.start, inline.end).fill('-', inline.start, inline.start + old.end - old.start);
    const without = (mark) => lines.filter((_, at) => marks[at] !== mark);
    assert.deepEqual([without('+'), without('-')], [linesOf(base), linesOf(draft)]);
  };
  fc.assert(fc.property(text, text, holds), { seed: 7, numRuns: 500 });
});
