import { IndexedLines } from '../../draft/changes/diff/indexed-lines.js';
import type { ReviewHunk } from '../../draft/review/hunk-view.js';
import type { Chat } from '../chat/chat.js';
import { textsOf } from './documents/sides.js';
import type { ReviewFile } from './review-file.js';

/** Makes a function that gives a hunk of this file as the lines of a diff, each with its sign. */
export async function hunkDiffs(chat: Chat, file: ReviewFile): Promise<(hunk: ReviewHunk) => string[]> {
  return hunkDiffsIn(await textsOf(chat, file));
}

/** The same, for a caller that has the texts of both sides. */
export function hunkDiffsIn(texts: [string, string]): (hunk: ReviewHunk) => string[] {
  const base = new IndexedLines(texts[0]);
  const draft = new IndexedLines(texts[1]);
  const signed = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line.replace(/\r?\n$/, ''));
  return (hunk) => [
    ...signed('-', base.slice(hunk.base.start, hunk.base.end)),
    ...signed('+', draft.slice(hunk.draft.start, hunk.draft.end)),
  ];
}
