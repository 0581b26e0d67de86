import type fs from 'node:fs';
import { ancestorsOf, parentOf } from '../files/paths.js';
import { TILLERIGNORE } from '../files/secret-paths.js';
import { forEachPaced, walk } from '../files/walk.js';
import { FOLDER, stampOf, type Stamp } from '../index/stamp.js';

export interface DiskFile {
  from: 'disk';
  stamp: Stamp;
  isLink: boolean;
  size: number;
  mode: number;
  mtimeMs: number;
  /** For a link that leaves the root: the absolute path that its copy must lead to. */
  leadsTo?: string | undefined;
}

/** A secret file, with its values made up unless `isReal`. */
export interface SecretFile {
  from: 'secret';
  stamp: Stamp;
  isOverlaid: boolean;
  isReal: boolean;
}

/** What belongs at one path of a replica. */
export type PlannedEntry = { from: 'folder'; stamp: Stamp } | DiskFile | SecretFile | { from: 'overlay'; stamp: Stamp };

/** The fingerprint of each version in an overlay. Undefined stands for a deleted file. */
export type OverlayStamps = ReadonlyMap<string, string | undefined>;

export interface TreePlan {
  entries: Map<string, PlannedEntry>;
  /** The folders that hold a .git. */
  repositories: string[];
  /** The .tillerignore files on disk. */
  ruleFiles: string[];
  links: string[];
  bytes: number;
}

export interface PlanOptions {
  overlay: OverlayStamps;
  leftOut: ReadonlySet<string>;
  /** Gets each entry that the walk finds, planned or not. The walk enters every folder that a `ContentScan` needs. */
  onEntry?: ((file: string, stats: fs.Stats) => void) | undefined;
  signal: AbortSignal;
}

const PLANNED_FOLDER: PlannedEntry = { from: 'folder', stamp: FOLDER };

/** File times are coarse: a file this fresh could change again and keep its stamp. */
export const CLOCK_TICK_MS = 20;

/** Whether an overlay hides an entry on disk. A deleted file does not hide a folder that has its name. */
export function isOverlaid(overlay: OverlayStamps, file: string, isFolder: boolean): boolean {
  return isFolder ? overlay.get(file) !== undefined : overlay.has(file);
}

/** Everything below `root`, ignored files too, with the overlay laid over it. */
export async function planTree(root: string, { overlay, leftOut, onEntry, signal }: PlanOptions): Promise<TreePlan> {
  const startedAt = Date.now();
  const tree: TreePlan = { entries: new Map(), repositories: [], ruleFiles: [], links: [], bytes: 0 };
  const { entries } = tree;
  await walk(root, {
    signal,
    skip: (file, isFolder, stats) => {
      onEntry?.(file, stats);
      const isGit = file === '.git' || file.endsWith('/.git');
      if (isGit) tree.repositories.push(parentOf(file));
      if (file.slice(-TILLERIGNORE.length).toLowerCase() === TILLERIGNORE) tree.ruleFiles.push(file);
      return isGit || isOverlaid(overlay, file, isFolder) || leftOut.has(file);
    },
    visit: (file, stats) => {
      if (stats.isDirectory()) return void entries.set(file, PLANNED_FOLDER);
      const { size, mode, mtimeMs, ctimeMs } = stats;
      const stamp = ctimeMs > startedAt - CLOCK_TICK_MS ? `fresh at ${performance.now()}` : stampOf(stats);
      entries.set(file, { from: 'disk', stamp, isLink: stats.isSymbolicLink(), size, mode, mtimeMs });
      if (stats.isSymbolicLink()) tree.links.push(file);
      tree.bytes += size;
    },
  });

  const vacated = new Set<string>();
  await forEachPaced(overlay, ([file, stamp]) => {
    for (const folder of ancestorsOf(file)) {
      if (stamp) entries.set(folder, PLANNED_FOLDER);
      else vacated.add(folder);
    }
    if (stamp) entries.set(file, { from: 'overlay', stamp });
  });
  if (vacated.size > 0) await dropEmptied(tree, vacated);
  return tree;
}

/** A folder goes with its last file, as it will on accept. */
async function dropEmptied({ entries, repositories }: TreePlan, vacated: Set<string>): Promise<void> {
  const occupy = (folder: string): void => {
    if (vacated.delete(folder)) occupy(parentOf(folder));
  };
  repositories.forEach(occupy);
  await forEachPaced(entries, ([file, { from }]) => {
    if (from !== 'folder') vacated.delete(file);
    if (!vacated.has(file)) occupy(parentOf(file));
  });
  for (const folder of vacated) entries.delete(folder);
}
