// Merges a decision that was made on one state of a file's draft into another state, as a rewind must.
import { isNotebookPath } from '../notebooks/notebook.js';
import type { DecisionStep } from './change-serializer.js';
import {
  changeBetween,
  hunksMeet,
  idsOf,
  inheritConflicts,
  inheritFromSameDraft,
  noChange,
  redraft,
  rejectHunks,
  takeApart,
  type FileChange,
  type Hunk,
} from './file-change.js';
import { applyEdits, joinRawLines, rawLines } from './lines.js';
import { rebase } from './rebase.js';
import { isSameVersion, type FileVersion } from './version.js';

/** An accept of some lines or cells of a stored hunk, as if the draft had held only those. */
export function acceptedPartOf(step: DecisionStep, shared: FileChange): DecisionStep {
  const { before, after } = step;
  const ids = idsOf(before.hunks);
  return !before.base || after.hunks.every(({ id }) => ids.has(id)) ? step : acceptOf(before.base, step, shared);
}

/** A step that accepts all that lies between `base` and what this step has written. */
export function acceptOf(base: FileVersion, { layer, after }: DecisionStep, shared: FileChange): DecisionStep {
  const { path, base: written } = after;
  const draft = withSharedLines(after, shared);
  const unaccepted = rebase(changeBetween(path, written, base), draft).draft;
  return { layer, before: changeBetween(path, unaccepted, draft), after: noChange(path, written) };
}

/**
 * The written file, with the pending new lines that the earlier draft has too. Without them, the accepted lines next to
 * them would seem to have replaced them. A notebook is accepted by whole cells.
 */
function withSharedLines(pending: FileChange, shared: FileChange): FileVersion | undefined {
  const { path, base, draft } = pending;
  const parts = takeApart(pending);
  if (!parts || !shared.draft || isNotebookPath(path)) return base;
  const later = changeBetween(path, shared.draft, draft).hunks.map((hunk) => hunk.draft);
  const isShared = (line: number): boolean => !later.some(({ start, end }) => start <= line && line < end);
  const firstLines = new Map(pending.hunks.map(({ id, draft: { start } }) => [id, start]));
  const insertions = parts.edits
    .filter(({ start, end }) => start === end)
    .map((edit) => ({ ...edit, lines: edit.lines.filter((_, at) => isShared((firstLines.get(edit.id) ?? 0) + at)) }));
  return { ...parts.base, bytes: joinRawLines(applyEdits(rawLines(parts.base.bytes), insertions)) };
}

function decidedIn({ before, after }: DecisionStep): Hunk[] {
  const left = idsOf(after.hunks);
  return before.hunks.filter(({ id }) => !left.has(id));
}

export function withoutRejected(change: FileChange, step: DecisionStep): FileChange {
  const rejected = decidedIn(step);
  const overlapping = change.hunks.filter((hunk) => rejected.some((other) => hunksMeet(hunk, other, 'base')));
  return rejectHunks(change, idsOf(overlapping));
}

/**
 * A three-way merge of a change with hunks that were accepted from another state of the draft. `shared` is the state
 * that both came from, so only lines that each has since changed in its own way are a conflict.
 */
export function afterAccept(change: FileChange, shared: FileChange, step: DecisionStep): FileChange {
  const { path } = change;
  const written = step.after.base;
  const merged = rebase(changeBetween(path, shared.draft, change.draft), withAccepted(shared, step));
  const recut = inheritFromSameDraft(changeBetween(path, written, merged.draft), redraft(change, merged.draft));
  const result = inheritConflicts(recut, merged, 'draft');

  // A plain rebase is preferred if it gives the same result, since it keeps the hunks' boundaries.
  const plain = rebase(change, written);
  const conflicts = result.hunks.filter(({ conflict }) => conflict);
  const agrees = (hunk: Hunk): boolean =>
    Boolean(hunk.conflict) === conflicts.some((other) => hunksMeet(hunk, other, 'draft'));
  return isSameVersion(plain.draft, result.draft) && plain.hunks.every(agrees) ? plain : result;
}

/** An earlier draft, with the accepted hunks in place of the lines that they grew from. */
function withAccepted(earlier: FileChange, step: DecisionStep): FileChange['draft'] {
  const back = changeBetween(earlier.path, step.before.draft, earlier.draft);
  const unaccepted = rejectHunks(step.before, idsOf(decidedIn(step))).draft;
  const elsewhere = idsOf(rebase(back, unaccepted).hunks.filter(({ conflict }) => !conflict));
  return rejectHunks(back, idsOf(back.hunks.filter(({ id }) => !elsewhere.has(id)))).draft;
}
