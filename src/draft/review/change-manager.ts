import { Refusal } from '../../base/errors.js';
import type { Decision, LineRange, StoredHunk } from '../../protocol/events/changes.js';
import type { FileChange } from '../changes/file-change.js';
import type { Rename } from '../changes/renames.js';
import type { LineSelection } from '../changes/select-lines.js';
import type { FileVersion } from '../changes/version.js';
import type { HunkView } from './hunk-view.js';

export interface PendingHunk {
  /** Stays valid while other hunks are decided, and not once the hunk's content changes. */
  id: string;
  /** The user changed the same lines. */
  conflict?: boolean;
  scope: StoredHunk['scope'];
  base: LineRange;
  draft: LineRange;
}

export interface ChangedFile {
  path: string;
  kind: 'added' | 'modified' | 'deleted';
  /** In file order. */
  hunks: PendingHunk[];
  addedLines: number;
  removedLines: number;
  /** On an added file that is mostly a deleted one. */
  rename?: Rename;
}

/** A changed file with what it was and what it is to be. The hunks' ranges count the lines of these two. */
export interface FileReview extends ChangedFile {
  base: FileVersion | undefined;
  draft: FileVersion | undefined;
}

/** A changed file as a person reviews it. The ids of its hunks can be decided like any others. */
export interface ReviewedFile extends Omit<HunkView<unknown>, 'decide'> {
  path: string;
  /** The old path of a moved file. */
  from?: string | undefined;
}

export interface LineOptions {
  /** Decides only these lines of the hunks, which must be in one file. */
  lines?: LineSelection | undefined;
}

export interface WriteOptions extends LineOptions {
  /** Writes hunks in conflict too, in place of the user's own edits. Otherwise they stay, and their ids are returned. */
  overwrite?: boolean;
}

/** Hunks that wait for a decision. A call that names a hunk which no longer waits decides nothing, and rejects. */
export interface Undecided {
  list(): Promise<ChangedFile[]>;
  review(path: string): Promise<FileReview | undefined>;
  /** Like `review`, for these or all files. A moved file is one file with hunks, and a notebook has one for each cell. */
  reviewFiles(paths?: string[]): Promise<ReviewedFile[]>;
}

/** The hunks that are applied temporarily to the user's files. */
export interface Trial extends Undecided {
  keep(ids?: string[], options?: LineOptions): Promise<void>;
  takeBack(ids?: string[], options?: WriteOptions): Promise<{ conflicts: string[] }>;
}

/** The user's side of the draft. Where ids are left out, a call is for all hunks. */
export interface ChangeManager extends Undecided {
  /** Writes hunks to the workspace. */
  accept(ids?: string[], options?: WriteOptions): Promise<{ conflicts: string[] }>;
  /** Takes hunks out of the draft. It writes nothing to the workspace. A comment may lead to a proposed lesson. */
  reject(ids?: string[], options?: LineOptions & { comment?: string | undefined }): Promise<void>;
  /** Writes hunks to the workspace, and moves them to `trial`. */
  tryOut(ids?: string[]): Promise<{ conflicts: string[] }>;
  readonly trial: Trial;
  /** Takes back the latest decision that has not been undone. */
  undo(): Promise<void>;
  /** The decision that `undo` would take back. */
  undoable(): { decision: Decision; paths: string[] } | undefined;
  /** Merges the user's own edit of a file's draft, from one text to another. The model is told of it. */
  edit(path: string, from: string, to: string): Promise<void>;
  /** Where a changed file is gone and one of these new files or folders holds it, moves its hunks there. */
  followMoves(created: string[]): Promise<void>;
  /** The pending changes, in the form that `git apply` takes. With `isIncluded`, only those of the paths that it accepts. */
  patch(isIncluded?: (path: string) => boolean): Promise<Buffer>;
}

export class StaleHunkError extends Refusal {
  override name = 'StaleHunkError';

  constructor(readonly id: string) {
    super(`Hunk ${id} is no longer pending: it was decided, or its content changed. Look at the changes again.`);
  }
}

export function summarise({ path, base, draft, hunks }: FileChange): ChangedFile {
  const count = (side: 'base' | 'draft'): number =>
    hunks.reduce((sum, hunk) => sum + hunk[side].end - hunk[side].start, 0);
  return {
    path,
    kind: !base ? 'added' : !draft ? 'deleted' : 'modified',
    hunks: hunks.map(pendingHunk),
    addedLines: count('draft'),
    removedLines: count('base'),
  };
}

export function pendingHunk({ id, scope, base, draft, conflict }: StoredHunk): PendingHunk {
  return { id, scope, base, draft, ...(conflict && { conflict: true }) };
}
