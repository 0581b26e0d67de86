import { fingerprint, type FileVersion } from '../version.js';
import { shareOf, surplus, type Counts } from './tokens.js';
import { contentOf, linesOf } from './user-edits.js';

/** So much of a deleted file's lines must arrive in other files for it to count as moved. */
const MOVED = 0.8;

/** What one command has written, to tell a file that it moved from one that it deleted. */
export class Arrivals {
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
      for (const [line, count] of surplus(contentOf(linesOf(written)), contentOf(linesOf(seen))))
        this.lines.set(line, (this.lines.get(line) ?? 0) + count);
    return shareOf(surplus(lines, []), [this.lines]) >= MOVED;
  }
}
