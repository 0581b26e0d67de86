import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { messageOf, Refusal } from '../base/errors.js';
import type { MessageOptions } from '../protocol/commands.js';
import { recordAttached, type Events, type QueuedMessage } from '../protocol/events/events.js';
import { inferMode } from '../protocol/mode/infer-mode.js';
import type { Holds } from './holds.js';
import type { Steer, SteerSource } from './steer-source.js';

/** Whether messages that wait together go to the model in one turn, or each in a turn of its own. */
export type QueueMode = 'all' | 'one-at-a-time';

export interface Steering {
  /** Default: 'all'. */
  steerMode?: QueueMode;
  /** Default: 'one-at-a-time'. */
  followUpMode?: QueueMode;
  /** False lets the reply and its calls finish, and delivers a steer at the next turn. Default: true. */
  interrupts?: boolean;
}

/** How often a source that others may fill is looked at while a reply streams, or a held message is waited for. */
const POLL_MS = 50;

/** What the user says during a run. Each message is delivered once and in order, withdrawn, or handed back. */
export class Inbox implements SteerSource {
  /** Steers that have left the source and have not reached the model. */
  private readonly steers: QueuedMessage[] = [];
  /** Steers on their way from the log to the source. */
  private readonly outgoing: QueuedMessage[] = [];
  private readonly followUps: QueuedMessage[] = [];
  /** Messages that came while a run was ending, and wait to start the next run. */
  private readonly late: QueuedMessage[] = [];
  /** The steers that were already waiting when the turn began, and so do not interrupt it. */
  private passedOver = new Set<string>();
  private readonly announced = new Set<string>();
  private readonly collecting = new Mutex();
  private onSteer: (() => void) | undefined;

  constructor(
    private readonly source: SteerSource,
    private readonly events: Events,
    private readonly held: Holds,
    private readonly settings: { steering?: Steering },
    private readonly onDelivered: (queued: QueuedMessage) => void,
  ) {}

  /** The steer is in the log when this returns. If the log cannot take it, this throws and nothing is queued. */
  push(steer: Steer): void | Promise<void> {
    this.log(withText(toQueued(steer)), this.outgoing);
    const pushes = this.outgoing.splice(0).flatMap((queued) => this.putInSource(queued) ?? []);
    this.onSteer?.();
    return pushes.length > 0 ? Promise.all(pushes).then(() => undefined) : undefined;
  }

  drain(): Steer[] | Promise<Steer[]> {
    const own = this.steers.splice(0);
    const others = this.source.drain();
    return Array.isArray(others) ? [...own, ...others] : others.then((steers) => [...own, ...steers]);
  }

  size(): number | Promise<number> {
    const own = this.steers.length;
    const others = this.source.size();
    return typeof others === 'number' ? own + others : others.then((count) => own + count);
  }

  followUp(message: string, more: Pick<QueuedMessage, 'mode' | 'isModeInferred' | 'attachments'>): void {
    const inferred = more.isModeInferred && { isModeInferred: true };
    const queued = withText({ ...toQueued({ message, ...more }), ...inferred, kind: 'follow-up' });
    this.log(queued, this.followUps);
  }

  /** Queues a message until `over`, and then takes it out again. Undefined if it was withdrawn or handed back meanwhile. */
  async queueUntil(over: Promise<void>, message: Steer): Promise<QueuedMessage | undefined> {
    const late = withText({ ...toQueued(message), kind: 'follow-up' });
    this.log(late, this.late);
    await over;
    const place = (): number => this.late.findIndex(({ id }) => id === late.id);
    // Messages keep their order, so one that is held delays those behind it.
    while (place() > 0 || (place() === 0 && this.held.has(late.id))) await sleep(POLL_MS);
    if (place() < 0) return undefined;
    const queued = this.late.shift();
    this.events.record({ type: 'withdrawn', id: late.id });
    return queued;
  }

  /** Never throws, so that a run can always be stopped. */
  handBackLate(): QueuedMessage[] {
    const messages = this.late.splice(0);
    try {
      if (messages.length > 0) this.events.record({ type: 'returned', messages });
    } catch {
      // The log has them as queued, so they are handed back when the session is next opened.
    }
    return messages;
  }

  /** Keeps a waiting message from the model while the user edits it, or lets it go. */
  hold(id: string, isHeld: boolean): void {
    this.held.set(id, isHeld);
    this.onSteer?.();
  }

  /** Gives a waiting message new text, or with none withdraws it. False if it no longer waits. */
  async change(id: string, message: string | undefined, options: MessageOptions = {}): Promise<boolean> {
    await this.collect();
    const queue = [this.steers, this.followUps, this.late].find((messages) =>
      messages.some((queued) => queued.id === id),
    );
    const queued = queue?.find((candidate) => candidate.id === id);
    if (!queue || !queued) return false;
    const edited = message === undefined ? undefined : withText(afterEdit(queued, message, options));
    this.events.record(edited ? { type: 'queued', queued: edited } : { type: 'withdrawn', id });
    queue.splice(queue.indexOf(queued), 1, ...(edited ? [edited] : []));
    this.hold(id, false);
    return true;
  }

  async hasSteer(): Promise<boolean> {
    await this.collect();
    return this.dueSteers.length > 0;
  }

  /** Whether a steer has come in this turn that should stop what the model has begun. */
  async isInterrupted(): Promise<boolean> {
    await this.collect();
    return this.settings.steering?.interrupts !== false && this.dueSteers.some(({ id }) => !this.passedOver.has(id));
  }

  async deliverSteers(turn: number): Promise<void> {
    await this.collect();
    for (const queued of take(this.steers, this.dueSteers, this.settings.steering?.steerMode ?? 'all')) {
      const { id, message, focus, mode } = queued;
      this.events.record({ type: 'steer', id, turn, message, focus, mode });
      recordAttached(queued, this.events);
      this.onDelivered(queued);
    }
    this.passedOver = new Set(this.dueSteers.map(({ id }) => id));
  }

  /** Takes the first steer that waits out of the inbox, for a caller that makes a task of it. */
  async takeSteer(): Promise<QueuedMessage | undefined> {
    await this.collect();
    const [queued] = take(this.steers, this.dueSteers, 'one-at-a-time');
    if (queued) this.events.record({ type: 'withdrawn', id: queued.id });
    return queued;
  }

  /**
   * For a run that would finish: whether a message keeps it going. If that is a follow-up, it is now delivered.
   * With `asPartOfWork` it is no task of its own, whatever its mode.
   * It waits for a held message, and throws if `signal` aborts meanwhile, so that the run ends as stopped.
   */
  async offerMore(signal: AbortSignal, { asPartOfWork = false } = {}): Promise<boolean> {
    if (await this.hasSteer()) return true;
    // Follow-ups keep their order, and come after every steer.
    while (this.steers.length > 0 || (this.followUps.length > 0 && this.dueFollowUps.length === 0)) {
      await sleep(POLL_MS, undefined, { signal });
      if (await this.hasSteer()) return true;
    }
    const due = take(this.followUps, this.dueFollowUps, this.settings.steering?.followUpMode ?? 'one-at-a-time');
    for (const queued of due.map((message) => (asPartOfWork ? { ...message, mode: undefined } : message))) {
      this.events.record({ type: 'follow-up', id: queued.id, message: queued.message, mode: queued.mode });
      recordAttached(queued, this.events);
      this.onDelivered(queued);
    }
    return due.length > 0;
  }

  /** Empties the inbox at the end of a run. */
  async handBack(): Promise<QueuedMessage[]> {
    await this.collect();
    return this.handBackCollected();
  }

  /** Leaves the source alone, for a run that may have broken because the source did. */
  handBackCollected({ isUnreported }: { isUnreported?: true } = {}): QueuedMessage[] {
    const messages = [...this.steers.splice(0), ...this.followUps.splice(0)];
    for (const { id } of messages) this.held.set(id, false);
    if (messages.length > 0) this.events.record({ type: 'returned', messages, isUnreported });
    return messages;
  }

  /** Runs `work` with a signal that aborts as soon as a steer interrupts. */
  async untilSteered<T>(work: (steered: AbortSignal) => Promise<T>): Promise<T> {
    const steered = new AbortController();
    const look = (): void => {
      this.isInterrupted().then(
        (isInterrupted) => isInterrupted && steered.abort(),
        (error: unknown) => process.emitWarning(`The steer source failed: ${messageOf(error)}`),
      );
    };
    const poll = setInterval(() => this.collecting.isLocked() || look(), POLL_MS);
    this.onSteer = look;
    look();
    try {
      return await work(steered.signal);
    } finally {
      clearInterval(poll);
      this.onSteer = undefined;
    }
  }

  private get dueSteers(): QueuedMessage[] {
    return this.steers.filter(({ id }) => !this.held.has(id));
  }

  private get dueFollowUps(): QueuedMessage[] {
    const held = this.followUps.findIndex(({ id }) => this.held.has(id));
    return this.followUps.slice(0, held < 0 ? undefined : held);
  }

  /** A listener may answer the event with another message, so this one takes its place in the queue first. */
  private log(queued: QueuedMessage, queue: QueuedMessage[]): void {
    queue.push(queued);
    try {
      this.events.record({ type: 'queued', queued });
    } catch (error) {
      queue.pop();
      throw error;
    }
  }

  /** A steer that the source cannot take is in the log already, and is delivered without it. */
  private putInSource(queued: QueuedMessage): Promise<void> | undefined {
    this.announced.add(queued.id);
    const pushed = this.source.push(queued);
    if (!(pushed instanceof Promise)) return undefined;
    return pushed.catch((error: unknown) => {
      process.emitWarning(`The steer source failed: ${messageOf(error)}`);
      if (this.announced.delete(queued.id)) this.steers.push(queued);
    });
  }

  /** Takes what the source has. A steer that someone else put there is logged now. */
  private collect(): Promise<void> {
    return this.collecting.runExclusive(async () => {
      const drained = (await this.source.drain()).map(toQueued);
      // They have left the source, so they are kept even if the log cannot take them.
      this.steers.push(...drained);
      for (const queued of drained.filter(({ id }) => !this.announced.delete(id)))
        this.events.record({ type: 'queued', queued });
    });
  }
}

function withText(queued: QueuedMessage): QueuedMessage {
  if (queued.message.trim() === '') throw new Refusal(`A ${queued.kind} needs some text.`);
  return queued;
}

/** A mode that was inferred from the old words is inferred from the new. */
function afterEdit(queued: QueuedMessage, message: string, { mode, attachments }: MessageOptions): QueuedMessage {
  const edited = { ...queued, message, ...(attachments && { attachments }) };
  if (mode) return { ...edited, mode, isModeInferred: undefined };
  return queued.isModeInferred ? { ...edited, mode: inferMode(message) } : edited;
}

/** Takes the first of the messages that are due out of their queue, or all of them. */
function take(queue: QueuedMessage[], due: QueuedMessage[], mode: QueueMode): QueuedMessage[] {
  const taken = mode === 'all' ? due : due.slice(0, 1);
  for (const queued of taken) queue.splice(queue.indexOf(queued), 1);
  return taken;
}

function toQueued(steer: Steer): QueuedMessage {
  const {
    message,
    focus,
    mode,
    attachments,
    id = randomUUID(),
  } = typeof steer === 'string' ? { message: steer } : steer;
  return { id, kind: 'steer', message, focus, ...(mode && { mode }), ...(attachments?.length && { attachments }) };
}
