import fs from 'node:fs';
import readline from 'node:readline';
import type { FileType } from '../../store/events.js';

/** What sync put at one path of a replica. */
export interface Placed {
  /** A stamp of where it came from. */
  source: string;
  /** A stamp of the copy as it was left. */
  copy: string;
  /** Where its bytes are in the replica's pack, if it is a file that a harvest may have to compare with. */
  packed?: { type: FileType; at: number; size: number } | undefined;
}

export type Manifest = Map<string, Placed>;

export const FOLDER = 'folder';
export const A_FOLDER: Placed = { source: FOLDER, copy: FOLDER };
/** Matches no stamp, so the next sync copies the file again. */
export const OUTDATED = '';

/** A line of this many entries is quick to write and to parse. */
const ENTRIES_A_LINE = 1000;

/** Changes whenever the file does. A program can set the modification time back, but not the change time. */
export function stampOf(stats: fs.Stats): string {
  return stats.isDirectory()
    ? FOLDER
    : [stats.size, Math.trunc(stats.mtimeMs * 1000), Math.trunc(stats.ctimeMs * 1000), stats.mode].join();
}

/** Reads and deletes a saved manifest, so that a crash leaves none that is out of date. */
export async function takeManifest(file: string): Promise<Manifest> {
  const manifest: Manifest = new Map();
  if (!fs.existsSync(file)) return manifest;
  try {
    for await (const line of readline.createInterface(fs.createReadStream(file))) {
      for (const [path, placed] of JSON.parse(line) as Manifest) manifest.set(path, placed);
    }
  } catch {
    // Without a manifest the replica is copied afresh.
    manifest.clear();
  }
  fs.rmSync(file);
  return manifest;
}

export async function saveManifest(file: string, manifest: Manifest): Promise<void> {
  const entries = [...manifest];
  function* lines(): Generator<string> {
    for (let at = 0; at < entries.length; at += ENTRIES_A_LINE)
      yield `${JSON.stringify(entries.slice(at, at + ENTRIES_A_LINE))}\n`;
  }
  await fs.promises.writeFile(`${file}.part`, lines());
  await fs.promises.rename(`${file}.part`, file);
}
