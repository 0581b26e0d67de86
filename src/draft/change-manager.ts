import { Refusal } from '../store/errors.js';
import type { LineRange, StoredHunk } from '../store/events.js';
import type { FileChange } from './file-change.js';
import type { FileVersion } from './version.js';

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
}

/** A changed file with what the workspace and the draft hold. The hunks' ranges count the lines of these two. */
export interface FileReview extends ChangedFile {
  base: FileVersion | undefined;
  draft: FileVersion | undefined;
}

/** The user's side of the draft. A call that names a hunk that is no longer pending decides nothing and rejects. */
export interface ChangeManager {
  list(): Promise<ChangedFile[]>;
  review(path: string): Promise<FileReview | undefined>;
  /**
   * Writes these hunks, or all, to the workspace. Hunks in conflict stay pending and their ids are returned,
   * unless `overwrite` says that the draft's lines are to replace the user's.
   */
  accept(ids?: string[], options?: { overwrite?: boolean }): Promise<{ conflicts: string[] }>;
  /** Takes these hunks, or all, out of the draft. It writes nothing to the workspace. */
  reject(ids?: string[]): Promise<void>;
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
    hunks: hunks.map(({ conflict, ...hunk }) => (conflict ? { ...hunk, conflict: true } : hunk)),
    addedLines: count('draft'),
    removedLines: count('base'),
  };
}
