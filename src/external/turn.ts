// One prompt to an external agent, from its sending to the agent's answer.
import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import deniedPrompt from '../../prompts/external/denied.md';
import { unlessAborted } from '../base/abort.js';
import { Refusal } from '../base/errors.js';
import { nextTurn } from '../base/next-turn.js';
import type { Run } from '../protocol/run.js';
import { fill } from '../text/template.js';
import type { LiveSession } from './agent-session.js';
import type { Client } from './connection.js';
import { readFile, stageIgnored, writeFile } from './files.js';
import {
  answerWith,
  askAboutPlan,
  denialOf,
  requireDraftPaths,
  requirePermission,
  type PermissionDependencies,
} from './permissions.js';
import { refusedHosts } from './refused-hosts.js';
import { ReplicaExchange } from './replica-exchange.js';
import { Rows, type StartedCall } from './rows.js';

export interface TurnDependencies extends PermissionDependencies {
  session: LiveSession;
  run: Run;
  /** How long the agent may say nothing while no call of its own is running. */
  timeoutMs: number;
  /** The hosts that the user has been asked about. */
  askedHosts: ReadonlySet<string>;
  /** Called once, when the agent shows that it has the prompt. */
  onReceived: () => void;
  afterChange: (signal: AbortSignal) => Promise<unknown>;
}

const TICK_MS = 250;
const CANCEL_MS = 3000;
/** An agent that cannot reach its model tries again for minutes, and says nothing meanwhile. */
const UNREACHABLE_MS = 4000;
const AFTER_STRAY_LINE_MS = 15_000;
/** A command may be silent for this many times as long as the agent. */
const CALL_FACTOR = 6;
const WORK = new Set(['agent_message_chunk', 'agent_thought_chunk', 'tool_call', 'tool_call_update', 'plan']);

export class Turn implements Client {
  /** The hosts that the turn was interrupted for, and the call that needed them. */
  refused: { hosts: string[]; subject?: string | undefined } | undefined;
  /** Whether Tiller has interrupted the turn, to tell the agent something. */
  private readonly interruption = new AbortController();
  private readonly over = new AbortController();
  private readonly failure = new AbortController();
  private readonly rows: Rows;
  private readonly exchange: ReplicaExchange;
  private readonly vetted = new Set<StartedCall['call']>();
  private readonly chores = new Set<Promise<unknown>>();
  private signal: AbortSignal;
  private isReceived = false;
  private silentMs = 0;
  private questions = 0;

  constructor(private readonly deps: TurnDependencies) {
    const { context, run, session } = deps;
    const { launch, process } = session.connection;
    this.rows = new Rows({ context, run, agent: launch.name, process, onCallEnd: (ended) => this.afterCall(ended) });
    this.exchange = new ReplicaExchange(context, () => this.rows.running.length > 0);
    this.signal = run.signal;
  }

  /** `isCut` if a steer, a stop or Tiller ended it. An agent that ignores that is ended, and its `response` is absent. */
  async run(
    prompt: acp.ContentBlock[],
    steered: AbortSignal,
  ): Promise<{ isCut: boolean; response?: acp.PromptResponse | undefined }> {
    const { connection, id: sessionId } = this.deps.session;
    const cut = AbortSignal.any([this.deps.run.signal, steered, this.interruption.signal]);
    this.signal = AbortSignal.any([cut, this.over.signal]);
    connection.process.network.refused.clear();
    connection.strayLine = undefined;
    const answer = connection.request('session/prompt', { sessionId, prompt });
    const ticks = setInterval(() => this.tick(), TICK_MS);
    let response: acp.PromptResponse | undefined;
    try {
      response = await unlessAborted(unlessAborted(answer, this.failure.signal), cut);
      this.noteReceived();
    } catch (error) {
      if (!cut.aborted && !(await this.lookForRefusals())) throw error;
      connection.cancel(sessionId);
      response = await unlessAborted(answer, AbortSignal.timeout(CANCEL_MS)).catch(() => undefined);
      await nextTurn();
      // Codex lets its commands run on after a cancel.
      if (!response || this.rows.hasLiveCommand) await connection.close();
    } finally {
      clearInterval(ticks);
      // The last updates may still be on their way through the protocol's library.
      await nextTurn();
      this.over.abort();
      this.rows.end({ isCut: !response || response.stopReason === 'cancelled' });
      await Promise.all(this.chores);
      await this.exchange.end();
    }
    return { isCut: cut.aborted, response };
  }

  update(update: acp.SessionUpdate): void {
    this.silentMs = 0;
    if (this.over.signal.aborted || !WORK.has(update.sessionUpdate)) return;
    this.attempt(() => {
      this.noteReceived();
      this.rows.apply(update);
      for (const started of this.rows.running) if (started.call.status === 'in_progress') this.vet(started);
    });
  }

  async requestPermission({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const { context, session } = this.deps;
    const { signal } = this;
    if (signal.aborted) return answerWith([], false);
    this.noteReceived();
    const started = this.rows.startedFor(toolCall);
    this.vetted.add(started.call);
    this.questions++;
    try {
      if (started.call.kind === 'switch_mode') {
        const { response, feedback } = await askAboutPlan(started, options, context, signal);
        if (feedback) this.interrupt(feedback);
        return response;
      }
      const { process } = session.connection;
      requireDraftPaths(started, (file) => process.forAgent(file) !== file);
      await requirePermission(started, this.deps, signal);
      return answerWith(options, true);
    } catch (error) {
      if (this.signal.aborted) return answerWith([], false);
      if (!(error instanceof Refusal)) throw error;
      // The protocol's no carries no reason, and some agents end their turn on it. So the reason follows as a prompt.
      this.rows.deny(started, error.message);
      this.later(
        nextTurn().then(() => this.interrupt(fill(deniedPrompt, { subject: started.subject, reason: error.message }))),
      );
      return answerWith(options, false);
    } finally {
      this.questions--;
      this.silentMs = 0;
    }
  }

  readFile(request: acp.ReadTextFileRequest): Promise<acp.ReadTextFileResponse> {
    return readFile(request, this.deps.session.connection.process, this.deps.context, this.deps.run.signal);
  }

  writeFile(request: acp.WriteTextFileRequest): Promise<void> {
    const written = writeFile(request, this.deps.session.connection.process, this.deps.context, this.deps.run.signal);
    this.later(written.catch(() => undefined));
    return written;
  }

  private tick(): void {
    const { session, timeoutMs } = this.deps;
    const { connection } = session;
    this.later(this.exchange.whenDue(this.deps.run.signal));
    if (this.questions > 0) return;
    this.silentMs += TICK_MS;
    const isCalling = this.rows.running.length > 0;
    const isGarbled = connection.strayLine !== undefined && !connection.isNoisy;
    const limitMs = isCalling
      ? timeoutMs * CALL_FACTOR
      : isGarbled
        ? Math.min(timeoutMs, AFTER_STRAY_LINE_MS)
        : timeoutMs;
    if (this.silentMs >= limitMs) this.failure.abort(connection.silence(Math.round(limitMs / 1000)));
    else if (!isCalling && this.silentMs % UNREACHABLE_MS === 0) this.later(this.lookForRefusals());
  }

  private afterCall(ended: StartedCall): void {
    const { context, run, afterChange } = this.deps;
    const { name, status } = ended.call;
    if (!['read', 'search'].includes(name))
      this.later(this.exchange.now(run.signal).then(() => afterChange(run.signal)));
    if (name === 'edit' && status === 'completed')
      this.later(context.draft.commands.snapshot().then(() => stageIgnored(ended.paths, context)));
    if (this.signal.aborted) return;
    if (name === 'shell' || name === 'fetch') this.later(this.lookForRefusals(ended));
    // Between two calls, the agent loses nothing by hearing what the user has rejected or edited.
    if (this.rows.running.length === 0 && context.log.userActions.hasUntold) this.interrupt();
  }

  /** Not every agent asks before a call. One that a rule denies is then cut short. */
  private vet(started: StartedCall): void {
    if (this.vetted.has(started.call)) return;
    this.vetted.add(started.call);
    const stopIfDenied = async (): Promise<void> => {
      const reason = await denialOf(started, this.deps.context);
      // An agent may announce a call just before it asks.
      if (reason) await sleep(TICK_MS);
      if (!reason || this.signal.aborted) return;
      this.rows.deny(started, reason);
      this.interrupt(fill(deniedPrompt, { subject: started.subject, reason }));
    };
    this.later(stopIfDenied());
  }

  /** Interrupts the turn if there are hosts to ask the user about. */
  private async lookForRefusals(ended?: StartedCall): Promise<boolean> {
    const { context, session, askedHosts } = this.deps;
    if (!(await context.draft.commands.hasSandbox())) return false;
    const { network } = session.connection.process;
    const refused = await refusedHosts(network, context.cwd, ended);
    if (this.rows.running.length === 0) network.refused.clear();
    const hosts = refused.filter((host) => !askedHosts.has(host));
    if (hosts.length === 0) return false;
    this.refused ??= { hosts, subject: ended?.subject };
    this.interrupt();
    return true;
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
  private later(work: Promise<unknown> | undefined): void {
    if (!work) return;
    const chore = work
      .catch((error: unknown) => this.deps.run.signal.aborted || this.failure.abort(error))
      .finally(() => this.chores.delete(chore));
    this.chores.add(chore);
  }

  private attempt(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.failure.abort(error);
    }
  }
}
