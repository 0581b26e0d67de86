import assert from 'node:assert/strict';
import fc from 'fast-check';
import { acceptHunks, changeBetween, idsOf } from '../../../src/draft/changes/file-change.js';
import { rawLines } from '../../../src/draft/changes/lines.js';
import { decideLines } from '../../../src/draft/changes/select-lines.js';
import { latin1 } from '../../support/project.js';

const file = (text) => (text === undefined ? undefined : { type: 'file', bytes: latin1(text) });
const textOf = (version) => version?.bytes.toString('latin1');

/** The base and the draft after a decision on the lines from `start` up to `end`. */
function decide(base, draft, how, side, start, end = start + 1) {
  const change = changeBetween('f', file(base), file(draft));
  const after = decideLines(change, how, idsOf(change.hunks), { side, start, end });
  return [textOf(after.base), textOf(after.draft)];
}

describe('a decision on selected lines', () => {
  it('takes a changed line with the old line that it resembles', () => {
    const base = 'let total = sum(items)\nreturn total\n';
    const draft = 'console.log(1)\nconst total = sum(items)\nreturn total || 0\n';
    assert.deepEqual(decide(base, draft, 'accept', 'draft', 1), ['const total = sum(items)\nreturn total\n', draft]);
    assert.deepEqual(decide(base, draft, 'reject', 'draft', 0), [
      base,
      'const total = sum(items)\nreturn total || 0\n',
    ]);
  });

  it('can be on a removed line, on the old side', () => {
    assert.deepEqual(decide('a\nb\nc\nd\n', 'a\n', 'reject', 'base', 2), ['a\nb\nc\nd\n', 'a\nc\n']);
  });

  it('is on the whole hunk if all its lines on that side are selected', () => {
    assert.deepEqual(decide('a\nb\nc\n', 'x\n', 'accept', 'draft', 0), ['x\n', 'x\n']);
  });

  it('takes lines out of a new file, or creates it with some', () => {
    assert.deepEqual(decide(undefined, 'a\nb\nc\n', 'reject', 'draft', 1), [undefined, 'a\nc\n']);
    assert.deepEqual(decide(undefined, 'a\nb\nc\n', 'accept', 'draft', 1), ['b\n', 'a\nb\nc\n']);
    assert.deepEqual(decide(undefined, 'a\n', 'reject', 'draft', 0), [undefined, undefined]);
  });

  it('keeps some lines of a deleted file, or removes only some', () => {
    assert.deepEqual(decide('a\nb\nc\n', undefined, 'reject', 'base', 1), ['a\nb\nc\n', 'b\n']);
    assert.deepEqual(decide('a\nb\nc\n', undefined, 'accept', 'base', 1), ['a\nc\n', undefined]);
  });

  it('is refused for part of a hunk that cannot be cut', () => {
    assert.throws(() => decide(undefined, '\xff\xfea\0\n\0b\0\n\0', 'accept', 'draft', 0), /only be decided whole/);
  });

  it('never joins two lines, or moves a byte order mark', () => {
    assert.deepEqual(decide('a', 'a\nb', 'accept', 'draft', 1), ['a\nb', 'a\nb']);
    const [base] = decide('\xef\xbb\xbfone two\n', '\xef\xbb\xbfnew\none two\n', 'accept', 'draft', 1);
    assert.equal(base, '\xef\xbb\xbfnew\none two\n');
  });

  it('leaves only whole lines of the two sides, and hunks that lead to the draft', () => {
    const text = fc.array(fc.constantFrom('a', 'b c', 'b', '\n', '\n', '\r\n', '\xe9'), { maxLength: 30, size: 'max' });
    const choice = fc.tuple(
      fc.constantFrom('accept', 'reject'),
      fc.constantFrom('base', 'draft'),
      fc.nat(8),
      fc.nat(3),
    );
    const property = fc.property(text, text, fc.array(choice), (from, to, choices) => {
      let change = changeBetween('f', file(from.join('')), file(to.join('')));
      const known = new Set([...rawLines(change.base.bytes), ...rawLines(change.draft.bytes)]);
      for (const [how, side, start, count] of choices) {
        const after = decideLines(change, how, idsOf(change.hunks), { side, start, end: start + count + 1 });
        const [kept, changed] = how === 'accept' ? ['draft', 'base'] : ['base', 'draft'];
        assert.equal(textOf(after[kept]), textOf(change[kept]));
        for (const line of rawLines(after[changed].bytes)) assert.ok(known.has(line), JSON.stringify(line));
        assert.equal(textOf(acceptHunks(after, idsOf(after.hunks)).base), textOf(after.draft));
        change = after;
      }
    });
    fc.assert(property, { seed: 1859, numRuns: 2000 });
  });
});
