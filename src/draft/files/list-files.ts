import { walkCopy } from '../replica/tree-files.js';
import { ignoreRulesAt } from './ignore-rules.js';
import { isGitData } from './paths.js';
import { SecretPaths } from './secret-paths.js';
import { walk } from './walk.js';

export interface Listing {
  root: string;
  isReplica?: boolean;
  /** The workspace whose secret files are left out. */
  closedIn?: string;
  from: string;
  withIgnored: boolean;
}

export async function listFiles(
  { root, isReplica, closedIn, from, withIgnored }: Listing,
  signal: AbortSignal,
): Promise<{ files: string[]; links: string[] }> {
  const rules = withIgnored ? undefined : await ignoreRulesAt(root);
  const secretPaths = closedIn === undefined ? undefined : new SecretPaths(closedIn);
  const files: string[] = [];
  const links: string[] = [];
  await (isReplica ? walkCopy : walk)(root, {
    from,
    signal,
    skip: (file, isFolder) => rules?.ignores(file, isFolder) ?? isGitData(file),
    visit: (file, stats) => {
      if (!stats.isDirectory() && !secretPaths?.has(file)) (stats.isFile() ? files : links).push(file);
    },
  });
  return { files, links };
}
