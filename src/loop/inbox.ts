import { randomUUID } from 'node:crypto';
import { messageOf, Refusal } from '../store/errors.js';
import type { Events, QueuedMessage } from '../store/events.js';
import type { Steer, SteerSource } from './steer-source.js';

/** How often a source that others may fill is looked at while a reply streams. */
const POLL_MS = 50;

/** What the user says during a run. Each message is delivered once and in order, or handed back. */
export class Inbox implements SteerSource {
  private readonly followUps: QueuedMessage[] = [];
  private onSteer: (() => void) | undefined;

  constructor(
    private readonly source: SteerSource,
    private readonly events: Events,
  ) {}

  push(steer: Steer): void | Promise<void> {
    const queued = this.announce(toQueued(steer));
    const pushed = this.source.push(queued);
    this.onSteer?.();
    return pushed;
  }

  drain(): Steer[] | Promise<Steer[]> {
    return this.source.drain();
  }

  size(): number | Promise<number> {
    return this.source.size();
  }

  followUp(message: string): void {
    this.followUps.push(this.announce({ id: randomUUID(), kind: 'follow-up', message }));
  }

  async hasSteer(): Promise<boolean> {
    return (await this.source.size()) > 0;
  }

  async deliverSteers(turn: number): Promise<void> {
    for (const { id, message, focus } of (await this.source.drain()).map(toQueued)) {
      this.events.record({ type: 'steer', id, turn, message, focus });
    }
  }

  /** For a run that would finish: whether a message keeps it going. If that is a follow-up, it is now delivered. */
  async offerMore(): Promise<boolean> {
    if (await this.hasSteer()) return true;
    const next = this.followUps.shift();
    if (next) this.events.record({ type: 'follow-up', id: next.id, message: next.message });
    return next !== undefined;
  }

  /** Empties the inbox at the end of a run. */
  async handBack(): Promise<QueuedMessage[]> {
    const messages = [...(await this.source.drain()).map(toQueued), ...this.followUps.splice(0)];
    if (messages.length > 0) this.events.record({ type: 'returned', messages });
    return messages;
  }

  /** Runs `work` with a signal that aborts as soon as a steer waits. */
  async untilSteered<T>(work: (steered: AbortSignal) => Promise<T>): Promise<T> {
    const steered = new AbortController();
    const look = (): void => {
      this.hasSteer().then(
        (waits) => waits && steered.abort(),
        (error: unknown) => process.emitWarning(`The steer source failed: ${messageOf(error)}`),
      );
    };
    const poll = setInterval(look, POLL_MS);
    this.onSteer = look;
    look();
    try {
      return await work(steered.signal);
    } finally {
      clearInterval(poll);
      this.onSteer = undefined;
    }
  }

  private announce(queued: QueuedMessage): QueuedMessage {
    if (queued.message.trim() === '') throw new Refusal(`A ${queued.kind} needs some text.`);
    this.events.record({ type: 'queued', queued });
    return queued;
  }
}

function toQueued(steer: Steer): QueuedMessage {
  const { message, focus, id = randomUUID() } = typeof steer === 'string' ? { message: steer } : steer;
  return { id, kind: 'steer', message, focus };
}
