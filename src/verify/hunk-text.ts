import { indexRawLines } from '../draft/changes/diff/indexed-lines.js';
import type { FileChange } from '../draft/changes/file-change.js';
import { newlineOf } from '../draft/changes/lines.js';
import { MAX_TEXT_BYTES, type FileVersion } from '../draft/changes/version.js';
import { withLineFeeds } from '../draft/files/text/text-file.js';
import type { LineRange } from '../protocol/events/changes.js';
import { decode, encodingFor } from '../text/decode.js';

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
  return hasText(version) ? withLineFeeds(decode(version.bytes)) : '';
}

export function hunkTextsOf({ path, base, draft, hunks }: FileChange): HunkText[] {
  const before = lineReader(base);
  const after = lineReader(draft);
  return hunks.map((hunk) => ({
    id: hunk.id,
    path,
    line: hunk.draft.start + 1,
    base: hunk.base,
    removed: withLineFeeds(before(hunk.base)),
    added: withLineFeeds(after(hunk.draft)),
  }));
}

export function idsOf(hunks: { id: string }[]): string[] {
  return hunks.map(({ id }) => id);
}

function hasText(version: FileVersion | undefined): version is FileVersion {
  return version !== undefined && version.bytes.length <= MAX_TEXT_BYTES && newlineOf(version.bytes) !== undefined;
}

/** Gives a range of a version's lines with their own line ends, and decodes no others. */
export function lineReader(version: FileVersion | undefined): (range: LineRange) => string {
  if (!hasText(version)) return () => '';
  const { bytes } = version;
  const lines = indexRawLines(bytes);
  const { encoding, mark } = encodingFor(bytes, 'utf8');
  const decoder = new TextDecoder(encoding.replace('utf', 'utf-'), { ignoreBOM: true });
  return ({ start, end }) =>
    decoder.decode(bytes.subarray(Math.max(mark.length, lines.offsetOf(start)), lines.offsetOf(end)));
}
