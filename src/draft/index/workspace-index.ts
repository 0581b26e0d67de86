import path from 'node:path';
import { getOrCreate, keepNewest } from '../../base/maps.js';
import type { IgnoreRules } from '../files/ignore-rules.js';
import { isGitData } from '../files/paths.js';
import type { Extent } from '../files/repository.js';
import type { Entry } from './entries.js';
import { Selection, type Selected, type SelectionRules } from './selection.js';
import { systemWatcher, TreeIndex } from './tree-index.js';

/** A file that git does not ignore, or an ignored entry of a folder that it does not ignore. */
export interface ProjectEntry extends Selected {
  entry: Entry;
  isIgnored: boolean;
}

/** The user's tree, for all sessions of this process. Paths start at the extent's `root`. */
export interface WorkspaceIndex {
  tree: TreeIndex;
  project: Selection<ProjectEntry>;
  secretFiles: Selection<Selected>;
}

const MAX_WORKSPACES = 8;
/** The most recently used comes last. */
const indexes = new Map<string, WorkspaceIndex>();

export function workspaceIndex({ root, prefix }: Extent): WorkspaceIndex {
  const key = `${root}\0${prefix}`;
  const index = getOrCreate(indexes, key, () => {
    const tree = new TreeIndex(root, { watch: systemWatcher(root, path.join(root, '.git')) });
    return { tree, project: new Selection<ProjectEntry>(tree), secretFiles: new Selection(tree) };
  });
  indexes.delete(key);
  indexes.set(key, index);
  for (const { tree } of [...indexes.values()].slice(0, -MAX_WORKSPACES)) void tree.stopWatching();
  keepNewest(indexes, MAX_WORKSPACES);
  return index;
}

export function projectRules(root: string, rules: IgnoreRules): SelectionRules<ProjectEntry> {
  return {
    basis: rules,
    enters: (folder) => !isGitData(folder) && !rules.ignoresFromTop(root, folder, true),
    select(file, entry) {
      if (isGitData(file)) return undefined;
      const isIgnored = rules.ignoresFromTop(root, file, entry.kind === 'folder');
      return isIgnored || entry.kind !== 'folder' ? { file, entry, isIgnored } : undefined;
    },
  };
}
