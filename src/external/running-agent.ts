// Keeps an external agent's process going between turns, and starts it again when it has ended or its launch has changed.
import type * as acp from '@agentclientprotocol/sdk';
import { warn } from '../base/callbacks.js';
import { Refusal } from '../base/errors.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ExternalAgent } from '../runtime/config.js';
import { secretsInVariable } from '../secrets/secret-values.js';
import { admit } from './admission.js';
import { openSession, withinLimit, type LiveSession } from './agent-session.js';
import { AgentConnection, type Client } from './connection.js';
import type { Launch } from './launch.js';
import { AgentOptions } from './options.js';
import { answerWith } from './permissions.js';
import { toldAfter, type Told } from './prompt.js';

const START_MS = 45_000;

export class RunningAgent {
  /** The turn that is under way. Between turns, and while an agent replays a session, nobody listens to its work. */
  turn: Client | undefined;
  /** What the latest session of any agent holds of the conversation. */
  told: Told | undefined;
  private current: { key: string; session: LiveSession } | undefined;
  private readonly warned = new Set<string>();

  constructor(private readonly context: AgentContext) {
    context.log.subscribe((event) => {
      this.told = toldAfter(this.told, event);
      if (event.type === 'rewind') this.stop().catch((error: unknown) => warn('agent', error));
    });
  }

  /** A session whose replica is the draft as it is now, and which has the options that the user wants. */
  async ready(agent: ExternalAgent, signal: AbortSignal): Promise<LiveSession> {
    const { draft, services } = this.context;
    const launch = await admit(agent, this.context, signal);
    const { sandboxMode, isolation, hidden, writable, allow, deny } = services.policy();
    const hasSandbox = await draft.commands.hasSandbox();
    const key = JSON.stringify([launch, hasSandbox, sandboxMode, isolation, hidden, writable, allow, deny]);
    if (this.current?.key === key) await draft.commands.sync(signal);
    const limitMs = Math.min(START_MS, agent.timeoutMs ?? Infinity);
    if (this.current?.key !== key || !this.current.session.connection.isOpen) {
      await this.stop();
      if (!hasSandbox) this.warnUnsandboxed(launch.name);
      this.current = { key, session: await this.start(launch, { defaults: agent.options ?? {}, limitMs }, signal) };
    }
    const { session } = this.current;
    await withinLimit(session.options.send(session.id), session.connection, limitMs, signal);
    return session;
  }

  /** False if no agent was running. */
  async stop(): Promise<boolean> {
    const { current } = this;
    this.current = undefined;
    await current?.session.connection.close();
    return current !== undefined;
  }

  private async start(
    launch: Launch,
    how: { defaults: Record<string, string>; limitMs: number },
    signal: AbortSignal,
  ): Promise<LiveSession> {
    const { draft, log, services } = this.context;
    services.secrets.add(Object.entries(launch.env).flatMap(([name, value = '']) => secretsInVariable(name, value)));
    await services.scan.settle();
    const process = await draft.commands.startAgent(
      launch,
      { destinations: launch.hosts, agentPaths: launch.paths },
      signal,
    );
    try {
      const onUpdate = (update: acp.SessionUpdate): void => {
        options.apply(update);
        if (update.sessionUpdate === 'usage_update') this.noteUsage(update);
      };
      const connection = await AgentConnection.open(launch, process, this.clientWith(onUpdate));
      const options: AgentOptions = new AgentOptions(connection, log);
      const earlier = this.told?.agent === launch.name ? this.told.session : undefined;
      const { settings, isResumed, ...opened } = await withinLimit(
        openSession(connection, earlier),
        connection,
        how.limitMs,
        signal,
      );
      if (!isResumed) this.told = undefined;
      options.begin(settings, how.defaults, await draft.commands.hasSandbox());
      return { ...opened, connection, options, costUsd: undefined };
    } catch (error) {
      await process.stop();
      throw error;
    }
  }

  private clientWith(onUpdate: Client['update']): Client {
    const outsideTurn = (): Promise<never> => Promise.reject(new Refusal('No prompt is under way.'));
    return {
      update: (update) => {
        onUpdate(update);
        this.turn?.update(update);
      },
      requestPermission: (request) => this.turn?.requestPermission(request) ?? Promise.resolve(answerWith([], false)),
      readFile: (request) => this.turn?.readFile(request) ?? outsideTurn(),
      writeFile: (request) => this.turn?.writeFile(request) ?? outsideTurn(),
    };
  }

  private noteUsage({ used, size, cost }: acp.UsageUpdate): void {
    if (size > 0) this.context.log.show({ type: 'context', tokens: used, window: size });
    if (this.current && cost?.currency === 'USD') this.current.session.costUsd = cost.amount;
  }

  private warnUnsandboxed(agent: string): void {
    if (!this.warned.has(agent))
      this.context.log.record({ type: 'warning', warning: { kind: 'agent-unsandboxed', agent } });
    this.warned.add(agent);
  }
}
