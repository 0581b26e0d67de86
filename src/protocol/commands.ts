// What a host can tell a session to do.
import type { Attached } from './events/attachments.js';
import type { Mode } from './events/events.js';
import type { PlanEdit } from './events/plan.js';
import type { PreviewOptions } from './preview.js';
import type { Answer } from './questions.js';

export interface MessageOptions extends Attached {
  mode?: Mode | undefined;
}

export interface FollowUpOptions extends Attached {
  /** With 'auto' the mode is inferred from the words. */
  mode?: Mode | 'auto' | undefined;
}

export interface TaskOptions extends MessageOptions {
  check?: string | undefined;
}

export interface SendOptions extends MessageOptions {
  /** What the message becomes during a run, unless it answers a question. Default: 'steer'. */
  whileRunning?: 'steer' | 'follow-up';
  /** For the task that the message may start. `mode` changes the mode of a running task too. Default: 'auto'. */
  defaultMode?: Mode | 'auto';
  focus?: string | undefined;
  /** The user's unsent edit of the plan that waits for an answer. */
  planEdit?: PlanEdit | undefined;
}

export interface GoalOptions {
  command?: string;
  /** Repair attempts. For a goal that is resumed, how many more. */
  maxAttempts?: number;
  /** For each run of the check. */
  timeoutMs?: number;
  /** Tests that fail without the changes too do not block the goal. */
  allowsOldFailures?: boolean;
  /** The check gets no network, and does not ask for it. */
  isOffline?: boolean;
  /** Goes on with the latest task's work and judges that work too, as to repair what it broke. */
  continuesTask?: boolean;
}

export interface CheckOptions extends Pick<GoalOptions, 'timeoutMs' | 'isOffline'> {
  command: string;
}

export interface VerifyOptions extends CheckOptions {
  /** Default: all. */
  hunks?: string[];
  /** Tests that fail without the hunks too then give the level 'unproven', and not 'rejected'. */
  allowsOldFailures?: boolean;
}

/** Without a `command`, only the structure and a blind review rank the attempts. */
export interface CompareOptions extends Partial<Omit<VerifyOptions, 'hunks'>>, Attached {
  /** The names of models and of external agents. Default: the session's agents, and the router's providers and comparison models. */
  models?: string[] | undefined;
  /** In all, and at most 8. The models take turns. Default: one for each model, or 3 if there is only one model. */
  attempts?: number | undefined;
  /** For each attempt's work. Default: 10 minutes. */
  attemptTimeoutMs?: number | undefined;
}

export interface ExploreOptions extends Attached {
  problems?: { path: string; line: number; message: string }[];
}

/** Most commands have a method of `AgentSession`, which documents them. */
export type Command =
  /** The session decides whether the text is a task, a steer, a follow-up or an answer. */
  | ({ type: 'send'; text: string } & SendOptions)
  | ({ type: 'steer'; text: string; focus?: string | undefined } & MessageOptions)
  | ({ type: 'follow-up'; text: string } & FollowUpOptions)
  /** Without a text, the message is withdrawn. It keeps its mode and its attachments unless others are given. */
  | ({ type: 'edit-queued'; id: string; text?: string | undefined } & MessageOptions)
  /** A held message is not delivered, and its run waits for it. An 'edit-queued' ends the hold too. */
  | { type: 'hold-queued'; id: string; isHeld: boolean }
  /** Queues the messages of `SessionState.unreported` again, for the run that is about to start. */
  | { type: 'requeue' }
  | { type: 'answer'; id: string; answer: Answer }
  | { type: 'stop' }
  | { type: 'rewind'; to: number }
  /** Replaces the model's steps so far with a summary. `focus` says what the summary should keep. */
  | { type: 'compact'; focus?: string | undefined }
  /** Takes an offered install, by its command, or an ended watch, by its id, out of the state. */
  | { type: 'dismiss'; what: 'install' | 'watch'; id: string }
  | ({ type: 'task'; text: string } & TaskOptions)
  | ({ type: 'goal'; text?: string | undefined } & GoalOptions & Attached)
  | ({ type: 'continue' } & Pick<GoalOptions, 'maxAttempts' | 'timeoutMs'>)
  /** Like 'continue', but the text steers unfinished work and is a new task after finished work. */
  | { type: 'resume'; text?: string | undefined; maxAttempts?: number | undefined }
  | { type: 'abandon-goal' }
  | ({ type: 'verify' } & VerifyOptions)
  | ({ type: 'needed-hunks' } & CheckOptions)
  | ({ type: 'compare'; text: string } & CompareOptions)
  | ({ type: 'explore'; text: string } & ExploreOptions)
  | ({ type: 'plan'; text: string } & Attached)
  | { type: 'improve-answer'; text?: string | undefined }
  /** Asks again about what the user declined to trust: an MCP server by its name, or the workspace's policy by its file. */
  | { type: 'review-trust'; name: string }
  /** Chooses a value for one of the options in `SessionState.agentOffer`. The agent gets it with its next prompt. */
  | { type: 'set-agent-option'; id: string; value: string }
  | { type: 'run-in-workspace'; command: string }
  | { type: 'stop-process'; id: number }
  /** Serves the draft's app to the user. */
  | ({ type: 'open-preview' } & PreviewOptions)
  /** Also stops the server, if the preview started it. */
  | { type: 'close-preview' }
  /** The user has changed this file, on disk or in an editor. A preview and the draft's errors then follow. */
  | { type: 'file-changed'; path: string };

export type CommandOf<Type extends Command['type']> = Extract<Command, { type: Type }>;
