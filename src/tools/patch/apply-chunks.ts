import { Refusal } from '../../base/errors.js';
import { nearestLines } from '../files/nearest-lines.js';
import { indentOf, reindent } from '../files/reindent.js';
import type { Chunk, PatchLine } from './parse-patch.js';

/** The ways to compare a quoted line with a real one, the strictest first. */
const READINGS = [
  (line: string): string => line,
  (line: string): string => line.trimEnd(),
  (line: string): string => line.trim(),
  // Models type plain dashes, quotes and spaces for typographic ones.
  (line: string): string =>
    line
      .replace(/[\p{Pd}−]/gu, '-')
      .replace(/[‘’]/g, "'")
      .replace(/[“”]/g, '"')
      .replace(/\p{Zs}/gu, ' ')
      .trim(),
];
const IN_ORDER = 'Give the changes in the order of the file.';
/** Stands for a line that an earlier chunk has quoted. No line of a patch can match it. */
const TAKEN = '\0\n\0';

/** Each chunk applies at its first match below the previous chunk. A line of context keeps the file's own text. */
export function applyChunks(text: string, chunks: Chunk[]): string {
  const endsWithLineFeed = text === '' || text.endsWith('\n');
  const lines = text === '' ? [] : text.replace(/\n$/, '').split('\n');
  const pieces: string[][] = [];
  const free = [...lines];
  let done = 0;
  for (const chunk of chunks) {
    const { start, change } = locate(lines, chunk, done, free);
    const quoted = sideOf(change, '-');
    const real = lines.slice(start, start + quoted.length);
    pieces.push(lines.slice(done, start), replacementFor(change, real));
    done = start + quoted.length;
    free.fill(TAKEN, start, done);
  }
  const result = [...pieces, lines.slice(done)].flat();
  return result.join('\n') + (endsWithLineFeed && result.length > 0 ? '\n' : '');
}

/** The lines of a chunk before its change (`-`) or after it (`+`). */
export function sideOf(lines: PatchLine[], side: '-' | '+'): string[] {
  return lines.filter(({ mark }) => mark === ' ' || mark === side).map(({ text }) => text);
}

/** `free` is `lines` without those that earlier chunks have quoted. */
function locate(lines: string[], chunk: Chunk, from: number, free: string[]): { start: number; change: PatchLine[] } {
  const anchorAt = lastAnchorOf(lines, chunk.anchors, from);
  const outOfOrder = (): Refusal =>
    new Refusal(`The change after "@@ ${chunk.anchors.at(-1) ?? ''}" fits above the previous one. ${IN_ORDER}`, {
      fault: 'match',
    });
  if (sideOf(chunk.lines, '-').length === 0) {
    const start = anchorAt === undefined || chunk.isAtEnd ? lines.length : anchorAt + 1;
    if (start < from) throw outOfOrder();
    return { start, change: chunk.lines };
  }

  // An empty line at the end of a chunk may only set it apart from the next.
  const last = chunk.lines.findLastIndex(({ mark, text }) => mark !== ' ' || text !== '');
  for (const change of [chunk.lines, chunk.lines.slice(0, last + 1)]) {
    const quoted = sideOf(change, '-');
    const earliest = Math.max(from, anchorAt ?? 0, chunk.isAtEnd ? lines.length - quoted.length : 0);
    const start = quoted.length > 0 ? indexOf(lines, quoted, earliest) : undefined;
    if (start === undefined) continue;
    // The match further down may be in another function than the one that the anchor names.
    if (anchorAt !== undefined && indexOf(free.slice(0, from), quoted, anchorAt) !== undefined) throw outOfOrder();
    return { start, change };
  }
  const quoted = sideOf(chunk.lines, '-');
  const advice =
    indexOf(lines, quoted, 0) === undefined
      ? (nearestLines(lines, quoted) ?? 'Read the file and copy the lines exactly.')
      : `They are further up. ${IN_ORDER}`;
  throw new Refusal(`These lines were not found:\n${quoted.join('\n')}\n${advice}`, { fault: 'match' });
}

/** An anchor may be the start of its line, and may lie above the previous chunk, as a function's first line does. */
function lastAnchorOf(lines: string[], anchors: string[], from: number): number | undefined {
  let at: number | undefined;
  for (const anchor of anchors) {
    const earliest = at === undefined ? from : at + 1;
    const startsWithIt = (line: string): boolean => line.trim().startsWith(anchor);
    const below =
      indexOf(lines, [anchor], earliest) ?? lines.findIndex((line, index) => index >= earliest && startsWithIt(line));
    at = below >= 0 ? below : lines.findLastIndex(startsWithIt);
    if (at < 0) throw new Refusal(`The line after "@@" was not found: ${anchor}`, { fault: 'match' });
  }
  return at;
}

function indexOf(lines: string[], quoted: string[], from: number): number | undefined {
  for (const read of READINGS) {
    const wanted = quoted.map(read);
    for (let start = from; start + wanted.length <= lines.length; start++)
      if (wanted.every((line, index) => read(lines[start + index] ?? '') === line)) return start;
  }
  return undefined;
}

function replacementFor(change: PatchLine[], real: string[]): string[] {
  const quoted = sideOf(change, '-');
  const isIndentedAlike = quoted.every((line, index) => !line.trim() || indentOf(line) === indentOf(real[index] ?? ''));
  if (!isIndentedAlike) return reindent(sideOf(change, '+'), quoted, real);
  let at = 0;
  return change.flatMap(({ mark, text }) => {
    if (mark === '+') return text;
    const line = real[at++] ?? text;
    return mark === ' ' ? line : [];
  });
}
