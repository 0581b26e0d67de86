import fs from 'node:fs';
import path from 'node:path';
import { hasCode } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import { FolderMovedError } from '../../store/folder-identity.js';
import type { FileVersion } from '../changes/version.js';
import { makeRoomFor, modeFor, statBelow, writeVersion } from '../files/disk.js';
import { childOf, parentOf } from '../files/paths.js';

/**
 * Writes one of the user's files so that neither a crash nor a full disk leaves it half written. The new bytes go to
 * a neighbour that then takes the file's place. Where that would cost the file its owner or a hard link, or another
 * program holds it, it is overwritten instead, and `isTorn` can tell afterwards whether that was interrupted.
 */
export async function writeSafely(root: string, file: string, version: FileVersion | undefined): Promise<void> {
  if (!fs.existsSync(root)) throw new FolderMovedError(root);
  if (!version) return writeVersion(root, file, undefined);
  await makeRoomFor(root, file);
  const absolute = path.join(root, file);
  const stats = statBelow(root, file);
  if (!stats?.isFile() || version.type === 'link') return swapIn(root, file, version, undefined);

  // Renaming would get round a file's being read-only.
  await fs.promises.access(absolute, fs.constants.W_OK);
  try {
    if (stats.nlink === 1) return await swapIn(root, file, version, stats);
  } catch (error) {
    if (!hasCode(error, 'EPERM', 'EACCES', 'EBUSY')) throw error;
  }
  await overwrite(absolute, version, stats);
}

export async function removeUnfinishedWrite(root: string, file: string): Promise<void> {
  if (statBelow(root, neighbourOf(file))) await fs.promises.unlink(path.join(root, neighbourOf(file)));
}

export function isUnfinishedWrite(file: string): boolean {
  return /(^|\/)\.tiller-\w{8}\.part$/.test(file);
}

/** Whether `live` is what an overwrite of `from` by `to` leaves if it stops partway. */
export function isTorn(
  live: FileVersion | undefined,
  from: FileVersion | undefined,
  to: FileVersion | undefined,
): boolean {
  if (!live || !from || !to || live.bytes.length < Math.min(from.bytes.length, to.bytes.length)) return false;
  return live.bytes.every((byte, at) => byte === from.bytes[at] || byte === to.bytes[at]);
}

async function swapIn(
  root: string,
  file: string,
  { type, bytes, permissions }: FileVersion,
  replaced: fs.Stats | undefined,
): Promise<void> {
  const neighbour = path.join(root, neighbourOf(file));
  await removeUnfinishedWrite(root, file);
  try {
    if (type === 'link') await fs.promises.symlink(bytes, neighbour);
    else {
      const mode = replaced ? 0o600 : (permissions ?? (type === 'executable' ? 0o777 : 0o666));
      await fs.promises.writeFile(neighbour, bytes, { flag: 'wx', mode });
    }
    if (replaced) {
      const { uid, gid } = await fs.promises.stat(neighbour);
      if (uid !== replaced.uid || gid !== replaced.gid) await fs.promises.chown(neighbour, replaced.uid, replaced.gid);
      await fs.promises.chmod(neighbour, modeFor(type, replaced));
    }
    await fs.promises.rename(neighbour, path.join(root, file));
  } catch (error) {
    await removeUnfinishedWrite(root, file);
    throw error;
  }
}

/** The part that needs new space goes first, so that a full disk shows before any old byte is lost. */
async function overwrite(absolute: string, { type, bytes }: FileVersion, stats: fs.Stats): Promise<void> {
  try {
    await fs.promises.appendFile(absolute, bytes.subarray(stats.size));
  } catch (error) {
    await fs.promises.truncate(absolute, stats.size);
    throw error;
  }
  await fs.promises.writeFile(absolute, bytes, { flag: 'r+' });
  await fs.promises.truncate(absolute, bytes.length);
  if (modeFor(type, stats) !== (stats.mode & 0o7777)) await fs.promises.chmod(absolute, modeFor(type, stats));
}

function neighbourOf(file: string): string {
  return childOf(parentOf(file), `.tiller-${sha256(file).slice(0, 8)}.part`);
}
