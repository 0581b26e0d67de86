// The forms in which changes and decisions are logged.

export type FileType = 'file' | 'executable' | 'link';

export interface StoredVersion {
  type: FileType;
  /** The content's name in the content store. */
  content: string;
  permissions?: number;
}

export function isSameStored(a: StoredVersion | undefined, b: StoredVersion | undefined): boolean {
  return a?.content === b?.content && a?.type === b?.type;
}

/** Lines from `start` up to but not including `end`, counted from 0. */
export interface LineRange {
  start: number;
  end: number;
}

export interface StoredHunk {
  id: string;
  /** What the hunk covers: some lines, the executable bit, or the whole file. */
  scope: 'lines' | 'mode' | 'file';
  base: LineRange;
  draft: LineRange;
  /** Set while the user's own edit overlaps: a hash of what the hunk was written against. */
  conflict?: string;
  /** On the deletion of a moved file: what in the move is in conflict. Absent if that is not known. */
  moveConflicts?: { lines: (LineRange & { conflict: string })[]; isNameInConflict: boolean };
}

/** A hunk that was cut from other hunks has an id of its own, followed by theirs. */
export function derivedId(own: string, sources: string[]): string {
  return [...new Set([own, ...sources.flatMap(partsOfId)])].join('+');
}

export function partsOfId(id: string): string[] {
  return id.split('+');
}

export function ownPartOf(id: string): string {
  return partsOfId(id)[0] ?? id;
}

/** Makes a test for whether an id is one of these, or that of a hunk which one of them was cut from. */
export function sourceTest(ids: string[]): (id: string) => boolean {
  const parts = new Set(ids.flatMap(partsOfId));
  return (id) => parts.has(ownPartOf(id));
}

/** The whole change of one path. No hunks means that the path is unchanged. */
export interface StoredChange {
  path: string;
  base?: StoredVersion;
  draft?: StoredVersion;
  hunks: StoredHunk[];
}

/** More about a change that only follows the workspace. */
export interface WorkspaceFollowing {
  /** The earlier change, one half of a move, turns dormant. The number of stored hunks does not show when that is due. */
  isAbsorbed?: true | undefined;
  /** The user has moved the file here from this path. */
  movedFrom?: string | undefined;
  /** The dormant change is back whole. It is work to check again, so the event does not have `followsWorkspace`. */
  isReturn?: true | undefined;
}

/** Cheaper than reading `hunks`, which for a logged change may have to be worked out. */
export function hasHunks({ base, draft }: StoredChange): boolean {
  return !isSameStored(base, draft);
}

/** Hunks are pending in the draft, or applied temporarily to the user's files ('trial'). */
export type ChangeLayer = 'draft' | 'trial';
export type Decision = 'accept' | 'reject' | 'try' | 'keep' | 'take-back' | 'undo';

/** What one decision does to one path. */
export interface StoredDecision {
  batch: string;
  decision: Decision;
  /** For an undo, the decision that is undone. */
  undone?: Decision;
  path: string;
  steps: { layer: ChangeLayer; before: StoredChange; after: StoredChange }[];
  write?: { from?: StoredVersion; to?: StoredVersion };
  /** Set if the write went into an editor's unsaved text: the fingerprint of the saved file without it. */
  unsavedOver?: string | undefined;
  /** Set on an undo that happened because the user discarded that unsaved text. */
  isDiscarded?: true | undefined;
  /** The user's empty folder into which this decision wrote a file. */
  filledFolder?: string;
  /** The rejected lines, for the model. */
  patch?: string;
  /** The user's reason for the decision. */
  comment?: string | undefined;
}
