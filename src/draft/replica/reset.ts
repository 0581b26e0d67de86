import fs from 'node:fs';
import path from 'node:path';
import { platform } from '../../platform/platform.js';
import { LOCKED_FILE_RETRIES } from '../files/disk.js';
import { forEachPaced, unlessUnreadable, UNPINNED, walk } from '../files/walk.js';
import { FOLDER, stampOf } from '../index/stamp.js';
import { OUTDATED, type Manifest } from './manifest.js';
import { pinned, removeCopy, removeUnlessFilled, walkCopy } from './tree-files.js';

export interface ResetOptions {
  tree: string;
  manifest: Manifest;
  spares: (file: string) => boolean;
  signal?: AbortSignal;
}

/** Removes what commands added to a replica, and notes what they changed or removed, so that its manifest is true. */
export async function reset({ tree, manifest, spares, signal }: ResetOptions): Promise<void> {
  const present: string[] = [];
  const added: string[] = [];
  await walkCopy(tree, {
    signal,
    skip: spares,
    visitMisnamed: (file, _stats, name) => removeMisnamed(tree, file, name),
    visit: (file, stats) => {
      const synced = manifest.get(file);
      const isFolder = stats.isDirectory();
      if (isFolder) regainAccess(tree, file, stats);
      if (!synced || isFolder !== (synced.copy === FOLDER)) return void added.push(file);
      present.push(file);
      if (stampOf(stats) !== synced.copy) synced.source = OUTDATED;
    },
  });
  if (present.length < manifest.size) {
    const missing = new Set<string>();
    await forEachPaced(manifest.keys(), (file) => missing.add(file));
    await forEachPaced(present, (file) => missing.delete(file));
    await forEachPaced(missing, (file) => manifest.delete(file));
  }

  // Only paths that the walk found are removed. Any other could lead through a link that a command made.
  await forEachPaced(added.reverse(), (file) => removeUnlessFilled(path.join(tree, file)), signal);
}

/** No sync copies such a name, so a command made it. */
export function removeMisnamed(tree: string, file: string, name: Buffer): void {
  unlessUnreadable(() => removeCopy(path.join(tree, file), name));
}

/** A command can leave a folder that its own user may not enter or empty, or a file that they may not read. */
export function regainAccess(tree: string, file: string, stats: fs.Stats, pin = pinned): fs.Stats {
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if ((stats.mode & needed) === needed || !platform.isPosix) return stats;
  pin(path.join(tree, file), (at) => fs.chmodSync(at, stats.mode | needed));
  return fs.lstatSync(path.join(tree, file));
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
