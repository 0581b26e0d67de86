import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import planPrompt from '../../prompts/external/plan.md';
import { warn } from '../base/callbacks.js';
import { sha256 } from '../base/hash.js';
import type { Inbox } from '../loop/inbox.js';
import { DEFAULT_MAX_TURNS } from '../loop/orchestrator.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { PromptBuilder } from '../loop/prompt/prompt-builder.js';
import { tokensIn } from '../model/tokens.js';
import { costLimitUsd, costOfWhole, limitReached, spend, type Run, type RunOutcome } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ExternalAgent } from '../runtime/config.js';
import type { Feature } from '../runtime/feature.js';
import { withoutRepeats } from '../runtime/warnings.js';
import { AgentError } from './agent-error.js';
import type { LiveSession } from './agent-session.js';
import type { AgentPermissions } from './permissions.js';
import { promptFor, untoldCommand, type Prompt } from './prompt.js';
import { RefusedHosts } from './refused-hosts.js';
import { ReplicaExchange } from './replica-exchange.js';
import { RunningAgent } from './running-agent.js';
import { Turn, type TurnEnd } from './turn.js';

interface Dependencies {
  context: AgentContext;
  inbox: Inbox;
  promptBuilder: PromptBuilder;
  permissions: AgentPermissions;
  /** Settles the task's check, so that its baseline runs while the agent works. */
  afterChange: (signal: AbortSignal) => Promise<unknown>;
}

const DEFAULT_TIMEOUT_MS = 600_000;
/** An agent lists its commands just after its session has started. */
const COMMANDS_WAIT_MS = 500;

/** Lets an external agent work until it is done. A turn is one prompt, with all the calls that the agent makes for it. */
export class ExternalLoop implements Feature {
  private readonly exchange: ReplicaExchange;
  private readonly running: RunningAgent;
  private readonly refusedHosts: RefusedHosts;
  /** The task has come from `/plan`, and has had no prompt yet. */
  private isPlanDue = false;
  private readonly warnOnce: (agent: string, message: string) => void;

  constructor(private readonly deps: Dependencies) {
    this.exchange = new ReplicaExchange(deps.context);
    this.running = new RunningAgent(deps.context, this.exchange);
    this.refusedHosts = new RefusedHosts(deps.context);
    const record = withoutRepeats(deps.context.log);
    this.warnOnce = (agent, message) => record({ kind: 'agent', agent, message });
    deps.context.log.subscribe((event) => {
      if (event.type === 'task' || event.type === 'request')
        this.isPlanDue = event.type === 'task' && event.via === 'plan';
    });
  }

  /** Whatever goes wrong, the draft keeps what the agent has written, and the next run starts the agent again. */
  async work(agent: ExternalAgent, run: Run): Promise<RunOutcome> {
    try {
      return await this.takeTurns(agent, run);
    } catch (error) {
      await this.stop();
      if (run.signal.aborted || !(error instanceof AgentError)) throw error;
      return { status: 'failed', cause: error.fault, reason: this.deps.context.services.scan.redact(error.message) };
    }
  }

  /** Ends the agent's process, and stages its last writes. */
  async stop(): Promise<void> {
    if (await this.running.stop()) await this.deps.context.draft.commands.snapshot();
  }

  /** A stop also ends what the agent's commands still do, even if it comes during a check. */
  async onRunEnd({ status }: RunOutcome): Promise<void> {
    if (status === 'aborted') await this.stop().catch((error: unknown) => warn('agent', error));
  }

  dispose(): Promise<void> {
    return this.stop();
  }

  /** What Tiller would send next. The agent's own instructions and tools are unknown to it. */
  preview(): PromptPart[] {
    const { texts } = promptFor(this.deps.context.log, this.running.told, []);
    return texts.map((text) => ({ layer: 'input', place: 'user', text, tokens: tokensIn(text) }));
  }

  private async takeTurns(agent: ExternalAgent, run: Run): Promise<RunOutcome> {
    const { context, inbox, promptBuilder } = this.deps;
    const { log, config, services } = context;
    for (;;) {
      if (run.signal.aborted) return { status: 'aborted' };
      const maxTurns = config.maxIterations ?? DEFAULT_MAX_TURNS;
      const limit = limitReached(run, maxTurns, config.router.budgetUsd, services.policy().maxCostUsd);
      if (limit) return limit;

      const session = await this.running.ready(agent, { isToPlan: this.isPlanDue }, run.signal);
      const { launch } = session.connection;
      if (this.isPlanDue) log.record({ type: 'note', text: planPrompt.trim() });
      else if (config.autoApprovePlans === 'never' && log.state.task.phase === 'discuss')
        this.warnOnce(
          launch.name,
          l10n.t('It does not wait for your approval of a plan, unless you send /plan or pick its mode for planning.'),
        );
      await this.exchange.beginTurn({ isNewSession: !this.running.told });
      log.userActions.deliver(log);
      await promptBuilder.updateContext();
      await inbox.deliverSteers(++run.turns);
      await session.servers.noteOthers();
      const { isCut, response, isPlanDeclined } = await this.takeTurn(
        session,
        run,
        agent.timeoutMs ?? DEFAULT_TIMEOUT_MS,
      );
      this.charge(session, response, run);
      await session.servers.list();
      await this.refusedHosts.askUser(launch, run.signal);
      if (!isCut && !(await inbox.hasSteer()))
        return isPlanDeclined ? { status: 'done' } : outcomeOf(response?.stopReason, launch.name);
    }
  }

  private async takeTurn(session: LiveSession, run: Run, timeoutMs: number): Promise<TurnEnd> {
    const { context, inbox, permissions, afterChange } = this.deps;
    const { exchange, refusedHosts, running, limitUsd } = this;
    const { log } = context;
    const prompt = await this.nextPrompt(session);
    const { slashCommand } = prompt;
    const digest = sha256(...prompt.texts);
    const { seq } = log.record({ type: 'request', turn: run.turns, digest, ...log.state.transcript.context });
    const upTo = slashCommand === undefined ? seq : (running.told?.upTo ?? 0);
    const agent = session.connection.launch.name;
    const onReceived = (): void =>
      void log.record({ type: 'agent-told', agent, session: session.id, upTo, slashCommand });
    const isOverBudget = (): boolean => costOfWhole(run) + session.spending.unchargedUsd >= limitUsd;
    const turn = new Turn({
      context,
      session,
      run,
      permissions,
      exchange,
      refusedHosts,
      timeoutMs,
      isOverBudget,
      onReceived,
      afterChange,
    });
    running.turn = turn;
    return inbox
      .untilSteered((steered) => turn.run(this.blocksOf(prompt, session), steered))
      .finally(() => (running.turn = undefined));
  }

  private async nextPrompt({ options }: LiveSession): Promise<Prompt> {
    const { log } = this.deps.context;
    const { told } = this.running;
    if (options.offer.commands.length === 0 && untoldCommand(log.history.entries, told)) await sleep(COMMANDS_WAIT_MS);
    const commands = options.offer.commands.map(({ name }) => name);
    return promptFor(log, told, commands);
  }

  private blocksOf({ texts, images }: Prompt, { connection, takesImages }: LiveSession): acp.ContentBlock[] {
    const { launch, process } = connection;
    if (images.length > 0 && !takesImages) this.deps.context.meter.warn({ kind: 'no-images', model: launch.name });
    const blocks = images.map(
      ({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }) as const,
    );
    return [...(takesImages ? blocks : []), { type: 'text', text: process.forAgent(texts.join('\n\n')) }];
  }

  private charge({ spending, connection }: LiveSession, response: TurnEnd['response'], run: Run): void {
    const charge = spending.takeCharge(response);
    if (charge) {
      spend(run, charge);
      this.deps.context.log.record({ type: 'charge', ...charge });
    }
    if (this.limitUsd < Infinity && charge?.costUsd === undefined && response?.stopReason === 'end_turn')
      this.warnOnce(
        connection.launch.name,
        l10n.t('It does not say what its work costs, so the budget does not hold for it.'),
      );
  }

  private get limitUsd(): number {
    const { config, services } = this.deps.context;
    return costLimitUsd(config.router.budgetUsd, services.policy().maxCostUsd);
  }
}

function outcomeOf(stopReason: acp.StopReason | undefined, name: string): RunOutcome {
  switch (stopReason) {
    case 'max_tokens':
    case 'max_turn_requests':
      return { status: 'paused', cause: 'turns', reason: l10n.t('{0} has reached a limit of its own.', name) };
    case 'refusal':
      return { status: 'failed', cause: 'agent-failed', reason: l10n.t('{0} refused to go on.', name) };
    case 'cancelled':
      return { status: 'paused', cause: 'stalled', reason: l10n.t('{0} cancelled its turn.', name) };
    default:
      return { status: 'done' };
  }
}
