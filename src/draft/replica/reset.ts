import fs from 'node:fs';
import path from 'node:path';
import { LOCKED_FILE_RETRIES } from '../files/disk.js';
import { forEachPaced, unlessUnreadable, UNPINNED, walk } from '../files/walk.js';
import { FOLDER } from '../index/stamp.js';
import { DifferenceFinder, type Differences } from './differences.js';
import { OUTDATED, type Manifest } from './manifest.js';
import { misnamedInCopy, regainAccess, removeCopy, removeUnlessFilled } from './tree-files.js';

export interface ResetOptions {
  tree: string;
  manifest: Manifest;
  /** These paths stay as they are, with all that is in them. */
  spared: ReadonlySet<string>;
  signal?: AbortSignal | undefined;
}

/**
 * Removes what commands added to a replica, and notes what they changed or removed, so that its manifest is true. It walks
 * the whole tree, and does nothing if `mayUndo` refuses what it has found.
 */
export async function reset(options: ResetOptions, mayUndo?: (found: Differences) => boolean): Promise<boolean> {
  const differences = await walkUnspared(options);
  if (mayUndo?.(differences) === false) return false;
  await noteChanges(differences, options);
  await removeAdded(differences, options);
  return true;
}

export function walkUnspared(options: ResetOptions): Promise<Differences> {
  const finder = new DifferenceFinder(options.tree, options.manifest, { isWatched: false });
  return findUnspared(finder, options).finally(() => finder.close());
}

export function findUnspared(finder: DifferenceFinder, { spared, signal }: ResetOptions): Promise<Differences> {
  return finder.find({ enters: (folder) => !spared.has(folder), signal });
}

/** The first half of a reset, which changes only the manifest. */
export async function noteChanges(differences: Differences, { manifest }: ResetOptions): Promise<void> {
  await forEachPaced(differences.entries, ([file, entry]) => {
    const synced = manifest.get(file);
    if (!synced) return;
    if (!entry || (entry.kind === 'folder') !== (synced.copy === FOLDER)) manifest.delete(file);
    else manifest.set(file, { ...synced, source: OUTDATED });
  });
}

/** The second half of a reset. */
export async function removeAdded(
  { entries, withOddNames }: Differences,
  { tree, manifest, spared, signal }: ResetOptions,
): Promise<void> {
  for (const folder of withOddNames)
    for (const { file, name } of misnamedInCopy(tree, folder)) removeMisnamed(tree, file, name);
  // Only paths that the index holds are removed. Any other could lead through a link that a command made.
  const added = [...entries].flatMap(([file, entry]) =>
    entry && !manifest.has(file) && !spared.has(file) ? file : [],
  );
  await forEachPaced(added.reverse(), (file) => removeUnlessFilled(path.join(tree, file)), signal);
}

/** No sync copies such a name, so a command made it. */
export function removeMisnamed(tree: string, file: string, name: Buffer): void {
  unlessUnreadable(() => removeCopy(path.join(tree, file), name));
}

/** Removes a folder in which no process runs, and returns how many bytes that frees. */
export async function removeTree(folder: string): Promise<number> {
  let bytes = 0;
  await walk(folder, {
    visit: (file, stats) => {
      if (stats.isDirectory()) regainAccess(folder, file, stats, UNPINNED);
      else bytes += stats.size;
    },
  });
  await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: LOCKED_FILE_RETRIES });
  return bytes;
}
