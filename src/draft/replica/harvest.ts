import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../store/errors.js';
import { readVersion } from '../disk.js';
import { ancestorsOf, childOf, isGitData } from '../paths.js';
import { fingerprint, isSameVersion, MAX_FILE_BYTES, type FileVersion } from '../version.js';
import { forEachPaced, pace, walk } from '../walk.js';
import { A_FOLDER, FOLDER, OUTDATED, stampOf, type Manifest, type Placed } from './manifest.js';
import type { Pack } from './pack.js';
import { regainAccess, removeMisnamed } from './reset.js';

export interface Harvest {
  staged: string[];
  /** Changes that are dropped, because some of them are past the draft's limits on size or on number. */
  tooLarge: string[];
  /** Changes that are dropped, because no plan allows them yet. */
  discarded: string[];
  /** Files and folders that are dropped because their names are not UTF-8. The command's removals go with them. */
  misnamed: string[];
  /** Ignored files, outside ignored folders, that changed in the replica alone. */
  ignored: string[];
  /** For the model, if the changes take away the user's uncommitted work. */
  warning?: string | undefined;
}

export interface HarvestJob {
  root: string;
  tree: string;
  /** The workspace's place in the tree. */
  from: string;
  manifest: Manifest;
  pack: Pack;
  /** When the replica was last synced or harvested. */
  since: number;
  isIgnored: (file: string, isFolder: boolean) => boolean;
  keepsChanges: boolean;
  /** Whether the draft has room for changes to all of these. */
  hasRoomFor: (files: string[]) => Promise<boolean>;
  stage: (file: string, seen: FileVersion | undefined, written: FileVersion | undefined) => Promise<void>;
}

export const NO_HARVEST: Harvest = { staged: [], tooLarge: [], discarded: [], misnamed: [], ignored: [] };

type Found = [file: string, stats: fs.Stats];
/** A removal has no stats. */
type Change = [file: string, stats: fs.Stats | undefined];

/** Stages what has changed in a replica since its sync, outside ignored paths, and notes it in the manifest. */
export async function harvest(job: HarvestJob): Promise<Harvest> {
  const { written, removed, misnamed, ignored } = await findChanges(job);
  if (removed.length > 0) {
    const hidden = await movedIntoIgnored(job, removed);
    written.push(...hidden.moved);
    misnamed.push(...hidden.misnamed);
  }
  const result: Harvest = {
    staged: [],
    tooLarge: [],
    discarded: [],
    misnamed,
    ignored: ignored.filter((file) => !written.some(([other]) => other === file)),
  };
  const drop = (file: string, stats: fs.Stats | undefined, reason = result.tooLarge): void => {
    reason.push(file);
    // The next sync undoes it, so that no later command passes thanks to a change that the user will never get.
    for (const folder of stats ? ancestorsOf(file) : []) job.manifest.set(folder, A_FOLDER);
    job.manifest.set(file, { source: OUTDATED, copy: stats ? stampOf(stats) : OUTDATED });
  };

  const breathe = pace();
  const changes: Change[] = [];
  for (const [file, stats] of written) {
    if (!(await isMerelyTouched(job, file, stats))) changes.push([file, stats]);
    await breathe();
  }
  changes.push(...removed.map((file): Change => [file, undefined]));

  // Half of a move would be a deletion. So a command's changes fit together or not at all, and removals come last.
  const fits = await job.hasRoomFor(changes.map(([file]) => file));
  const restsOnRemoval = restingOn(removed);
  const isLast = ([file, stats]: Change): boolean => restsOnRemoval(file) && (stats?.size ?? 0) <= MAX_FILE_BYTES;
  for (const [file, stats] of [...changes.filter((change) => !isLast(change)), ...changes.filter(isLast)]) {
    try {
      if (!job.keepsChanges) drop(file, stats, result.discarded);
      else if (!fits || (result.tooLarge.length > 0 && restsOnRemoval(file))) drop(file, stats);
      else if (misnamed.length > 0 && restsOnRemoval(file)) drop(file, stats, misnamed);
      else if (await take(job, file, stats)) result.staged.push(file);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      drop(file, stats);
    }
    await breathe();
  }
  return result;
}

/** True for these removals, and for a path that one makes room for, as when a folder takes a file's place. */
function restingOn(removed: string[]): (file: string) => boolean {
  const [files, folders] = [new Set(removed), new Set(removed.flatMap(ancestorsOf))];
  return (file) => folders.has(file) || [...ancestorsOf(file), file].some((step) => files.has(step));
}

/** Only a file that differs is put to the ignore rules, which are the slow part. */
async function findChanges({
  tree,
  from,
  manifest,
  since,
  isIgnored,
}: HarvestJob): Promise<{ written: Found[]; removed: string[]; misnamed: string[]; ignored: string[] }> {
  const present = new Set<Placed>();
  const folders = new Set<string>();
  const [written, removed, misnamed, ignored]: [Found[], string[], string[], string[]] = [[], [], [], []];
  await walk(tree, {
    from,
    skip: (file, isFolder) => isFolder && isIgnored(file, true),
    visitMisnamed: (file, stats, bytes) => {
      if (isIgnored(file, stats.isDirectory())) return;
      misnamed.push(file);
      removeMisnamed(bytes);
    },
    visit: (file, found) => {
      const stats = regainAccess(tree, file, found);
      if (stats.isDirectory()) return void folders.add(file);
      const placed = manifest.get(file);
      if (placed && placed.copy !== FOLDER) present.add(placed);
      if (stampOf(stats) === placed?.copy) return;
      if (!isIgnored(file, false)) written.push([file, stats]);
      else if (stats.ctimeMs >= since) ignored.push(file);
    },
  });

  const inside = childOf(from, '');
  await forEachPaced(manifest, ([file, placed]) => {
    const isFolder = placed.copy === FOLDER;
    if ((isFolder ? folders.has(file) : present.has(placed)) || !file.startsWith(inside) || isIgnored(file, isFolder))
      return;
    if (isFolder) manifest.delete(file);
    // A removal that was dropped stays dropped until a sync brings the file back.
    else if (placed.copy !== OUTDATED) removed.push(file);
  });
  return { written, removed, misnamed, ignored };
}

/**
 * A file that was moved to an ignored path stays under review, or accepting would delete it and put it nowhere.
 * A new name there that is not UTF-8 cannot stay, and may hide such a file.
 */
async function movedIntoIgnored(
  { tree, from, manifest, pack, since, isIgnored }: HarvestJob,
  removed: string[],
): Promise<{ moved: Found[]; misnamed: string[] }> {
  const gone = removed.flatMap((file) => manifest.get(file)?.packed ?? []).filter(({ size }) => size > 0);
  const sizes = new Set(gone.map(({ size }) => size));
  const isGone = (file: string, size: number): boolean => {
    const bytes = fs.readFileSync(path.join(tree, file));
    return gone.some((packed) => packed.size === size && pack.read(packed).bytes.equals(bytes));
  };
  const [moved, misnamed]: [Found[], string[]] = [[], []];
  // Moving a folder leaves the times of its files alone.
  const newFolders = new Set<string>();
  const isNew = (file: string, { ctimeMs }: fs.Stats): boolean =>
    ctimeMs >= since || newFolders.has(path.posix.dirname(file));
  await walk(tree, {
    from,
    skip: (file) => isGitData(file) || file.endsWith('node_modules'),
    visitMisnamed: (file, stats, bytes) => {
      if (!isNew(file, stats)) return;
      misnamed.push(file);
      removeMisnamed(bytes);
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

/** A formatter or a checkout rewrites thousands of files with the bytes that they had. */
async function isMerelyTouched({ tree, manifest, pack }: HarvestJob, file: string, stats: fs.Stats): Promise<boolean> {
  const placed = manifest.get(file);
  if (placed?.packed?.size !== stats.size || stats.size > MAX_FILE_BYTES) return false;
  if (!isSameVersion(pack.read(placed.packed), await readVersion(tree, file))) return false;
  placed.copy = stampOf(stats);
  return true;
}

/** Whether there was anything to stage. */
async function take(
  { root, tree, manifest, pack, stage }: HarvestJob,
  file: string,
  stats: fs.Stats | undefined,
): Promise<boolean> {
  const placed = manifest.get(file);
  // A file that was ignored when it was synced is not in the pack.
  const seen = placed?.packed ? pack.read(placed.packed) : placed && (await readVersion(root, file));
  const written = stats && (await readVersion(tree, file));
  const differs = !isSameVersion(seen, written);
  if (differs) await stage(file, seen, written);

  if (!stats || !written) manifest.delete(file);
  else if (placed && !differs) placed.copy = stampOf(stats);
  else {
    // It counts as synced, so the next sync leaves it and its time alone.
    for (const folder of ancestorsOf(file)) manifest.set(folder, A_FOLDER);
    manifest.set(file, { source: fingerprint(written), copy: stampOf(stats), packed: pack.add(written) });
  }
  return differs;
}
