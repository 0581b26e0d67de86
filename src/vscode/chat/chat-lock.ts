import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../../store/lock.js';

const POLL_MS = 200;
const TIMEOUT_MS = 15_000;

/**
 * One window's hold on a chat, so that no other window or command writes to its log. Two marker files beside the lock
 * carry the only things that windows tell each other: that one wants the chat, and that its holder is closing.
 */
export class ChatLock {
  private stopWatching: (() => void) | undefined;

  /** Undefined if the chat in this session folder is held. */
  static tryTake(folder: string): ChatLock | undefined {
    const unlock = tryLock(path.join(folder, 'lock'));
    if (!unlock) return undefined;
    for (const marker of [wantedIn(folder), closingIn(folder)]) fs.rmSync(marker, { force: true });
    return new ChatLock(folder, unlock);
  }

  /** Like `tryTake`, but waits for a holder that is closing, as the previous window is after a reload. */
  static async take(folder: string, timeoutMs = TIMEOUT_MS): Promise<ChatLock | undefined> {
    const deadline = Date.now() + timeoutMs;
    for (;;) {
      const isClosing = fs.existsSync(closingIn(folder));
      const lock = ChatLock.tryTake(folder);
      if (lock || !isClosing || Date.now() > deadline) return lock;
      await sleep(POLL_MS);
    }
  }

  /** Asks the holder to release the lock. Undefined if the holder does not. */
  static async takeOver(folder: string, timeoutMs = TIMEOUT_MS): Promise<ChatLock | undefined> {
    const deadline = Date.now() + timeoutMs;
    try {
      for (;;) {
        const lock = ChatLock.tryTake(folder);
        if (lock || Date.now() > deadline) return lock;
        // The marker is rewritten each time, to wake a holder that has only just begun to watch.
        fs.writeFileSync(wantedIn(folder), String(Date.now()));
        await sleep(POLL_MS);
      }
    } finally {
      fs.rmSync(wantedIn(folder), { force: true });
    }
  }

  private constructor(
    private readonly folder: string,
    private readonly unlock: () => void,
  ) {}

  /** Calls `listener` once, when another window asks for the chat. */
  onWanted(listener: () => void): void {
    const marker = wantedIn(this.folder);
    const poll = (): void => {
      if (!fs.existsSync(marker)) return;
      this.stopWatching?.();
      listener();
    };
    fs.watchFile(marker, { interval: POLL_MS, persistent: false }, poll);
    this.stopWatching = () => fs.unwatchFile(marker, poll);
  }

  /** Tells a window that opens meanwhile to wait for the release. */
  announceRelease(): void {
    fs.writeFileSync(closingIn(this.folder), '');
  }

  release(): void {
    this.stopWatching?.();
    this.unlock();
  }
}

function wantedIn(folder: string): string {
  return path.join(folder, 'lock.wanted');
}

function closingIn(folder: string): string {
  return path.join(folder, 'lock.closing');
}
