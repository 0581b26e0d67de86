import type { ChangeSet } from '../changes/change-set.js';
import { fingerprint, type FileVersion } from '../changes/version.js';
import { isMoved, surplus, type Counts } from './tokens.js';
import { contentOf, linesOf } from './user-edits.js';

export interface Deletion {
  path: string;
  user: FileVersion;
}

/** The user's files that the draft deletes, to find those that it has moved. */
export class Deletions {
  private readonly all: (Deletion & { id: string; lines: Counts })[];

  constructor(private readonly changes: ChangeSet) {
    this.all = changes
      .all()
      .flatMap(({ path, base, draft }) =>
        base && !draft ? { path, user: base, id: fingerprint(base), lines: surplus(contentOf(linesOf(base)), []) } : [],
      );
  }

  /** Those whose content is in a file that the user has as `user` and the draft as `draft`. */
  movedInto(user: FileVersion | undefined, draft: FileVersion): Deletion[] {
    if (this.all.length === 0) return [];
    const id = fingerprint(draft);
    const arrived = surplus(contentOf(linesOf(draft)), contentOf(linesOf(user)));
    const isStillDeleted = ({ path }: Deletion): boolean => {
      const change = this.changes.peek(path);
      return change !== undefined && !change.draft;
    };
    return this.all.filter((one) => one.id === id || isMoved(one.lines, arrived)).filter(isStillDeleted);
  }
}
