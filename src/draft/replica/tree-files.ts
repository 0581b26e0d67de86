// File calls in a replica's tree. A background process can swap any of its folders for a link between two calls, and
// Tiller, which is not sandboxed, would follow that link to the user's files. So each call goes through a descriptor.
import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../../base/errors.js';
import { platform } from '../../platform/platform.js';
import type { FileVersion } from '../changes/version.js';
import { LOCKED_FILE_RETRIES, readVersion, removeIfEmpty } from '../files/disk.js';
import { misnamedIn, unlessUnreadable, walk, type Misnamed, type Pin, type WalkOptions } from '../files/walk.js';

/** Opens a file only to refer to it. Node has no name for this flag. */
const O_PATH = 0o10000000;
/** Node has no `openat`. Only Linux can do the same with a path, in /proc. */
export const CAN_PIN = platform.hasProc;

/**
 * Calls `use` with a path that keeps leading to what is at `absolute` now, and to nothing beyond it if that is a link.
 * It fails as for a missing file if any folder of `absolute` is a link.
 */
export function pinned<T>(absolute: string, use: (pinnedPath: string) => T): T {
  if (!CAN_PIN) return use(absolute);
  return withDescriptor(absolute, (pinnedPath) => {
    if (fs.readlinkSync(pinnedPath) === path.resolve(absolute)) return use(pinnedPath);
    throw Object.assign(new Error(`${absolute} was moved, or replaced by a link.`), { code: 'ENOENT' });
  });
}

/** Pins only the folder of `absolute`. For calls that follow no link at the end of their path, as most writes can. */
export function inPinnedFolder<T>(absolute: string, use: (pinnedPath: string) => T): T {
  return pinned(path.dirname(absolute), (folder) => use(path.join(folder, path.basename(absolute))));
}

/** Like `inPinnedFolder` for many entries of one folder, which is pinned only once. */
export function pinningFolder<T>(folder: string, use: (inFolder: Pin) => T): T {
  return pinned(folder, (at) => use((absolute, useEntry) => useEntry(at + absolute.slice(folder.length))));
}

export function readPinned(absolute: string): Buffer {
  return pinned(absolute, (at) => fs.readFileSync(at));
}

export function readCopy(tree: string, file: string): Promise<FileVersion | undefined> {
  return readVersion(tree, file, inPinnedFolder);
}

/** A descriptor for reading. Undefined unless there is a plain file, since opening a pipe would block. */
export function openCopy(absolute: string): number | undefined {
  return unlessUnreadable(() =>
    pinned(absolute, (at) => (fs.statSync(at).isFile() ? fs.openSync(at, 'r') : undefined)),
  );
}

export function walkCopy(tree: string, options: WalkOptions): Promise<void> {
  return walk(tree, { ...options, pin: pinned });
}

export function misnamedInCopy(tree: string, folder: string): Misnamed[] {
  return misnamedIn(tree, folder, pinned);
}

/** A command can leave a folder that its own user may not enter or empty, or a file that they may not read. */
export function regainAccess(tree: string, file: string, stats: fs.Stats, pin = pinned): fs.Stats {
  const needed = stats.isDirectory() ? 0o700 : 0o400;
  if ((stats.mode & needed) === needed || !platform.isPosix) return stats;
  pin(path.join(tree, file), (at) => fs.chmodSync(at, stats.mode | needed));
  return fs.lstatSync(path.join(tree, file));
}

/** Removes a file, a link or an empty folder. */
export function removeUnlessFilled(absolute: string): void {
  const remove = (at: string): void => {
    if (fs.lstatSync(at).isDirectory()) removeIfEmpty(at);
    else removeFile(at);
  };
  unlessMissing(() => inPinnedFolder(absolute, remove));
}

/** Removes a file, a link, or a folder with all that is in it. `name` spells a last part that is not UTF-8. */
export function removeCopy(absolute: string, name: string | Buffer = path.basename(absolute)): void {
  unlessMissing(() => pinned(path.dirname(absolute), (folder) => removeFrom(folder, name)));
}

function removeFrom(folder: string, name: string | Buffer): void {
  const entry = Buffer.concat([Buffer.from(folder + path.sep), Buffer.from(name)]);
  const stats = fs.lstatSync(entry, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return removeFile(entry);
  const empty = (inner: string): void => {
    // A command can leave a folder that its own user may not empty.
    if ((stats.mode & 0o700) !== 0o700) fs.chmodSync(inner, 0o700);
    for (const child of fs.readdirSync(inner, 'buffer')) removeFrom(inner, child);
  };
  if (!CAN_PIN) {
    empty(entry.toString());
    return fs.rmSync(entry, { recursive: true, maxRetries: LOCKED_FILE_RETRIES });
  }
  withDescriptor(entry, empty);
  fs.rmdirSync(entry);
}

/**
 * Even without `recursive`, `rmSync` empties a folder that takes the file's place during the call. It does so by path, so
 * through a link too. Only Windows uses it, to wait for a locked file.
 */
function removeFile(file: string | Buffer): void {
  if (platform.isPosix) unlessMissing(() => fs.unlinkSync(file));
  else fs.rmSync(file, { force: true, maxRetries: LOCKED_FILE_RETRIES });
}

/** The descriptor stays open until `use` has returned, or until its promise has settled. */
function withDescriptor<T>(file: string | Buffer, use: (pinnedPath: string) => T): T {
  const descriptor = fs.openSync(file, O_PATH | fs.constants.O_NOFOLLOW);
  const pinnedPath = `/proc/self/fd/${descriptor}`;
  const close = (): void => fs.closeSync(descriptor);
  const rethrow = (error: unknown): never => {
    if (error instanceof Error) error.message = error.message.replace(pinnedPath, () => file.toString());
    throw error;
  };
  let result: T | undefined;
  try {
    result = use(pinnedPath);
    return result instanceof Promise ? (result.catch(rethrow).finally(close) as T) : result;
  } catch (error) {
    return rethrow(error);
  } finally {
    if (!(result instanceof Promise)) close();
  }
}
