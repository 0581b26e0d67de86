// Locks that the operating system holds for a process and frees when it ends. No process id decides anything.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import * as l10n from '@vscode/l10n';
import { messageOf, orUndefined, Refusal, unlessCode } from '../base/errors.js';

const { O_CREAT, O_NONBLOCK, O_RDWR } = fs.constants;
/** Node passes these flags on without naming them: O_EXLOCK on macOS and the BSDs, and libuv's own on Windows. */
const EXCLUSIVE = process.platform === 'win32' ? 0x1000_0000 : 0x20 | O_NONBLOCK;

/**
 * Takes the lock on `file`, which exists only for this, and returns what releases it. Undefined if it is held, by
 * another process or by this one.
 */
export function tryLock(file: string): (() => void) | undefined {
  for (;;) {
    const fd = process.platform === 'linux' ? openWithFlock(file) : openExclusively(file);
    if (fd === undefined) return undefined;
    if (isStillAt(file, fd)) {
      // The lock holds without the id, and a full disk must not keep a clean-up from taking a lock.
      orUndefined(() => fs.writeSync(fd, `${process.pid}\n`, 0));
      return releaser(file, fd);
    }
    // The last holder removed the file between the opening and the locking.
    fs.closeSync(fd);
  }
}

/** The process id that the holder wrote, for a message to the user. On Windows no other process can read it. */
export function holderOf(file: string): number | undefined {
  return orUndefined(() => Number.parseInt(fs.readFileSync(file, 'utf8'))) || undefined;
}

function openExclusively(file: string): number | undefined {
  return unlessCode(['EAGAIN', 'EBUSY'], () => fs.openSync(file, O_RDWR | O_CREAT | EXCLUSIVE, 0o600));
}

/** Node has no call for flock on Linux. The lock belongs to the open file, so it outlasts the program that takes it. */
function openWithFlock(file: string): number | undefined {
  const fd = fs.openSync(file, O_RDWR | O_CREAT, 0o600);
  const { status, stderr, error } = spawnSync('flock', ['-n', '3'], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    stdio: ['ignore', 'ignore', 'pipe', fd],
    encoding: 'utf8',
  });
  if (status === 0) return fd;
  fs.closeSync(fd);
  if (status === 1 && stderr === '') return undefined;
  const cause = error ? messageOf(error) : stderr.trim();
  throw new Refusal(l10n.t('Cannot lock {0} with flock, a program of util-linux or BusyBox. {1}', file, cause));
}

function isStillAt(file: string, fd: number): boolean {
  return fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino === fs.fstatSync(fd, { bigint: true }).ino;
}

function releaser(file: string, fd: number): () => void {
  let isHeld = true;
  return () => {
    if (!isHeld) return;
    isHeld = false;
    try {
      // Windows cannot remove a file that is open in this way. A file that stays behind locks nothing.
      if (process.platform !== 'win32' && isStillAt(file, fd)) fs.rmSync(file, { force: true });
    } finally {
      fs.closeSync(fd);
    }
  };
}
