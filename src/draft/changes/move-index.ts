import type { FileChange } from './file-change.js';
import { findRenames, type Rename } from './renames.js';

/** Which of a layer's added files are its deleted files, moved. Pairing is slow, so it is repeated only when needed. */
export class MoveIndex {
  private renames = new Map<string, Rename>();
  private isOutdated = true;

  constructor(private readonly changes: () => ReadonlyMap<string, FileChange>) {}

  /** Call this when a file that is added or deleted has changed. */
  outdate(): void {
    this.isOutdated = true;
  }

  /** By new path. */
  async current(): Promise<ReadonlyMap<string, Rename>> {
    if (this.isOutdated)
      this.renames = await findRenames([...this.changes().values()].sort((a, b) => (a.path < b.path ? -1 : 1)));
    this.isOutdated = false;
    return this.renames;
  }

  /** The old path of a file when files were last paired. */
  lastOriginOf(path: string): string | undefined {
    return this.renames.get(path)?.from;
  }

  /** The addition that a deleted file was moved to. A pair that is still pending is not looked for again. */
  async destinationOf(path: string): Promise<FileChange | undefined> {
    const findIn = (renames: ReadonlyMap<string, Rename>): FileChange | undefined => {
      const added = this.changes().get([...renames].find(([, { from }]) => from === path)?.[0] ?? '');
      return added?.base ? undefined : added;
    };
    return findIn(this.renames) ?? findIn(await this.current());
  }
}
