// A moved file is stored as a deletion and an addition. These functions treat the pair as one file with hunks.
import { sha256 } from '../../base/hash.js';
import { groupBy } from '../../base/group-by.js';
import { derivedId } from '../../protocol/events/changes.js';
import { changeBetween, hunksMeet, newId, wholeFileChange, type FileChange, type Hunk } from './file-change.js';
import { rawLines } from './lines.js';
import { fingerprint, isSameVersion } from './version.js';

export interface Move {
  deleted: FileChange;
  added: FileChange;
}

/** What changes in a moved file besides its path. The same hunk always gets the same id. */
export function contentOf({ deleted, added }: Move): FileChange {
  const change = changeBetween(added.path, deleted.base, added.draft);
  const { conflict, moveConflicts } = deleted.hunks[0] ?? {};
  const conflictOf = (hunk: Hunk): string | undefined =>
    moveConflicts ? moveConflicts.lines.find((base) => hunksMeet(hunk, { ...hunk, base }, 'base'))?.conflict : conflict;

  const [baseLines = [], draftLines = []] = [change.base, change.draft].map((side) => side && rawLines(side.bytes));
  const describe = ({ scope, base, draft }: Hunk): string =>
    scope === 'lines'
      ? JSON.stringify([
          baseLines.slice(Math.max(0, base.start - 1), base.end),
          draftLines.slice(draft.start, draft.end),
        ])
      : scope;
  const twins = groupBy(change.hunks, describe);
  const sources = [...deleted.hunks, ...added.hunks].map(({ id }) => id);
  const hunks = change.hunks.map((hunk) => {
    const text = describe(hunk);
    const place = twins.get(text)?.length === 1 ? '' : `${hunk.base.start} ${hunk.draft.start}`;
    return {
      ...hunk,
      id: derivedId(sha256(text, place, ...sources).slice(0, 12), sources),
      conflict: conflictOf(hunk),
    };
  });
  return { ...change, hunks };
}

/** Whether the user has given the file another path than the draft has. */
export function isNameInConflict({ deleted }: Pick<Move, 'deleted'>): boolean {
  return deleted.hunks[0]?.moveConflicts?.isNameInConflict ?? false;
}

/** The same move, of a file that now changes in this way. A half that stays as it is remains the same object. */
export function withContent(move: Move, { base, draft, hunks }: FileChange, isRenamed = isNameInConflict(move)): Move {
  const { deleted, added } = move;
  const lines = hunks.flatMap(({ base: range, conflict }) => (conflict ? { ...range, conflict } : []));
  const conflict = lines[0]?.conflict ?? (isRenamed ? fingerprint(undefined) : undefined);
  const deletion = wholeFileChange(deleted.path, base, undefined, { id: deleted.hunks[0]?.id ?? newId(), conflict });
  if (conflict && deletion.hunks[0]) deletion.hunks[0].moveConflicts = { lines, isNameInConflict: isRenamed };

  const written = draft && { ...draft, permissions: added.draft?.permissions };
  const isDeletionSame =
    isSameVersion(base, deleted.base) && JSON.stringify(deletion.hunks) === JSON.stringify(deleted.hunks);
  return {
    deleted: isDeletionSame ? deleted : deletion,
    added: isSameVersion(draft, added.draft)
      ? added
      : wholeFileChange(added.path, undefined, written, added.hunks[0] ?? { id: newId() }),
  };
}
