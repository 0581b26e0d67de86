// What a session would lose if another took its work replica. Its changes to sources are in the draft, and are not at stake.
import { isByproduct } from '../files/byproducts.js';
import { ancestorsOf } from '../files/paths.js';
import type { Differences } from './differences.js';
import { walkCopy } from './tree-files.js';

/** `rebuildable`: installs, builds and temporary files. `unique`: commits or stashes. */
export type HeldWork = 'nothing' | 'rebuildable' | 'unique';

/** What runners and compilers put into the temporary folder by themselves. */
const TOOLS_OWN = /cache|^(jest|pytest-of-|hsperfdata_|tsx-|go-build|vitest|\.)/;

/** Whether commands have changed a file that is no cache or log. */
export function holdsBuilds({ entries }: Differences, spared: ReadonlySet<string>): boolean {
  const isDisposable = (file: string): boolean => spared.has(file) || [file, ...ancestorsOf(file)].some(isByproduct);
  return [...entries].some(([file, entry]) => entry?.kind !== 'folder' && !isDisposable(file));
}

/** A sandbox leaves empty files and folders there, on which it mounts others. */
export async function holdsTemporaryFiles(temporaryFolder: string): Promise<boolean> {
  let isFound = false;
  await walkCopy(temporaryFolder, {
    skip: (file) => isFound || (!file.includes('/') && TOOLS_OWN.test(file)),
    visit: (_file, stats) => (isFound ||= stats.isFile() && stats.size > 0),
  });
  return isFound;
}
