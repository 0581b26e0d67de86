import type { Lines } from './diff/indexed-lines.js';
import type { Edit } from './lines.js';

const CONTEXT_LINES = 2;
const MAX_CHARACTERS = 6000;

export interface Excerpt {
  added: number;
  removed: number;
  /** Where each change starts in the old text, counted from 1. */
  starts: number[];
  /** The changed lines and their neighbours, marked as in a diff. It is for reading, and is cut short if long. */
  patch: string;
}

export function excerptOf(lines: Lines, edits: Edit[]): Excerpt {
  let patch = '';
  const show = (mark: string, some: string[]): void => {
    for (const line of some) if (patch.length <= MAX_CHARACTERS) patch += `${mark}${line.replace(/\r?\n$/, '')}\n`;
  };

  let shownTo = 0;
  for (const [index, { start, end, lines: added }] of edits.entries()) {
    if (patch.length > MAX_CHARACTERS) break;
    if (index > 0 && start - CONTEXT_LINES > shownTo) show('…', ['']);
    show(' ', lines.slice(Math.max(shownTo, start - CONTEXT_LINES), start));
    // Each line takes at least a character, so no more than this many can be shown.
    show('-', lines.slice(start, Math.min(end, start + MAX_CHARACTERS)));
    show('+', added);
    shownTo = Math.min(end + CONTEXT_LINES, edits[index + 1]?.start ?? Infinity);
    show(' ', lines.slice(end, shownTo));
  }
  return {
    added: edits.reduce((sum, edit) => sum + edit.lines.length, 0),
    removed: edits.reduce((sum, edit) => sum + edit.end - edit.start, 0),
    starts: edits.map(({ start }) => start + 1),
    patch: patch.length > MAX_CHARACTERS ? `${patch.slice(0, MAX_CHARACTERS)}\n…` : patch.slice(0, -1),
  };
}
