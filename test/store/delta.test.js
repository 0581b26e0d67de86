import assert from 'node:assert/strict';
import fc from 'fast-check';
import { joinPieces, piecesBetween } from '../../src/store/delta.js';
import { rows } from '../support/project.js';

describe('a delta', () => {
  it('gives back any bytes', () => {
    const part = fc.constantFrom('a', '\n', 'x'.repeat(40), rows(9), rows(300));
    const bytes = fc.array(part).map((parts) => Buffer.from(parts.join('')));
    const property = fc.property(bytes, bytes, (from, to) => {
      const pieces = piecesBetween(from, to);
      assert.ok(!pieces || joinPieces(from, pieces).equals(to));
    });
    fc.assert(property, { seed: 2027, numRuns: 1000 });
  });

  it('is small for scattered edits, with a long removal and a long insertion among them', () => {
    const from = rows(50_000);
    const edited = from.replace(/^row (\d+00)$/gm, 'changed $1');
    const to = edited.slice(0, 9000) + edited.slice(60_000, 200_000) + 'new\n'.repeat(2000) + edited.slice(200_000);
    const pieces = piecesBetween(Buffer.from(from), Buffer.from(to));
    assert.ok(joinPieces(Buffer.from(from), pieces).toString() === to);
    assert.ok(JSON.stringify(pieces).length < to.length / 10);
  });

  it('is not made of bytes that are mostly new', () => {
    assert.equal(piecesBetween(Buffer.from(rows(500)), Buffer.from('other\n'.repeat(500))), undefined);
  });
});
