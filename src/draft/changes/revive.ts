// A hunk leaves the draft when the workspace has it already, as another branch can. It returns with its original lines.
import type { LineRange } from '../../protocol/events/changes.js';
import { changedRanges } from './diff/byte-diff.js';
import { indexRawLines } from './diff/indexed-lines.js';
import { assemble, takeApart, type FileChange, type HunkEdit } from './file-change.js';
import { rebase } from './rebase.js';

/** Adds to a change those hunks of a dormant one that fit its base again. Returns the same object if there are none. */
export function revive(change: FileChange, dormant: FileChange): FileChange {
  const rebased = rebase(dormant, change.base);
  const current = takeApart(change);
  const earlier = takeApart(rebased);
  if (!current || !earlier || !dormant.base) {
    const fits = rebased.hunks.length > 0 && rebased.hunks.every(({ conflict }) => !conflict);
    return fits && change.hunks.length === 0 ? rebased : change;
  }

  const lines = indexRawLines(current.base.bytes);
  const ranges = changedRanges({ base: dormant.base.bytes, draft: current.base.bytes });
  const replaced = ranges.reduce((sum, { base }) => sum + base.end - base.start, 0);
  const isAnotherFile = replaced > indexRawLines(dormant.base.bytes).length / 2;
  if (isAnotherFile) return change;

  // An insertion fits almost any text, so it stays away if the user may have edited or moved its lines.
  const edited = ranges.map(({ draft }) => draft);
  const written = new Set(edited.flatMap(({ start, end }) => wordedLines(lines.slice(start, end))));
  const isStillThere = (insertion: HunkEdit): boolean => {
    const own = wordedLines(insertion.lines);
    const found = own.filter((line) => written.has(line)).length;
    return meetsAny(insertion, edited) || (found > 0 && found >= own.length / 2);
  };
  const fits = (edit: HunkEdit): boolean =>
    !edit.conflict && !meetsAny(edit, current.edits) && (edit.start < edit.end || !isStillThere(edit));
  const returning = earlier.edits.filter(fits);
  const mode = current.mode ?? earlier.mode;
  if (returning.length === 0 && mode === current.mode) return change;
  return assemble({ ...current, mode, edits: [...current.edits, ...returning].sort((a, b) => a.start - b.start) });
}

/** Blank lines and brackets are everywhere, and tell nothing. */
function wordedLines(lines: string[]): string[] {
  return lines.filter((line) => /[\w\x80-\xff]/.test(line)).map((line) => line.trim());
}

function meetsAny({ start, end }: LineRange, others: LineRange[]): boolean {
  return others.some((other) => start <= other.end && other.start <= end);
}
