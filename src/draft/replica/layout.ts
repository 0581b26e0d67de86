import fs from 'node:fs';
import path from 'node:path';
import { extentOf, type Repository } from '../files/repository.js';
import type { Purpose } from './pool.js';
import type { PathPair } from './unbound/path-map.js';
import { PLAIN_LINK } from './unbound/plain-link.js';

export interface ReplicaOptions {
  workspace: string;
  /** The path by which the user opened the workspace, if that leads through a link. */
  alias?: string | undefined;
  pool: string;
  /** Tiller's own store. */
  store: string;
  purpose: Purpose;
  /** Whether commands see the replica at the workspace's own path. */
  isBound: boolean;
}

/** Where the workspace is a subfolder, the copy is of the whole repository, since its builds reach upward. */
export interface Layout {
  /** The leased folder, which holds the copy and all that belongs to it. */
  folder: string;
  /** The folder that is copied. */
  root: string;
  /** The copy of `root`. */
  tree: string;
  /** Leads from `root`, or from `tree`, to the workspace. */
  prefix: string;
  /** Where commands can read the user's own `root` while the copy hides it. */
  real: string;
  /** For what sandboxed commands write outside the copy. It is empty at the start of a lease. */
  scratch: string;
  /** The user's paths for `root`, and the paths that commands use in their place. None where the replica is bound. */
  paths: PathPair[];
}

/** A layout's `paths`, and those of the copies beside its tree. */
export function withLinked({ paths }: Layout, linked: PathPair[]): PathPair[] {
  return linked.length === 0 ? paths : [...paths, ...linked];
}

/** The places of a replica that is kept in `leased`. */
export function layoutOf(
  { workspace, alias, store, isBound }: ReplicaOptions,
  repository: Repository,
  leased: string,
): Layout {
  // Programs print the path without its links.
  const folder = fs.realpathSync.native(leased);
  const { root, prefix } = extentOf(workspace, repository, store);
  // The paths of the tree and of the temporary folder must be short.
  const tree = path.join(folder, 't', path.basename(root));
  const places = { folder, root, prefix, tree, real: path.join(folder, 'real'), scratch: path.join(folder, 's') };
  if (isBound) return { ...places, paths: [] };

  const link = path.join(path.dirname(tree), PLAIN_LINK);
  const paths = [tree, link].map((copy) => ({ real: root, copy }));
  // The editor spells a Windows drive in lower case, which makes no other path.
  if (alias !== undefined && path.relative(alias, workspace) !== '') {
    const copy = path.resolve(link, prefix);
    paths.push({ real: workspace, copy }, { real: alias, copy });
  }
  return { ...places, paths };
}
