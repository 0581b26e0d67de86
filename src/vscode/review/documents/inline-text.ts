// A file's draft with the lines that each hunk removes put back above those that it adds.
import { IndexedLines } from '../../../draft/changes/diff/indexed-lines.js';
import type { LineRange } from '../../../protocol/events/changes.js';

type Ranges = Record<'base' | 'draft', LineRange>;

export function inlineText(base: string, draft: string, hunks: Ranges[]): string {
  const old = new IndexedLines(base);
  const lines = new IndexedLines(draft);
  const removedBy = ({ base: { start, end } }: Ranges): string => old.textOf(start, end).replace(/[^\n]$/, '$&\n');
  const pieces = hunks.map(
    (hunk, at) => lines.textOf(hunks[at - 1]?.draft.start ?? 0, hunk.draft.start) + removedBy(hunk),
  );
  return pieces.join('') + lines.textOf(hunks.at(-1)?.draft.start ?? 0);
}

/** Each hunk with its place in that text, removed lines included. */
export function withInlineRanges<T extends Ranges>(hunks: T[]): (T & { inline: LineRange })[] {
  let putBack = 0;
  return hunks.map((hunk) => {
    const start = hunk.draft.start + putBack;
    putBack += hunk.base.end - hunk.base.start;
    return { ...hunk, inline: { start, end: hunk.draft.end + putBack } };
  });
}
