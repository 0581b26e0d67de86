import { randomUUID } from 'node:crypto';
import type { Steer } from '../loop/steer-source.js';
import type { AgentEnd, AgentState, Ordinal } from '../protocol/events/agents.js';
import type { Events } from '../protocol/events/events.js';

/** The one lifecycle of every agent. Only a monitor is ever idle. */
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
  /** For a replay, its side of the A/B test. */
  side?: 'with' | 'without' | undefined;
  ordinal?: Ordinal | undefined;
}

/** A sub-agent as the user sees it: something with a state, that can be steered and stopped. */
export class SubagentHandle {
  readonly id = randomUUID();
  readonly signal: AbortSignal;
  private state: AgentState = 'spawned';
  private readonly stopping = new AbortController();
  /** Steers wait in a list until the agent listens. Once it has said its last word, it takes none. */
  private inbox: Steer[] | ((steer: Steer) => void) | undefined = [];

  constructor(
    readonly identity: Identity,
    private readonly events: Events,
    signals: AbortSignal[],
  ) {
    this.signal = AbortSignal.any([this.stopping.signal, ...signals]);
    events.record({ type: 'agent', id: this.id, ...identity });
  }

  /** How the agent ends once its signal has aborted. */
  get interruption(): AgentEnd {
    return { outcome: this.signal.reason === 'timed-out' ? 'timed-out' : 'stopped', detail: '' };
  }

  /** `end` says how its whole work ended, or for a monitor how one fix did. */
  enter(state: AgentState, end?: AgentEnd): void {
    if (!NEXT[this.state].includes(state)) throw new Error(`An agent that is ${this.state} cannot become ${state}.`);
    this.state = state;
    if (state === 'completed') this.inbox = undefined;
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
  listen(listener: ((steer: Steer) => void) | undefined): void {
    const waiting = Array.isArray(this.inbox) ? this.inbox : [];
    this.inbox = listener;
    for (const steer of waiting) listener?.(steer);
  }

  /** False if it is too late. */
  steer(steer: Steer): boolean {
    if (!this.inbox || this.signal.aborted) return false;
    if (Array.isArray(this.inbox)) this.inbox.push(steer);
    else this.inbox(steer);
    return true;
  }

  stop(reason: 'stopped' | 'timed-out' = 'stopped'): void {
    this.stopping.abort(reason);
  }
}
