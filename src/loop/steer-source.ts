import type { Attached } from '../protocol/events/attachments.js';
import type { Mode, SessionEvent } from '../protocol/events/events.js';

/** A steer is its text, or its text with more. */
export type Steer = string | ({ message: string; focus?: string; id?: string; mode?: Mode } & Attached);

/** A queue of steers. One that is filled from elsewhere can stand in for the default. */
export interface SteerSource {
  push(steer: Steer): void | Promise<void>;
  /** Takes all that wait, oldest first. */
  drain(): Steer[] | Promise<Steer[]>;
  size(): number | Promise<number>;
  /** Told of each steer that the log has as delivered, withdrawn or handed back. Until then a durable source keeps it. */
  settle?(id: string): void;
}

/** Tells a source of the steers that it may let go of. */
export function settling(source: SteerSource | undefined): (event: SessionEvent) => void {
  return (event) => {
    if (event.type === 'steer' || event.type === 'withdrawn') source?.settle?.(event.id);
    if (event.type === 'returned') for (const { id } of event.messages) source?.settle?.(id);
  };
}

export class SteerQueue implements SteerSource {
  private readonly steers: Steer[] = [];

  push(steer: Steer): void {
    this.steers.push(steer);
  }

  drain(): Steer[] {
    return this.steers.splice(0);
  }

  size(): number {
    return this.steers.length;
  }
}

export function steerText(steer: Steer): string {
  return typeof steer === 'string' ? steer : steer.message;
}
