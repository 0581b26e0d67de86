// A hunk leaves the draft when the workspace has it already, as another branch can. It returns with its original lines.
import type { LineRange } from '../../protocol/events/changes.js';
import { changedRanges } from './diff/byte-diff.js';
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

  // Next to other edits, an insertion always seems to fit, although those edits may hold its lines.
  const edited = changedRanges({ base: dormant.base.bytes, draft: current.base.bytes }).map(({ draft }) => draft);
  const fits = (edit: HunkEdit): boolean =>
    !edit.conflict && !meetsAny(edit, current.edits) && (edit.start < edit.end || !meetsAny(edit, edited));
  const returning = earlier.edits.filter(fits);
  const mode = current.mode ?? earlier.mode;
  if (returning.length === 0 && mode === current.mode) return change;
  return assemble({ ...current, mode, edits: [...current.edits, ...returning].sort((a, b) => a.start - b.start) });
}

function meetsAny({ start, end }: LineRange, others: LineRange[]): boolean {
  return others.some((other) => start <= other.end && other.start <= end);
}
