import assert from 'node:assert/strict';
import fc from 'fast-check';
import { rangesOf } from '../../../src/draft/changes/diff/byte-diff.js';
import { diffAhead } from '../../../src/draft/changes/diff/diff-ahead.js';
import { indexRawLines } from '../../../src/draft/changes/diff/indexed-lines.js';
import { editsBetween, quickEditsBetween } from '../../../src/draft/changes/diff/line-diff.js';
import { acceptHunks, changeBetween, idsOf } from '../../../src/draft/changes/file-change.js';
import { rawLines } from '../../../src/draft/changes/lines.js';
import { openText } from '../../../src/draft/files/text/editable-text.js';
import { TextFile } from '../../../src/draft/files/text/text-file.js';
import { hunkTextsOf, textOf } from '../../../src/verify/hunk-text.js';

const options = (runs) => ({ seed: 2027, numRuns: Number(process.env.TILLER_RUNS ?? runs) });
const file = (bytes) => ({ type: 'file', bytes });
const placesOf = ({ hunks }) => hunks.map(({ base, draft }) => ({ base, draft }));

const ENCODERS = {
  utf8: (text) => Buffer.from(text),
  utf8bom: (text) => Buffer.from(`\ufeff${text}`),
  utf16le: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  utf16be: (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};

const splice = fc.record({
  at: fc.oneof(fc.constantFrom(0, 1), fc.double({ min: 0, max: 1, noNaN: true })),
  removed: fc.constantFrom(0, 1, 1, 2, 45, 400),
  added: fc.constantFrom(0, 1, 1, 3, 45, 400),
});

/** Two versions of a file. In UTF-16, the characters after each number have the bytes of a line feed between them. */
const versions = (counts) =>
  fc
    .record({
      count: fc.constantFrom(...counts),
      distinct: fc.constantFrom(3, 50, Infinity),
      splices: fc.array(splice, { maxLength: 4 }),
      changesEvery: fc.constantFrom(Infinity, Infinity, 17, 900),
      lineEnd: fc.constantFrom('\n', '\r\n'),
      lastLineEnds: fc.tuple(fc.boolean(), fc.boolean()),
      encoding: fc.constantFrom(...Object.keys(ENCODERS)),
    })
    .map(({ count, distinct, splices, changesEvery, lineEnd, lastLineEnds, encoding }) => {
      const before = Array.from({ length: count }, (_, n) => `${n % distinct}\u0a0a\u0100\u0a0a`);
      const after = before.map((line, n) => (n % changesEvery === 7 ? `changed ${n}` : line));
      for (const { at, removed, added } of splices)
        after.splice(Math.floor(at * after.length), removed, ...Array.from({ length: added }, (_, n) => `new ${n}`));
      return [before, after].map((lines, side) =>
        ENCODERS[encoding](lines.join(lineEnd) + (lastLineEnds[side] ? lineEnd : '')),
      );
    });

describe('a diff that does not split its files', () => {
  it('finds the same lines in any bytes', () => {
    const bytes = fc.array(fc.constantFrom(0, 10, 13, 97), { maxLength: 60, size: 'max' });
    const property = fc.property(fc.constantFrom([], [0xff, 0xfe], [0xfe, 0xff]), bytes, (mark, rest) => {
      const all = Buffer.from([...mark, ...rest]);
      assert.deepEqual(indexRawLines(all).slice(0), rawLines(all));
    });
    fc.assert(property, options(1000));
  });

  it('gives the hunks of a plain diff, on the main thread and in the diff thread', async () => {
    const ways = new Set();
    const property = fc.asyncProperty(versions([1, 30, 2500, 12_000, 12_000]), async ([from, to]) => {
      const plain = rangesOf(editsBetween(rawLines(from), rawLines(to)));
      ways.add(quickEditsBetween(indexRawLines(from), indexRawLines(to)) ? 'quick' : 'thread');
      await diffAhead(file(from), file(to));
      const change = changeBetween('f', file(from), file(to));
      assert.deepEqual(placesOf(change), plain);
      assert.ok(acceptHunks(change, idsOf(change.hunks)).base.bytes.equals(to));
    });
    await fc.assert(property, options(40));
    assert.equal(ways.size, 2);
  });

  it('gives a verdict the same text of each hunk', () => {
    const property = fc.property(versions([1, 30]), ([from, to]) => {
      const change = changeBetween('f', file(from), file(to));
      const lines = (side, hunk) =>
        textOf(change[side])
          .split(/(?<=\n)/)
          .slice(hunk[side].start, hunk[side].end)
          .join('');
      assert.deepEqual(
        hunkTextsOf(change).map(({ removed, added }) => [removed, added]),
        change.hunks.map((hunk) => [lines('base', hunk), lines('draft', hunk)]),
      );
    });
    fc.assert(property, options(100));
  });

  it('writes the same bytes in the diff thread', async () => {
    for (const encode of Object.values(ENCODERS)) {
      const bytes = encode(`${'é'.repeat(600)}\r\n`.repeat(1000) + 'last');
      const { text, rewrite } = await openText(bytes, 'utf8');
      const edited = `first\n${text.replace('last', 'end')}`;
      assert.ok((await rewrite(edited)).bytes.equals(new TextFile(bytes, 'utf8').withText(edited)));
    }
  });
});
