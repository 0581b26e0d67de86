import fs from 'node:fs';
import { Refusal } from '../../base/errors.js';
import { findOnPath } from '../search-path.js';
import type { Platform } from '../types.js';
import { posixShell } from './shells.js';

/** Unlike /tmp, /var/tmp is on disk and outlasts a restart. */
const PRIVATE_FOLDER = `/var/tmp/tiller-${process.getuid?.()}`;

/** What Linux and macOS have in common. */
export const posix = {
  isPosix: true,
  findProgram: (name) => findOnPath([name]),
  shell: posixShell,
  privateFolder,

  makePrivateFolder() {
    fs.mkdirSync(PRIVATE_FOLDER, { recursive: true, mode: 0o700 });
    if (privateFolder()) return PRIVATE_FOLDER;
    throw new Refusal(`${PRIVATE_FOLDER} is not yours alone, so Tiller cannot keep replicas there. Remove it.`);
  },
} satisfies Partial<Platform>;

function privateFolder(): string | undefined {
  const stats = fs.lstatSync(PRIVATE_FOLDER, { throwIfNoEntry: false });
  const isOurs = stats?.isDirectory() && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
  return isOurs ? PRIVATE_FOLDER : undefined;
}
