import type { FolderEntry } from './entries.js';

/**
 * What must be read of a folder. `named`: its names, and the status of those that are new or in the set. `all`: its names,
 * and every status. `audit`: every status, and the names if the folder's own time has moved.
 */
export type Read = { kind: 'named'; names: Set<string> } | { kind: 'all' } | { kind: 'audit' };

export const ALL: Read = { kind: 'all' };
export const AUDIT: Read = { kind: 'audit' };

/** A build can go through any number of temporary names while nobody reads the index. */
const MAX_NAMES = 1000;

/** The folders whose entries may be out of date. A loop over it also gets those that are added meanwhile. */
export class PendingReads extends Map<FolderEntry, Read> {
  addName(folder: FolderEntry, name: string): void {
    const read = this.get(folder);
    if (!read) this.set(folder, { kind: 'named', names: new Set([name]) });
    else if (read.kind !== 'named' || read.names.add(name).size > MAX_NAMES) this.set(folder, ALL);
  }

  /** Two reads of one folder become a read of all of it. */
  add(folder: FolderEntry, read: Read): void {
    this.set(folder, this.has(folder) ? ALL : read);
  }
}
