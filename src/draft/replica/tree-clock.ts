import fs from 'node:fs';
import { stampOf, type Stamp } from '../index/stamp.js';

/** Tells what has been written since a replica was last looked at. It reads the file system's own, coarser clock. */
export class TreeClock {
  /** When `mark` was last called. */
  markedAt = 0;
  private readonly noticed = new Map<string, Stamp>();

  constructor(private readonly file: string) {}

  /** Returns the time of the mark before this one. */
  mark(): number {
    const previous = this.markedAt;
    // Setting a file's times is quick. Truncating it can make the file system wait for its disk.
    if (!fs.existsSync(this.file)) fs.writeFileSync(this.file, '');
    fs.utimesSync(this.file, 0, 0);
    this.markedAt = fs.statSync(this.file).ctimeMs;
    return previous;
  }

  /** True once for each write since `since`. A write in the same tick as a mark would otherwise count on both its sides. */
  notices(file: string, stats: fs.Stats, since: number): boolean {
    if (stats.ctimeMs < since || this.noticed.get(file) === stampOf(stats)) return false;
    if (stats.ctimeMs >= this.markedAt) this.noticed.set(file, stampOf(stats));
    return true;
  }
}
