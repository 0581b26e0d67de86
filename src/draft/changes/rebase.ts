import { sha256 } from '../../base/hash.js';
import type { LineRange } from '../../protocol/events/changes.js';
import { changedRanges } from './diff/byte-diff.js';
import { indexRawLines } from './diff/indexed-lines.js';
import {
  assemble,
  canDiff,
  changeBetween,
  idsOf,
  inheritConflicts,
  inheritFromSameDraft,
  noChange,
  redraft,
  rejectHunks,
  takeApart,
  wholeFileChange,
  type FileChange,
  type HunkEdit,
  type LineChange,
} from './file-change.js';
import { applyEdits, growthOf, newlineOf, shifted, type Edit } from './lines.js';
import { fingerprint, isSameVersion, type FileVersion } from './version.js';

/** Edits of the same base that cannot be applied apart from each other. */
interface Cluster extends LineRange {
  ours: HunkEdit[];
  theirs: Edit[];
}

/**
 * A three-way merge that keeps hunks and their ids: carries a change over to what the workspace holds now.
 * A hunk that the user's edit overlaps becomes a conflict, one that the user made too disappears, and a conflict
 * ends when the user's lines are again those that the hunk was written against.
 */
export function rebase(change: FileChange, live: FileVersion | undefined): FileChange {
  const { path, base, draft, hunks } = change;
  if (isSameVersion(base, live)) return change;
  if (!hunks[0]) return noChange(path, live);

  const parts = takeApart(change);
  if (parts && live && canDiff(parts.base, live))
    return assemble({ ...parts, base: live, edits: rebaseEdits(parts, live) });

  const conflict = hunks.find((hunk) => hunk.conflict)?.conflict ?? fingerprint(base);
  if (conflict === fingerprint(live)) return changeBetween(path, live, draft);
  return wholeFileChange(path, live, draft, { id: hunks[0].id, conflict });
}

function rebaseEdits({ base, edits }: LineChange, live: FileVersion): HunkEdit[] {
  const baseLines = indexRawLines(base.bytes);
  const liveLines = indexRawLines(live.bytes);
  const userEdits = changedRanges({ base: base.bytes, draft: live.bytes }).flatMap((range) =>
    lineByLine({ ...range.base, lines: liveLines.slice(range.draft.start, range.draft.end) }),
  );

  const rebased: HunkEdit[][] = [];
  let shift = 0;
  for (const { start, end, ours, theirs } of clusters(edits, userEdits, newlineOf(base.bytes) ?? '\n')) {
    const growth = theirs.reduce((sum, edit) => sum + growthOf(edit), 0);
    if (theirs.length === 0) rebased.push(ours.map((edit) => shifted(edit, shift)));
    else if (ours[0]) {
      const before = baseLines.slice(start, end);
      const ourEdits = ours.map((edit) => shifted(edit, -start));
      const lines = applyEdits(before, ourEdits);
      const range = { start: start + shift, end: end + shift + growth };
      const now = liveLines.textOf(range.start, range.end);
      const original = ours.find((edit) => edit.conflict)?.conflict ?? sha256(before.join(''));
      const conflict = original === sha256(now) ? undefined : original;
      if (lines.join('') !== now) rebased.push([{ id: ours[0].id, ...range, lines, conflict }]);
    }
    shift += growth;
  }
  return rebased.flat();
}

/** Neighbouring lines that were each rewritten are separate edits, so that a conflict takes in no more than it must. */
function lineByLine(edit: Edit): Edit[] {
  if (growthOf(edit) !== 0) return [edit];
  return edit.lines.map((line, index) => ({ start: edit.start + index, end: edit.start + index + 1, lines: [line] }));
}

function clusters(ours: HunkEdit[], theirs: Edit[], newline: string): Cluster[] {
  const found: Cluster[] = [];
  let previous: Edit | undefined;
  for (const edit of [...ours, ...theirs].sort((a, b) => a.start - b.start || a.end - b.end)) {
    let cluster = found.at(-1);
    // Edits that only touch are independent, except two insertions at one place, whose order is unknown, and an
    // insertion after a last line without a line end, which would be glued to it.
    const areBothInsertions = previous?.start === edit.end;
    const isOpenEnded = (other: Edit): boolean => other.lines.at(-1)?.endsWith(newline) === false;
    const clings =
      cluster?.end === edit.start && (areBothInsertions || [...cluster.ours, ...cluster.theirs].some(isOpenEnded));
    if (!cluster || (edit.start >= cluster.end && !clings)) {
      cluster = { start: edit.start, end: edit.end, ours: [], theirs: [] };
      found.push(cluster);
    }
    cluster.end = Math.max(cluster.end, edit.end);
    if (isHunk(edit)) cluster.ours.push(edit);
    else cluster.theirs.push(edit);
    previous = edit;
  }
  return found;
}

function isHunk(edit: Edit): edit is HunkEdit {
  return 'id' in edit;
}

/**
 * Adds to a change's draft what a writer made of `seen`, which may be an older draft. Where that overlaps what has
 * happened since, it becomes a conflict, or is left out if the writer `yields`.
 */
export function mergeInto(
  change: FileChange,
  seen: FileVersion | undefined,
  written: FileVersion | undefined,
  { yields = false } = {},
): FileChange {
  if (isSameVersion(seen, change.draft)) return redraft(change, written);
  const rebased = rebase(changeBetween(change.path, seen, written), change.draft);
  const merged = yields ? rejectHunks(rebased, conflictsOf(rebased)) : rebased;
  return inheritConflicts(redraft(change, merged.draft), merged, 'draft');
}

export function conflictsOf({ hunks }: FileChange): Set<string> {
  return idsOf(hunks.filter(({ conflict }) => conflict));
}

/**
 * For a change that takes the place of `current` when a decision is undone. Hunks that were made after the decision
 * keep their ids, and their conflicts with anything but what is undone.
 */
export function keepLaterIdsAndConflicts(reversed: FileChange, current: FileChange): FileChange {
  const ids = idsOf(current.hunks);
  const ended = idsOf(rebase(current, reversed.base).hunks.filter(({ conflict }) => !conflict));
  const hunks = current.hunks.map((hunk) => (ended.has(hunk.id) ? { ...hunk, conflict: undefined } : hunk));
  const later = redraft({ ...current, hunks }, reversed.draft);
  const marked = later.hunks.filter(({ id, conflict }) => ids.has(id) || conflict);
  return inheritFromSameDraft(reversed, { ...later, hunks: marked });
}
