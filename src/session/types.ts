import type { ChangeManager } from '../draft/change-manager.js';
import type { Workspace } from '../draft/workspace.js';
import type { GoalOptions } from '../goal/choose-goal.js';
import type { Guard, SecurityConfig } from '../guard/guard.js';
import type { Steering } from '../loop/inbox.js';
import type { PromptSources } from '../loop/prompt/briefer.js';
import type { PromptPart } from '../loop/prompt/layers.js';
import type { Spending } from '../loop/spending.js';
import type { SteerSource } from '../loop/steer-source.js';
import type { Message } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import type { Cause, GoalStatus, LoggedEvent, Mode, QueuedMessage, RunStatus, SessionEvent } from '../store/events.js';
import type { Approve, ApproveHandoff } from '../tools/approvals.js';
import type { ToolExecution, ToolHook } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';

/** `maxIterations`, `toolExecution` and `steering` are read when needed, so a host may change them at any time. */
export interface SessionConfig extends PromptSources {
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
  security?: SecurityConfig;
  /** Absent, the answer is no. */
  approve?: Approve;
  /** For a command in the real workspace. Absent, the answer is no. */
  approveHandoff?: ApproveHandoff;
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
  cause?: Cause;
  spending: Spending;
  unsent: QueuedMessage[];
}

/** One conversation with its draft. It does one run or goal at a time. Model and tool failures are results. */
export interface AgentSession {
  readonly runId: string;
  readonly steer: SteerSource;
  readonly changes: ChangeManager;
  /** Goes on from earlier runs. */
  run(task: string, options?: { mode?: Mode }): Promise<RunResult>;
  /** Takes up a run that paused, failed or was stopped, without a new message. */
  goOn(): Promise<RunResult>;
  /** With no text, resumes the latest goal. */
  goal(text?: string, options?: GoalOptions): Promise<GoalResult>;
  /** Runs a command of the user's own in the real workspace, as a run. The model is told of it with its next request. */
  runInWorkspace(command: string): Promise<RunResult>;
  /** Ends a background process, by the id in its 'process-start' event. */
  stopProcess(id: number): Promise<void>;
  injectSteer(message: string, focus?: string): void;
  followUp(message: string): void;
  /** For a message that still waits, by the id in its 'queued' event. False if it is too late. */
  editQueued(id: string, message: string): Promise<boolean>;
  withdraw(id: string): Promise<boolean>;
  /** Ends the current run. The session stays usable. */
  abort(): void;
  /**
   * Puts the conversation and the draft back to just before a message, given by its event's `seq`. The workspace is not
   * touched. Returns the rewind's own `seq`: rewinding to that undoes it.
   */
  rewind(to: number): Promise<number>;
  getSession(): { messages: Message[] };
  /** What the next request would hold, in order, with each part's layer and tokens. */
  getPrompt(): Promise<PromptPart[]>;
  /** JSON Lines, complete on disk when a run returns. */
  getEventLog(): { path: string };
  /** Ends the session's processes and keeps what is stored. May be called twice. */
  dispose(): Promise<void>;
}
