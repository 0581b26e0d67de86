import assert from 'node:assert/strict';
import fc from 'fast-check';
import { editsBetween } from '../../../src/draft/changes/diff/line-diff.js';
import { acceptHunks, changeBetween, rejectHunks } from '../../../src/draft/changes/file-change.js';
import { applyEdits, rawLines } from '../../../src/draft/changes/lines.js';
import { TextFile } from '../../../src/draft/files/text/text-file.js';
import { latin1 } from '../../support/project.js';

const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: 1859, numRuns });

// Few and awkward pieces, so that lines repeat and every kind of ending meets every other.
const piece = fc.constantFrom('a', 'b', ' ', '\n', '\n', '\r\n', '\r', '\xe9', '\xc3\xa9', '\xff');
const start = fc.constantFrom('', '', '\xef\xbb\xbf');
const eightBit = fc
  .tuple(start, fc.array(piece, { maxLength: 40, size: 'max' }))
  .map(([mark, pieces]) => latin1(mark + pieces.join('')));
const wide = fc
  .array(fc.constantFrom('a', '\n', '\r\n', '\u0a0a', '\u0100'), { maxLength: 30 })
  .map((pieces) => Buffer.from(`\ufeff${pieces.join('')}`, 'utf16le'));
const anyBytes = fc.oneof(
  { arbitrary: eightBit, weight: 6 },
  wide,
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
);
const version = fc.option(fc.record({ type: fc.constantFrom('file', 'file', 'executable'), bytes: anyBytes }), {
  nil: undefined,
  freq: 20,
});

describe('for any bytes', () => {
  it('decisions in any order leave the base plus the accepted hunks', () => {
    check(3000, version, version, fc.infiniteStream(fc.tuple(fc.nat(), fc.boolean())), (base, draft, choices) => {
      const original = changeBetween('f', base, draft);
      const accepted = new Set();
      let change = original;
      while (change.hunks.length > 0) {
        const [pick, isAccepted] = choices.next().value;
        const { id } = change.hunks[pick % change.hunks.length];
        change = (isAccepted ? acceptHunks : rejectHunks)(change, new Set([id]));
        if (isAccepted) accepted.add(id);
      }

      const taken = original.hunks.filter(({ id }) => accepted.has(id));
      let expected = taken.length > 0 && taken.length === original.hunks.length ? draft : base;
      if (expected === base && taken.length > 0) {
        const [lines, newLines] = [rawLines(base.bytes), rawLines(draft.bytes)];
        for (const hunk of taken.toReversed())
          lines.splice(
            hunk.base.start,
            hunk.base.end - hunk.base.start,
            ...newLines.slice(hunk.draft.start, hunk.draft.end),
          );
        expected = {
          type: (taken.some(({ scope }) => scope === 'mode') ? draft : base).type,
          bytes: latin1(lines.join('')),
        };
      }
      assert.deepEqual([change.base?.type, change.base?.bytes], [expected?.type, expected?.bytes]);
    });
  });

  it('an edit of one line changes no byte of the others', () => {
    check(3000, fc.oneof(eightBit, wide), fc.nat(), (bytes, pick) => {
      const file = new TextFile(bytes, 'utf8');
      const lines = file.text.split('\n');
      const at = pick % lines.length;
      const edited = file.withText(lines.with(at, 'NEW').join('\n'));
      assert.equal(new TextFile(edited, 'utf8').text, lines.with(at, 'NEW').join('\n'));
      assert.deepEqual(rawLines(edited).toSpliced(at, 1), rawLines(bytes).toSpliced(at, 1));
    });
  });

  it('the same text gives the same bytes', () => {
    check(1000, fc.oneof(eightBit, wide), (bytes) => {
      const file = new TextFile(bytes, 'utf8');
      assert.deepEqual(file.withText(file.text), bytes);
    });
  });

  it('scattered edits of a large file are found, and no more lines than they change', () => {
    const splice = fc.tuple(fc.nat(3000), fc.nat(4), fc.array(fc.nat(9).map(String), { maxLength: 4 }));
    check(60, fc.array(splice, { maxLength: 60, size: 'max' }), (splices) => {
      const from = Array.from({ length: 3000 }, (_, n) => (n % 3 === 0 ? `line ${n}` : String(n % 5)));
      const to = splices.reduce((lines, [at, count, added]) => lines.toSpliced(at, count, ...added), from);
      const edits = editsBetween(from, to);
      assert.deepEqual(applyEdits(from, edits), to);
      const changed = edits.reduce((sum, { start, end, lines }) => sum + end - start + lines.length, 0);
      assert.ok(changed <= splices.reduce((sum, [, count, added]) => sum + count + added.length, 0));
    });
  });

  it('a diff too long to be the shortest is still right', () => {
    const lines = (kinds) => fc.array(fc.nat(kinds).map(String), { minLength: 700, maxLength: 1500, size: 'max' });
    check(
      12,
      fc.constantFrom(3, 60, 3000).chain((kinds) => fc.tuple(lines(kinds), lines(kinds))),
      ([from, to]) => {
        const edits = editsBetween(from, to);
        assert.deepEqual(applyEdits(from, edits), to);
        assert.ok(edits.every(({ start }, index) => index === 0 || start > edits[index - 1].end));
      },
    );
  });
});
