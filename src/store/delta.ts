// Encodes bytes as their difference from earlier bytes.

/** A range of the earlier bytes, or new bytes in base64. */
export type Piece = [start: number, end: number] | string;

interface Match {
  fromAt: number;
  skipped: number;
}

/** A range takes about this much room in a delta, and a shorter run of bytes is often the same by chance. */
const PROBE_BYTES = 32;
/** How far from the expected place the first probe is looked for. Each later probe is looked for further away. */
const MIN_REACH = 1024;
/** The search takes time for each piece, and a delta with more would save little. */
const MAX_PIECES = 20_000;
const BLOCK_BYTES = 1024;

/** Undefined if more than half of the bytes are new, or the differences are too many. */
export function piecesBetween(from: Buffer, to: Buffer): Piece[] | undefined {
  const tail = countSameBefore(from, from.length, to, to.length, Math.min(from.length, to.length));
  const end = to.length - tail;
  const pieces: Piece[] = [];
  let newBytes = 0;
  let fromAt = 0;
  let toAt = 0;
  while (toAt < end) {
    const same = countSameAfter(from, fromAt, to, toAt, Math.min(from.length - fromAt, end - toAt));
    if (same > 0) pieces.push([fromAt, fromAt + same]);
    fromAt += same;
    toAt += same;
    const next = nextMatch(from, fromAt, to.subarray(toAt, end));
    const added = next?.skipped ?? end - toAt;
    newBytes += added;
    if (newBytes > to.length / 2 || pieces.length > MAX_PIECES) return undefined;
    if (added > 0) pieces.push(to.toString('base64', toAt, toAt + added));
    fromAt = next?.fromAt ?? from.length;
    toAt += added;
  }
  return [...pieces, [from.length - tail, from.length]];
}

export function joinPieces(from: Buffer, pieces: Piece[]): Buffer {
  return Buffer.concat(
    pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece, 'base64') : from.subarray(...piece))),
  );
}

/** Where `rest`, after `skipped` new bytes, goes on with earlier bytes from `expected` on. */
function nextMatch(from: Buffer, expected: number, rest: Buffer): Match | undefined {
  const later = from.subarray(expected);
  const first = probe(rest, (at) => later.subarray(0, MIN_REACH + 4 * at));
  // After a long removal, only a late probe reaches far enough. An earlier one may match within the same distance.
  const isFar = first !== undefined && first.fromAt > MIN_REACH;
  const best = (isFar && probe(rest.subarray(0, first.skipped), () => later.subarray(0, first.fromAt))) || first;
  return best && { ...best, fromAt: expected + best.fromAt };
}

/** Looks for short runs of `rest`, further and further into it, each in the bytes that `haystackFor` gives. */
function probe(rest: Buffer, haystackFor: (at: number) => Buffer): Match | undefined {
  for (let at = 0; at <= rest.length - PROBE_BYTES; at += 8 + (at >> 1)) {
    const haystack = haystackFor(at);
    const found = haystack.indexOf(rest.subarray(at, at + PROBE_BYTES));
    if (found < 0) continue;
    const before = countSameBefore(haystack, found, rest, at, Math.min(found, at));
    return { fromAt: found - before, skipped: at - before };
  }
  return undefined;
}

function countSameAfter(a: Buffer, aAt: number, b: Buffer, bAt: number, most: number): number {
  let same = 0;
  const isSameBlock = (): boolean =>
    a.compare(b, bAt + same, bAt + same + BLOCK_BYTES, aAt + same, aAt + same + BLOCK_BYTES) === 0;
  while (same + BLOCK_BYTES <= most && isSameBlock()) same += BLOCK_BYTES;
  while (same < most && a[aAt + same] === b[bAt + same]) same++;
  return same;
}

function countSameBefore(a: Buffer, aEnd: number, b: Buffer, bEnd: number, most: number): number {
  let same = 0;
  const isSameBlock = (): boolean =>
    a.compare(b, bEnd - same - BLOCK_BYTES, bEnd - same, aEnd - same - BLOCK_BYTES, aEnd - same) === 0;
  while (same + BLOCK_BYTES <= most && isSameBlock()) same += BLOCK_BYTES;
  while (same < most && a[aEnd - 1 - same] === b[bEnd - 1 - same]) same++;
  return same;
}
