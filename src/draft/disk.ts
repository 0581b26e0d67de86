import fs from 'node:fs';
import path from 'node:path';
import { hasCode, Refusal, unlessMissing } from '../store/errors.js';
import type { FileType } from '../store/events.js';
import { ancestorsOf } from './paths.js';
import { MAX_FILE_BYTES, type FileVersion } from './version.js';

// Files below a root folder. No call here follows a link, so none can be led outside the root.

/** Undefined for a folder, socket or device. */
export function typeOf(stats: fs.Stats): FileType | undefined {
  if (stats.isSymbolicLink()) return 'link';
  if (!stats.isFile()) return undefined;
  return stats.mode & 0o100 ? 'executable' : 'file';
}

export function statBelow(root: string, file: string): fs.Stats | undefined {
  return obstacleTo(root, file) === undefined ? lstat(root, file) : undefined;
}

export async function readVersion(root: string, file: string): Promise<FileVersion | undefined> {
  const stats = statBelow(root, file);
  const type = stats && typeOf(stats);
  if (!type) return undefined;
  if (stats.size > MAX_FILE_BYTES)
    throw new Refusal(`${file} is larger than ${MAX_FILE_BYTES / 2 ** 20} MB, the limit for the draft.`);
  const absolute = path.join(root, file);
  try {
    return {
      type,
      bytes: await (type === 'link' ? fs.promises.readlink(absolute, 'buffer') : fs.promises.readFile(absolute)),
    };
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw error;
  }
}

/** Writes in place, so that a file keeps its owner, permissions and hard links. Like git, leaves no folder empty. */
export async function writeVersion(root: string, file: string, version: FileVersion | undefined): Promise<void> {
  const absolute = path.join(root, file);
  const stats = statBelow(root, file);
  if (!version) {
    if (stats) await fs.promises.unlink(absolute);
    for (const folder of stats ? ancestorsOf(file).reverse() : []) removeIfEmpty(path.join(root, folder));
    return;
  }

  const obstacle = obstacleTo(root, file);
  if (obstacle !== undefined) throw new Refusal(`${obstacle} is in the way: it is not a folder.`);
  if (stats?.isDirectory() && !removeIfEmpty(absolute)) throw new Refusal(`The folder ${file} is in the way.`);
  await fs.promises.mkdir(path.dirname(absolute), { recursive: true });
  if (!stats?.isFile() || version.type === 'link') await fs.promises.rm(absolute, { force: true });
  if (version.type === 'link') return fs.promises.symlink(version.bytes, absolute);

  await fs.promises.writeFile(absolute, version.bytes);
  const written = await fs.promises.stat(absolute);
  if (typeOf(written) === version.type) return;
  const executeWhereReadable = (written.mode & 0o444) >> 2;
  await fs.promises.chmod(
    absolute,
    version.type === 'executable' ? written.mode | executeWhereReadable : written.mode & ~0o111,
  );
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
function obstacleTo(root: string, file: string): string | undefined {
  return ancestorsOf(file).find((folder) => lstat(root, folder)?.isDirectory() === false);
}

function lstat(root: string, file: string): fs.Stats | undefined {
  return unlessMissing(() => fs.lstatSync(path.join(root, file)));
}
