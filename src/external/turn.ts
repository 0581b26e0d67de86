// One prompt to an external agent, from its sending to the agent's answer.
import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import * as l10n from '@vscode/l10n';
import deniedPrompt from '../../prompts/external/denied.md';
import ranDeniedPrompt from '../../prompts/external/ran-denied.md';
import { unlessAborted } from '../base/abort.js';
import { Refusal } from '../base/errors.js';
import { nextTurn } from '../base/next-turn.js';
import type { Run } from '../protocol/run.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { fill } from '../text/template.js';
import type { LiveSession } from './agent-session.js';
import type { AgentCall } from './call.js';
import type { Client } from './connection.js';
import { ProtocolFiles } from './files.js';
import { answerWith, type AgentPermissions } from './permissions.js';
import type { RefusedHosts } from './refused-hosts.js';
import type { ReplicaExchange } from './replica-exchange.js';
import { Rows, type StartedCall } from './rows.js';
import { SilenceTimer, TICK_MS } from './silence-timer.js';
import { warnAbout } from './warnings.js';

interface Dependencies {
  context: AgentContext;
  session: LiveSession;
  run: Run;
  permissions: AgentPermissions;
  exchange: ReplicaExchange;
  refusedHosts: RefusedHosts;
  /** How long the agent may say nothing while no call of its own is running. */
  timeoutMs: number;
  isOverBudget: () => boolean;
  /** Called once, when the agent shows that it has the prompt. */
  onReceived: () => void;
  afterChange: (signal: AbortSignal) => Promise<unknown>;
}

/** `isCut` if a steer, a stop or Tiller ended the turn. An agent that ignores that is ended, and gives no `response`. */
export interface TurnEnd {
  isCut: boolean;
  response: acp.PromptResponse | undefined;
  /** The agent then ends its turn, and waits for the user's words. */
  isPlanDeclined: boolean;
}

const CANCEL_MS = 3000;
/** An agent that cannot reach its model tries again for minutes, and says nothing meanwhile. */
const UNREACHABLE_MS = 4000;
const WORK = new Set(['agent_message_chunk', 'agent_thought_chunk', 'tool_call', 'tool_call_update', 'plan']);

export class Turn implements Client {
  /** Tiller interrupts a turn to tell the agent something, or to ask the user about a host. */
  private readonly interruption = new AbortController();
  private readonly over = new AbortController();
  private readonly failure = new AbortController();
  private readonly rows: Rows;
  private readonly files: ProtocolFiles;
  private readonly silence: SilenceTimer;
  /** The calls that the rules have been applied to. */
  private readonly ruledOn = new Set<AgentCall>();
  private readonly pending = new Set<Promise<unknown>>();
  private signal: AbortSignal;
  private isReceived = false;
  private isPlanDeclined = false;
  private openQuestions = 0;

  constructor(private readonly deps: Dependencies) {
    const { context, run, session, exchange, timeoutMs } = deps;
    const { launch, process } = session.connection;
    this.rows = new Rows({ context, run, agent: launch.name, process, onCallEnd: (ended) => this.afterCall(ended) });
    this.files = new ProtocolFiles(context, process, exchange, run.signal);
    this.silence = new SilenceTimer(session.connection, timeoutMs);
    this.signal = run.signal;
  }

  async run(prompt: acp.ContentBlock[], steered: AbortSignal): Promise<TurnEnd> {
    const { session, run, exchange } = this.deps;
    const { connection } = session;
    const cut = AbortSignal.any([run.signal, steered, this.interruption.signal]);
    this.signal = AbortSignal.any([cut, this.over.signal]);
    connection.process.network.refused.clear();
    const answer = connection.request('session/prompt', { sessionId: session.id, prompt });
    const ticks = setInterval(() => this.failOnError(() => this.tick()), TICK_MS);
    let response: acp.PromptResponse | undefined;
    try {
      response = await unlessAborted(unlessAborted(answer, this.failure.signal), cut);
      this.noteReceived();
    } catch (error) {
      if (!cut.aborted && !(await this.interruptForHosts())) throw error;
      response = await this.cancel(answer);
    } finally {
      clearInterval(ticks);
      // The last updates may still be on their way through the protocol's library.
      await nextTurn();
      this.over.abort();
      this.rows.end({
        isCut: !response || response.stopReason === 'cancelled',
        commandsGoOn: connection.isOpen && response !== undefined,
      });
      await Promise.all(this.pending);
      await exchange.endTurn(connection.launch.name);
    }
    return { isCut: cut.aborted, response, isPlanDeclined: this.isPlanDeclined };
  }

  /** Whether the agent has answered. Its last writes may still be on their way to the draft. */
  get isOver(): boolean {
    return this.over.signal.aborted;
  }

  update(update: acp.SessionUpdate): void {
    this.silence.reset();
    if (!WORK.has(update.sessionUpdate)) return;
    this.failOnError(() => {
      this.noteReceived();
      this.rows.apply(update);
      for (const started of this.rows.running) if (started.call.status === 'in_progress') this.applyRules(started);
    });
  }

  async requestPermission({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const { permissions, session } = this.deps;
    const { signal } = this;
    if (signal.aborted) return answerWith([], false);
    this.noteReceived();
    const started = this.rows.startedFor(toolCall);
    this.ruledOn.add(started.call);
    this.openQuestions++;
    try {
      if (started.call.kind === 'switch_mode') {
        const { isApproved, feedback } = await permissions.askAboutPlan(started, this.deps.run.answer, signal);
        this.isPlanDeclined = !isApproved;
        if (feedback) this.interrupt(feedback);
        return answerWith(options, isApproved);
      }
      await permissions.require(started, session.connection.process, signal);
      return answerWith(options, true);
    } catch (error) {
      if (this.signal.aborted) return answerWith([], false);
      if (!(error instanceof Refusal)) throw error;
      // The protocol's no carries no reason, and some agents end their turn on it. So the reason follows as a prompt.
      this.rows.deny(started, error.message);
      const note = fill(deniedPrompt, { subject: started.subject, reason: error.message });
      this.track(nextTurn().then(() => this.interrupt(note)));
      return answerWith(options, false);
    } finally {
      this.openQuestions--;
      this.silence.reset();
    }
  }

  readFile(request: acp.ReadTextFileRequest): Promise<acp.ReadTextFileResponse> {
    return this.files.read(request);
  }

  writeFile(request: acp.WriteTextFileRequest): Promise<void> {
    const written = this.files.write(request);
    this.track(written.catch(() => undefined));
    return written;
  }

  private async cancel(answer: Promise<acp.PromptResponse>): Promise<acp.PromptResponse | undefined> {
    const { connection, id, servers } = this.deps.session;
    this.rows.isCancelling = true;
    connection.cancel(id);
    const response = await unlessAborted(answer, AbortSignal.timeout(CANCEL_MS)).catch(() => undefined);
    await nextTurn();
    // Codex lets its commands run on after a cancel. That is right only for a server.
    const mayGoOn = !this.rows.hasLiveCommand || (!this.rows.hasDeniedCall && (await servers.ports()).length > 0);
    if (!response || !mayGoOn) await connection.close();
    return response;
  }

  private tick(): void {
    const { exchange, run, isOverBudget } = this.deps;
    const { running } = this.rows;
    this.track(exchange.whenDue(running, run.signal));
    if (isOverBudget()) this.interrupt();
    if (this.openQuestions > 0) return;
    this.silence.tick({ isCalling: running.length > 0 });
    if (running.length === 0 && this.silence.silentMs % UNREACHABLE_MS === 0) this.track(this.interruptForHosts());
  }

  private afterCall(ended: StartedCall): void {
    const { context, run, exchange, afterChange } = this.deps;
    const { name, status } = ended.call;
    const { running } = this.rows;
    if (name === 'shell') this.files.forgetReads();
    if (status === 'completed' || name === 'shell') this.applyRules(ended);
    if (name === 'edit' && status === 'completed') this.track(exchange.noteEdited(ended.paths));
    if (name !== 'read' && name !== 'search')
      this.track(exchange.now(running, run.signal).then(() => afterChange(run.signal)));
    if (this.signal.aborted) return;
    if (name === 'shell' || name === 'fetch') this.track(this.interruptForHosts(ended));
    // Between two calls, the agent loses nothing by hearing what the user has rejected or edited.
    if (running.length === 0 && context.log.userActions.hasUntold) this.interrupt();
  }

  /** Not every agent asks before a call. One that a rule denies is cut short, or else the user hears that it ran. */
  private applyRules(started: StartedCall): void {
    const { context, session, permissions } = this.deps;
    const { call, subject } = started;
    if (this.ruledOn.has(call) || call.status === 'pending') return;
    this.ruledOn.add(call);
    const stopIfDenied = async (): Promise<void> => {
      const reason = await permissions.denialOf(started);
      if (reason === undefined) return;
      // An agent may announce a call just before it asks.
      await sleep(TICK_MS);
      if (this.rows.isDenied(call)) return;
      const message = `${l10n.t('It started this without asking: {0}', subject)}\n${reason}`;
      warnAbout(session.connection.launch.name, message, context.log);
      this.rows.deny(started, reason);
      const note = fill(call.isOver ? ranDeniedPrompt : deniedPrompt, { subject, reason });
      if (this.isOver) context.log.record({ type: 'note', text: note });
      else this.interrupt(note);
    };
    this.track(stopIfDenied());
  }

  private async interruptForHosts(ended?: StartedCall): Promise<boolean> {
    const { session, refusedHosts } = this.deps;
    const { network } = session.connection.process;
    const hasFound = await refusedHosts.find(network, ended);
    if (this.rows.running.length === 0) network.refused.clear();
    if (hasFound) this.interrupt();
    return hasFound;
  }

  private interrupt(note?: string): void {
    if (note) this.deps.context.log.record({ type: 'note', text: note });
    this.interruption.abort();
  }

  private noteReceived(): void {
    if (!this.isReceived) this.deps.onReceived();
    this.isReceived = true;
  }

  /** The turn waits for this work at its end, and fails if the work does. */
  private track(work: Promise<unknown> | undefined): void {
    if (!work) return;
    const tracked = work
      .catch((error: unknown) => this.deps.run.signal.aborted || this.failure.abort(error))
      .finally(() => this.pending.delete(tracked));
    this.pending.add(tracked);
  }

  private failOnError(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.failure.abort(error);
    }
  }
}
