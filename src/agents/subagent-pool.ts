import { messageOf, Refusal } from '../base/errors.js';
import type { AgentLog } from '../loop/agent-log.js';
import type { AgentEnd } from '../protocol/events/agents.js';
import { SubagentHandle, type Identity } from './subagent-handle.js';

export interface Spawn extends Identity {
  /** The signal of the run that waits for the agent. */
  signal?: AbortSignal | undefined;
}

/** The sub-agents of a session. None outlives the session. */
export class SubagentPool {
  /** Aborts when the session ends. */
  readonly signal: AbortSignal;
  private readonly ending = new AbortController();
  private readonly living = new Map<string, { agent: SubagentHandle; over: Promise<unknown> }>();

  constructor(
    private readonly log: AgentLog,
    hostSignal: AbortSignal | undefined,
  ) {
    this.signal = hostSignal ? AbortSignal.any([this.ending.signal, hostSignal]) : this.ending.signal;
  }

  /** Takes an agent through its lifecycle. What `work` throws becomes its end. */
  spawn(
    { signal, ...identity }: Spawn,
    work: (agent: SubagentHandle) => Promise<AgentEnd>,
  ): { id: string; ended: Promise<AgentEnd> } {
    if (this.ending.signal.aborted) throw new Refusal('This session was disposed.');
    const agent = new SubagentHandle(identity, this.log, signal ? [this.signal, signal] : [this.signal]);
    const ended = this.supervise(agent, work).finally(() => this.living.delete(agent.id));
    this.living.set(agent.id, { agent, over: ended.catch(() => undefined) });
    return { id: agent.id, ended };
  }

  /** False if that agent takes no more steers. */
  steer(id: string, message: string): boolean {
    if (message.trim() === '') throw new Refusal('A steer needs some text.');
    return this.living.get(id)?.agent.steer(message) ?? false;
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

  private async supervise(
    agent: SubagentHandle,
    work: (agent: SubagentHandle) => Promise<AgentEnd>,
  ): Promise<AgentEnd> {
    agent.enter('initialising');
    const end = await work(agent).catch((error: unknown): AgentEnd =>
      agent.signal.aborted ? agent.interruption : { outcome: 'failed', detail: messageOf(error) },
    );
    agent.enter('completed', end);
    agent.enter('shut-down');
    return end;
  }
}
