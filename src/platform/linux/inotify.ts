import fs from 'node:fs';
import { hasCode } from '../../base/errors.js';
import { getOrCreate } from '../../base/maps.js';
import { nextTurn } from '../../base/next-turn.js';
import type { TreeWatcher, WatchListener } from '../types.js';
import { closeSoon, countEvent, overflowListeners, queueCapacity } from './inotify-queue.js';
import { WatchBudget } from './watch-budget.js';

/** On any other, such as NFS or a folder shared with a virtual machine, files can change without this kernel. */
const LOCAL_FILE_SYSTEMS = new Map([
  [0xef53, 'ext4'],
  [0x58465342, 'XFS'],
  [0x9123683e, 'Btrfs'],
  [0x2fc12fc1, 'ZFS'],
  [0xf2f52010, 'F2FS'],
  [0xca451a4e, 'bcachefs'],
  [0x01021994, 'tmpfs'],
  [0x794c7630, 'overlayfs'],
]);
/** Node names an event on the watched folder itself after the last part of its path. No entry has this name. */
const ITSELF = '.';

const sharedBudget = new WatchBudget();

/** One inotify watch for each folder. */
export class InotifyWatcher implements TreeWatcher {
  private readonly watches = new Map<string, fs.FSWatcher>();
  private readonly isLocal = new Map<number, boolean>();
  private readonly onOverflow = (): void => this.listener.lost('');

  constructor(
    private readonly listener: WatchListener,
    private readonly budget = sharedBudget,
  ) {
    overflowListeners.add(this.onOverflow);
  }

  add(folder: string, at: string, device: number): boolean {
    this.remove(folder);
    if (queueCapacity() === 0 || !this.budget.take()) return false;
    try {
      if (getOrCreate(this.isLocal, device, () => LOCAL_FILE_SYSTEMS.has(fs.statfsSync(at).type >>> 0))) {
        this.watches.set(folder, this.watch(folder, at));
        return true;
      }
    } catch (error) {
      if (hasCode(error, 'ENOSPC', 'EMFILE')) this.giveUp();
    }
    this.budget.giveBack();
    return false;
  }

  remove(folder: string): void {
    const watch = this.watches.get(folder);
    if (!watch) return;
    this.watches.delete(folder);
    this.budget.giveBack();
    closeSoon(watch);
  }

  /** The kernel queues an event before the call that causes it returns, so no marker file is needed. */
  flush(): Promise<void> {
    return nextTurn();
  }

  close(): void {
    overflowListeners.delete(this.onOverflow);
    for (const folder of this.watches.keys()) this.remove(folder);
  }

  private watch(folder: string, at: string): fs.FSWatcher {
    const onEvent = (_kind: string, name: string | null): void => {
      countEvent();
      if (name === ITSELF) this.listener.lost(folder);
      else this.listener.changed(folder, name ?? undefined);
    };
    return fs.watch(`${at}/${ITSELF}`, { persistent: false }, onEvent).on('error', () => this.listener.lost(folder));
  }

  /** The user has no watches left, and other programs need them more. */
  private giveUp(): void {
    this.budget.noteRefusal();
    for (const folder of this.watches.keys()) this.remove(folder);
    this.listener.lost('');
  }
}
