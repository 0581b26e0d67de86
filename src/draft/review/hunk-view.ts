import type { LineRange, StoredHunk } from '../../protocol/events/changes.js';
import type { LineSelection } from '../changes/select-lines.js';
import type { FileVersion } from '../changes/version.js';

/** What the user decides with one click. */
export interface ReviewHunk {
  id: string;
  /** Besides the scopes of stored hunks: a file's path, a notebook's cell, and all of a notebook but its cells. */
  scope: StoredHunk['scope'] | 'move' | 'cell' | 'notebook';
  /** The user changed the same lines. */
  conflict?: boolean;
  base: LineRange;
  draft: LineRange;
  /** The number of a cell, counted from 1. */
  cell?: number;
}

/** Two sides to show, the hunks between them, and what becomes of the stored change when some are decided. */
export interface HunkView<Result> {
  base: FileVersion | undefined;
  draft: FileVersion | undefined;
  /** The sides are a notebook's cells as text, and not the file's own bytes. */
  isCells: boolean;
  hunks: ReviewHunk[];
  decide(how: 'accept' | 'reject', ids: ReadonlySet<string>, lines?: LineSelection): Result;
}
