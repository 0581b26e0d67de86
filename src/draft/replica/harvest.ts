import type fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { fingerprint, isSameVersion, MAX_FILE_BYTES, type FileVersion } from '../changes/version.js';
import { readVersion, statBelow } from '../files/disk.js';
import { ancestorsOf } from '../files/paths.js';
import { isAlwaysSecret } from '../files/secret-paths.js';
import { pace, unlessUnreadable } from '../files/walk.js';
import { findChanges, type Change, type Search } from './find-changes.js';
import { isClosedNote } from './git/object-store.js';
import { A_FOLDER, OUTDATED, stampOf } from './manifest.js';
import { gainsMark, readSecretFile } from './secrets/stand-in.js';
import { pinned, readCopy } from './tree-files.js';
import type { OutsideChange } from './unbound/linked-folder.js';
import type { Relocation } from './unbound/relocate.js';

/** The changes that the next sync undoes, and that both the model and the user are told of. */
export interface Dropped {
  /** Some of them are past the draft's limits on size or on number. */
  tooLarge: string[];
  /** Files and folders whose names are not UTF-8. */
  misnamed: string[];
  /** New files whose paths start with the name of a folder of the window. */
  misplaced: string[];
  /** Closed paths, and files that gained the values of a file of secrets. */
  closed: string[];
  /** Sources outside the workspace. */
  outside: string[];
  /** Sources of a repository in an ignored folder. */
  nested: string[];
  /** Files in which a command altered the replica's own path. */
  garbled: string[];
}

/** A command's removals are dropped along with any new file that may be where it moved them. */
export interface Harvest extends Dropped {
  staged: string[];
  /** Changes that are dropped, because no plan allows them yet. */
  discarded: string[];
  /** Ignored files, other than installs and builds, that changed in the replica alone. */
  ignored: string[];
  /** For the model, if the changes take away the user's uncommitted work. */
  warning?: string | undefined;
}

export interface HarvestJob extends Search {
  root: string;
  /** Whether a new file at this path would be a closed one that must not be staged. */
  isClosed: (file: string) => boolean;
  /** Absent where the replica is bound. */
  relocation: Relocation | undefined;
  /** What commands did beside such a replica. */
  beside: OutsideChange[];
  /** The pieces of text by which a copy of the values in a file of secrets is known. */
  marks: string[];
  keepsChanges: boolean;
  /** Whether the draft has room for changes to all of these. */
  hasRoomFor: (files: string[]) => Promise<boolean>;
  misplacedAmong: (files: string[]) => Promise<string[]>;
  stage: (file: string, seen: FileVersion | undefined, written: FileVersion | undefined) => Promise<void>;
}

/** All that these harvests dropped. */
export function droppedIn(...harvests: Dropped[]): Dropped {
  const all = (reason: keyof Dropped): string[] => [...new Set(harvests.flatMap((dropped) => dropped[reason]))];
  return {
    tooLarge: all('tooLarge'),
    misnamed: all('misnamed'),
    misplaced: all('misplaced'),
    closed: all('closed'),
    outside: all('outside'),
    nested: all('nested'),
    garbled: all('garbled'),
  };
}

/** A harvest with each of its paths changed, and in order. */
export function withPaths(harvest: Harvest, change: (file: string) => string): Harvest {
  const changed = { ...harvest };
  for (const list of Object.keys(NO_HARVEST) as Exclude<keyof Harvest, 'warning'>[])
    changed[list] = harvest[list].map(change).sort();
  return changed;
}

export const NO_HARVEST: Harvest = { ...droppedIn(), staged: [], discarded: [], ignored: [] };

/** Stages what has changed in a replica since its sync, outside ignored paths, and notes it in the manifest. */
export async function harvest(job: HarvestJob): Promise<Harvest> {
  const { written, removed, misnamed, ignored, unreviewed } = await findChanges(job);
  const isWritten = new Set(written.map(([file]) => file));
  const outside = job.beside.map(({ file }) => path.relative(job.root, file));
  const result: Harvest = { ...droppedIn(), misnamed, outside, staged: [], discarded: [], ignored: [] };
  const drop = (file: string, stats: fs.Stats | undefined, reason: string[]): void => {
    reason.push(file);
    // The next sync undoes it, so that no later command passes thanks to a change that the user will never get.
    for (const folder of stats ? ancestorsOf(file) : []) job.manifest.set(folder, A_FOLDER);
    job.manifest.set(file, { ...job.manifest.get(file), source: OUTDATED, copy: stats ? stampOf(stats) : OUTDATED });
  };
  /** Half of a move would be a deletion. Once a file that may be the other half is dropped, removals go the same way. */
  let dropsRemovals = misnamed.length > 0 ? misnamed : undefined;
  const removedSizes = new Set(removed.flatMap((file) => job.manifest.get(file)?.packed?.size ?? []));
  if (job.beside.some(({ isNew, size = -1 }) => isNew || removedSizes.has(size))) dropsRemovals ??= result.outside;

  const yieldToEventLoop = pace();
  for (const [file, stats] of ignored.filter(([other]) => !isWritten.has(other))) {
    if (!(await isAsUsers(job, file, stats))) result.ignored.push(file);
    await yieldToEventLoop();
  }
  for (const [file, stats] of changedClosedFiles(job)) drop(file, stats, result.closed);
  for (const [file, stats, zone] of unreviewed.filter(([other]) => !isWritten.has(other))) {
    if (stats && (await isAsUsers(job, file, stats))) continue;
    if (stats && removed.length > 0 && (await mayHoldRemoved(job, file, removed))) dropsRemovals ??= result[zone];
    drop(file, stats, result[zone]);
    await yieldToEventLoop();
  }

  const isNew = (file: string): boolean => !job.manifest.get(file)?.packed;
  const misplaced = new Set(await job.misplacedAmong([...isWritten].filter(isNew)));
  const changes: Change[] = [];
  for (const [file, stats] of written) {
    await yieldToEventLoop();
    if (await isMerelyTouched(job, file, stats)) continue;
    const unfit = await unfitFor(job, file, stats);
    const isClosed = unfit === 'closed';
    const reason = unfit ? result[unfit] : misplaced.has(file) ? result.misplaced : undefined;
    if (!reason) changes.push([file, stats]);
    else {
      if (removed.length > 0 && (!isClosed || (await mayHoldRemoved(job, file, removed)))) dropsRemovals ??= reason;
      drop(file, stats, reason);
    }
  }
  changes.push(...removed.map((file): Change => [file, undefined]));

  // A command's changes fit together or not at all, and removals come last.
  const fits = await job.hasRoomFor(changes.map(([file]) => file));
  const restsOnRemoval = restingOn(removed);
  const isLast = ([file, stats]: Change): boolean => restsOnRemoval(file) && (stats?.size ?? 0) <= MAX_FILE_BYTES;
  for (const [file, stats] of [...changes.filter((change) => !isLast(change)), ...changes.filter(isLast)]) {
    try {
      if (!job.keepsChanges) drop(file, stats, result.discarded);
      else if (!fits || (result.tooLarge.length > 0 && restsOnRemoval(file))) drop(file, stats, result.tooLarge);
      else if (dropsRemovals && restsOnRemoval(file)) drop(file, stats, dropsRemovals);
      else if (await take(job, file, stats)) result.staged.push(file);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      drop(file, stats, result.tooLarge);
    }
    await yieldToEventLoop();
  }
  return result;
}

/** They are looked at one by one, since they can lie in folders that the walk does not enter. */
function changedClosedFiles({ tree, manifest, withheld }: HarvestJob): Change[] {
  return [...withheld].flatMap((file): Change[] => {
    const placed = manifest.get(file);
    const stats = placed && statBelow(tree, file);
    if (!placed || (stats ? stampOf(stats) : OUTDATED) === placed.copy) return [];
    // `sed -i` over a whole project writes each file again, and ssh asks for `chmod 600` on a key.
    const bytes = stats?.isFile() ? unlessUnreadable(() => pinned(path.join(tree, file), readSecretFile)) : undefined;
    if (!stats || !bytes || sha256(bytes) !== placed.digest) return [[file, stats]];
    placed.copy = stampOf(stats);
    return [];
  });
}

/** Why a written file must not become a hunk, if it holds something that only the replica has. */
async function unfitFor(job: HarvestJob, file: string, stats: fs.Stats): Promise<'closed' | 'garbled' | undefined> {
  const { tree, manifest, pack, marks, relocation } = job;
  if (job.isClosed(file) || isClosedNote(path.join(tree, file), stats)) return 'closed';
  const isSearched = (marks.length > 0 || relocation) && stats.size <= MAX_FILE_BYTES;
  const written = isSearched ? await readCopy(tree, file) : undefined;
  if (!written) return undefined;
  const packed = manifest.get(file)?.packed;
  const before = packed && pack.read(packed);
  if (gainsMark(marks, before?.bytes, written.bytes)) return 'closed';
  return relocation?.isGarbled(before, written) ? 'garbled' : undefined;
}

/** A new file may be one of these, moved and edited. A file that was there must hold one of them whole. */
async function mayHoldRemoved(
  { tree, manifest, pack, withheld }: HarvestJob,
  file: string,
  removed: string[],
): Promise<boolean> {
  const name = path.posix.basename(file);
  if (!manifest.has(file) && !withheld.has(file) && !isAlwaysSecret(name)) return true;
  const bytes = (await readCopy(tree, file).catch(() => undefined))?.bytes;
  const gone = removed.flatMap((other) => manifest.get(other)?.packed ?? []).filter(({ size }) => size > 0);
  return gone.some(
    (packed) => bytes === undefined || (packed.size <= bytes.length && bytes.includes(pack.read(packed).bytes)),
  );
}

/** Whether a file that is not in the pack was only written again with the bytes that the user has. */
async function isAsUsers(
  { root, tree, manifest, relocation }: HarvestJob,
  file: string,
  stats: fs.Stats,
): Promise<boolean> {
  const placed = manifest.get(file);
  if (!placed || stats.size > MAX_FILE_BYTES) return false;
  const users = await readVersion(root, file).catch(() => undefined);
  const written = await readCopy(tree, file);
  if (!written || !isSameVersion(users, relocation?.forUser(written) ?? written)) return false;
  placed.copy = stampOf(stats);
  return true;
}

/** True for these removals, and for a path that one makes room for, as when a folder takes a file's place. */
function restingOn(removed: string[]): (file: string) => boolean {
  const files = new Set(removed);
  const folders = new Set(removed.flatMap(ancestorsOf));
  return (file) => folders.has(file) || [...ancestorsOf(file), file].some((step) => files.has(step));
}

/** A formatter or a checkout rewrites thousands of files with the bytes that they had. */
async function isMerelyTouched({ tree, manifest, pack }: HarvestJob, file: string, stats: fs.Stats): Promise<boolean> {
  const placed = manifest.get(file);
  if (placed?.packed?.size !== stats.size || stats.size > MAX_FILE_BYTES) return false;
  if (!isSameVersion(pack.read(placed.packed), await readCopy(tree, file))) return false;
  placed.copy = stampOf(stats);
  return true;
}

/** Whether there was anything to stage. */
async function take(
  { root, tree, manifest, pack, relocation, stage }: HarvestJob,
  file: string,
  stats: fs.Stats | undefined,
): Promise<boolean> {
  const placed = manifest.get(file);
  // A file that was ignored when it was synced is not in the pack.
  const seen = placed?.packed ? pack.read(placed.packed) : placed && (await readVersion(root, file));
  const written = stats && (await readCopy(tree, file));
  const forUser = (version: FileVersion | undefined): FileVersion | undefined =>
    version && (relocation?.forUser(version) ?? version);
  const before = forUser(seen);
  const after = forUser(written);
  const differs = !isSameVersion(before, after);
  if (differs) await stage(file, before, after);
  // A checkout brings back the user's paths, which the next sync must rewrite.
  const namesRealPath = written && relocation && relocation.file(file, written.bytes, false) !== written.bytes;

  if (!stats || !written) manifest.delete(file);
  else if (placed && !differs && !namesRealPath) placed.copy = stampOf(stats);
  else {
    // It counts as synced, so the next sync leaves it and its time alone.
    for (const folder of ancestorsOf(file)) manifest.set(folder, A_FOLDER);
    const source = namesRealPath ? OUTDATED : fingerprint(after);
    manifest.set(file, { source, copy: stampOf(stats), packed: pack.add(written) });
  }
  return differs;
}
