import type { StoredDecision } from '../../protocol/events/changes.js';
import type { LoggedEvent } from '../../protocol/events/events.js';
import { Timeline } from '../../protocol/timeline.js';

type DecisionEvent = Extract<LoggedEvent, { type: 'decision' }>;

/**
 * The decisions that can still be undone. A reject changes only the draft, so a rewind drops it, and its undo
 * too. Every other decision stays after a rewind, since no rewind changes the user's files.
 */
export class UndoStack {
  private readonly timeline = new Timeline();
  private records: DecisionEvent[] = [];

  apply(event: LoggedEvent): void {
    this.timeline.append(event);
    if (event.type === 'decision') this.note(event);
    if (event.type !== 'rewind') return;
    const inForce = new Set(this.timeline.inForce());
    this.records = [];
    for (const past of this.timeline.since(1)) {
      if (past.type !== 'decision') continue;
      if (inForce.has(past) || (past.undone ?? past.decision) !== 'reject') this.note(past);
    }
  }

  /** The records of the latest decision, in the order in which to undo them. */
  latest(): StoredDecision[] {
    const batch = this.records.at(-1)?.batch;
    return this.records.slice(this.records.findLastIndex((record) => record.batch !== batch) + 1).reverse();
  }

  /** Skips a record that cannot be undone now, so that earlier ones can be. A rewind or a reopening brings it back. */
  passOver(record: StoredDecision): void {
    this.records = this.records.filter((other) => other !== record);
  }

  private note(event: DecisionEvent): void {
    if (event.decision !== 'undo') return void this.records.push(event);
    const index = this.records.findLastIndex(({ batch, path }) => batch === event.batch && path === event.path);
    if (index >= 0) this.records.splice(index, 1);
  }
}
