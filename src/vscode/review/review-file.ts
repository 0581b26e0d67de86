import type { FileVersion } from '../../draft/changes/version.js';
import type { ChangedFile, ChangeManager, PendingHunk } from '../../draft/review/change-manager.js';
import type { ChangeLayer } from '../../protocol/events/changes.js';

/** What the user decides with one click. Only a rename has two ids: its deletion and its addition. */
export type ReviewHunk = Omit<PendingHunk, 'id'> & { ids: string[] };

export interface ReviewFileKey {
  layer: ChangeLayer;
  path: string;
}

/** One row of the changed files, and one diff. */
export interface ReviewFile extends ReviewFileKey {
  kind: ChangedFile['kind'] | 'renamed';
  from?: string;
  added: number;
  removed: number;
  hunks: ReviewHunk[];
}

export interface OpenReviewFile extends ReviewFile {
  base: FileVersion | undefined;
  draft: FileVersion | undefined;
}

export function isSameFile(a: ReviewFileKey | undefined, b: ReviewFileKey | undefined): boolean {
  return a !== undefined && a.layer === b?.layer && a.path === b.path;
}

export function idsOf(files: Pick<ReviewFile, 'hunks'>[]): string[] {
  return files.flatMap(({ hunks }) => hunks.flatMap(({ ids }) => ids));
}

/** The pending files, then the files that are applied temporarily. */
export async function listReviewFiles(changes: ChangeManager): Promise<ReviewFile[]> {
  const toReviewFiles = (layer: ChangeLayer, files: ChangedFile[]): ReviewFile[] => {
    const byPath = new Map(files.map((file) => [file.path, file]));
    const moved = new Set(files.map(({ rename }) => rename?.from));
    return files
      .filter(({ path }) => !moved.has(path))
      .map((file) => toReviewFile(layer, file, file.rename && byPath.get(file.rename.from)));
  };
  return [...toReviewFiles('draft', await changes.list()), ...toReviewFiles('trial', await changes.trial.list())];
}

/** A file's change as it is at this moment, with both of its sides. */
export async function openReviewFile(
  changes: ChangeManager,
  { layer, path, from }: ReviewFileKey & { from?: string },
): Promise<OpenReviewFile | undefined> {
  const source = layer === 'trial' ? changes.trial : changes;
  const file = await source.review(path);
  const origin = from === undefined || file?.kind !== 'added' ? undefined : await source.review(from);
  const deleted = origin?.kind === 'deleted' ? origin : undefined;
  return file && { ...toReviewFile(layer, file, deleted), base: (deleted ?? file).base, draft: file.draft };
}

function toReviewFile(layer: ChangeLayer, file: ChangedFile, deleted: ChangedFile | undefined): ReviewFile {
  const { path, kind } = file;
  const { addedLines: added, removedLines: removed } = file.rename ?? file;
  const hunks = file.hunks.map(({ id, ...hunk }) => ({ ...hunk, ids: [id] }));
  const addition = hunks[0];
  const deletion = deleted?.hunks[0];
  if (!deleted || !addition || !deletion) return { layer, path, kind, added, removed, hunks };

  const move = {
    ...addition,
    base: deletion.base,
    ids: [deletion.id, ...addition.ids],
    conflict: addition.conflict ?? deletion.conflict,
  };
  return { layer, path, kind: 'renamed', from: deleted.path, added, removed, hunks: [move] };
}
