import type { StoredEntry } from '../store/changes.js';
import type { RecordedEvent } from '../store/events.js';

/** The decisions that can still be taken back. It follows the log as written, since no rewind unwrites a file. */
export class UndoStack {
  private entries: StoredEntry[] = [];

  apply(event: RecordedEvent): void {
    // After a rewind, a rejected hunk is either back or was never made.
    if (event.type === 'rewind') this.entries = this.entries.filter(({ decision }) => decision !== 'reject');
    if (event.type !== 'decision') return;
    if (event.decision !== 'undo') return void this.entries.push(event);
    const index = this.entries.findLastIndex(({ batch, path }) => batch === event.batch && path === event.path);
    if (index >= 0) this.entries.splice(index, 1);
  }

  /** The entries of the latest decision, in the order in which to undo them. */
  latest(): StoredEntry[] {
    const batch = this.entries.at(-1)?.batch;
    return this.entries.slice(this.entries.findLastIndex((entry) => entry.batch !== batch) + 1).reverse();
  }
}
