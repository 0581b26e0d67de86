import { groupBy } from '../../base/group-by.js';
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
  private readonly blockedBatches = new Set<string>();

  apply(event: LoggedEvent): void {
    this.timeline.append(event);
    if (event.type === 'decision') this.note(event);
    this.followMove(event);
    if (event.type !== 'rewind') return;
    const inForce = new Set(this.timeline.inForce());
    this.records = [];
    for (const past of this.timeline.since(1)) {
      this.followMove(past);
      if (past.type !== 'decision') continue;
      if (inForce.has(past) || (past.undone ?? past.decision) !== 'reject') this.note(past);
    }
  }

  /** The records of the latest decision that is not blocked, in the order in which to undo them. */
  latest(): StoredDecision[] {
    const batch = this.records[this.lastUnblocked()]?.batch;
    return this.records.filter((record) => record.batch === batch).reverse();
  }

  /** The blocked decisions after that one, the latest first. */
  blocked(): StoredDecision[][] {
    return [...groupBy(this.records.slice(this.lastUnblocked() + 1).reverse(), ({ batch }) => batch).values()];
  }

  /** Notes that an edit of the user's is in the way of undoing a decision. */
  block(records: StoredDecision[]): void {
    for (const { batch } of records) this.blockedBatches.add(batch);
  }

  /** Skips a record that cannot be undone now, so that earlier ones can be. A rewind or a reopening brings it back. */
  passOver(record: StoredDecision): void {
    this.records = this.records.filter((other) => other !== record);
  }

  private lastUnblocked(): number {
    return this.records.findLastIndex(({ batch }) => !this.blockedBatches.has(batch));
  }

  /** Decisions on a file's lines go along when the user moves the file. */
  private followMove(event: LoggedEvent): void {
    if (event.type !== 'change' || event.movedFrom === undefined) return;
    const { path, movedFrom } = event;
    this.records = this.records.map((record) => {
      if (record.path !== movedFrom || record.steps.some(({ before }) => !before.base || !before.draft)) return record;
      const steps = record.steps.map(({ layer, before, after }) => ({
        layer,
        before: { ...before, path },
        after: { ...after, path },
      }));
      return { ...record, path, steps };
    });
  }

  private note(event: DecisionEvent): void {
    if (event.decision !== 'undo') return void this.records.push(event);
    const index = this.records.findLastIndex(({ batch, path }) => batch === event.batch && path === event.path);
    if (index >= 0) this.records.splice(index, 1);
  }
}
