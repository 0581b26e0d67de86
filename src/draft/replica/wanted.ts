import type fs from 'node:fs';
import type { Overlay } from '../change-set.js';
import { ancestorsOf, parentOf } from '../paths.js';
import { fingerprint, type FileVersion } from '../version.js';
import { walk } from '../walk.js';
import { FOLDER, stampOf } from './manifest.js';

/** What belongs at one path of a replica. */
export type Wanted =
  | { from: 'folder'; stamp: string }
  | { from: 'disk'; stamp: string; stats: fs.Stats }
  | { from: 'overlay'; stamp: string; version: FileVersion };

const A_FOLDER: Wanted = { from: 'folder', stamp: FOLDER };

/** File times are coarse: a file this fresh could change again and keep its stamp. */
const CLOCK_TICK_MS = 20;

/** Everything in the workspace, ignored files too, with the overlay laid over it. */
export async function wantedTree(
  workspace: string,
  overlay: Overlay,
  signal: AbortSignal,
): Promise<Map<string, Wanted>> {
  const startedAt = Date.now();
  // A .git file points at git data elsewhere, which a command in the replica must not reach.
  const isGitLink = (file: string, isFolder: boolean): boolean =>
    file === '.git' || (!isFolder && file.endsWith('/.git'));
  const skip = (file: string, isFolder: boolean): boolean => isGitLink(file, isFolder) || overlay.has(file);
  const wanted = new Map<string, Wanted>();
  for (const [file, stats] of await walk(workspace, { skip, signal })) {
    const isFresh = stats.ctimeMs > startedAt - CLOCK_TICK_MS;
    const stamp = isFresh ? `fresh at ${performance.now()}` : stampOf(stats);
    wanted.set(file, stats.isDirectory() ? A_FOLDER : { from: 'disk', stamp, stats });
  }

  const vacated = new Set<string>();
  for (const [file, version] of overlay) {
    for (const folder of ancestorsOf(file)) {
      if (version) wanted.set(folder, A_FOLDER);
      else vacated.add(folder);
    }
    if (version) wanted.set(file, { from: 'overlay', stamp: fingerprint(version), version });
  }
  if (vacated.size > 0) dropEmptied(wanted, vacated);
  return wanted;
}

/** A folder goes with its last file, as it will on accept. */
function dropEmptied(wanted: Map<string, Wanted>, vacated: Set<string>): void {
  for (const file of wanted.keys()) {
    if (vacated.has(file) && wanted.get(file)?.from === 'folder') continue;
    for (let entry = file; entry !== ''; entry = parentOf(entry)) vacated.delete(entry);
  }
  for (const folder of vacated) wanted.delete(folder);
}
