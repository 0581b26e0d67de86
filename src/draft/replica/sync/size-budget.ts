import type { LeftOut } from '../../../protocol/events/events.js';
import { statBelow } from '../../files/disk.js';
import { isBuildFolder } from '../../files/folder-kinds.js';
import { parentOf } from '../../files/paths.js';
import { forEachPaced } from '../../files/walk.js';
import type { TreePlan } from './tree-plan.js';

const DEFAULT_BYTES = 2 * 2 ** 30;
/** Leaving out less than this share of the budget gains nothing, and could be a .env. */
const MIN_SHARE = 0.01;

const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|env|vendor|\.yarn|\.pnpm-store|Pods|\.tox)$/;
/** A Python environment may have any name. */
const PYTHON_MARKERS = ['pyvenv.cfg', 'conda-meta'];

export interface SizeBudget {
  bytes: number | undefined;
  /** All that has been left out in this session. A path stays out, and is not even walked, while it is ignored. */
  leftOut: LeftOut[];
}

type IsIgnored = (file: string, isFolder: boolean) => boolean;

/** A path comes back once git tracks something in it, or the rules stop naming it. */
export function stillLeftOut(root: string, { leftOut }: SizeBudget, isIgnored: IsIgnored): LeftOut[] {
  return leftOut.filter(({ path }) => isIgnored(path, statBelow(root, path)?.isDirectory() ?? true));
}

/** Whether a tree that had `bytes` when it was last fitted may have to lose a path now that `added` bytes have come. */
export function mayHaveOutgrown({ bytes: limit = DEFAULT_BYTES }: SizeBudget, bytes: number, added: number): boolean {
  return bytes + added > limit && added >= limit * MIN_SHARE;
}

export function fitsBudget({ bytes: limit = DEFAULT_BYTES }: Pick<SizeBudget, 'bytes'>, bytes: number): boolean {
  return bytes <= limit;
}

/** Takes the largest ignored paths out of a tree until it fits, and returns them. Sources and dependencies always stay. */
export async function fitBudget(
  tree: TreePlan,
  { bytes: limit = DEFAULT_BYTES }: SizeBudget,
  isIgnored: IsIgnored,
): Promise<LeftOut[]> {
  if (tree.bytes <= limit) return [];
  const owners = new Map<string, string>();
  const sizes = new Map<string, number>();
  await forEachPaced(tree.entries, ([file, entry]) => {
    const owner = owners.get(parentOf(file)) ?? (isIgnored(file, entry.from === 'folder') ? file : undefined);
    if (owner === undefined || entry.from === 'overlay') return;
    owners.set(file, owner);
    if (entry.from === 'disk') sizes.set(owner, (sizes.get(owner) ?? 0) + entry.size);
  });

  const dropped: LeftOut[] = [];
  for (const [path, bytes] of [...sizes].sort((a, b) => b[1] - a[1])) {
    if (tree.bytes <= limit || bytes < limit * MIN_SHARE) break;
    if (DEPENDENCIES.test(path) || PYTHON_MARKERS.some((name) => tree.entries.has(`${path}/${name}`))) continue;
    const isBuild = tree.entries.get(path)?.from === 'folder' && isBuildFolder(path);
    dropped.push({ path, bytes, kind: isBuild ? 'build' : 'data' });
    tree.bytes -= bytes;
  }
  const paths = new Set(dropped.map(({ path }) => path));
  await forEachPaced(owners, ([file, owner]) => {
    if (paths.has(owner)) tree.entries.delete(file);
  });
  return dropped;
}
