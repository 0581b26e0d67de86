import { messageOf, Refusal } from '../base/errors.js';
import type { AgentEnd } from '../protocol/events/agents.js';
import type { Events, RecordedEvent } from '../protocol/events/events.js';
import { Agent, type Identity } from './agent.js';

export interface Spawn extends Identity {
  /** That of the run which waits for it. */
  signal?: AbortSignal | undefined;
  /** It does the main agent's work, so a steer for that is for this one too. */
  sharesSteers?: boolean;
}

/** The agents that live in a session. None outlives it. */
export class SubagentPool {
  /** Aborts when the session ends. */
  readonly signal: AbortSignal;
  private readonly ending = new AbortController();
  private readonly living = new Map<string, { agent: Agent; sharesSteers: boolean; over: Promise<unknown> }>();
  /** The steers that wait for the main agent, by their ids. */
  private readonly waiting = new Map<string, string>();

  constructor(
    private readonly events: Events,
    hostSignal: AbortSignal | undefined,
  ) {
    this.signal = hostSignal ? AbortSignal.any([this.ending.signal, hostSignal]) : this.ending.signal;
  }

  /** Takes an agent through its lifecycle. What `life` throws becomes its end. */
  spawn(
    { signal, sharesSteers = false, ...identity }: Spawn,
    life: (agent: Agent) => Promise<AgentEnd>,
  ): { id: string; ended: Promise<AgentEnd> } {
    if (this.ending.signal.aborted) throw new Refusal('This session was disposed.');
    const agent = new Agent(identity, this.events, signal ? [this.signal, signal] : [this.signal]);
    if (sharesSteers) for (const message of this.waiting.values()) agent.steer(message);
    const ended = this.accompany(agent, life).finally(() => this.living.delete(agent.id));
    this.living.set(agent.id, { agent, sharesSteers, over: ended.catch(() => undefined) });
    return { id: agent.id, ended };
  }

  /** False if that agent takes no more. */
  steer(id: string, message: string): boolean {
    if (message.trim() === '') throw new Refusal('A steer needs some text.');
    return this.living.get(id)?.agent.steer(message) ?? false;
  }

  /** Hears the main agent's events. A steer that is edited while it waits is passed on again. */
  hear(event: RecordedEvent): void {
    if (event.type === 'steer' || event.type === 'withdrawn') this.waiting.delete(event.id);
    if (event.type === 'returned') this.waiting.clear();
    if (event.type !== 'queued' || event.queued.kind !== 'steer') return;
    this.waiting.set(event.queued.id, event.queued.message);
    // Each agent logs what it hears, which must not happen in the middle of another event.
    const listeners = [...this.living.values()].filter(({ sharesSteers }) => sharesSteers);
    for (const { agent } of listeners) queueMicrotask(() => agent.steer(event.queued.message));
  }

  async stop(id: string): Promise<void> {
    const member = this.living.get(id);
    member?.agent.stop();
    await member?.over;
  }

  async dispose(): Promise<void> {
    this.ending.abort();
    await Promise.all([...this.living.values()].map(({ over }) => over));
  }

  private async accompany(agent: Agent, life: (agent: Agent) => Promise<AgentEnd>): Promise<AgentEnd> {
    agent.enter('initialising');
    const end = await life(agent).catch((error: unknown): AgentEnd =>
      agent.signal.aborted ? agent.interruption : { outcome: 'failed', detail: messageOf(error) },
    );
    agent.enter('completed', end);
    agent.enter('shut-down');
    return end;
  }
}
