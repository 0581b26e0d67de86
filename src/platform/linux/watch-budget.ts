import fs from 'node:fs';
import { orUndefined } from '../../base/errors.js';

/** Counting is slow, so it is done once for this share of the limit. Windows that start together then notice each other. */
const STEP = 1 / 8;
const RETRY_MS = 60_000;

/** The user's inotify watches, which the editor and dev servers need too. Tiller takes none while half are in use. */
export class WatchBudget {
  private held = 0;
  private granted = 0;
  private refusedAt = -Infinity;

  constructor(
    private readonly limit = (): number => inotifySetting('max_user_watches'),
    private readonly countInUse = countWatches,
  ) {}

  take(): boolean {
    if (this.held >= this.granted && performance.now() - this.refusedAt >= RETRY_MS) {
      const limit = this.limit();
      this.granted = this.held + Math.floor(Math.min(limit / 2 - this.countInUse(), limit * STEP));
      if (this.held >= this.granted) this.refusedAt = performance.now();
    }
    if (this.held >= this.granted) return false;
    this.held++;
    return true;
  }

  giveBack(): void {
    this.held--;
  }

  /** The kernel has refused a watch, so the count has missed some, such as those outside a container. */
  noteRefusal(): void {
    this.granted = 0;
    this.refusedAt = performance.now();
  }
}

/** 0 if the setting cannot be read. */
export function inotifySetting(name: string): number {
  return Number(orUndefined(() => fs.readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8')) ?? 0);
}

/** The watches of this user's processes. */
export function countWatches(): number {
  let count = 0;
  for (const pid of fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    if (orUndefined(() => fs.statSync(`/proc/${pid}`).uid) !== process.getuid?.()) continue;
    for (const descriptor of orUndefined(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []) {
      if (orUndefined(() => fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`)) !== 'anon_inode:inotify') continue;
      const info = orUndefined(() => fs.readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'latin1'));
      count += info?.match(/^inotify /gm)?.length ?? 0;
    }
  }
  return count;
}
