import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import closedPrompt from '../../prompts/external/hosts-closed.md';
import openedPrompt from '../../prompts/external/hosts-opened.md';
import { sha256 } from '../base/hash.js';
import type { Inbox } from '../loop/inbox.js';
import { DEFAULT_MAX_TURNS } from '../loop/orchestrator.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { PromptBuilder } from '../loop/prompt/prompt-builder.js';
import { tokensIn } from '../model/tokens.js';
import { limitReached, spend, type Run, type RunOutcome } from '../protocol/run.js';
import type { ExternalAgent } from '../runtime/config.js';
import { fill } from '../text/template.js';
import { lossNote } from '../tools/commands/process.js';
import { admitHosts } from './admission.js';
import { AgentError } from './agent-error.js';
import type { LiveSession } from './agent-session.js';
import { chargeOf } from './charge.js';
import type { PermissionDependencies } from './permissions.js';
import { promptFor, untoldCommand, type Prompt } from './prompt.js';
import { RunningAgent } from './running-agent.js';
import { Turn } from './turn.js';

interface Dependencies extends PermissionDependencies {
  inbox: Inbox;
  promptBuilder: PromptBuilder;
  /** Settles the task's check, so that its baseline runs while the agent works. */
  afterChange: (signal: AbortSignal) => Promise<unknown>;
}

const DEFAULT_TIMEOUT_MS = 600_000;
/** An agent lists its commands just after its session has started. */
const COMMANDS_WAIT_MS = 500;

/** Lets an external agent work until it is done. A turn is one prompt, with all the calls that the agent makes for it. */
export class ExternalLoop {
  private readonly running: RunningAgent;
  private readonly askedHosts = new Set<string>();
  private readonly warnings = new Set<string>();

  constructor(private readonly deps: Dependencies) {
    this.running = new RunningAgent(deps.context);
  }

  /** Whatever goes wrong, the draft keeps what the agent has written, and the next run starts the agent again. */
  async work(agent: ExternalAgent, run: Run): Promise<RunOutcome> {
    try {
      const outcome = await this.takeTurns(agent, run);
      // What the agent's commands still do must end with a stop too.
      if (outcome.status === 'aborted') await this.stop();
      return outcome;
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

  /** What Tiller would send next. The agent's own instructions and tools are unknown to it. */
  preview(): PromptPart[] {
    const { texts } = promptFor(this.deps.context.log.history.entries, this.running.told, []);
    return texts.map((text) => ({ layer: 'input', place: 'user', text, tokens: tokensIn(text) }));
  }

  private async takeTurns(agent: ExternalAgent, run: Run): Promise<RunOutcome> {
    const { context, inbox, promptBuilder } = this.deps;
    const { log, config, services, draft } = context;
    for (;;) {
      if (run.signal.aborted) return { status: 'aborted' };
      const maxTurns = config.maxIterations ?? DEFAULT_MAX_TURNS;
      const limit = limitReached(run, maxTurns, config.router.budgetUsd, services.policy().maxCostUsd);
      if (limit) return limit;

      const session = await this.running.ready(agent, run.signal);
      const loss = lossNote({ commands: draft.commands, ownsDraft: true });
      if (loss) log.record({ type: 'note', text: loss });
      log.userActions.deliver(log);
      await promptBuilder.updateContext();
      await inbox.deliverSteers(++run.turns);
      const { isCut, stopReason } = await this.takeTurn(session, run, agent.timeoutMs ?? DEFAULT_TIMEOUT_MS);
      if (!isCut && !(await inbox.hasSteer())) return outcomeOf(stopReason, session.connection.launch.name);
    }
  }

  private async takeTurn(
    session: LiveSession,
    run: Run,
    timeoutMs: number,
  ): Promise<{ isCut: boolean; stopReason?: acp.StopReason | undefined }> {
    const { context, inbox, afterChange } = this.deps;
    const { log } = context;
    const { name: agent } = session.connection.launch;
    const prompt = await this.nextPrompt(session);
    const { slashCommand } = prompt;
    const { seq } = log.record({
      type: 'request',
      turn: run.turns,
      digest: sha256(...prompt.texts),
      ...log.state.transcript.context,
    });
    const upTo = slashCommand === undefined ? seq : (this.running.told?.upTo ?? 0);
    const onReceived = (): void =>
      void log.record({ type: 'agent-told', agent, session: session.id, upTo, slashCommand });
    const turn = new Turn({
      ...this.deps,
      session,
      run,
      timeoutMs,
      askedHosts: this.askedHosts,
      onReceived,
      afterChange,
    });
    const costBefore = session.costUsd ?? 0;
    this.running.turn = turn;
    const { isCut, response } = await inbox
      .untilSteered((steered) => turn.run(this.blocksOf(prompt, session), steered))
      .finally(() => (this.running.turn = undefined));

    this.charge(chargeOf(agent, response, session.costUsd && Math.max(0, session.costUsd - costBefore)), agent, run);
    if (turn.refused && !run.signal.aborted) await this.askForHosts(turn.refused, session, run.signal);
    return { isCut, stopReason: response?.stopReason };
  }

  private async nextPrompt({ options }: LiveSession): Promise<Prompt> {
    const { history } = this.deps.context.log;
    const { told } = this.running;
    if (options.offer.commands.length === 0 && untoldCommand(history.entries, told)) await sleep(COMMANDS_WAIT_MS);
    return promptFor(
      history.entries,
      told,
      options.offer.commands.map(({ name }) => name),
    );
  }

  private blocksOf({ texts, images }: Prompt, { connection, takesImages }: LiveSession): acp.ContentBlock[] {
    if (images.length > 0 && !takesImages)
      this.deps.context.meter.warn({ kind: 'no-images', model: connection.launch.name });
    return [
      ...(takesImages ? images : []).map(
        ({ mediaType, base64 }) => ({ type: 'image', mimeType: mediaType, data: base64 }) as const,
      ),
      { type: 'text', text: connection.process.forAgent(texts.join('\n\n')) },
    ];
  }

  private charge(charge: ReturnType<typeof chargeOf>, agent: string, run: Run): void {
    const { log, config, services } = this.deps.context;
    if (charge) {
      spend(run, charge);
      log.record({ type: 'charge', ...charge });
    }
    const hasBudget = config.router.budgetUsd > 0 || services.policy().maxCostUsd < Infinity;
    if (!hasBudget || charge?.costUsd !== undefined || run.signal.aborted || this.warnings.has(agent)) return;
    this.warnings.add(agent);
    const message = l10n.t('It does not say what its work costs, so the budget does not hold for it.');
    log.record({ type: 'warning', warning: { kind: 'agent', agent, message } });
  }

  /** A yes changes the agent's launch, so its next turn has the hosts. */
  private async askForHosts(
    refused: NonNullable<Turn['refused']>,
    { connection }: LiveSession,
    signal: AbortSignal,
  ): Promise<void> {
    const { context } = this.deps;
    for (const host of refused.hosts) this.askedHosts.add(host);
    const isAllowed = await admitHosts(connection.launch, refused, context, signal);
    context.log.record({
      type: 'note',
      text: fill(isAllowed ? openedPrompt : closedPrompt, { hosts: refused.hosts.join(', ') }),
    });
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
