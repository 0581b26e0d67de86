import type { LoggedEvent } from './events/events.js';

/** State that is derived from the log alone. */
export interface Fold {
  apply(event: LoggedEvent): void;
  /** Forgets every event, to be given those that a rewind leaves in force. */
  reset(): void;
}

/**
 * A log's events as they count after its rewinds. Nothing is ever taken out of a log: a rewind says that what follows
 * goes on from just before an earlier event. That event can be a rewind too, which undoes it.
 */
export class Timeline {
  private readonly all: LoggedEvent[] = [];
  private readonly rewinds: { seq: number; to: number }[] = [];

  constructor(private readonly folds: Fold[] = []) {}

  /** For a fold that is made later than the timeline, but before its first event. */
  add<T extends Fold>(fold: T): T {
    this.folds.push(fold);
    return fold;
  }

  /** Takes the log's events in order, and keeps the folds in step. */
  append(event: LoggedEvent): void {
    this.all.push(event);
    const isRewind = event.type === 'rewind';
    if (isRewind) this.rewinds.push(event);
    if (isRewind) for (const fold of this.folds) fold.reset();
    for (const next of isRewind ? this.inForce() : [event]) for (const fold of this.folds) fold.apply(next);
  }

  at(seq: number): LoggedEvent | undefined {
    return this.all[seq - 1];
  }

  /** The events as they were logged, from this one on. */
  since(seq: number): LoggedEvent[] {
    return this.all.slice(seq - 1);
  }

  /** The events that count now, or that did just after the one with this number. */
  inForce(upTo = this.all.length): LoggedEvent[] {
    const events: LoggedEvent[] = [];
    for (let event = this.at(upTo); event; event = this.at((event.type === 'rewind' ? event.to : event.seq) - 1))
      events.push(event);
    return events.reverse();
  }

  /** Whether any event numbered from `first` to `last` was in force just after the event `upTo`. */
  hadInForce(upTo: number, first: number, last: number): boolean {
    const rewind = this.rewinds.findLast(({ seq }) => seq > last && seq <= upTo);
    return rewind ? this.hadInForce(rewind.to - 1, first, last) : upTo >= first;
  }

  /** The number of the last event that was in force just after each of these two. */
  lastSharedBy(one: number, other: number): number {
    const earlier = Math.min(one, other);
    const later = Math.max(one, other);
    const rewind = this.rewinds.findLast(({ seq }) => seq > earlier && seq <= later);
    return rewind ? this.lastSharedBy(earlier, rewind.to - 1) : earlier;
  }
}
