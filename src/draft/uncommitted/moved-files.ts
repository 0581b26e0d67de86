// Tells a file that a command moved from a file that it deleted.
import type { ChangeSet } from '../changes/change-set.js';
import { fingerprint, type FileVersion } from '../changes/version.js';
import { shareOf, surplus, type Counts } from './tokens.js';
import { contentOf, linesOf } from './user-edits.js';

/** The share of a deleted file's lines that must appear in other files for it to count as moved. */
const MIN_MOVED_SHARE = 0.8;

/** What one command has written. */
export class WrittenContent {
  private readonly unread: { seen: FileVersion | undefined; written: FileVersion }[] = [];
  private readonly fingerprints = new Set<string>();
  private readonly lines: Counts = new Map();

  add(seen: FileVersion | undefined, written: FileVersion): void {
    this.unread.push({ seen, written });
    this.fingerprints.add(fingerprint(written));
  }

  hasFile(version: FileVersion | undefined): boolean {
    return this.fingerprints.has(fingerprint(version));
  }

  /** `lines` are without layout. */
  hasMostOf(lines: string[]): boolean {
    for (const { seen, written } of this.unread.splice(0))
      for (const [line, count] of linesGained(seen, written)) this.lines.set(line, (this.lines.get(line) ?? 0) + count);
    return isMoved(surplus(lines, []), this.lines);
  }
}

export interface DeletedFile {
  path: string;
  user: FileVersion;
}

/** The user's files that the draft deletes, to find those that it has moved. */
export class DeletedFiles {
  private readonly all: (DeletedFile & { id: string; lines: Counts })[];

  constructor(private readonly changes: ChangeSet) {
    const deleted = changes.all().flatMap(({ path, base, draft }) => (base && !draft ? { path, user: base } : []));
    this.all = deleted.map((file) => ({
      ...file,
      id: fingerprint(file.user),
      lines: linesGained(undefined, file.user),
    }));
  }

  /** The deleted files whose content has moved into a file, which is `user` in the workspace and `draft` in the draft. */
  movedInto(user: FileVersion | undefined, draft: FileVersion): DeletedFile[] {
    if (this.all.length === 0) return [];
    const id = fingerprint(draft);
    const arrived = linesGained(user, draft);
    const isStillDeleted = ({ path }: DeletedFile): boolean => {
      const change = this.changes.peek(path);
      return change !== undefined && !change.draft;
    };
    return this.all.filter((file) => file.id === id || isMoved(file.lines, arrived)).filter(isStillDeleted);
  }
}

function linesGained(before: FileVersion | undefined, after: FileVersion): Counts {
  return surplus(contentOf(linesOf(after)), contentOf(linesOf(before)));
}

function isMoved(lines: Counts, arrived: Counts): boolean {
  return shareOf(lines, [arrived]) >= MIN_MOVED_SHARE;
}
