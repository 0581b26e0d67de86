import fs from 'node:fs';
import path from 'node:path';
import { extentOf, type Repository } from '../files/repository.js';
import type { Purpose } from './pool.js';
import type { PathPair } from './unbound/path-map.js';
import { PLAIN_LINK, plainPathTo } from './unbound/plain-paths.js';

export interface ReplicaOptions {
  workspace: string;
  /** The path by which the user opened the workspace, if that leads through a link. */
  alias?: string | undefined;
  pool: string;
  purpose: Purpose;
  /** Whether commands see the replica at the workspace's own path. */
  isBound: boolean;
}

/** Where the workspace is a subfolder, the copy is of the whole repository, since its builds reach upward. */
export interface Layout {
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

/** A layout's `paths`, and those of the copies beside its tree, which commands also reach by a plain path. */
export function withLinked({ tree, paths }: Layout, linked: PathPair[]): PathPair[] {
  if (linked.length === 0) return paths;
  const parent = path.dirname(tree);
  const plain = linked.map(({ real, copy }) => ({
    real,
    copy: path.join(plainPathTo(parent), path.relative(parent, copy)),
  }));
  return [...paths, ...linked, ...plain];
}

/** The places of a replica that is kept in `leased`. */
export function layoutOf(
  { workspace, alias, pool, isBound }: ReplicaOptions,
  repository: Repository,
  leased: string,
): Layout {
  // Programs print the path without its links.
  const folder = fs.realpathSync.native(leased);
  const { root, prefix } = extentOf(workspace, repository, pool);
  const tree = path.join(folder, 'tree', path.basename(root));
  const places = { root, prefix, tree, real: path.join(folder, 'real'), scratch: path.join(folder, 'scratch') };
  if (isBound) return { ...places, paths: [] };

  const parents = [...new Set([plainPathTo(path.dirname(tree)), path.dirname(tree)])];
  const copies = [path.basename(tree), PLAIN_LINK].flatMap((name) => parents.map((parent) => path.join(parent, name)));
  const paths = copies.map((copy) => ({ real: root, copy }));
  if (alias !== undefined && alias !== workspace) {
    const top = plainPathTo(path.dirname(tree));
    const copy = path.resolve(top, PLAIN_LINK, prefix);
    paths.push({ real: workspace, copy }, { real: alias, copy });
  }
  return { ...places, paths };
}
