// The lines of a text without a string for each. Splitting a file of several megabytes would hold up the host.
import { getOrCreate } from '../../../base/maps.js';
import { newlineOf, type Edit, type Newline } from '../lines.js';
import { LARGE_TEXT_BYTES } from '../version.js';

/** What a diff needs of a list of lines. An array has it too. */
export interface Lines {
  readonly length: number;
  at(index: number): string | undefined;
  slice(start: number, end?: number): string[];
}

const MAX_LINES_COMPARED_AT_ONCE = 4096;

/** The same lines as `splitLines` gives. An index is never negative. */
export class IndexedLines implements Lines {
  readonly length: number;
  /** Where each line starts, and then where the last one ends. */
  private readonly offsets: Uint32Array;

  constructor(
    private readonly text: string,
    newline: Newline = '\n',
  ) {
    this.offsets = offsetsOfLines(text, newline);
    this.length = this.offsets.length - 1;
  }

  at(index: number): string | undefined {
    return index >= 0 && index < this.length ? this.textOf(index, index + 1) : undefined;
  }

  slice(start: number, end = this.length): string[] {
    const lines: string[] = [];
    for (let at = start; at < Math.min(end, this.length); at++) lines.push(this.textOf(at, at + 1));
    return lines;
  }

  /** A range of lines as one string. */
  textOf(start: number, end = this.length): string {
    return this.text.slice(this.offsetOf(start), this.offsetOf(end));
  }

  /** Where a line starts in the text. Past the last line, that is the end of the text. */
  offsetOf(index: number): number {
    return this.offsets[index] ?? this.text.length;
  }

  /** The text after these edits, in pieces. `edits` are in order and do not overlap. */
  piecesWith(edits: Edit[]): string[] {
    const pieces = edits.flatMap(({ start, lines }, index) => [
      this.textOf(edits[index - 1]?.end ?? 0, start),
      lines.join(''),
    ]);
    return [...pieces, this.textOf(edits.at(-1)?.end ?? 0)];
  }
}

/** An index doubles the memory that a version takes, so it is kept only where it is slow to make. */
const kept = new WeakMap<Buffer, IndexedLines>();

/** The same lines as `rawLines` gives. */
export function indexRawLines(bytes: Buffer): IndexedLines {
  const create = (): IndexedLines => new IndexedLines(bytes.toString('latin1'), newlineOf(bytes));
  return bytes.length > LARGE_TEXT_BYTES ? getOrCreate(kept, bytes, create) : create();
}

/** The bytes of raw lines after these edits. */
export function bytesWithEdits(lines: IndexedLines, edits: Edit[]): Buffer {
  const pieces = lines.piecesWith(edits);
  const bytes = Buffer.allocUnsafe(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let at = 0;
  for (const piece of pieces) at += bytes.write(piece, at, 'latin1');
  return bytes;
}

/** How many lines are the same in both lists, from these places on. */
export function countSameLines(from: Lines, fromAt: number, to: Lines, toAt: number): number {
  const most = Math.min(from.length - fromAt, to.length - toAt);
  return countWhile(most, (done, count) => areSame(from, fromAt + done, to, toAt + done, count));
}

/** How many lines are the same at the end of both lists, up to `most`. */
export function countSameLastLines(from: Lines, to: Lines, most: number): number {
  return countWhile(most, (done, count) =>
    areSame(from, from.length - done - count, to, to.length - done - count, count),
  );
}

/** Tests longer and longer runs of lines, and halves a run that fails. */
function countWhile(most: number, holdsFor: (done: number, count: number) => boolean): number {
  let done = 0;
  let step = 1;
  let hasFailed = false;
  while (step > 0 && done < most) {
    const count = Math.min(step, most - done);
    if (holdsFor(done, count)) done += count;
    else hasFailed = true;
    step = hasFailed ? step >> 1 : Math.min(2 * step, MAX_LINES_COMPARED_AT_ONCE);
  }
  return done;
}

function areSame(from: Lines, fromAt: number, to: Lines, toAt: number, count: number): boolean {
  if (from instanceof IndexedLines && to instanceof IndexedLines)
    return from.textOf(fromAt, fromAt + count) === to.textOf(toAt, toAt + count);
  for (let at = 0; at < count; at++) if (from.at(fromAt + at) !== to.at(toAt + at)) return false;
  return true;
}

function offsetsOfLines(text: string, newline: Newline): Uint32Array {
  const { length } = newline;
  // Searching for one character is several times as fast as searching for two.
  const feedAt = newline.indexOf('\n');
  let offsets = new Uint32Array(16 + (text.length >> 5));
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) {
    const start = at - feedAt;
    // In UTF-16 the same byte can also be half of another character.
    if (length > 1 && (start % length !== 0 || text.charCodeAt(start + 1 - feedAt) !== 0)) continue;
    if (count + 3 > offsets.length) {
      const larger = new Uint32Array(2 * offsets.length);
      larger.set(offsets);
      offsets = larger;
    }
    offsets[++count] = start + length;
  }
  if (offsets[count] !== text.length) offsets[++count] = text.length;
  return offsets.subarray(0, count + 1);
}
