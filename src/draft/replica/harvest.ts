import type fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { fingerprint, isSameVersion, MAX_FILE_BYTES, type FileVersion } from '../changes/version.js';
import { readVersion, statBelow } from '../files/disk.js';
import { ancestorsOf } from '../files/paths.js';
import { isAlwaysSecret } from '../files/secret-paths.js';
import { createYielder, unlessUnreadable } from '../files/walk.js';
import { stampOf } from '../index/stamp.js';
import { findChanges, type Change, type ChangeSearch } from './find-changes.js';
import { isSecretPlaceholder } from './git/object-store.js';
import { FOLDER_ENTRY, OUTDATED } from './manifest.js';
import { gainsSecretFragment, readSecretFile } from './secrets/stand-in.js';
import { pinned, readCopy } from './tree-files.js';
import type { OutsideChange } from './unbound/linked-folder.js';
import type { Relocation } from './unbound/relocate.js';

/** The changes that the next sync undoes, and that both the model and the user are told of. */
export interface Dropped {
  /** Changes of which some exceed the draft's limits on size or on number. */
  tooLarge: string[];
  /** Files and folders whose names are not UTF-8. */
  misnamed: string[];
  /** New files whose paths start with the name of a folder of the window. */
  misplaced: string[];
  /** Secret paths, and files that gained a value from a secret file. */
  closed: string[];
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

export interface HarvestContext extends ChangeSearch {
  root: string;
  /** Whether a new file at this path would be secret, and so must not be staged. */
  isSecretPath: (file: string) => boolean;
  relocation: Relocation | undefined;
  /** What commands changed beside the tree of an unbound replica. */
  beside: OutsideChange[];
  /** Pieces of the values in secret files, by which a copy of such a value is recognized. */
  secretFragments: string[];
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
export async function harvest(context: HarvestContext): Promise<Harvest> {
  const { manifest } = context;
  const { written, removed, misnamed, ignored, unreviewed } = await findChanges(context);
  const isWritten = new Set(written.map(([file]) => file));
  const outside = context.beside.map(({ file }) => path.relative(context.root, file));
  const result: Harvest = { ...droppedIn(), misnamed, outside, staged: [], discarded: [], ignored: [] };
  const drop = (file: string, stats: fs.Stats | undefined, reason: string[]): void => {
    reason.push(file);
    // The next sync undoes it, so that no later command passes thanks to a change that the user will never get.
    for (const folder of stats ? ancestorsOf(file) : []) manifest.set(folder, FOLDER_ENTRY);
    manifest.set(file, { ...manifest.get(file), source: OUTDATED, copy: stats ? stampOf(stats) : OUTDATED });
  };
  /** Half of a move would be a deletion. Once a file that may be the other half is dropped, removals go the same way. */
  let dropsRemovals = misnamed.length > 0 ? misnamed : undefined;
  const removedSizes = new Set(removed.flatMap((file) => manifest.get(file)?.packed?.size ?? []));
  if (context.beside.some(({ isNew, size = -1 }) => isNew || removedSizes.has(size))) dropsRemovals ??= result.outside;

  const yieldToEventLoop = createYielder();
  for (const [file, stats] of ignored.filter(([other]) => !isWritten.has(other))) {
    if (!(await matchesUsersFile(context, file, stats))) result.ignored.push(file);
    await yieldToEventLoop();
  }
  for (const [file, stats] of changedSecretFiles(context)) drop(file, stats, result.closed);
  for (const [file, stats, area] of unreviewed.filter(([other]) => !isWritten.has(other))) {
    if (stats && (await matchesUsersFile(context, file, stats))) continue;
    if (stats && removed.length > 0 && (await mayHoldRemoved(context, file, removed))) dropsRemovals ??= result[area];
    drop(file, stats, result[area]);
    await yieldToEventLoop();
  }

  const isNew = (file: string): boolean => !manifest.get(file)?.packed;
  const misplaced = new Set(await context.misplacedAmong([...isWritten].filter(isNew)));
  const changes: Change[] = [];
  for (const [file, stats] of written) {
    await yieldToEventLoop();
    if (await isMerelyTouched(context, file, stats)) continue;
    const dropReason = await reasonToDrop(context, file, stats);
    const isSecret = dropReason === 'closed';
    const reason = dropReason ? result[dropReason] : misplaced.has(file) ? result.misplaced : undefined;
    if (!reason) changes.push([file, stats]);
    else {
      if (removed.length > 0 && (!isSecret || (await mayHoldRemoved(context, file, removed)))) dropsRemovals ??= reason;
      drop(file, stats, reason);
    }
  }
  changes.push(...removed.map((file): Change => [file, undefined]));

  // A command's changes fit together or not at all, and removals come last.
  const fits = await context.hasRoomFor(changes.map(([file]) => file));
  const dependsOnRemoval = dependingOn(removed);
  const isLast = ([file, stats]: Change): boolean => dependsOnRemoval(file) && (stats?.size ?? 0) <= MAX_FILE_BYTES;
  for (const [file, stats] of [...changes.filter((change) => !isLast(change)), ...changes.filter(isLast)]) {
    try {
      if (!context.keepsChanges) drop(file, stats, result.discarded);
      else if (!fits || (result.tooLarge.length > 0 && dependsOnRemoval(file))) drop(file, stats, result.tooLarge);
      else if (dropsRemovals && dependsOnRemoval(file)) drop(file, stats, dropsRemovals);
      else if (await stageFile(context, file, stats)) result.staged.push(file);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      drop(file, stats, result.tooLarge);
    }
    await yieldToEventLoop();
  }
  return result;
}

/** Secret files are looked at one by one, since they can lie in folders that the walk does not enter. */
function changedSecretFiles({ tree, manifest, withheld }: HarvestContext): Change[] {
  return [...withheld].flatMap((file): Change[] => {
    const synced = manifest.get(file);
    const stats = synced && statBelow(tree, file);
    if (!synced || (stats ? stampOf(stats) : OUTDATED) === synced.copy) return [];
    // `sed -i` over a whole project writes each file again, and ssh asks for `chmod 600` on a key.
    const bytes = stats?.isFile() ? unlessUnreadable(() => pinned(path.join(tree, file), readSecretFile)) : undefined;
    if (!stats || !bytes || sha256(bytes) !== synced.digest) return [[file, stats]];
    synced.copy = stampOf(stats);
    return [];
  });
}

/** Why a written file must not become a hunk, if it holds something that only the replica has. */
async function reasonToDrop(
  context: HarvestContext,
  file: string,
  stats: fs.Stats,
): Promise<'closed' | 'garbled' | undefined> {
  const { tree, manifest, pack, secretFragments, relocation } = context;
  if (context.isSecretPath(file) || isSecretPlaceholder(path.join(tree, file), stats)) return 'closed';
  const isSearched = (secretFragments.length > 0 || relocation) && stats.size <= MAX_FILE_BYTES;
  const written = isSearched ? await readCopy(tree, file) : undefined;
  if (!written) return undefined;
  const packed = manifest.get(file)?.packed;
  const before = packed && pack.read(packed);
  if (gainsSecretFragment(secretFragments, before?.bytes, written.bytes)) return 'closed';
  return relocation?.isGarbled(before, written) ? 'garbled' : undefined;
}

/** Whether a file may be where a removed file was moved. Any new file may be. An existing file must contain it whole. */
async function mayHoldRemoved(context: HarvestContext, file: string, removed: string[]): Promise<boolean> {
  const { tree, manifest, pack, withheld } = context;
  const name = path.posix.basename(file);
  if (!manifest.has(file) && !withheld.has(file) && !isAlwaysSecret(name)) return true;
  const bytes = (await readCopy(tree, file).catch(() => undefined))?.bytes;
  const gone = removed.flatMap((other) => manifest.get(other)?.packed ?? []).filter(({ size }) => size > 0);
  return gone.some(
    (packed) => bytes === undefined || (packed.size <= bytes.length && bytes.includes(pack.read(packed).bytes)),
  );
}

/** Whether a file that is not in the pack was only written again with the bytes that the user has. */
async function matchesUsersFile(context: HarvestContext, file: string, stats: fs.Stats): Promise<boolean> {
  const { root, tree, manifest, relocation } = context;
  const synced = manifest.get(file);
  if (!synced || stats.size > MAX_FILE_BYTES) return false;
  const users = await readVersion(root, file).catch(() => undefined);
  const written = await readCopy(tree, file);
  if (!written || !isSameVersion(users, relocation?.forUser(written) ?? written)) return false;
  synced.copy = stampOf(stats);
  return true;
}

/** True for these removals, and for a path that one makes room for, as when a folder takes a file's place. */
function dependingOn(removed: string[]): (file: string) => boolean {
  const files = new Set(removed);
  const folders = new Set(removed.flatMap(ancestorsOf));
  return (file) => folders.has(file) || [...ancestorsOf(file), file].some((step) => files.has(step));
}

/** A formatter or a checkout rewrites thousands of files with the bytes that they had. */
async function isMerelyTouched(context: HarvestContext, file: string, stats: fs.Stats): Promise<boolean> {
  const { tree, manifest, pack } = context;
  const synced = manifest.get(file);
  if (synced?.packed?.size !== stats.size || stats.size > MAX_FILE_BYTES) return false;
  if (!isSameVersion(pack.read(synced.packed), await readCopy(tree, file))) return false;
  synced.copy = stampOf(stats);
  return true;
}

/** Returns whether there was anything to stage. */
async function stageFile(context: HarvestContext, file: string, stats: fs.Stats | undefined): Promise<boolean> {
  const { root, tree, manifest, pack, relocation, stage } = context;
  const synced = manifest.get(file);
  // A file that was ignored when it was synced is not in the pack.
  const seen = synced?.packed ? pack.read(synced.packed) : synced && (await readVersion(root, file));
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
  else if (synced && !differs && !namesRealPath) synced.copy = stampOf(stats);
  else {
    // The file counts as synced, so the next sync leaves it and its time alone.
    for (const folder of ancestorsOf(file)) manifest.set(folder, FOLDER_ENTRY);
    const source = namesRealPath ? OUTDATED : fingerprint(after);
    manifest.set(file, { source, copy: stampOf(stats), packed: pack.add(written) });
  }
  return differs;
}
