import { messageOf } from '../base/errors.js';
import type { Secrets } from '../guard/secrets.js';
import type { Events, LiveEvent, LoggedEvent, RecordedEvent } from '../protocol/events/events.js';
import type { EventLog } from '../store/event-log.js';
import type { SessionConfig } from './types.js';

/**
 * Redacts each event, and takes it to the log first, then to the folds, then to the host. The model's history is one of
 * those folds, so it holds no more than the log does, except for what a server sent to be sent back unchanged.
 * A fault in the host costs the run nothing.
 */
export class Recorder implements Events {
  private persisted = Promise.resolve();

  constructor(
    private readonly log: Pick<EventLog, 'append'>,
    private readonly secrets: Secrets,
    private readonly listeners: ((event: LoggedEvent) => void)[],
    private readonly host: Pick<SessionConfig, 'onEvent' | 'persist'>,
  ) {}

  record(event: RecordedEvent): LoggedEvent {
    const { persist } = this.host;
    const logged = this.log.append(this.secrets.redactAll(event));
    if (persist)
      this.persisted = this.persisted.then(() => persist(logged)).catch((error: unknown) => warn('persist', error));
    this.replay([logged]);
    return logged;
  }

  /** Passes on events that are in the log already. */
  replay(events: LoggedEvent[]): void {
    for (const event of events) {
      const folded = this.withOpaqueRevealed(event);
      for (const listener of this.listeners) listener(folded);
      shielded('onEvent', this.host.onEvent)(event);
    }
  }

  show(event: LiveEvent): void {
    shielded('onEvent', this.host.onEvent)(this.secrets.redactAll(event));
  }

  /** Resolves when `persist` has had every event so far. */
  flush(): Promise<void> {
    return this.persisted;
  }

  private withOpaqueRevealed(event: LoggedEvent): LoggedEvent {
    return event.type === 'reply' && event.opaque
      ? { ...event, opaque: this.secrets.revealOpaque(event.opaque) }
      : event;
  }
}

/** A host's callback whose errors become process warnings. */
export function shielded<Args extends unknown[]>(
  name: string,
  callback?: (...args: Args) => void,
): (...args: Args) => void {
  return (...args) => {
    try {
      callback?.(...args);
    } catch (error) {
      warn(name, error);
    }
  };
}

export function warn(name: string, error: unknown): void {
  process.emitWarning(`Tiller's ${name} callback failed: ${messageOf(error)}`);
}
