import type { StoredDecision } from '../../protocol/events/changes.js';
import type { LoggedEvent } from '../../protocol/events/events.js';
import { Timeline } from '../../protocol/timeline.js';

type DecisionEvent = Extract<LoggedEvent, { type: 'decision' }>;

/**
 * The decisions that can still be taken back. A reject changes only the draft, so a rewind takes it along, and its undo
 * too. Every other decision follows the log as written, since no rewind unwrites a file.
 */
export class UndoStack {
  private readonly timeline = new Timeline();
  private entries: DecisionEvent[] = [];

  apply(event: LoggedEvent): void {
    this.timeline.append(event);
    if (event.type === 'decision') this.note(event);
    if (event.type !== 'rewind') return;
    const inForce = new Set(this.timeline.inForce());
    this.entries = [];
    for (const past of this.timeline.since(1)) {
      if (past.type !== 'decision') continue;
      if (inForce.has(past) || (past.undone ?? past.decision) !== 'reject') this.note(past);
    }
  }

  /** The entries of the latest decision, in the order in which to undo them. */
  latest(): StoredDecision[] {
    const batch = this.entries.at(-1)?.batch;
    return this.entries.slice(this.entries.findLastIndex((entry) => entry.batch !== batch) + 1).reverse();
  }

  /** For an entry that cannot be undone now, so that it does not hold up earlier ones. A rewind or a reopening brings it back. */
  passOver(entry: StoredDecision): void {
    this.entries = this.entries.filter((other) => other !== entry);
  }

  private note(event: DecisionEvent): void {
    if (event.decision !== 'undo') return void this.entries.push(event);
    const index = this.entries.findLastIndex(({ batch, path }) => batch === event.batch && path === event.path);
    if (index >= 0) this.entries.splice(index, 1);
  }
}
