import type { ExploreOptions } from '../agents/explore.js';
import type { Workspace } from '../draft/files/workspace.js';
import type { ChangeManager } from '../draft/review/change-manager.js';
import type { GoalOptions, GoalSettings } from '../goal/goal-options.js';
import type { Ask } from '../goal/tools/ask.js';
import type { AutoApprovePlans } from '../goal/tools/plan.js';
import type { Guard } from '../guard/guard.js';
import type { SecurityConfig } from '../guard/policy-file.js';
import type { Trust } from '../guard/trust.js';
import type { Steering } from '../loop/inbox.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { PromptSources } from '../loop/prompt/prompt-builder.js';
import type { SteerSource } from '../loop/steer-source.js';
import type { McpSettings } from '../mcp/servers.js';
import type { Message } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import type { Attached, Attachment } from '../protocol/events/attachments.js';
import type {
  Cause,
  GoalStatus,
  LoggedEvent,
  Mode,
  Plan,
  QueuedMessage,
  RunStatus,
  SessionEvent,
} from '../protocol/events/events.js';
import type { Finding } from '../protocol/events/verdicts.js';
import type { Spending } from '../protocol/spending.js';
import type { Approve, ApproveHandoff } from '../tools/approvals.js';
import type { ToolExecution, ToolHook } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';
import type { SomeAnswerThresholds } from '../verify/answer-verdict.js';
import type { KeepWaiting } from '../verify/check/check.js';
import type { Thresholds, Verdict } from '../verify/verdict.js';
import type { Agents, CompareOptions, CompareResult, ImproveResult, Memory } from './agent-types.js';
import type { Receipt } from './receipt.js';
import type { UnattendedOptions } from './unattended.js';

/**
 * A host may change `maxIterations`, `toolExecution`, `steering`, `goal`, `autoApprovePlans`, `replicaBudgetBytes`,
 * `security`, `answerThresholds` and `lessonTokens` at any time.
 */
export interface SessionConfig extends PromptSources, McpSettings {
  cwd: string;
  router: ModelRouter;
  /** For logs, change sets and replicas. Default: `TILLER_HOME`, else `~/.tiller`. Never inside the workspace. */
  home?: string;
  /** For files without a byte order mark. Default: 'utf8'. */
  encoding?: string;
  /** Model turns before a run pauses. Default: 50. */
  maxIterations?: number;
  /** Default: 'parallel'. */
  toolExecution?: ToolExecution;
  steering?: Steering;
  /** Counts as the user's layer of the policy. */
  security?: SecurityConfig;
  /** One more administrator's layer, besides the system's. */
  policyFile?: string;
  /** For the hooks, allow rules and MCP servers that the workspace brings. Absent, the answer is no. */
  trust?: Trust;
  /** The name in the log. Default: that of the account. */
  user?: string;
  /** Absent, the answer is no. */
  approve?: Approve;
  /** For a command in the real workspace. Absent, the answer is no. */
  approveHandoff?: ApproveHandoff;
  /** Default: 'never'. */
  autoApprovePlans?: AutoApprovePlans;
  /** Absent, the model is told to decide. */
  ask?: Ask;
  /** Default: 3 attempts, 120 s for a check, and slow from 5 s. */
  goal?: GoalSettings;
  /** Absent, a check is ended at its time limit. */
  keepWaiting?: KeepWaiting;
  thresholds?: Partial<Thresholds>;
  /** For `improveAnswer`, which has no floor of length or structure. */
  answerThresholds?: SomeAnswerThresholds | undefined;
  /** The most that the project's lessons may take of a prompt. Default: 400. */
  lessonTokens?: number | undefined;
  /** Past this, the largest ignored folders are left out of replicas. Default: 2 GB. */
  replicaBudgetBytes?: number;
  onEvent?: (event: SessionEvent) => void;
  /** Ends the current run and any later one. */
  signal?: AbortSignal;
  steerSource?: SteerSource;
  /** Default: `createDefaultRegistry()`. */
  tools?: ToolRegistry;
  hooks?: ToolHook[];
  /** Default: built from `security`. */
  guard?: Guard;
  /** The host's unsaved text, encodings and writes. Default: the disk. */
  workspace?: Workspace;
  /** A second home for the log. It gets the events in order, and a run returns only once it has them all. */
  persist?: (event: LoggedEvent) => void | Promise<void>;
  /** Told of each change to the draft. `content` is undefined for a file that is gone from it. */
  stageChange?: (path: string, content: Uint8Array | undefined) => void;
}

export interface MessageOptions extends Attached {
  mode?: Mode | undefined;
}

export interface FollowUpOptions extends Attached {
  /** With 'auto' it is inferred, as for a task that is given none. */
  mode?: Mode | 'auto' | undefined;
}

export interface TaskOptions extends MessageOptions {
  check?: string | undefined;
}

export interface RunResult {
  status: RunStatus;
  reason?: string;
  cause?: Cause;
  answer: string;
  iterations: number;
  toolCalls: number;
  /** Side requests included. */
  spending: Spending;
  /** Steers and follow-ups that the run ended without. */
  unsent: QueuedMessage[];
}

export interface GoalResult {
  status: GoalStatus;
  achieved: boolean;
  /** Repair rounds; 0 if the check passed already. */
  attempts: number;
  message: string;
  /** Present if a check has decided the goal. */
  verdict?: Verdict;
  /** If the model ended it as blocked, its reason. */
  impasse?: string;
  cause?: Cause;
  spending: Spending;
  unsent: QueuedMessage[];
}

export interface CheckOptions {
  command: string;
  timeoutMs?: number;
  /** It gets no network, and does not ask for it. */
  isOffline?: boolean;
}

export interface VerifyOptions extends CheckOptions {
  /** Default: all. */
  hunks?: string[];
  /** What fails without the hunks too then gives 'unproven', as for a plan, and not 'rejected'. */
  allowsOldFailures?: boolean;
}

/** One conversation with its draft. It does one run or goal at a time. Model and tool failures are results. */
export interface AgentSession {
  readonly runId: string;
  readonly steer: SteerSource;
  readonly changes: ChangeManager;
  readonly agents: Agents;
  readonly memory: Memory;
  /** Goes on from earlier runs. `mode` defaults to `inferMode(task)`, and code is then checked in either. A `check` verifies the work in either mode. */
  run(task: string, options?: TaskOptions): Promise<RunResult>;
  /** Takes up a task or goal that paused, failed or was stopped. For a goal, `maxAttempts` is how many more. */
  goOn(options?: Pick<GoalOptions, 'maxAttempts' | 'timeoutMs'>): Promise<RunResult>;
  /** The plan that has no answer yet. If the session was closed or killed over it, `goOn` asks again without the model. */
  waitingPlan(): Plan | undefined;
  /** With no text, resumes the latest goal. */
  goal(text?: string, options?: GoalOptions & Attached): Promise<GoalResult>;
  /** Gives a task to several attempts in quick mode, each in its own draft, and stages the best. */
  compare(task: string, options?: CompareOptions): Promise<CompareResult>;
  /** Looks for what is worth doing, and changes nothing. A 'proposals' event has the goals. */
  explore(wish?: string, options?: ExploreOptions): Promise<RunResult>;
  /** A task in normal mode, whose plan other agents draft from what they find. */
  plan(task: string, options?: Attached): Promise<RunResult>;
  /** Has the last answer written anew, and says whether the new one is better. */
  improveAnswer(wish?: string): Promise<ImproveResult>;
  /** Logs that the user has no more to say to a blocked goal. It can still be resumed. */
  leaveGoal(): void;
  /** Runs a check on the workspace plus some hunks, as a run. Rejects if it is stopped, or if a hunk is not pending. */
  verify(options: VerifyOptions): Promise<Verdict>;
  /** By the thresholds as they are now. It is stale if the content that it ran on has changed. */
  lastVerdict(): Promise<(Verdict & { stale: boolean }) | undefined>;
  /** The warnings and notes on pending hunks, from this verdict or an earlier one. */
  flags(): Finding[];
  /** Why the pending hunks should not be written with nobody looking. Empty if they may be. */
  reasonsToHold(options?: UnattendedOptions): Promise<string[]>;
  /** The hunks without which the check fails, found in at most 24 runs. Rejects if it fails with all of them. */
  neededHunks(options: CheckOptions): Promise<string[]>;
  getThresholds(): Thresholds;
  updateThresholds(some: Partial<Thresholds>): void;
  /** Runs a command of the user's own in the real workspace, as a run. The model is told of it with its next request. */
  runInWorkspace(command: string): Promise<RunResult>;
  /** Ends a background process, by the id in its 'process-start' event. */
  stopProcess(id: number): Promise<void>;
  /** With a `mode`, the task goes on in that. */
  injectSteer(message: string, focus?: string, options?: MessageOptions): void;
  /** With a `mode` it is a task of its own. Without, it goes on under the same plan and check. */
  followUp(message: string, options?: FollowUpOptions): void;
  /** For a message that still waits, by the id in its 'queued' event. False if it is too late. */
  editQueued(id: string, message: string): Promise<boolean>;
  withdraw(id: string): Promise<boolean>;
  /** Ends the current run. The session stays usable. */
  abort(): void;
  /**
   * Puts the conversation and the draft back to just before a message, given by its event's `seq`. The workspace is not
   * touched. Returns the rewind's own `seq`: rewinding to that undoes it. That is a rewind too, so what it sets aside
   * can be brought back in the same way.
   */
  rewind(to: number): Promise<number>;
  /** A file or folder of the draft, to send along with a message. Rejects for one that is closed or no text. */
  attachmentOf(path: string): Promise<Attachment>;
  /** Has the model describe what has been accepted in these files, as a run. If it fails, the latest task stands in. */
  commitMessage(paths: string[]): Promise<string>;
  getSession(): { messages: Message[] };
  /** What the next request would hold, in order, with each part's layer and tokens. */
  getPrompt(): Promise<PromptPart[]>;
  /** JSON Lines, complete on disk when a run returns. */
  getEventLog(): { path: string };
  /** What has been accepted and how it came about, for a pull request. Rejects if the log is broken. */
  receipt(): Promise<Receipt>;
  /** Ends the session's agents and processes, and keeps what is stored. May be called twice. */
  dispose(): Promise<void>;
}
