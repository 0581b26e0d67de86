import type { LeftOut } from '../../store/events.js';
import { parentOf } from '../paths.js';
import { forEachPaced } from '../walk.js';
import type { WantedTree } from './wanted.js';

const DEFAULT_BYTES = 2 * 2 ** 30;
/** Leaving out less than this share of the budget gains nothing, and could be a .env. */
const MIN_SHARE = 0.01;

const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|env|vendor|\.yarn|\.pnpm-store|Pods|\.tox)$/;
const BUILD_OUTPUT =
  /(^|\/)(target|_?build|dist|out|bin|obj|coverage|cmake-build-[^/]*|\.(next|nuxt|turbo|cache|gradle|build|zig-cache))$/;

/** Keeps replicas within a size by leaving out the largest ignored paths. Sources and dependencies always go in. */
export class SizeBudget {
  /** Once out, a path stays out for the session, and is not even walked. */
  readonly leftOut: LeftOut[] = [];
  private readonly paths = new Set<string>();

  constructor(
    private readonly bytes = DEFAULT_BYTES,
    private readonly onLeftOut: (paths: LeftOut[]) => void,
  ) {}

  has(file: string): boolean {
    return this.paths.has(file);
  }

  /** Takes out of a tree what does not fit. */
  async fit(tree: WantedTree, isIgnored: (file: string, isFolder: boolean) => boolean): Promise<void> {
    if (tree.bytes <= this.bytes) return;
    const owners = new Map<string, string>();
    const sizes = new Map<string, number>();
    await forEachPaced(tree.entries, ([file, wanted]) => {
      const owner = owners.get(parentOf(file)) ?? (isIgnored(file, wanted.from === 'folder') ? file : undefined);
      if (owner === undefined || wanted.from === 'overlay') return;
      owners.set(file, owner);
      if (wanted.from === 'disk') sizes.set(owner, (sizes.get(owner) ?? 0) + wanted.size);
    });

    const dropped: LeftOut[] = [];
    for (const [path, bytes] of [...sizes].sort((a, b) => b[1] - a[1])) {
      if (tree.bytes <= this.bytes || bytes < this.bytes * MIN_SHARE) break;
      if (DEPENDENCIES.test(path)) continue;
      const isBuild = tree.entries.get(path)?.from === 'folder' && BUILD_OUTPUT.test(path);
      dropped.push({ path, bytes, kind: isBuild ? 'build' : 'data' });
      this.paths.add(path);
      tree.bytes -= bytes;
    }
    if (dropped.length === 0) return;
    await forEachPaced(owners, ([file, owner]) => {
      if (this.paths.has(owner)) tree.entries.delete(file);
    });
    this.leftOut.push(...dropped);
    this.onLeftOut(dropped);
  }
}
