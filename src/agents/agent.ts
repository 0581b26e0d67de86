import { randomUUID } from 'node:crypto';
import type { AgentEnd, AgentState, Ordinal } from '../protocol/events/agents.js';
import type { Events } from '../protocol/events/events.js';

/** The one lifecycle of every agent. Only one that watches is ever idle. */
const NEXT: Record<AgentState, AgentState[]> = {
  spawned: ['initialising'],
  initialising: ['running', 'idle', 'completed'],
  running: ['idle', 'completed'],
  idle: ['waking', 'completed'],
  waking: ['running', 'completed'],
  completed: ['shut-down'],
  'shut-down': [],
};

export interface Identity {
  role: string;
  task: string;
  /** Absent where the router chooses. */
  model?: string | undefined;
  /** That of a replay in an A/B test. */
  side?: 'with' | 'without' | undefined;
  ordinal?: Ordinal | undefined;
}

/** An agent as the user sees it: something with a state, that can be steered and stopped. */
export class Agent {
  readonly id = randomUUID();
  readonly signal: AbortSignal;
  private state: AgentState = 'spawned';
  private readonly stopping = new AbortController();
  /** Steers wait in a list until the agent listens. Once it has said its last word, it takes none. */
  private hearing: string[] | ((message: string) => void) | undefined = [];

  constructor(
    readonly identity: Identity,
    private readonly events: Events,
    signals: AbortSignal[],
  ) {
    this.signal = AbortSignal.any([this.stopping.signal, ...signals]);
    events.record({ type: 'agent', id: this.id, ...identity });
  }

  /** The end of one whose signal has aborted. */
  get interruption(): AgentEnd {
    return { outcome: this.signal.reason === 'timed-out' ? 'timed-out' : 'stopped', detail: '' };
  }

  /** `end` is that of the whole of its work, or of one waking. */
  enter(state: AgentState, end?: AgentEnd): void {
    if (!NEXT[this.state].includes(state)) throw new Error(`An agent that is ${this.state} cannot become ${state}.`);
    this.state = state;
    if (state === 'completed') this.hearing = undefined;
    const isUsersStop = (state === 'completed' && this.stopping.signal.reason === 'stopped') || undefined;
    this.events.record({
      type: 'agent-state',
      id: this.id,
      state,
      outcome: end?.outcome,
      detail: end?.detail,
      isUsersStop,
    });
  }

  /** Hands on the steers so far and all later ones. With no listener, later ones are turned down. */
  listen(listener: ((message: string) => void) | undefined): void {
    const waiting = Array.isArray(this.hearing) ? this.hearing : [];
    this.hearing = listener;
    for (const message of waiting) listener?.(message);
  }

  /** False if it is too late. */
  steer(message: string): boolean {
    if (!this.hearing || this.signal.aborted) return false;
    if (Array.isArray(this.hearing)) this.hearing.push(message);
    else this.hearing(message);
    return true;
  }

  stop(reason: 'stopped' | 'timed-out' = 'stopped'): void {
    this.stopping.abort(reason);
  }
}
