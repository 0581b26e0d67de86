// What the file tools get from the draft.
import type { Match, Query } from '../../exec/ripgrep.js';
import type { Excerpt } from '../changes/excerpt.js';

/** A file of the draft as it was when opened. */
export interface OpenFile {
  path: string;
  exists: boolean;
  text: string;
  /** The file is in the sandbox's temporary folder, and no part of the draft. */
  isScratch?: true;
  /** Throws if this text cannot take the place of the old. With a `destination`, the edited file is written there. */
  prepare(text: string, destination?: string): Promise<PreparedWrite>;
}

/** A change that has passed every test, so that several files can be changed all or none. */
export interface PreparedWrite {
  excerpt: Excerpt;
  stage: () => Promise<void>;
}

/** A sorted list of files of the draft. */
export interface FileList {
  paths: string[];
  /** The first `limit` matches in those files that `filter` takes. */
  search(query: Query, options: { filter: (file: string) => boolean; limit: number }): Promise<Match[]>;
}
