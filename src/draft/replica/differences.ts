import path from 'node:path';
import { ancestorsOf, isBelow, parentOf, withAncestors } from '../files/paths.js';
import { forEachPaced } from '../files/walk.js';
import type { Entry } from '../index/entries.js';
import { systemWatcher, TreeIndex, type ReadOptions } from '../index/tree-index.js';
import type { Manifest } from './manifest.js';
import { pinned, regainAccess } from './tree-files.js';

/** Where a replica is not as its manifest says, in the folders that were entered. */
export interface Differences {
  /** What is at each such path. A folder comes before its content. */
  entries: Map<string, Entry | undefined>;
  /** The folders that are there, and were not entered. */
  skipped: Set<string>;
  /** The folders that may hold a name which is not UTF-8. */
  withOddNames: string[];
}

/** Compares a replica's index with its manifest. Only the paths that have changed in either are looked at again. */
export class DifferenceFinder {
  private readonly index: TreeIndex;
  /** The paths that differed last time, and those that have changed since. */
  private readonly suspects: Set<string>;
  /** The outermost folders below which suspects have been dropped unseen. */
  private readonly unseen = new Set<string>();

  constructor(
    tree: string,
    private readonly manifest: Manifest,
    { isWatched }: { isWatched: boolean },
  ) {
    this.index = new TreeIndex(tree, {
      watch: isWatched ? systemWatcher(tree, path.dirname(tree)) : undefined,
      pin: pinned,
      prepare: (file, stats) => regainAccess(tree, file, stats),
    });
    this.suspects = new Set(manifest.keys());
    this.index.followers.add(this.suspects);
    manifest.followers.add(this.suspects);
  }

  /** Whether searches have relied on a watcher. They can then miss a write that causes no event. */
  get hasWatched(): boolean {
    return this.index.hasWatched;
  }

  get isQuick(): boolean {
    return this.index.isQuickToRead;
  }

  requireAudit(): void {
    this.index.requireAudit();
  }

  find({ enters, signal }: ReadOptions): Promise<Differences> {
    const { index, manifest, suspects, unseen } = this;
    const skipped = new Set<string>();
    const isEntered = withAncestors(enters);
    const noteSkipped = (folder: string): boolean => isEntered(folder) || (skipped.add(folder), false);
    return index.read({ enters: noteSkipped, signal }, async () => {
      await this.suspectAllIn([...unseen].filter(isEntered));
      const found: [string, Entry | undefined][] = [];
      const passed = new Set<string>();
      const compare = (file: string): void => {
        const folder = parentOf(file);
        const entry = index.get(file);
        if (!isEntered(folder)) passed.add(folder);
        else if (entry?.stamp !== manifest.get(file)?.copy) return void found.push([file, entry]);
        suspects.delete(file);
      };
      await forEachPaced(suspects, compare);
      for (const folder of passed) unseen.add(ancestorsOf(folder).find((above) => !isEntered(above)) ?? folder);
      // The index asks only about the folders that it has to read.
      for (const folder of unseen) if (index.get(folder)?.kind === 'folder') skipped.add(folder);
      const entries = new Map(found.sort(([a], [b]) => (a < b ? -1 : 1)));
      return { entries, skipped, withOddNames: [...index.foldersWithOddNames].filter(isEntered) };
    });
  }

  close(): Promise<void> {
    this.manifest.followers.delete(this.suspects);
    return this.index.stopWatching();
  }

  private async suspectAllIn(folders: string[]): Promise<void> {
    if (folders.length === 0) return;
    const suspect = (file: string): boolean => {
      if (folders.some((folder) => isBelow(folder, file))) this.suspects.add(file);
      return true;
    };
    await forEachPaced(this.manifest.keys(), suspect);
    await this.index.visit(suspect);
    for (const folder of folders) this.unseen.delete(folder);
  }
}

/** A test that is false for a path at and below which the replica is known to be as its manifest says. */
export function mayDifferIn({ entries, skipped, withOddNames }: Differences): (file: string) => boolean {
  const onTheWay = new Set<string>();
  for (const file of [...entries.keys(), ...skipped, ...withOddNames])
    for (let step = file; step !== '' && !onTheWay.has(step); step = parentOf(step)) onTheWay.add(step);
  const isSeen = withAncestors((folder) => !skipped.has(folder));
  return (file) => onTheWay.has(file) || !isSeen(parentOf(file));
}
