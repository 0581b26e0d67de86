import type { CompareResult, ImproveResult } from '../agents/runs.js';
import type { Agents } from '../agents/session-agents.js';
import type { ChangeManager } from '../draft/review/change-manager.js';
import type { GoalResult } from '../goal/runs.js';
import type { LanguageSettings } from '../languages/catalog.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { SteerSource } from '../loop/steer-source.js';
import type { McpSettings } from '../mcp/servers.js';
import type { Memory } from '../memory/session-memory.js';
import type { Message } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import type {
  CheckOptions,
  Command,
  CompareOptions,
  ExploreOptions,
  FollowUpOptions,
  GoalOptions,
  MessageOptions,
  TaskOptions,
  VerifyOptions,
} from '../protocol/commands.js';
import type { Attached, Attachment } from '../protocol/events/attachments.js';
import type { LoggedEvent, SessionEvent } from '../protocol/events/events.js';
import type { Plan } from '../protocol/events/plan.js';
import type { Finding } from '../protocol/events/verdicts.js';
import type { PreviewState } from '../protocol/preview.js';
import type { SessionState } from '../protocol/state/state.js';
import type { ToolLabel } from '../protocol/tool-label.js';
import type { AgentConfig } from '../runtime/config.js';
import type { RunResult } from '../runtime/runner.js';
import type { Thresholds, Verdict } from '../verify/verdict.js';
import type { BrowserSettings } from '../web/find-browser.js';
import type { Receipt } from './receipt.js';
import type { UnattendedOptions } from './unattended.js';

export interface SessionConfig extends Omit<AgentConfig, 'router'>, McpSettings, LanguageSettings, BrowserSettings {
  /** Optional with `agent`. */
  router?: ModelRouter | undefined;
}

/** What each command returns. A command that returns no promise has taken effect when `dispatch` returns. */
export interface CommandResults {
  send: Promise<Sent>;
  steer: undefined;
  'follow-up': undefined;
  /** False if the message no longer waits. */
  'edit-queued': Promise<boolean>;
  'hold-queued': undefined;
  requeue: undefined;
  /** False if that question is not open. */
  answer: boolean;
  /** Resolves when the run is over. */
  stop: Promise<void>;
  rewind: Promise<number>;
  compact: Promise<RunResult>;
  dismiss: undefined;
  task: Promise<RunResult>;
  goal: Promise<GoalResult>;
  continue: Promise<RunResult>;
  resume: Promise<RunResult | GoalResult>;
  'abandon-goal': undefined;
  verify: Promise<Verdict>;
  'needed-hunks': Promise<string[]>;
  compare: Promise<CompareResult>;
  explore: Promise<RunResult>;
  plan: Promise<RunResult>;
  'improve-answer': Promise<ImproveResult>;
  'review-trust': Promise<'trusted' | 'declined' | 'trusted-already'>;
  'set-agent-option': undefined;
  'run-in-workspace': Promise<RunResult>;
  'stop-process': Promise<void>;
  /** Undefined if no server runs and no command is known to start one. */
  'open-preview': Promise<PreviewState | undefined>;
  'close-preview': Promise<void>;
  'file-changed': undefined;
}

export interface Sent {
  as: 'task' | 'steer' | 'follow-up' | 'answer' | 'continue';
  /** False if the run ended before the log had the message. */
  isLogged: boolean;
  /** Present if the message started a run. */
  finished?: Promise<RunResult>;
}

/** Commands go in, and state comes out. */
export interface Dispatcher {
  readonly state: SessionState;
  dispatch<C extends Command>(command: C): CommandResults[C['type']];
  /** Resolves to whether an event of one of these types is logged after `since`, before the current run is over. */
  whenLogged(types: LoggedEvent['type'][], options?: Attached & { since?: number }): Promise<boolean>;
}

/** One conversation with its draft. It does one run or goal at a time. Model and tool failures are results. */
export interface AgentSession extends Dispatcher {
  readonly runId: string;
  readonly steer: SteerSource;
  readonly changes: ChangeManager;
  readonly agents: Agents;
  readonly memory: Memory;
  /** The listener hears of every later event, once `state` has it. Returns what ends the subscription. */
  subscribe(listener: (event: SessionEvent) => void): () => void;
  /** The logged events so far, rewound ones too. */
  events(): readonly LoggedEvent[];
  /** How the calls of this session's tools are shown, by the tools' names. */
  toolLabels(): Record<string, ToolLabel>;
  /** Goes on from earlier runs. `mode` defaults to `inferMode(task)`, and code is then checked in either. A `check` verifies the work in either mode. */
  run(task: string, options?: TaskOptions): Promise<RunResult>;
  /** Continues a task or goal that paused, failed or was stopped. For a goal, `maxAttempts` is how many more. */
  goOn(options?: Pick<GoalOptions, 'maxAttempts' | 'timeoutMs'>): Promise<RunResult>;
  /** The plan that has no answer yet. If the session was closed or killed over it, `goOn` asks again without the model. */
  waitingPlan(): Plan | undefined;
  /** With no text, resumes the latest goal. */
  goal(text?: string, options?: GoalOptions & Attached): Promise<GoalResult>;
  /** Gives a task to several attempts in quick mode, each in its own draft, and stages the best. */
  compare(task: string, options?: CompareOptions): Promise<CompareResult>;
  /** Looks for what is worth doing, and changes nothing. A 'proposals' event has the goals. */
  explore(request?: string, options?: ExploreOptions): Promise<RunResult>;
  /** A task in normal mode, whose plan other agents draft from what they find. */
  plan(task: string, options?: Attached): Promise<RunResult>;
  /** Has the last answer written anew, and says whether the new one is better. */
  improveAnswer(request?: string): Promise<ImproveResult>;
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
  /** Copies the workspace for commands at a low priority, as while the user types. It is never required, and never rejects. */
  warmUp(options?: { forCheck?: boolean }): Promise<void>;
  /** Whether the model has made a commit, a branch or a stash in its replica. These end with the session. */
  holdsCommits(): Promise<boolean>;
  getThresholds(): Thresholds;
  updateThresholds(some: Partial<Thresholds>): void;
  /** Runs a command of the user's own in the real workspace, as a run. The model is told of it with its next request. */
  runInWorkspace(command: string): Promise<RunResult>;
  /** Ends a background process, by the id in its 'process-start' event. */
  stopProcess(id: number): Promise<void>;
  /** The command that starts the project's dev server, as the draft defines it. */
  devServerCommand(): Promise<string | undefined>;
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
  /** A file or folder of the draft, to send along with a message. Rejects for a secret path, and for a file that is not text. */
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
