import { randomBytes } from 'node:crypto';
import type { FileType, LineRange, StoredHunk } from '../../protocol/events/changes.js';
import { changedRanges, rangesOf, type ChangedRange } from './diff/byte-diff.js';
import { bytesWithEdits, indexRawLines } from './diff/indexed-lines.js';
import { growthOf, newlineOf, shifted, type Edit } from './lines.js';
import { isSameVersion, MAX_TEXT_BYTES, type FileVersion } from './version.js';

export type Hunk = StoredHunk;

/**
 * The pending change of one path, as an immutable value. Hunks are part of it rather than derived from it: a fresh
 * diff after each decision could cut the rest differently, and the user would accept what they had not seen.
 */
export interface FileChange {
  path: string;
  /** What the workspace held when it was last looked at. */
  base: FileVersion | undefined;
  draft: FileVersion | undefined;
  hunks: Hunk[];
}

/** A hunk of lines, with its position in the base only. */
export type HunkEdit = Edit & Pick<Hunk, 'id' | 'conflict'>;

/** A change between two texts, taken apart so that hunks can be moved or dropped. */
export interface LineChange {
  path: string;
  base: FileVersion;
  edits: HunkEdit[];
  mode: { id: string; type: FileType } | undefined;
}

export const NO_LINES: LineRange = { start: 0, end: 0 };

export const newId = (): string => randomBytes(6).toString('hex');

export function noChange(path: string, version: FileVersion | undefined): FileChange {
  return { path, base: version, draft: version, hunks: [] };
}

export function idsOf(hunks: Hunk[]): Set<string> {
  return new Set(hunks.map(({ id }) => id));
}

export function canDiff(a: FileVersion, b: FileVersion): boolean {
  const newline = newlineOf(a.bytes);
  const fits = (version: FileVersion): boolean => version.type !== 'link' && version.bytes.length <= MAX_TEXT_BYTES;
  return fits(a) && fits(b) && newline !== undefined && newline === newlineOf(b.bytes);
}

/** Cuts the difference between two versions into new hunks. */
export function changeBetween(path: string, base: FileVersion | undefined, draft: FileVersion | undefined): FileChange {
  if (!base || !draft || !canDiff(base, draft)) return wholeFileChange(path, base, draft, { id: newId() });
  const hunks = changedRanges({ base: base.bytes, draft: draft.bytes }).map((range) =>
    lineHunk(range, { id: newId() }),
  );
  return withHunks(path, base, { id: newId(), type: draft.type }, draft.bytes, hunks);
}

export function wholeFileChange(
  path: string,
  base: FileVersion | undefined,
  draft: FileVersion | undefined,
  { id, conflict }: Pick<Hunk, 'id' | 'conflict'>,
): FileChange {
  const hunk: Hunk = { id, conflict, scope: 'file', base: allLines(base), draft: allLines(draft) };
  return { path, base, draft, hunks: isSameVersion(base, draft) ? [] : [hunk] };
}

/** Undefined for a change that is one hunk for the whole file. */
export function takeApart({ path, base, draft, hunks }: FileChange): LineChange | undefined {
  if (!base || !draft || hunks[0]?.scope === 'file') return undefined;
  const lines = indexRawLines(draft.bytes);
  const edits = hunks
    .filter((hunk) => hunk.scope === 'lines')
    .map(({ id, conflict, base, draft }) => ({ id, conflict, ...base, lines: lines.slice(draft.start, draft.end) }));
  const mode = hunks.find((hunk) => hunk.scope === 'mode');
  return { path, base, edits, mode: mode && { id: mode.id, type: draft.type } };
}

export function assemble({ path, base, edits, mode }: LineChange): FileChange {
  const hunks = rangesOf(edits).map((range, index) => lineHunk(range, edits[index] as HunkEdit));
  return withHunks(path, base, mode, bytesWithEdits(indexRawLines(base.bytes), edits), hunks);
}

function lineHunk({ base, draft }: ChangedRange, { id, conflict }: Pick<Hunk, 'id' | 'conflict'>): Hunk {
  return { id, conflict, scope: 'lines', base, draft };
}

/** `bytes` are the base with the hunks of lines applied. */
function withHunks(
  path: string,
  base: FileVersion,
  mode: LineChange['mode'],
  bytes: Buffer,
  hunks: Hunk[],
): FileChange {
  const draft = { type: mode?.type ?? base.type, bytes };
  if (isSameVersion(base, draft)) return { path, base, draft, hunks: [] };
  if (!mode || mode.type === base.type) return { path, base, draft, hunks };
  return { path, base, draft, hunks: [{ id: mode.id, scope: 'mode', base: NO_LINES, draft: NO_LINES }, ...hunks] };
}

/** Moves these hunks into the base. The result's base is what the workspace should now hold. */
export function acceptHunks(change: FileChange, ids: ReadonlySet<string>): FileChange {
  const parts = takeApart(change);
  if (!parts) return change.hunks.some(({ id }) => ids.has(id)) ? { ...change, base: change.draft, hunks: [] } : change;

  const accepted: HunkEdit[] = [];
  const pending: HunkEdit[] = [];
  let shift = 0;
  for (const edit of parts.edits) {
    if (ids.has(edit.id)) {
      accepted.push(edit);
      shift += growthOf(edit);
    } else pending.push(shifted(edit, shift));
  }
  const type = parts.mode && ids.has(parts.mode.id) ? parts.mode.type : parts.base.type;
  const bytes = bytesWithEdits(indexRawLines(parts.base.bytes), accepted);
  return assemble({ ...parts, base: { type, bytes }, edits: pending });
}

/** Takes these hunks out of the draft. */
export function rejectHunks(change: FileChange, ids: ReadonlySet<string>): FileChange {
  const parts = takeApart(change);
  if (!parts) return change.hunks.some(({ id }) => ids.has(id)) ? { ...change, draft: change.base, hunks: [] } : change;
  const mode = parts.mode && ids.has(parts.mode.id) ? undefined : parts.mode;
  return assemble({ ...parts, mode, edits: parts.edits.filter(({ id }) => !ids.has(id)) });
}

/** Gives the change a new draft. An unchanged hunk keeps its id, and a conflict stays a conflict. */
export function redraft(change: FileChange, draft: FileVersion | undefined): FileChange {
  if (isSameVersion(change.draft, draft)) return change;
  const next = changeBetween(change.path, change.base, draft);
  if (change.hunks.length === 0) return next;
  const earlierIds = new Map(signatures(change).map((signature, index) => [signature, change.hunks[index]?.id]));
  const hunks = signatures(next).map((signature) => earlierIds.get(signature));
  const renamed = next.hunks.map((hunk, index) => ({ ...hunk, id: hunks[index] ?? hunk.id }));
  return inheritConflicts({ ...next, hunks: renamed }, change, 'base');
}

/** Marks the hunks that meet a conflict of `other`, a change that shares this one's base or its draft. */
export function inheritConflicts(change: FileChange, other: FileChange, shared: 'base' | 'draft'): FileChange {
  const conflicts = other.hunks.filter((hunk) => hunk.conflict);
  const hunks = change.hunks.map((hunk) => ({
    ...hunk,
    conflict: hunk.conflict ?? conflicts.find((conflict) => hunksMeet(hunk, conflict, shared))?.conflict,
  }));
  return { ...change, hunks };
}

/** Gives a change the conflicts of another that has the same draft, and the ids of the hunks that both have. */
export function inheritFromSameDraft(change: FileChange, other: FileChange): FileChange {
  const otherIds = new Map(signatures(other, 'draft').map((signature, index) => [signature, other.hunks[index]?.id]));
  const ids = signatures(change, 'draft').map((signature) => otherIds.get(signature));
  const taken = idsOf(change.hunks);
  const hunks = change.hunks.map((hunk, index) => {
    const id = ids[index];
    return id === undefined || taken.has(id) ? hunk : { ...hunk, id };
  });
  return inheritConflicts({ ...change, hunks }, other, 'draft');
}

/** Whether two hunks overlap or touch, on the side that their changes share. */
export function hunksMeet(a: Hunk, b: Hunk, shared: 'base' | 'draft'): boolean {
  return (
    a.scope === 'file' ||
    b.scope === 'file' ||
    (a.scope === 'lines' && a[shared].start <= b[shared].end && b[shared].start <= a[shared].end)
  );
}

/** For each hunk, a text that is equal only for the same hunk of a change that shares this side. */
function signatures(change: FileChange, shared: 'base' | 'draft' = 'base'): string[] {
  const other = shared === 'base' ? 'draft' : 'base';
  const lines = change[other] && indexRawLines(change[other].bytes);
  return change.hunks.map(({ id, scope, [shared]: place, [other]: range }) =>
    scope === 'file' ? id : `${scope} ${place.start} ${place.end} ${lines?.textOf(range.start, range.end) ?? ''}`,
  );
}

function allLines(version: FileVersion | undefined): LineRange {
  const isText = version !== undefined && canDiff(version, version);
  return isText ? { start: 0, end: indexRawLines(version.bytes).length } : NO_LINES;
}
