import { shielded, warn } from '../base/callbacks.js';
import type { Secrets } from '../guard/secrets.js';
import type { Events, LiveEvent, LoggedEvent, RecordedEvent, SessionEvent } from '../protocol/events/events.js';
import { INITIAL_STATE, reduce } from '../protocol/state/state.js';
import { Timeline } from '../protocol/timeline.js';
import type { EventLog } from '../store/event-log.js';
import { HeldCalls } from '../tools/held-calls.js';
import { History } from './history.js';
import { StallDetector } from './stall-detector.js';
import { UserActionNotes } from './user-action-notes.js';

export interface EventSinks {
  onEvent?: ((event: SessionEvent) => void) | undefined;
  /** A second home for the log. It gets the events in order, and a run returns only once it has them all. */
  persist?: ((event: LoggedEvent) => void | Promise<void>) | undefined;
}

/**
 * One agent's events, and all that follows from them. Each event is redacted, then stored, then folded, and then told to
 * the listeners and the host. So the model's history holds no more than the log, except for what a server sent to be
 * sent back unchanged.
 */
export class AgentLog implements Events {
  /** Replaced at each event, so read it again after an `await`. */
  state = INITIAL_STATE;
  readonly history = new History();
  readonly userActions = new UserActionNotes();
  readonly stalls = new StallDetector();
  readonly heldCalls = new HeldCalls();
  readonly timeline = new Timeline([this.userActions, this.stalls, this.heldCalls]);
  private readonly listeners = new Set<(event: SessionEvent) => void>();
  /** Events that the listeners have yet to hear. The first is being told. */
  private readonly untold: SessionEvent[] = [];
  private persisted = Promise.resolve();

  constructor(
    private readonly store: Pick<EventLog, 'append'>,
    private readonly secrets: Secrets,
    private readonly host: EventSinks,
  ) {
    // Only the history gets a provider's own data back unredacted. The timeline's events can go to a host.
    this.timeline.add({
      apply: (event) => this.history.apply(this.withProviderDataRevealed(event)),
      reset: () => this.history.reset(),
    });
  }

  /** The listener hears of every later event, once `state` has it. Returns what ends the subscription. */
  subscribe(listener: (event: SessionEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  record(event: RecordedEvent): LoggedEvent {
    const { persist } = this.host;
    const logged = this.store.append(this.secrets.redactAll(event));
    if (persist)
      this.persisted = this.persisted.then(() => persist(logged)).catch((error: unknown) => warn('persist', error));
    this.replay([logged]);
    return logged;
  }

  /** Passes on events that are in the log already. */
  replay(events: LoggedEvent[]): void {
    for (const event of events) {
      this.timeline.append(event);
      this.publish(event);
    }
  }

  /** A question is not redacted: it is never stored, and the user must see all that they agree to. */
  show(event: LiveEvent): void {
    this.publish(event.type === 'question' ? event : this.secrets.redactAll(event));
  }

  /** Resolves when `persist` has had every event so far. */
  flush(): Promise<void> {
    return this.persisted;
  }

  /** A listener may cause another event. That event waits its turn, so that every listener hears them in order. */
  private publish(event: SessionEvent): void {
    this.state = reduce(this.state, event);
    if (this.untold.push(event) > 1) return;
    try {
      for (const next of this.untold) {
        for (const listener of this.listeners) listener(next);
        shielded('onEvent', this.host.onEvent)(next);
      }
    } finally {
      this.untold.length = 0;
    }
  }

  private withProviderDataRevealed(event: LoggedEvent): LoggedEvent {
    if (event.type !== 'reply' || !event.opaque) return event;
    return { ...event, opaque: this.secrets.revealOpaque(event.opaque) };
  }
}
