// Maps the hunks of a task's work to pending hunks. They differ once work is accepted, or overlaps an earlier task's.
import type { Hunk } from '../draft/changes/file-change.js';
import type { Snapshot } from '../draft/changes/snapshot.js';
import type { Finding } from '../protocol/events/verdicts.js';

/** The findings, with their hunks replaced by the pending hunks that overlap them. */
export function onPendingHunks(findings: Finding[], work: Snapshot, draft: Snapshot): Finding[] {
  const pairs = pairsOf(work, draft, meets);
  return findings.map((finding) => {
    if (!finding.hunks) return finding;
    const own = new Set(finding.hunks);
    return { ...finding, hunks: [...new Set(pairs.flatMap(([ofWork, pending]) => (own.has(ofWork) ? pending : [])))] };
  });
}

/** The pending hunks whose lines are all the task's own. */
export function hunksOfWork(work: Snapshot, draft: Snapshot): string[] {
  return [...new Set(pairsOf(work, draft, covers).map(([, pending]) => pending))];
}

function pairsOf(
  work: Snapshot,
  draft: Snapshot,
  belong: (ofWork: Hunk, pending: Hunk) => boolean,
): [ofWork: string, pending: string][] {
  const pendingAt = new Map(draft.changes.map((change) => [change.path, change]));
  return work.changes.flatMap((change) => {
    const pending = pendingAt.get(change.path);
    if (pending === change) return change.hunks.map(({ id }): [string, string] => [id, id]);
    const near = neighbourFinder(pending?.hunks ?? []);
    return change.hunks.flatMap((hunk) =>
      near(hunk)
        .filter((other) => belong(hunk, other))
        .map(({ id }): [string, string] => [hunk.id, id]),
    );
  });
}

/** Gives those of `hunks` that a hunk can meet, in their order. It must be asked about hunks in file order. */
function neighbourFinder(hunks: Hunk[]): (hunk: Hunk) => Hunk[] {
  const ofLines = hunks.filter(({ scope }) => scope === 'lines');
  const others = hunks.filter(({ scope }) => scope !== 'lines');
  let first = 0;
  return ({ scope, draft }) => {
    if (scope !== 'lines') return hunks;
    while ((ofLines[first]?.draft.end ?? Infinity) < draft.start) first++;
    let end = first;
    while ((ofLines[end]?.draft.start ?? Infinity) <= draft.end) end++;
    return [...others, ...ofLines.slice(first, end)];
  };
}

/** Both hunks count lines of the same draft. A removal has no lines there, so touching counts as overlapping. */
function meets({ scope, draft: a }: Hunk, { scope: otherScope, draft: b }: Hunk): boolean {
  if (scope !== 'lines' || otherScope !== 'lines') return scope === otherScope || [scope, otherScope].includes('file');
  const isRemoval = a.start === a.end || b.start === b.end;
  return isRemoval ? a.start <= b.end && b.start <= a.end : a.start < b.end && b.start < a.end;
}

function covers(ofWork: Hunk, pending: Hunk): boolean {
  if (ofWork.scope === 'file') return true;
  const isRemoval = ({ draft }: Hunk): boolean => draft.start === draft.end;
  const isWithin = ofWork.draft.start <= pending.draft.start && pending.draft.end <= ofWork.draft.end;
  return meets(ofWork, pending) && isWithin && isRemoval(ofWork) === isRemoval(pending);
}
