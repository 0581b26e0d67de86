import type fs from 'node:fs';
import path from 'node:path';
import { isBelow, isGitData, parentOf } from '../files/paths.js';
import { forEachPaced, unlessUnreadable } from '../files/walk.js';
import { FOLDER, stampOf } from '../index/stamp.js';
import { OUTDATED, type Manifest, type ManifestEntry } from './manifest.js';
import type { Pack } from './pack.js';
import { regainAccess, removeMisnamed } from './reset.js';
import type { TreeClock } from './tree-clock.js';
import { readPinned, walkCopy } from './tree-files.js';
import type { UnreviewedSources, UnreviewedArea } from './unreviewed.js';

export interface ChangeSearch {
  tree: string;
  /** The workspace's place in the tree. */
  from: string;
  manifest: Manifest;
  pack: Pack;
  /** When the replica was last synced or harvested. */
  since: number;
  clock: TreeClock;
  /** Also true for every path outside the workspace. */
  isIgnored: (file: string, isFolder: boolean) => boolean;
  unreviewed: UnreviewedSources;
  /** The user's secret files. The replica lacks them, or holds stand-ins. */
  withheld: ReadonlySet<string>;
}

type Found = [file: string, stats: fs.Stats];
/** A removal has no stats. */
export type Change = [file: string, stats: fs.Stats | undefined];

export interface Changes {
  written: Found[];
  removed: string[];
  /** Names that are not UTF-8. They have been removed. */
  misnamed: string[];
  ignored: Found[];
  /** Changes to sources that cannot be staged. */
  unreviewed: [...Change, area: UnreviewedArea][];
}

/** What commands have done to a replica, other than to the secret files that it was given. */
export async function findChanges(search: ChangeSearch): Promise<Changes> {
  const changes = await compareWithManifest(search);
  if (changes.removed.length === 0) return changes;
  const { moved, misnamed } = await movedIntoIgnored(search, changes.removed);
  const known = new Set(changes.unreviewed.map(([file]) => file));
  for (const [file, stats] of moved) {
    if (isBelow(search.from, file)) changes.written.push([file, stats]);
    else if (!known.has(file)) changes.unreviewed.push([file, stats, 'outside']);
  }
  changes.misnamed.push(...misnamed);
  return changes;
}

/** Only a file that differs is put to the ignore rules, which are the slow part. */
async function compareWithManifest(search: ChangeSearch): Promise<Changes> {
  const { tree, manifest, since, clock, isIgnored, unreviewed, withheld } = search;
  const present = new Set<ManifestEntry>();
  const folders = new Set<string>();
  const changes: Changes = { written: [], removed: [], misnamed: [], ignored: [], unreviewed: [] };
  // In an ignored folder that a command made, there are no sources of the user's.
  const isEntered = (folder: string): boolean =>
    !isIgnored(folder, true) ||
    (manifest.has(folder) ? unreviewed.mayHoldSources(folder) : unreviewed.areaOf(folder, true) !== undefined);
  await walkCopy(tree, {
    skip: (file, isFolder) => isFolder && !isEntered(file),
    visitMisnamed: (file, stats, name) => {
      if (isIgnored(file, stats.isDirectory())) return;
      changes.misnamed.push(file);
      removeMisnamed(tree, file, name);
    },
    visit: (file, found) => {
      const stats = regainAccess(tree, file, found);
      if (stats.isDirectory()) return void folders.add(file);
      const synced = manifest.get(file);
      if (synced && synced.copy !== FOLDER) present.add(synced);
      if (stampOf(stats) === synced?.copy || (synced && withheld.has(file))) return;
      if (!isIgnored(file, false)) return void changes.written.push([file, stats]);
      const area = unreviewed.areaOf(file, false);
      if (area) changes.unreviewed.push([file, stats, area]);
      else if ((synced || !isIgnored(parentOf(file), true)) && clock.notices(file, stats, since))
        changes.ignored.push([file, stats]);
    },
  });

  await forEachPaced(manifest, ([file, synced]) => {
    const isFolder = synced.copy === FOLDER;
    if ((isFolder ? folders.has(file) : present.has(synced)) || withheld.has(file)) return;
    const isReviewed = !isIgnored(file, isFolder);
    const area = isReviewed ? undefined : unreviewed.areaOf(file, isFolder);
    if (!isReviewed && !area) return;
    if (isFolder) manifest.delete(file);
    // A removal that was dropped stays dropped until a sync brings the file back.
    else if (synced.copy === OUTDATED) return;
    else if (area) changes.unreviewed.push([file, undefined, area]);
    else changes.removed.push(file);
  });
  return changes;
}

/**
 * A file that was moved to an ignored path stays under review, or accepting would delete it and put it nowhere.
 * A new name there that is not UTF-8 cannot stay, and may hide such a file.
 */
async function movedIntoIgnored(
  { tree, manifest, pack, since, isIgnored }: ChangeSearch,
  removed: string[],
): Promise<{ moved: Found[]; misnamed: string[] }> {
  const gone = removed.flatMap((file) => manifest.get(file)?.packed ?? []).filter(({ size }) => size > 0);
  const sizes = new Set(gone.map(({ size }) => size));
  const isGone = (file: string, size: number): boolean => {
    const bytes = unlessUnreadable(() => readPinned(path.join(tree, file)));
    return bytes !== undefined && gone.some((packed) => packed.size === size && pack.read(packed).bytes.equals(bytes));
  };
  const moved: Found[] = [];
  const misnamed: string[] = [];
  // Moving a folder leaves the times of its files alone.
  const newFolders = new Set<string>();
  const isNew = (file: string, { ctimeMs }: fs.Stats): boolean =>
    ctimeMs >= since || newFolders.has(path.posix.dirname(file));
  await walkCopy(tree, {
    skip: (file) => isGitData(file) || file.endsWith('node_modules'),
    visitMisnamed: (file, stats, name) => {
      if (!isNew(file, stats)) return;
      misnamed.push(file);
      removeMisnamed(tree, file, name);
    },
    visit: (file, stats) => {
      const isFresh = isNew(file, stats);
      if (stats.isDirectory() && isFresh && !manifest.has(file)) newFolders.add(file);
      if (!stats.isFile() || !isFresh || !sizes.has(stats.size) || stampOf(stats) === manifest.get(file)?.copy) return;
      if (isIgnored(file, false) && isGone(file, stats.size)) moved.push([file, stats]);
    },
  });
  return { moved, misnamed };
}
