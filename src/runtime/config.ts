import type { Workspace } from '../draft/files/workspace.js';
import type { Guard } from '../guard/guard.js';
import type { SecurityConfig } from '../guard/policy-file.js';
import type { EventSinks } from '../loop/agent-log.js';
import type { Steering } from '../loop/inbox.js';
import type { PromptSources } from '../loop/prompt/prompt-builder.js';
import type { SteerSource } from '../loop/steer-source.js';
import type { ModelRouter } from '../model/router.js';
import type { GoalOptions } from '../protocol/commands.js';
import type { UserPrompts } from '../tools/approvals.js';
import type { ToolExecution, ToolHook } from '../tools/pipeline.js';
import type { ToolRegistry } from '../tools/tool.js';
import type { SomeAnswerThresholds } from '../verify/answer-verdict.js';
import type { KeepWaiting } from '../verify/check/check.js';
import type { Thresholds } from '../verify/verdict.js';

export type AutoApprovePlans = 'always' | 'one-step' | 'never';

/** For every check of a session, also those of plans. */
export interface GoalSettings extends Pick<GoalOptions, 'maxAttempts' | 'timeoutMs'> {
  /** A check that takes this long reruns its failing tests first, and is not run a second time to confirm a proof. */
  slowMs?: number;
}

/** A program that speaks the Agent Client Protocol on its standard input and output. */
export interface ExternalAgent {
  command: string;
  args?: string[] | undefined;
  /** Variables for it, which get no stand-ins. */
  env?: Record<string, string> | undefined;
  /** Default: that of an agent which Tiller knows, or else the command's. */
  name?: string | undefined;
  /** The hosts of its model, besides those that Tiller knows of. */
  hosts?: string[] | undefined;
  /** For an agent that Tiller does not know: the folder of its settings, with the names of its sign-in files and history folders. */
  folder?: { path: string; signIn?: string[] | undefined; history?: string[] | undefined } | undefined;
  /** The values that its options start with, such as its model, by their ids. */
  options?: Record<string, string> | undefined;
  /** How long it may say nothing. While one of its calls runs, it has six times as long. Default: 10 minutes. */
  timeoutMs?: number | undefined;
}

/**
 * A host may change `agent`, `rivalAgents`, `maxIterations`, `toolExecution`, `steering`, `goal`, `autoApprovePlans`, `replicaBudgetBytes`,
 * `security`, `env`, `answerThresholds` and `lessonTokens` at any time.
 */
export interface AgentConfig extends PromptSources, UserPrompts, EventSinks {
  cwd: string;
  router: ModelRouter;
  /** Does the work in place of Tiller's own loop. */
  agent?: ExternalAgent | undefined;
  /** Further agents, which only take part in comparisons. */
  rivalAgents?: ExternalAgent[] | undefined;
  /** For logs, change sets and replicas. Default: `TILLER_HOME`, else `~/.tiller`. Never inside the workspace. */
  home?: string;
  /** For files without a byte order mark. Default: 'utf8'. */
  encoding?: string;
  /** The path of the Python interpreter that the user has selected. Default: Tiller finds the project's environment. */
  python?: () => string | undefined;
  /** Variables for commands, over those of this process. Null removes one. */
  env?: Record<string, string | null>;
  /** Model turns before a run pauses. Default: 50. */
  maxIterations?: number;
  /** Default: 'parallel'. */
  toolExecution?: ToolExecution;
  steering?: Steering;
  /** Counts as the user's layer of the policy. */
  security?: SecurityConfig;
  /** One more administrator's layer, besides the system's. */
  policyFile?: string;
  /** The name in the log. Default: that of the account. */
  user?: string;
  /**
   * For a host that shows `state.question` and answers with a command, in the place of the callbacks that ask the user.
   * 'approvals' is for all of them but `keepWaiting`.
   */
  questions?: 'approvals' | 'all' | undefined;
  /** Default: 'never'. */
  autoApprovePlans?: AutoApprovePlans;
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
  /** Told of each change to the draft. `content` is undefined for a file that is gone from it. */
  stageChange?: (path: string, content: Uint8Array | undefined) => void;
}
