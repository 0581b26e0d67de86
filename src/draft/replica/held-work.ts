// What a session would lose if another took its work replica. Its changes to sources are in the draft, and are not at stake.
import { isDependency } from '../files/folder-kinds.js';
import { isGitData } from '../files/paths.js';
import type { Differences } from './differences.js';
import { walkCopy } from './tree-files.js';

/** `rebuildable`: installs, builds, temporary files and git's settings. `unique`: commits or stashes. */
export type HeldWork = 'nothing' | 'rebuildable' | 'unique';

/** The folders that runners and compilers make in the temporary folder by themselves. */
const TEMPORARY_CACHE = /^(node-compile-cache|v8-compile-cache-\d+|jest_\w+|pytest-of-\w+|hsperfdata_\w+|tsx-\d+)$/;
const CACHE = /(^|\/)(__pycache__|\.(\w+_)?cache|node_modules\/\.vite)\/|(^|\/)\.eslintcache$/;

export function mostOf(...held: HeldWork[]): HeldWork {
  return (['unique', 'rebuildable'] as const).find((kind) => held.includes(kind)) ?? 'nothing';
}

/** What commands have left in a tree, other than caches. */
export function heldIn({ entries }: Differences, spared: ReadonlySet<string>): HeldWork {
  const left = [...entries].filter(([file]) => !spared.has(file) && !CACHE.test(file));
  if (left.some(([file]) => isGitData(file) && !isDependency(file))) return 'unique';
  return left.some(([, entry]) => entry?.kind !== 'folder') ? 'rebuildable' : 'nothing';
}

/** A sandbox leaves empty files and folders there, on which it mounts others. */
export async function holdsTemporaryFiles(temporaryFolder: string): Promise<boolean> {
  let isFound = false;
  await walkCopy(temporaryFolder, {
    skip: (file, isFolder) => isFound || (isFolder && TEMPORARY_CACHE.test(file)),
    visit: (_file, stats) => (isFound ||= stats.isFile() && stats.size > 0),
  });
  return isFound;
}
