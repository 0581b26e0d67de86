import type { FileChange } from '../draft/changes/file-change.js';
import { newlineOf, splitLines } from '../draft/changes/lines.js';
import { MAX_TEXT_BYTES, type FileVersion } from '../draft/changes/version.js';
import { withLineFeeds } from '../draft/files/text-file.js';
import type { LineRange } from '../protocol/events/changes.js';
import { decode } from '../text/decode.js';

export interface HunkText {
  id: string;
  path: string;
  /** In the draft, counted from 1. */
  line: number;
  /** The lines that the hunk replaces. */
  base: LineRange;
  removed: string;
  added: string;
}

/** A version's text, for searching. It is empty if the file is missing, binary or very large. */
export function textOf(version: FileVersion | undefined): string {
  if (!version || version.bytes.length > MAX_TEXT_BYTES || !newlineOf(version.bytes)) return '';
  return withLineFeeds(decode(version.bytes));
}

export function hunkTextsOf({ path, base, draft, hunks }: FileChange): HunkText[] {
  const before = splitLines(textOf(base));
  const after = splitLines(textOf(draft));
  return hunks.map((hunk) => ({
    id: hunk.id,
    path,
    line: hunk.draft.start + 1,
    base: hunk.base,
    removed: before.slice(hunk.base.start, hunk.base.end).join(''),
    added: after.slice(hunk.draft.start, hunk.draft.end).join(''),
  }));
}

export function idsOf(hunks: { id: string }[]): string[] {
  return hunks.map(({ id }) => id);
}
