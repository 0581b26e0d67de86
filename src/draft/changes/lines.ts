import type { LineRange } from '../../protocol/events/changes.js';

/**
 * Lines here are raw: one character for each byte, with the line end. They can be compared and spliced in any
 * encoding, and joined again without loss.
 */
export type Newline = '\n' | '\n\0' | '\0\n';

/** `lines` take the place of a range. */
export interface Edit extends LineRange {
  lines: string[];
}

/** How these bytes spell a line feed, or undefined if they are not text. */
export function newlineOf(bytes: Buffer): Newline | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return '\n\0';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return '\0\n';
  return bytes.includes(0) ? undefined : '\n';
}

export function splitLines(text: string, newline: Newline = '\n'): string[] {
  const lines: string[] = [];
  let start = 0;
  for (let at = text.indexOf(newline); at >= 0; at = text.indexOf(newline, at + 1)) {
    // In UTF-16 the same two bytes can also be the halves of two neighbouring characters.
    if (at % newline.length !== 0) continue;
    lines.push(text.slice(start, at + newline.length));
    start = at + newline.length;
  }
  if (start < text.length) lines.push(text.slice(start));
  return lines;
}

export function rawLines(bytes: Buffer, newline = newlineOf(bytes)): string[] {
  return splitLines(bytes.toString('latin1'), newline);
}

export function joinRawLines(lines: string[]): Buffer {
  return Buffer.from(lines.join(''), 'latin1');
}

/** `edits` are in order and do not overlap. */
export function applyEdits(lines: string[], edits: Edit[]): string[] {
  const result: string[] = [];
  let at = 0;
  for (const edit of [...edits, { start: lines.length, end: lines.length, lines: [] }]) {
    for (const line of lines.slice(at, edit.start)) result.push(line);
    for (const line of edit.lines) result.push(line);
    at = edit.end;
  }
  return result;
}

/** How many lines longer an edit makes the text. */
export function growthOf(edit: Edit): number {
  return edit.lines.length - (edit.end - edit.start);
}

export function shifted<T extends LineRange>(range: T, by: number): T {
  return { ...range, start: range.start + by, end: range.end + by };
}
