// Recognizes a folder by more than its path, since it can be moved, and another folder can take its place.
import fs from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { orUndefined, Refusal } from '../base/errors.js';
import { sha256 } from '../base/hash.js';

export const identitySchema = z.object({
  device: z.string(),
  inode: z.string(),
  /** In nanoseconds. It is '0' where the file system does not keep it. */
  createdAt: z.string(),
  /** The names at the top of the folder. */
  names: z.array(z.string()),
  /** The names, sizes and times of its oldest files, which a move to another disk keeps. */
  oldFiles: z.array(z.string()),
  /** Hashes of the name of the repository that the folder was cloned from, and of that repository's whole URL. */
  origin: z.string().optional(),
  originUrl: z.string().optional(),
});
export type FolderIdentity = z.infer<typeof identitySchema>;
type Inode = Pick<FolderIdentity, 'device' | 'inode' | 'createdAt'>;

const MAX_NAMES = 200;
const MAX_OLD_FILES = 16;

export class FolderMovedError extends Refusal {
  override name = 'FolderMovedError';

  constructor(folder: string) {
    super(
      l10n.t('The folder {0} has been moved, replaced or deleted. Open this chat where the folder is now.', folder),
    );
  }
}

/** The folder that was at a path when a session began to work in it. */
export class OpenFolder {
  private identity: FolderIdentity | undefined;

  constructor(private readonly folder: string) {
    this.identity = orUndefined(() => identityOf(folder));
  }

  /** Either test is enough: a remount changes the inode numbers, and a container's first write the creation time. */
  requireInPlace(): void {
    const then = this.identity;
    const now = inodeOf(this.folder);
    const hasSameNumbers = then?.device === now?.device && then?.inode === now?.inode;
    const hasSameAge = then?.createdAt === now?.createdAt && now?.createdAt !== '0' && then?.device !== now?.device;
    if (!now || !(hasSameNumbers || hasSameAge)) throw new FolderMovedError(this.folder);
    if (!then || then.createdAt === now.createdAt) return;
    // A new folder often gets the numbers of the one that was just deleted.
    const current = identityOf(this.folder);
    if (!looksLikeSameProject(then, current)) throw new FolderMovedError(this.folder);
    this.identity = current;
  }
}

export function inodeOf(folder: string): Inode | undefined {
  const stats = orUndefined(() => fs.statSync(folder, { bigint: true }));
  if (!stats?.isDirectory()) return undefined;
  return { device: String(stats.dev), inode: String(stats.ino), createdAt: String(stats.birthtimeNs) };
}

export function identityOf(folder: string): FolderIdentity {
  const inode = inodeOf(folder);
  if (!inode) throw new FolderMovedError(folder);
  const names = (orUndefined(() => fs.readdirSync(folder)) ?? []).filter((name) => name !== '.git');
  names.sort().splice(MAX_NAMES);
  const files = [...names, '.git/description'].flatMap((name) => {
    const stats = orUndefined(() => fs.lstatSync(path.join(folder, name)));
    return stats?.isFile() ? { name, size: stats.size, seconds: Math.floor(stats.mtimeMs / 1000) } : [];
  });
  const oldest = files.sort((a, b) => a.seconds - b.seconds).slice(0, MAX_OLD_FILES);
  const settings = orUndefined(() => fs.readFileSync(path.join(folder, '.git/config'), 'utf8')) ?? '';
  const url = /^\[remote "origin"\][^[]*?^\s*url\s*=\s*(.*?)\s*$/m.exec(settings)?.[1];
  // For chats only the name counts, since one repository can be cloned by another protocol, host name or account.
  const origin = /([^/\\:\s]+?)(?:\.git)?\/?$/.exec(url ?? '')?.[1];
  return {
    ...inode,
    names,
    oldFiles: oldest.map(({ name, size, seconds }) => `${name} ${size} ${seconds}`),
    origin: origin && sha256(origin),
    originUrl: url && sha256(url),
  };
}

/** A device's number can change with a restart, and an inode's is given out again once its folder is deleted. */
export function isSameFolder(a: Inode, b: Inode | undefined): boolean {
  return a.inode === b?.inode && a.createdAt === b.createdAt && (a.createdAt !== '0' || a.device === b.device);
}

/** Whether `now` may be `then` after a move to another disk, which copies a folder and deletes it. */
export function looksMovedAcrossDisks(then: FolderIdentity, now: FolderIdentity): boolean {
  return then.device !== now.device && sharesMost(then.oldFiles, now.oldFiles);
}

/** Whether `now` may be a new clone or a backup of `then`. */
export function looksLikeSameProject(then: FolderIdentity, now: FolderIdentity): boolean {
  if (then.origin !== undefined && now.origin !== undefined) return then.origin === now.origin;
  return then.names.length === 0 || sharesMost(then.names, now.names);
}

/** Whether `now` is so surely the project of `then` that the user's grants may stay. */
export function isSameProject(then: FolderIdentity, now: FolderIdentity): boolean {
  if (then.originUrl !== undefined || now.originUrl !== undefined) return then.originUrl === now.originUrl;
  return sharesMost(then.oldFiles, now.oldFiles);
}

function sharesMost(then: string[], now: string[]): boolean {
  return then.filter((item) => now.includes(item)).length > then.length / 2;
}
