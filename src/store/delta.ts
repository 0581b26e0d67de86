// Encodes bytes as their difference from earlier bytes.
import { diffArrays } from 'diff';

/** A range of the earlier bytes, or new bytes in base64. */
export type Piece = [start: number, end: number] | string;

/** Below this, the part between the first and the last difference is not worth searching for unchanged lines. */
const MIN_BYTES_TO_DIFF = 512;
const MAX_BYTES_TO_DIFF = 8 * 2 ** 20;
const MAX_CHANGED_LINES = 100;

export function piecesBetween(from: Buffer, to: Buffer): Piece[] {
  const shorter = Math.min(from.length, to.length);
  let head = 0;
  while (head < shorter && from[head] === to[head]) head++;
  let tail = 0;
  while (tail < shorter - head && from[from.length - 1 - tail] === to[to.length - 1 - tail]) tail++;

  const removed = from.subarray(head, from.length - tail);
  const added = to.subarray(head, to.length - tail);
  const middle = piecesByLine(removed, added, head) ?? [added.toString('base64')];
  return [[0, head], ...middle, [from.length - tail, from.length]];
}

export function joinPieces(from: Buffer, pieces: Piece[]): Buffer {
  return Buffer.concat(
    pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece, 'base64') : from.subarray(...piece))),
  );
}

/** `offset` is where `from` starts in the earlier bytes. */
function piecesByLine(from: Buffer, to: Buffer, offset: number): Piece[] | undefined {
  if (to.length < MIN_BYTES_TO_DIFF || Math.max(from.length, to.length) > MAX_BYTES_TO_DIFF) return undefined;
  const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').split(/(?<=\n)/);
  let at = offset;
  return diffArrays(linesOf(from), linesOf(to), { maxEditLength: MAX_CHANGED_LINES })?.flatMap(
    ({ added, removed, value }): Piece[] => {
      const text = value.join('');
      if (added) return [Buffer.from(text, 'latin1').toString('base64')];
      at += text.length;
      return removed ? [] : [[at - text.length, at]];
    },
  );
}
