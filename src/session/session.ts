import type { ExploreOptions } from '../agents/explore.js';
import { messageOf, Refusal } from '../base/errors.js';
import type { Ledger } from '../draft/changes/ledger.js';
import { attachmentOf } from '../draft/files/attachment-of.js';
import type { ChangeManager } from '../draft/review/change-manager.js';
import type { TaskWork } from '../draft/work/task-work.js';
import type { GoalOptions } from '../goal/goal-options.js';
import { inferMode } from '../goal/mode/infer-mode.js';
import { waitingPlan } from '../goal/waiting-plan.js';
import type { Loop } from '../loop/create-loop.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { RunOutcome, Run } from '../loop/run.js';
import type { SteerSource } from '../loop/steer-source.js';
import type { McpServers } from '../mcp/servers.js';
import type { Message } from '../model/provider.js';
import type { Attached, Attachment } from '../protocol/events/attachments.js';
import type { Plan } from '../protocol/events/events.js';
import type { Finding } from '../protocol/events/verdicts.js';
import type { EventLog } from '../store/event-log.js';
import { HANDOFF_TIMEOUT_MS } from '../tools/commands/handoff.js';
import { withThresholds, type Thresholds, type Verdict } from '../verify/verdict.js';
import { compare, explore, improveAnswer, plan, resumePlan } from './agent-runs.js';
import type { Agents, CompareOptions, CompareResult, ImproveResult } from './agent-types.js';
import { commitMessage } from './commit-message.js';
import { receiptOf, type Receipt } from './receipt.js';
import { warn, type Recorder } from './recorder.js';
import { reportDamage } from './reopen.js';
import { goOn, neededHunks, resultOf, runGoal, runTask, verify } from './runs.js';
import type { SecretScan } from './secret-scan.js';
import { SessionAgents } from './session-agents.js';
import { SessionMemory, type MemoryParts } from './session-memory.js';
import type {
  AgentSession,
  CheckOptions,
  FollowUpOptions,
  GoalResult,
  MessageOptions,
  RunResult,
  TaskOptions,
  VerifyOptions,
} from './types.js';
import { reasonsToHold, type UnattendedOptions } from './unattended.js';

export type SessionParts = { events: Recorder } & MemoryParts &
  Loop & {
    runId: string;
    logPath: string;
    log: Pick<EventLog, 'flush'>;
    changes: ChangeManager;
    ledger: Ledger;
    taskWork: TaskWork;
    servers: McpServers;
    scan: SecretScan;
  };

const REWIND_POINTS = new Set(['task', 'steer', 'follow-up', 'goal-start', 'rewind']);

/** The calls of a host, put to parts that are already wired. */
export class Session implements AgentSession {
  readonly runId: string;
  readonly steer: SteerSource;
  readonly changes: ChangeManager;
  readonly agents: Agents;
  readonly memory: SessionMemory;
  private disposal: Promise<void> | undefined;

  constructor(private readonly parts: SessionParts) {
    this.runId = parts.runId;
    this.steer = parts.inbox;
    this.changes = parts.changes;
    this.agents = new SessionAgents(parts);
    this.memory = new SessionMemory(parts);
  }

  run(task: string, options: TaskOptions = {}): Promise<RunResult> {
    return runTask(task, options, this.parts);
  }

  goOn(options: GoalOptions = {}): Promise<RunResult> {
    const waiting = this.waitingPlan();
    return waiting ? resumePlan(waiting, this.parts) : goOn(options, this.parts);
  }

  waitingPlan(): Plan | undefined {
    return waitingPlan(this.parts.timeline.inForce());
  }

  goal(text?: string, options: GoalOptions & Attached = {}): Promise<GoalResult> {
    return runGoal(text, options, this.parts);
  }

  compare(task: string, options: CompareOptions = {}): Promise<CompareResult> {
    return compare(task, options, this.parts);
  }

  explore(wish = '', options: ExploreOptions = {}): Promise<RunResult> {
    return explore(wish, options, this.parts);
  }

  plan(task: string, options: Attached = {}): Promise<RunResult> {
    return plan(task, options, this.parts);
  }

  improveAnswer(wish?: string): Promise<ImproveResult> {
    return improveAnswer(wish, this.parts);
  }

  leaveGoal(): void {
    this.parts.events.record({ type: 'goal-left' });
  }

  verify(options: VerifyOptions): Promise<Verdict> {
    return verify(options, this.parts);
  }

  lastVerdict(): Promise<(Verdict & { stale: boolean }) | undefined> {
    return this.parts.verifier.latest();
  }

  flags(): Finding[] {
    return this.parts.flags.open;
  }

  reasonsToHold(options: UnattendedOptions = {}): Promise<string[]> {
    return reasonsToHold(options, this.parts);
  }

  neededHunks(options: CheckOptions): Promise<string[]> {
    return neededHunks(options, this.parts);
  }

  getThresholds(): Thresholds {
    return { ...this.parts.verifier.thresholds };
  }

  updateThresholds(some: Partial<Thresholds>): void {
    this.parts.verifier.thresholds = withThresholds(this.getThresholds(), some);
  }

  async runInWorkspace(command: string): Promise<RunResult> {
    const { runner, events, commands } = this.parts;
    const body = async ({ signal }: Run): Promise<RunOutcome> => {
      events.record({ type: 'user-command-start', command });
      const { end, output } = await commands.runInWorkspace(this.parts.scan.reveal(command), {
        timeoutMs: HANDOFF_TIMEOUT_MS,
        signal,
      });
      events.record({ type: 'user-command-end', command, end, output });
      return { status: signal.aborted ? 'aborted' : 'done' };
    };
    return resultOf(await runner.start(body));
  }

  stopProcess(id: number): Promise<void> {
    return this.parts.commands.background.stop(id);
  }

  injectSteer(message: string, focus?: string, { mode, attachments }: MessageOptions = {}): void {
    Promise.resolve(this.steer.push({ message, focus, mode, attachments })).catch((error: unknown) =>
      warn('steerSource', error),
    );
  }

  followUp(message: string, { mode, attachments }: FollowUpOptions = {}): void {
    const isModeInferred = mode === 'auto';
    this.parts.inbox.followUp(message, {
      mode: isModeInferred ? inferMode(message) : mode,
      isModeInferred,
      attachments,
    });
  }

  editQueued(id: string, message: string): Promise<boolean> {
    return this.parts.inbox.change(id, message);
  }

  withdraw(id: string): Promise<boolean> {
    return this.parts.inbox.change(id, undefined);
  }

  abort(): void {
    this.parts.runner.abort();
  }

  rewind(to: number): Promise<number> {
    const { ledger, timeline, runner, events } = this.parts;
    return ledger.lock.runExclusive(() => {
      runner.requireIdle();
      const event = timeline.at(to);
      if (!event || !REWIND_POINTS.has(event.type) || (event.type === 'goal-start' && event.origin))
        throw new Refusal(`Event ${to} is neither a message nor a rewind.`);
      ledger.heal();
      const { seq } = events.record({ type: 'rewind', to });
      reportDamage(ledger.rewind({ seq, to }, timeline), this.parts);
      return seq;
    });
  }

  attachmentOf(path: string): Promise<Attachment> {
    return attachmentOf(path, this.parts.files);
  }

  commitMessage(paths: string[]): Promise<string> {
    return commitMessage(paths, this.parts);
  }

  getSession(): { messages: Message[] } {
    return { messages: structuredClone(this.parts.history.messages) };
  }

  async getPrompt(): Promise<PromptPart[]> {
    await this.parts.scan.read();
    return this.parts.preview();
  }

  getEventLog(): { path: string } {
    return { path: this.parts.logPath };
  }

  receipt(): Promise<Receipt> {
    return receiptOf(this.parts);
  }

  dispose(): Promise<void> {
    const { runner, team, commands, servers } = this.parts;
    this.disposal ??= Promise.all([runner.dispose(), team.dispose(), this.memory.settle()])
      .then(() => commands.dispose())
      .finally(() => servers.dispose())
      .finally(() => this.finishStoring());
    return this.disposal;
  }

  private finishStoring(): void {
    try {
      this.parts.ledger.heal();
      this.parts.log.flush();
    } catch (error) {
      process.emitWarning(`The end of the session ${this.runId} is not stored. ${messageOf(error)}`);
    }
  }
}
