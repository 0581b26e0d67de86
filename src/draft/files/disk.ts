import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setImmediate as yieldToHost } from 'node:timers/promises';
import { hasCode, Refusal, unlessMissing } from '../../base/errors.js';
import type { FileType } from '../../protocol/events/changes.js';
import { MAX_FILE_BYTES, type FileVersion } from '../changes/version.js';
import { ancestorsOf, parentOf } from './paths.js';
import { UNPINNED } from './walk.js';

// Files below a root folder. No call here follows a link, so none can be led outside the root.

/** On Windows a virus scanner or an indexer holds a file for a moment. */
export const LOCKED_FILE_RETRIES = 5;
/** A file this small is read in less time than it takes to hand the work to a thread. */
const SMALL_FILE_BYTES = 64 * 1024;
/** The flags for opening a file that may have become a link or a pipe since it was looked at. */
export const AS_PLAIN_FILE = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** Undefined for a folder, socket or device. */
export function typeOf(stats: fs.Stats): FileType | undefined {
  if (stats.isSymbolicLink()) return 'link';
  if (!stats.isFile()) return undefined;
  return stats.mode & 0o100 ? 'executable' : 'file';
}

export function statBelow(root: string, file: string): fs.Stats | undefined {
  const stats = nonFolderOnPath(root, file) === undefined ? lstat(root, file) : undefined;
  return stats && isSpelledAsOnDisk(root, file) ? stats : undefined;
}

export async function readVersion(root: string, file: string, pin = UNPINNED): Promise<FileVersion | undefined> {
  const stats = statBelow(root, file);
  const type = stats && typeOf(stats);
  if (!type) return undefined;
  if (stats.size > MAX_FILE_BYTES)
    throw new Refusal(`${file} is larger than ${MAX_FILE_BYTES / 2 ** 20} MB, the limit for the draft.`);
  const read = (at: string): Promise<Buffer> =>
    type === 'link' ? fs.promises.readlink(at, 'buffer') : bytesOf(at, stats);
  try {
    return { type, bytes: await pin(path.join(root, file), read), permissions: stats.mode & 0o777 };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

/** Both branches yield to the event loop, which loops over many files rely on. */
function bytesOf(absolute: string, { size }: fs.Stats): Promise<Buffer> {
  // Node takes a number here, though its types do not.
  const options = { flag: AS_PLAIN_FILE as unknown as string };
  return size <= SMALL_FILE_BYTES
    ? yieldToHost(fs.readFileSync(absolute, options))
    : fs.promises.readFile(absolute, options);
}

/** Writes in the plainest way, for Tiller's own folders. Like git, a deletion leaves no folder empty. */
export async function writeVersion(root: string, file: string, version: FileVersion | undefined): Promise<void> {
  const absolute = path.join(root, file);
  if (!version) {
    if (!statBelow(root, file)) return;
    await fs.promises.rm(absolute, { maxRetries: LOCKED_FILE_RETRIES });
    for (const folder of ancestorsOf(file).reverse()) removeIfEmpty(path.join(root, folder));
    return;
  }
  await makeRoomFor(root, file);
  await fs.promises.rm(absolute, { force: true, maxRetries: LOCKED_FILE_RETRIES });
  if (version.type === 'link') await fs.promises.symlink(version.bytes, absolute);
  else await fs.promises.writeFile(absolute, version.bytes, { mode: version.type === 'executable' ? 0o777 : 0o666 });
}

/** Calls `use` with a new temporary folder, and removes that folder afterwards. */
export async function inTemporaryFolder<T>(prefix: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await fs.promises.mkdtemp(path.join(os.tmpdir(), prefix));
  return use(folder).finally(() => fs.promises.rm(folder, { recursive: true, force: true }));
}

/** Makes the folders that a file needs. Refuses if something that has content is in its way. */
export async function makeRoomFor(root: string, file: string): Promise<void> {
  const absolute = path.join(root, file);
  const inTheWay = nonFolderOnPath(root, file);
  if (inTheWay !== undefined) throw new Refusal(`${inTheWay} is in the way: it is not a folder.`);
  const stats = lstat(root, file);
  if (stats && !isSpelledAsOnDisk(root, file))
    throw new Refusal(`A file whose name differs from ${file} only in case is in the way.`);
  if (stats?.isDirectory() && !removeIfEmpty(absolute)) throw new Refusal(`The folder ${file} is in the way.`);
  await fs.promises.mkdir(path.dirname(absolute), { recursive: true });
}

/** The nearest folder above a new file, if it is there and holds nothing. */
export function emptyFolderAbove(root: string, file: string): string | undefined {
  const folder = ancestorsOf(file).findLast((ancestor) => statBelow(root, ancestor)?.isDirectory());
  if (folder === undefined) return undefined;
  const entries = fs.opendirSync(path.join(root, folder));
  const isEmpty = entries.readSync() === null;
  entries.closeSync();
  return isEmpty ? folder : undefined;
}

/** A file's permissions, changed no more than its type needs. */
export function modeFor(type: FileType, stats: fs.Stats): number {
  const mode = stats.mode & 0o7777;
  if (typeOf(stats) === type) return mode;
  return type === 'executable' ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

export function removeIfEmpty(folder: string): boolean {
  try {
    fs.rmdirSync(folder);
    return true;
  } catch (error) {
    if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'EBUSY', 'EACCES', 'EPERM')) return false;
    throw error;
  }
}

/** The first file or link that stands where `file` needs a folder. */
function nonFolderOnPath(root: string, file: string): string | undefined {
  return ancestorsOf(file).find((folder) => lstat(root, folder)?.isDirectory() === false);
}

/**
 * Where the file system ignores case, `Read.md` also opens `read.md`. They must count as two paths, or a rename from one
 * to the other would look like a deletion alone.
 */
function isSpelledAsOnDisk(root: string, file: string): boolean {
  const absolute = path.join(root, file);
  if (file === '' || !ignoresCase(absolute)) return true;
  const spelled = (name: string): boolean =>
    fs
      .readdirSync(path.join(root, parentOf(name)))
      .some((entry) => entry.normalize() === path.posix.basename(name).normalize());
  return [file, ...ancestorsOf(file)].every(spelled);
}

/** Whether this path, which exists, also answers to its name in the other case. */
export function ignoresCase(absolute: string): boolean {
  const other = absolute.replace(/[a-z](?=[^a-z]*$)/i, (letter) =>
    letter < 'a' ? letter.toLowerCase() : letter.toUpperCase(),
  );
  return other !== absolute && unlessMissing(() => fs.lstatSync(other, { throwIfNoEntry: false })) !== undefined;
}

function lstat(root: string, file: string): fs.Stats | undefined {
  return unlessMissing(() => fs.lstatSync(path.join(root, file)));
}
