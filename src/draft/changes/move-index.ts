import type { FileChange } from './file-change.js';
import { findRenames, type Rename } from './renames.js';

type Origin = Pick<Rename, 'from' | 'isAmbiguous'>;

/** Which of a layer's added files are its deleted files, moved. A pair holds for as long as both halves are pending. */
export class MoveIndex {
  /** By new path. */
  private readonly origins = new Map<string, Origin>();
  private isOutdated = true;

  constructor(private readonly changes: () => ReadonlyMap<string, FileChange>) {}

  /** Call this when a file that is added or deleted has changed. */
  outdate(): void {
    this.isOutdated = true;
  }

  /** By new path. */
  async current(): Promise<ReadonlyMap<string, Origin>> {
    if (!this.isOutdated) return this.origins;
    for (const [to, { from }] of this.origins) if (!this.isPending(from, to)) this.origins.delete(to);
    const paired = new Set([...this.origins].flatMap(([to, { from }]) => [to, from]));
    const unpaired = [...this.changes().values()].filter(({ path }) => !paired.has(path));
    for (const [to, origin] of await findRenames(unpaired.sort((a, b) => (a.path < b.path ? -1 : 1))))
      this.origins.set(to, origin);
    this.isOutdated = false;
    return this.origins;
  }

  /** The old path of a file when files were last paired. */
  lastOriginOf(path: string): string | undefined {
    return this.origins.get(path)?.from;
  }

  /** The addition that a deleted file was certainly moved to. */
  async destinationOf(path: string): Promise<FileChange | undefined> {
    const findIn = (origins: ReadonlyMap<string, Origin>): [string, Origin] | undefined =>
      [...origins].find(([to, { from }]) => from === path && this.isPending(from, to));
    const [to = '', origin] = findIn(this.origins) ?? findIn(await this.current()) ?? [];
    return origin?.isAmbiguous ? undefined : this.changes().get(to);
  }

  private isPending(from: string, to: string): boolean {
    const [deleted, added] = [this.changes().get(from), this.changes().get(to)];
    return deleted !== undefined && !deleted.draft && added !== undefined && !added.base;
  }
}
