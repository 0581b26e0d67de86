import { fingerprint, type FileVersion } from '../changes/version.js';
import { isMoved, surplus, type Counts } from './tokens.js';
import { contentOf, linesOf } from './user-edits.js';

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
    return isMoved(surplus(lines, []), this.lines);
  }
}
