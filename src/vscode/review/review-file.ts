import { changeBetween } from '../../draft/changes/file-change.js';
import type { ChangeManager, ReviewedFile } from '../../draft/review/change-manager.js';
import type { ChangeLayer } from '../../protocol/events/changes.js';

export interface ReviewFileKey {
  layer: ChangeLayer;
  path: string;
}

/** One row of the changed files, and one diff. */
export interface ReviewFile extends ReviewedFile, ReviewFileKey {
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  added: number;
  removed: number;
}

export function isSameFile(a: ReviewFileKey | undefined, b: ReviewFileKey | undefined): boolean {
  return a !== undefined && a.layer === b?.layer && a.path === b.path;
}

export function idsOf(files: { hunks: { id: string }[] }[]): string[] {
  return files.flatMap(({ hunks }) => hunks.map(({ id }) => id));
}

/** The pending files, then the files that are applied temporarily. */
export async function listReviewFiles(changes: ChangeManager): Promise<ReviewFile[]> {
  const pending = await changes.reviewFiles();
  const tried = await changes.trial.reviewFiles();
  return [...pending.map((file) => inLayer('draft', file)), ...tried.map((file) => inLayer('trial', file))];
}

/** A file's change as it is at this moment. */
export async function openReviewFile(
  changes: ChangeManager,
  { layer, path }: ReviewFileKey,
): Promise<ReviewFile | undefined> {
  const [file] = await (layer === 'trial' ? changes.trial : changes).reviewFiles([path]);
  return file?.path === path ? inLayer(layer, file) : undefined;
}

function inLayer(layer: ChangeLayer, file: ReviewedFile): ReviewFile {
  const { from, base, draft, hunks } = file;
  // A cell is one hunk, though few of its lines may have changed.
  const edits = file.isCells && base && draft ? changeBetween(file.path, base, draft).hunks : hunks;
  const count = (side: 'base' | 'draft'): number =>
    edits.reduce((sum, edit) => sum + edit[side].end - edit[side].start, 0);
  const kind = from !== undefined ? 'renamed' : !base ? 'added' : !draft ? 'deleted' : 'modified';
  return { ...file, layer, kind, added: count('draft'), removed: count('base') };
}
