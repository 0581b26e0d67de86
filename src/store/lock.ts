// Locks that the operating system holds for a process and frees when it ends. No process id decides anything.
import fs from 'node:fs';
import { orUndefined } from '../base/errors.js';
import { platform } from '../platform/platform.js';

/**
 * Takes the lock on `file`, which exists only for this, and returns what releases it. Undefined if it is held, by
 * another process or by this one.
 */
export function tryLock(file: string): (() => void) | undefined {
  for (;;) {
    const fd = platform.openLocked(file);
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
      if (platform.isPosix && isStillAt(file, fd)) fs.rmSync(file, { force: true });
    } finally {
      fs.closeSync(fd);
    }
  };
}
