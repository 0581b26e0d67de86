import fs from 'node:fs';
import path from 'node:path';
import { unlessCode } from '../../../base/errors.js';
import { sha256 } from '../../../base/hash.js';
import { platform } from '../../../platform/platform.js';
import type { StandInOptions } from '../../../secrets/stand-ins.js';
import { MAX_FILE_BYTES, type FileVersion } from '../../changes/version.js';
import { pathWithin } from '../../files/paths.js';
import { unlessUnreadable, type Pin } from '../../files/walk.js';
import { readEntry } from '../../index/read-entry.js';
import { stampOf } from '../../index/stamp.js';
import type { ManifestEntry } from '../manifest.js';
import type { Pack } from '../pack.js';
import { readSecretFile, secretFileFrom } from '../secrets/stand-in.js';
import { inPinnedFolder, readCopy, removeCopy } from '../tree-files.js';
import type { PathPair } from '../unbound/path-map.js';
import { mayBeProgram } from '../unbound/programs.js';
import { relocationFor } from '../unbound/relocate.js';
import type { DiskFile, PlannedEntry, SecretFile } from './tree-plan.js';

export interface CopyContext {
  root: string;
  tree: string;
  /** The paths that files must name in place of the user's. There are none where the replica is bound. */
  paths: PathPair[];
  standIns: StandInOptions;
  /** Only a work replica has a pack. */
  pack?: Pick<Pack, 'add'> | undefined;
  /** Whether the file system can share a file's blocks between the two trees. */
  canClone?: boolean | undefined;
  overlaid?: (file: string) => Promise<FileVersion | undefined>;
}

export interface CopyFacts {
  isIgnored: boolean;
  /** Whether the replica may have something at the path already. */
  mayExist: boolean;
  inFolder?: Pin;
}

/** A smaller file takes one block, and is copied as quickly as it is cloned. */
const MIN_CLONED_BYTES = 4096;
/** Larger files are copied without holding up other work, and cloned where the file system can. */
const QUICK_COPY_BYTES = 2 ** 20;
/** A larger file is not searched for the workspace's path. */
const MAX_SEARCHED_BYTES = 256 * 2 ** 20;
const SNIFFED_BYTES = 8192;
/** Each object of CMake's Makefiles depends on such a file. The objects hold the old paths, so all must be built again. */
const COMPILER_FLAGS = /\/CMakeFiles\/.*\/flags\.make$/;

/** Puts one file or link into a replica. Undefined if the source is gone by now, or the user cannot read it. */
export async function copyEntry(
  context: CopyContext,
  file: string,
  entry: Exclude<PlannedEntry, { from: 'folder' }>,
  { isIgnored, mayExist, inFolder = inPinnedFolder }: CopyFacts,
): Promise<ManifestEntry | undefined> {
  const { root, tree, paths, pack, overlaid } = context;
  const source = `${root}${path.sep}${file}`;
  const target = `${tree}${path.sep}${file}`;
  const earlier = mayExist ? fs.lstatSync(target, { throwIfNoEntry: false }) : undefined;
  if (earlier) removeCopy(target);
  const relocation = relocationFor(paths);
  const keepsTime = entry.from === 'disk' && (!earlier || isIgnored) && !(relocation && COMPILER_FLAGS.test(file));
  const time = (keepsTime ? entry.mtimeMs : laterThan(earlier)) / 1000;
  if (entry.from === 'secret') {
    // With the original's size and time, git takes a stand-in for unchanged, and lets a checkout replace it.
    const original = earlier ? undefined : unlessUnreadable(() => fs.statSync(source).mtimeMs / 1000);
    return copySecretFile(context, file, entry, original ?? time);
  }
  const settled = (stats: fs.Stats, version: FileVersion | undefined): ManifestEntry => ({
    source: entry.stamp,
    copy: stampOf(stats),
    packed: version && !isIgnored ? pack?.add(version) : undefined,
  });

  const isLarge = entry.from === 'disk' && entry.size > QUICK_COPY_BYTES;
  if (isLarge && !(relocation && isWorthSearching(source, file, entry))) {
    if (!(await inPinnedFolder(target, (at) => copyLarge(source, at, time)))) return undefined;
    const isPacked = pack && !isIgnored && entry.size <= MAX_FILE_BYTES;
    return settled(fs.lstatSync(target), isPacked ? await readCopy(tree, file) : undefined);
  }

  const isCloned = context.canClone && entry.from === 'disk' && entry.kind === 'file' && entry.size > MIN_CLONED_BYTES;
  if (isCloned && !relocation && (isIgnored || !pack)) {
    const stats = inFolder(target, (at) => clone(source, at, time));
    return stats && settled(stats, undefined);
  }

  const version = entry.from === 'disk' ? readUnlessReplaced(source, entry) : await overlaid?.(file);
  if (!version) return undefined;
  if (version.type === 'link') {
    const redirected = entry.from === 'disk' ? entry.leadsTo : undefined;
    const [leadsTo, type] = linkFor(version.bytes.toString(), redirected, { root, tree, source, target });
    return inPinnedFolder(target, (at) => {
      fs.symlinkSync(leadsTo, at, type);
      fs.lutimesSync(at, time, time);
      return settled(fs.lstatSync(at), { type: 'link', bytes: fs.readlinkSync(at, 'buffer') });
    });
  }
  const bytes = relocation?.file(file, version.bytes, isIgnored) ?? version.bytes;
  const usualMode = version.type === 'executable' ? 0o755 : 0o644;
  const mode = entry.from === 'disk' ? entry.mode & 0o777 : (version.permissions ?? usualMode);
  const packable = bytes.length > MAX_FILE_BYTES ? undefined : { ...version, bytes };
  const synced = settled(writeNew(target, bytes, mode, time, inFolder), packable);
  if (relocation?.cannotRelocate(file, mode, bytes)) synced.namesRealPath = true;
  return synced;
}

/** A secret file never goes into the pack. Where the user has a link, the replica has a plain file. */
async function copySecretFile(
  { root, tree, paths, standIns, overlaid }: CopyContext,
  file: string,
  { stamp, isOverlaid, isReal }: SecretFile,
  time: number,
): Promise<ManifestEntry | undefined> {
  const source = path.join(root, file);
  const real = isOverlaid ? (await overlaid?.(file))?.bytes : readSecretFile(source);
  if (!real) return undefined;
  const { bytes, secretFragments } = secretFileFrom(file, real, isReal, standIns);
  const mode = (unlessUnreadable(() => fs.statSync(source).mode) ?? 0o600) & 0o777;
  const copy = relocationFor(paths)?.file(file, bytes, true) ?? bytes;
  const stats = writeNew(path.join(tree, file), copy, mode, time);
  return { source: stamp, copy: stampOf(stats), marks: secretFragments, digest: sha256(copy) };
}

/** Text and programs are searched for the workspace's path. Archives, images and other data are not. */
function isWorthSearching(source: string, file: string, { size, mode }: DiskFile): boolean {
  if (size > MAX_SEARCHED_BYTES) return false;
  if (mayBeProgram(file, mode)) return true;
  const descriptor = unlessUnreadable(() => fs.openSync(source, 'r'));
  if (descriptor === undefined) return false;
  try {
    const start = Buffer.alloc(SNIFFED_BYTES);
    fs.readSync(descriptor, start);
    return !start.includes(0);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Make, cargo and Python's bytecode cache see a change only if the time moves on by a whole second. */
export function laterThan(earlier: fs.Stats | undefined): number {
  return Math.max(Date.now(), Math.ceil(earlier?.mtimeMs ?? 0) + 1001);
}

function writeNew(target: string, bytes: Buffer, mode: number, time: number, inFolder = inPinnedFolder): fs.Stats {
  const descriptor = inFolder(target, (at) => fs.openSync(at, 'wx', mode));
  try {
    for (let done = 0; done < bytes.length;) done += fs.writeSync(descriptor, bytes, done);
    fs.futimesSync(descriptor, time, time);
    const stats = fs.fstatSync(descriptor);
    if ((stats.mode & 0o777) === mode) return stats;
    fs.fchmodSync(descriptor, mode);
    return fs.fstatSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The user may have put another kind of file in its place since the plan. The next sync then copies that. */
function readUnlessReplaced(source: string, entry: DiskFile): FileVersion | undefined {
  return unlessCode(['EISDIR', 'EINVAL', 'ESPIPE'], () => unlessUnreadable(() => readEntry(source, entry)));
}

function isReadable(source: string): boolean {
  return unlessUnreadable(() => (fs.accessSync(source, fs.constants.R_OK), true)) ?? false;
}

function clone(source: string, target: string, time: number): fs.Stats | undefined {
  try {
    fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
  } catch (error) {
    if (!isReadable(source)) return undefined;
    throw error;
  }
  fs.lutimesSync(target, time, time);
  return fs.lstatSync(target);
}

async function copyLarge(source: string, target: string, time: number): Promise<boolean> {
  if (!isReadable(source)) return false;
  await platform.copyLargeFile(source, target);
  fs.lutimesSync(target, time, time);
  return true;
}

/** A link that leads into the user's files is made to lead to their copies, and one that leads out of them to `redirected`. */
function linkFor(
  leadsTo: string,
  redirected: string | undefined,
  { root, tree, source, target }: Record<'root' | 'tree' | 'source' | 'target', string>,
): [leadsTo: string, type?: 'junction'] {
  const destination = path.resolve(path.dirname(source), leadsTo);
  const inside = pathWithin(root, destination);
  if (!platform.isPosix && fs.statSync(destination, { throwIfNoEntry: false })?.isDirectory()) {
    // A junction needs no privilege, and must be absolute.
    return [redirected ?? (inside === undefined ? destination : path.join(tree, inside)), 'junction'];
  }
  const inCopy = path.resolve(path.dirname(target), leadsTo);
  if (redirected !== undefined) return [inCopy === redirected ? leadsTo : redirected];
  const leavesCopy = inside !== undefined && pathWithin(tree, inCopy) !== inside;
  return [leavesCopy ? path.relative(path.dirname(source), destination) || '.' : leadsTo];
}
