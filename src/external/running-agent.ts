// Keeps an external agent's process going between turns, and starts it again when it has ended or its launch has changed.
import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import restartedPrompt from '../../prompts/external/restarted.md';
import { warn } from '../base/callbacks.js';
import { Refusal } from '../base/errors.js';
import type { Warning } from '../protocol/events/events.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ExternalAgent } from '../runtime/config.js';
import { withoutRepeats } from '../runtime/warnings.js';
import { secretsInVariable } from '../secrets/secret-values.js';
import { admit } from './admission.js';
import { AgentServers } from './agent-servers.js';
import { openSession, type LiveSession } from './agent-session.js';
import { AgentConnection, type Client } from './connection.js';
import type { Launch } from './launch.js';
import { AgentOptions } from './options.js';
import { answerWith } from './permissions.js';
import { toldAfter, type Told } from './prompt.js';
import type { ReplicaExchange } from './replica-exchange.js';
import { SilenceTimer } from './silence-timer.js';
import { AgentSpending } from './spending.js';
import { warnAbout } from './warnings.js';

const START_MS = 45_000;

export class RunningAgent {
  /** The turn that is under way. Between turns, and while an agent replays a session, nobody listens to its work. */
  turn: (Client & { isOver: boolean }) | undefined;
  /** What the latest session of any agent holds of the conversation. */
  told: Told | undefined;
  private current: { key: string; session: LiveSession } | undefined;
  private hasRun = false;
  private stopping: Promise<void> | undefined;
  private readonly warnOnce: (warning: Warning) => void;

  constructor(
    private readonly context: AgentContext,
    private readonly exchange: ReplicaExchange,
  ) {
    this.warnOnce = withoutRepeats(context.log);
    let runId: string | undefined;
    context.log.subscribe((event) => {
      // A fork must not go on in the same session of the agent as its original.
      const isFork = event.type === 'session' && runId !== event.runId;
      if (event.type === 'session') ({ runId } = event);
      this.told = isFork ? undefined : toldAfter(this.told, event);
      if (event.type === 'rewind') this.stop().catch((error: unknown) => warn('agent', error));
    });
  }

  /** A session whose replica is the draft as it is now, and which has the options that the user wants. */
  async ready(agent: ExternalAgent, { isToPlan }: { isToPlan: boolean }, signal: AbortSignal): Promise<LiveSession> {
    const { draft, services } = this.context;
    const launch = await admit(agent, this.context, signal);
    const { sandboxMode, isolation, hidden, writable, allow, deny } = services.policy();
    const hasSandbox = await draft.commands.hasSandbox();
    const key = JSON.stringify([launch, hasSandbox, sandboxMode, isolation, hidden, writable, allow, deny]);
    if (this.current?.key !== key) await this.stop();
    await this.exchange.sync(signal);
    if (!this.current?.session.connection.isOpen) {
      await this.stop();
      if (!hasSandbox) this.warnOnce({ kind: 'agent-unsandboxed', agent: launch.name });
      this.current = { key, session: await this.start(agent, launch, signal) };
    }
    const { session } = this.current;
    if (isToPlan) session.options.choosePlanning();
    await timerFor(agent, session.connection).waitFor(session.options.send(session.id), signal);
    return session;
  }

  /** False if no agent was running. */
  async stop(): Promise<boolean> {
    const { current } = this;
    this.current = undefined;
    this.stopping = current?.session.connection.close() ?? this.stopping;
    await this.stopping;
    return current !== undefined;
  }

  private async start(agent: ExternalAgent, launch: Launch, signal: AbortSignal): Promise<LiveSession> {
    const { draft, log, services } = this.context;
    const { name, hosts: destinations, paths, env, known } = launch;
    services.secrets.add(Object.entries(env).flatMap(([variable, value = '']) => secretsInVariable(variable, value)));
    await services.scan.settle();
    const hasSandbox = await draft.commands.hasSandbox();
    const agentPaths = { ...paths, histories: path.join(services.home.session(services.runId), 'agents') };
    const process = await draft.commands.startAgent(launch, { destinations, agentPaths }, signal);
    try {
      const connection = await AgentConnection.open(
        launch,
        process,
        this.clientWith((update) => options.apply(update)),
      );
      const options: AgentOptions = new AgentOptions(connection, log, hasSandbox);
      const earlier = this.told?.agent === name ? this.told.session : undefined;
      // A write through the protocol needs a sync, which is safe only while the agent stands still.
      const opening = openSession(connection, { earlier, writesFiles: draft.commands.canPause });
      const { settings, isResumed, id, takesImages } = await timerFor(agent, connection).waitFor(opening, signal);
      if (!isResumed) this.told = undefined;
      else if (this.hasRun) log.record({ type: 'note', text: restartedPrompt.trim() });
      this.hasRun = true;
      options.begin(settings, agent.options ?? {});
      const spending = new AgentSpending(name, known?.countsCostPerProcess ? 0 : (this.told?.costUsd ?? 0));
      return { id, takesImages, connection, options, spending, servers: new AgentServers(connection, draft.commands) };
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
        if (update.sessionUpdate === 'usage_update') this.noteUsage(update);
        if (this.turn && !this.turn.isOver) this.turn.update(update);
        else if (update.sessionUpdate === 'tool_call') this.endUnaskedWork();
      },
      requestPermission: (request) => this.turn?.requestPermission(request) ?? Promise.resolve(answerWith([], false)),
      readFile: (request) => this.turn?.readFile(request) ?? outsideTurn(),
      writeFile: (request) => this.turn?.writeFile(request) ?? outsideTurn(),
    };
  }

  /** Work after an agent's answer would have no rows, no rules and no check. */
  private endUnaskedWork(): void {
    const name = this.current?.session.connection.launch.name;
    if (name === undefined) return;
    const message = l10n.t(
      'It went on by itself after its answer, so Tiller ended it. Send a message to let it go on.',
    );
    warnAbout(name, message, this.context.log);
    this.stop().catch((error: unknown) => warn('agent', error));
  }

  private noteUsage({ used, size, cost }: acp.UsageUpdate): void {
    if (size > 0) this.context.log.show({ type: 'context', tokens: used, window: size });
    if (cost?.currency === 'USD') this.current?.session.spending.noteTotal(cost.amount);
  }
}

function timerFor({ timeoutMs = Infinity }: ExternalAgent, connection: AgentConnection): SilenceTimer {
  return new SilenceTimer(connection, Math.min(START_MS, timeoutMs));
}
