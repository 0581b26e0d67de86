// A hunk leaves the draft when the workspace has it already, as another branch can. It returns with its original lines.
import type { LineRange } from '../../protocol/events/changes.js';
import { changedRanges } from './diff/byte-diff.js';
import { indexRawLines } from './diff/indexed-lines.js';
import { assemble, takeApart, type FileChange, type HunkEdit } from './file-change.js';
import { rebase } from './rebase.js';

/** Adds to a change those hunks of a dormant one that fit its base again. Returns the same object if there are none. */
export function revive(change: FileChange, dormant: FileChange): FileChange {
  const live = change.base;
  const rebased = rebase(dormant, live);
  if (!live || !dormant.base || !takeApart(rebased)) {
    const fits = rebased.hunks.length > 0 && rebased.hunks.every(({ conflict }) => !conflict);
    return fits && change.hunks.length === 0 ? rebased : change;
  }

  const lines = indexRawLines(live.bytes);
  const ranges = changedRanges({ base: dormant.base.bytes, draft: live.bytes });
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
  return withHunksOf(change, rebased, (edit) => !edit.conflict && (edit.start < edit.end || !isStillThere(edit)));
}

/** Adds the hunks of another change of the same base, where this one has none. Returns the same object if none is added. */
export function withHunksOf(change: FileChange, other: FileChange, fits?: (edit: HunkEdit) => boolean): FileChange {
  const own = takeApart(change);
  const others = takeApart(other);
  if (!own || !others) return change;
  const added = others.edits.filter((edit) => !meetsAny(edit, own.edits) && (fits?.(edit) ?? true));
  const mode = own.mode ?? others.mode;
  if (added.length === 0 && mode === own.mode) return change;
  return assemble({ ...own, mode, edits: [...own.edits, ...added].sort((a, b) => a.start - b.start) });
}

/** Blank lines and brackets are everywhere, and tell nothing. */
function wordedLines(lines: string[]): string[] {
  return lines.filter((line) => /[\w\x80-\xff]/.test(line)).map((line) => line.trim());
}

function meetsAny({ start, end }: LineRange, others: LineRange[]): boolean {
  return others.some((other) => start <= other.end && other.start <= end);
}
