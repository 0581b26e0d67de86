import fs from 'node:fs';
import path from 'node:path';
import { typeOf } from '../files/disk.js';
import { isBelow, isGitData, parentOf } from '../files/paths.js';
import { forEachPaced, unlessUnreadable } from '../files/walk.js';
import { FOLDER, stampOf } from '../index/stamp.js';
import { mayDifferIn, type DifferenceFinder, type Differences } from './differences.js';
import { OUTDATED, type Manifest, type ManifestEntry } from './manifest.js';
import type { Pack } from './pack.js';
import { removeMisnamed } from './reset.js';
import type { TreeClock } from './tree-clock.js';
import { misnamedInCopy, readPinned, walkCopy } from './tree-files.js';
import type { UnreviewedSources, UnreviewedArea } from './unreviewed.js';

export interface ChangeSearch {
  tree: string;
  /** The workspace's place in the tree. */
  from: string;
  manifest: Manifest;
  finder: DifferenceFinder;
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
  const differences = await search.finder.find({ enters: (folder) => isHarvested(folder, search) });
  const changes = await sortOut(differences, search);
  if (changes.removed.length === 0) return changes;
  const { moved, misnamed } = await movedIntoIgnored(search, changes.removed, differences);
  const known = new Set(changes.unreviewed.map(([file]) => file));
  for (const [file, stats] of moved) {
    if (isBelow(search.from, file)) changes.written.push([file, stats]);
    else if (!known.has(file)) changes.unreviewed.push([file, stats, 'outside']);
  }
  changes.misnamed.push(...misnamed);
  return changes;
}

/** Whether a harvest looks into a folder. In an ignored folder that a command made, there are no sources of the user's. */
export function isHarvested(
  folder: string,
  { manifest, isIgnored, unreviewed }: Pick<ChangeSearch, 'manifest' | 'isIgnored' | 'unreviewed'>,
): boolean {
  if (!isIgnored(folder, true)) return true;
  return manifest.has(folder) ? unreviewed.mayHoldSources(folder) : unreviewed.areaOf(folder, true) !== undefined;
}

async function sortOut({ entries, withOddNames }: Differences, search: ChangeSearch): Promise<Changes> {
  const { tree, manifest, since, clock, isIgnored, unreviewed, withheld } = search;
  const changes: Changes = { written: [], removed: [], misnamed: [], ignored: [], unreviewed: [] };
  for (const { file, stats, name } of withOddNames.flatMap((folder) => misnamedInCopy(tree, folder))) {
    if (isIgnored(file, stats.isDirectory())) continue;
    changes.misnamed.push(file);
    removeMisnamed(tree, file, name);
  }

  const noteWritten = (file: string, stats: fs.Stats): void => {
    if (!isIgnored(file, false)) return void changes.written.push([file, stats]);
    const area = unreviewed.areaOf(file, false);
    if (area) changes.unreviewed.push([file, stats, area]);
    else if ((manifest.has(file) || !isIgnored(parentOf(file), true)) && clock.notices(file, stats, since))
      changes.ignored.push([file, stats]);
  };
  const noteMissing = (file: string, synced: ManifestEntry): void => {
    const isFolder = synced.copy === FOLDER;
    const isReviewed = !isIgnored(file, isFolder);
    const area = isReviewed ? undefined : unreviewed.areaOf(file, isFolder);
    if (!isReviewed && !area) return;
    if (isFolder) manifest.delete(file);
    // A removal that was dropped stays dropped until a sync brings the file back.
    else if (synced.copy === OUTDATED) return;
    else if (area) changes.unreviewed.push([file, undefined, area]);
    else changes.removed.push(file);
  };
  await forEachPaced(entries, ([file, entry]) => {
    const synced = manifest.get(file);
    if (synced && withheld.has(file)) return;
    const found = entry && entry.kind !== 'folder' && unlessUnreadable(() => fs.lstatSync(path.join(tree, file)));
    const stats = found && typeOf(found) ? found : undefined;
    if (stats) noteWritten(file, stats);
    if (synced && (!stats || synced.copy === FOLDER)) noteMissing(file, synced);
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
  differences: Differences,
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
  const mayDiffer = mayDifferIn(differences);
  await walkCopy(tree, {
    skip: (file, isFolder) => isGitData(file) || file.endsWith('node_modules') || (isFolder && !mayDiffer(file)),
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
