import fs from 'node:fs';
import { unlessMissing } from '../../base/errors.js';
import { projectRules, workspaceIndex } from '../index/workspace-index.js';
import { walkCopy } from '../replica/tree-files.js';
import { ignoreRulesAt } from './ignore-rules.js';
import { childOf, isGitData } from './paths.js';
import { extentOf } from './repository.js';
import { SecretPaths } from './secret-paths.js';
import { forEachPaced, walk } from './walk.js';

export interface Listing {
  root: string;
  isReplica?: boolean;
  /** The workspace whose secret files are left out. */
  closedIn?: string;
  from: string;
  withIgnored: boolean;
}

type AddFile = (file: string, isLink: boolean) => void;

/** Both lists are sorted. */
export async function listFiles(listing: Listing, signal: AbortSignal): Promise<{ files: string[]; links: string[] }> {
  const { isReplica, closedIn, withIgnored } = listing;
  const secretPaths = closedIn === undefined ? undefined : new SecretPaths(closedIn);
  const files: string[] = [];
  const links: string[] = [];
  const add: AddFile = (file, isLink) => {
    if (!secretPaths?.has(file)) (isLink ? links : files).push(file);
  };
  await (isReplica || withIgnored ? addFromDisk : addFromIndex)(listing, add, signal);
  return { files: files.sort(), links: links.sort() };
}

async function addFromIndex(listing: Listing, add: AddFile, signal: AbortSignal): Promise<void> {
  const workspace = unlessMissing(() => fs.realpathSync.native(listing.root)) ?? listing.root;
  const rules = await ignoreRulesAt(workspace);
  const extent = extentOf(workspace, rules.repository);
  const { tree, project } = workspaceIndex(extent);
  const entries = await project.read(projectRules(extent.root, rules), signal);
  const start = extent.prefix + childOf(listing.from, '');
  // The index follows no link.
  if (tree.get(start.slice(0, -1))?.kind !== 'folder') return addFromDisk(listing, add, signal);
  await forEachPaced(entries, ({ file, entry, isIgnored }) => {
    if (!isIgnored && file.startsWith(start)) add(file.slice(extent.prefix.length), entry.kind === 'link');
  });
}

async function addFromDisk(
  { root, isReplica, from, withIgnored }: Listing,
  add: AddFile,
  signal: AbortSignal,
): Promise<void> {
  const rules = withIgnored ? undefined : await ignoreRulesAt(root);
  await (isReplica ? walkCopy : walk)(root, {
    from,
    signal,
    skip: (file, isFolder) => rules?.ignores(file, isFolder) ?? isGitData(file),
    visit: (file, stats) => stats.isDirectory() || add(file, !stats.isFile()),
  });
}
