import type fs from 'node:fs';

/** A number for a file on disk, and text for anything else. */
export type Stamp = number | string;

/** The stamp of every folder. */
export const FOLDER = 'folder';

/** File times are coarse: a file this fresh could change again and keep its stamp. */
export const CLOCK_TICK_MS = 20;

const facts = new Float64Array(4);
const words = new Int32Array(facts.buffer);

/**
 * Changes whenever the file does: a program can set the modification time back, but not the change time.
 * It is a 53-bit hash, since making text of the numbers costs more than the lstat.
 */
export function stampOf(stats: fs.Stats): Stamp {
  if (stats.isDirectory()) return FOLDER;
  facts.set([stats.size, stats.mtimeMs, stats.ctimeMs, stats.mode]);
  let high = 1;
  let low = 2;
  for (const word of words) {
    high = Math.imul(high ^ (high >>> 15) ^ word, 0x9e3779b1);
    low = Math.imul(low ^ (low >>> 13) ^ word, 0x85ebca6b);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
