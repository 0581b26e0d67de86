import type { PreviewState } from '../preview.js';
import type { OpenQuestion } from '../questions.js';
import type { AgentEvent } from './agents.js';
import type { Attached, Attachment, Image } from './attachments.js';
import type { ChangeLayer, StoredChange, StoredDecision, WorkspaceFollowing } from './changes.js';
import type { CodeErrorEvent } from './code-errors.js';
import type { ExternalAgentEvent } from './external.js';
import type { LearningEvent } from './learning.js';
import type { GuardEvent, Refusals } from './permissions.js';
import type { Plan } from './plan.js';
import type { RemovedWork } from './removed-work.js';
import type { RequestFailure } from './request-failure.js';
import type { CheckScope, Evidence, NeededHunks } from './verdicts.js';

/** The version of the stored format. Raise it, with a migration, when an event changes its meaning or shape. */
export const FORMAT_VERSION = 2;

export interface ToolCall {
  id: string;
  name: string;
  /** JSON text as the model sent it, which may be invalid. */
  arguments: string;
  /** The reply reached its token limit in this call, so it is never run, whatever the server made of the rest. */
  isCutOff?: true;
}

/** Token counts. Cached tokens are part of `input`, and reasoning is part of `output`. */
export interface Usage {
  input: number;
  output: number;
  /** The parts of the input that were read from the server's cache, and written to it. */
  cached?: number;
  cacheWritten?: number;
}

/** What a request is for. Each role can have models of its own. */
export type ModelRole = 'main' | 'summary' | 'review';

/** The tokens and cost of one request. */
export interface Charge {
  role: ModelRole;
  model: string;
  usage: Usage;
  /** Absent where the price is unknown. */
  costUsd?: number;
  /** The server gave no count, as for a reply that was cancelled. */
  isEstimate?: true;
  /** The time until the first token. */
  latencyMs?: number | undefined;
}

/** The five layers of a prompt, in the order in which they are first sent. */
export type PromptLayer = 'system' | 'configuration' | 'context' | 'input' | 'lessons';

/** Why Tiller corrected the model during a run. */
export type Correction = 'errors' | 'circle' | 'markup' | 'cut-off';

export type Warning =
  /** The server read far fewer tokens than were sent. */
  | { kind: 'prompt-cut'; model: string; sent: number; read: number }
  /** A budget cannot hold for a model without a price. */
  | { kind: 'no-price'; model: string }
  /** The model takes no images, so it got the conversation without them. */
  | { kind: 'no-images'; model: string }
  /** A file of MCP servers has an error, so some servers are left out. */
  | { kind: 'mcp-file'; message: string }
  /** An MCP server failed to start. The message says why. */
  | { kind: 'mcp-start'; server: string; message: string }
  /** A language server has failed or is slow, so errors may go unseen. The message says how. */
  | { kind: 'language-server'; message: string }
  /** The model has started a server, and there is no browser to open it with. */
  | { kind: 'no-browser'; message: string }
  /** An external agent starts without a sandbox. */
  | { kind: 'agent-unsandboxed'; agent: string }
  /** Something about an external agent that does not end its work. */
  | { kind: 'agent'; agent: string; message: string }
  /** A role's file has an error. */
  | { kind: 'role-file'; message: string }
  /** Some of the session's stored content is damaged or missing. The message says what that costs. */
  | { kind: 'damaged-content'; message: string }
  /** Something that a policy says has no effect. */
  | { kind: 'idle-policy'; message: string };

/** Data that means something only to the provider that sent it, and goes back to no other. */
export interface ProviderData {
  provider: string;
  data: Record<string, unknown>;
}

export interface QueuedMessage extends Attached {
  id: string;
  kind: 'steer' | 'follow-up';
  message: string;
  focus?: string;
  /** For a steer, the mode in which the task continues. A follow-up with a mode is a new task. */
  mode?: Mode;
  /** The mode was inferred from the words, and not chosen by the user. */
  isModeInferred?: boolean | undefined;
}

/** An ignored path that is too large for a replica. A build folder starts empty; data is missing, or read-only. */
export interface LeftOut {
  path: string;
  bytes: number;
  kind: 'build' | 'data';
}

/** What a tool's result looks like to the user, as opposed to the model. */
export type ToolDisplay =
  | { kind: 'count'; count: number }
  | { kind: 'diff'; added: number; removed: number; patch: string }
  /** `hasWarning`: the output ends with a note that the user must see, as on changes that were dropped. */
  | { kind: 'exit'; end: CommandEnd; output: string; hasWarning?: true | undefined };

export type CommandEnd =
  | { kind: 'exited'; code: number }
  | { kind: 'timed-out'; seconds: number }
  | { kind: 'stopped' };

/** A call is `held` if a steer arrived before it started, and `gated` if it must wait for a plan or a repair. */
export type ToolStatus = 'ok' | 'error' | 'denied' | 'skipped' | 'held' | 'gated';
/** The class of a call that failed. */
export type ToolErrorKind = 'call' | 'path' | 'match' | 'denied' | 'refused' | 'system';
export type Mode = 'quick' | 'normal';
export type Phase = 'discuss' | 'plan' | 'execute' | 'verify' | 'done';

export interface Goal {
  text: string;
  /** The check. It is fixed for the goal's life. It is empty for a plan that has none. */
  command: string;
  maxAttempts: number;
  timeoutMs: number;
  /** Whether the goal asks only that there are no new failures. */
  allowsOldFailures?: boolean | undefined;
  /** The check gets no network, and does not ask for it. */
  isOffline?: boolean | undefined;
  /** The project's own tests, if the model chose the command unseen and it does not run them. */
  leavesOut?: string | undefined;
  /** Absent for a goal that the user set. */
  origin?: 'plan' | 'model' | undefined;
  /** The goal continues the previous task, and its verdict covers that task's work too. */
  continuesTask?: boolean | undefined;
}

/** Why a run paused or failed, for hosts that offer a remedy. */
export type Cause =
  | 'key'
  | 'unreachable'
  | 'not-found'
  | 'server'
  | 'request'
  | 'quota'
  | 'overflow'
  | 'turns'
  | 'budget'
  /** The run has cost what the policy allows. */
  | 'cap'
  /** A file or setting of the policy has an error. */
  | 'policy'
  | 'stalled'
  /** The external agent is not installed, is not signed in, or has crashed, hung or broken the protocol. */
  | 'agent-missing'
  | 'agent-sign-in'
  | 'agent-failed'
  /** No command is known that decides the goal. */
  | 'no-check'
  /** The check cannot start. */
  | 'set-up'
  /** An old failure stops the check before its tests. */
  | 'not-run'
  /** The check still fails, and the attempts are used up or the model says that it cannot be made to pass. */
  | 'blocked'
  /** The check passes, but there are findings against the work. */
  | 'qualified'
  | 'refused'
  | 'internal';
export type RunStatus = 'done' | 'paused' | 'aborted' | 'failed';
export type GoalStatus = 'achieved' | 'qualified' | 'blocked' | 'paused' | 'aborted' | 'failed';

/** What happened in a session. These are logged; everything else about a session is a fold over them. */
export type RecordedEvent =
  /** The session was created or opened again. */
  | { type: 'session'; runId: string; cwd: string }
  /** When the session was opened, its log did not end with the head that was stored separately. */
  | { type: 'log-gap'; expected?: { seq: number; hash: string } }
  | { type: 'run-start'; mode?: Mode }
  /** `isInterrupted`: the session was closed or killed, as opposed to the user's stopping the run. */
  | { type: 'run-end'; status: RunStatus; reason?: string; cause?: Cause; isInterrupted?: true }
  /** `via` names the sub-agents that get the task before the main agent. */
  | { type: 'task'; message: string; check?: string; via?: 'compare' | 'explore' | 'plan' }
  /** The attachments of the preceding message or goal. */
  | { type: 'attached'; attachments: Attachment[] }
  /** A message is queued, or the queued message with this id was edited. */
  | { type: 'queued'; queued: QueuedMessage }
  | { type: 'withdrawn'; id: string }
  | { type: 'steer'; id: string; turn: number; message: string; focus?: string; mode?: Mode }
  | { type: 'follow-up'; id: string; message: string; mode?: Mode }
  | { type: 'returned'; messages: QueuedMessage[]; isUnreported?: true | undefined }
  /** What follows the system rules in every request, until the next such event. */
  | { type: 'briefing'; configuration: string; context: string }
  /** Tiller's own words to the model. A note with a `topic` outdates the earlier ones on it, and outlasts a summary. */
  | {
      type: 'note';
      text: string;
      isNews?: boolean;
      /** The note is mostly a command's output, and may be cut like a tool's result. */
      isOutput?: true;
      layer?: PromptLayer;
      topic?: string;
      label?: string;
      correction?: Correction;
    }
  /** The user has asked for a compaction, which is all that this run does. */
  | { type: 'compact'; focus?: string | undefined }
  /** Tool output up to the event `upTo` is cut to `keep` characters. */
  | { type: 'pruned'; upTo: number; keep: number }
  /** The images in tools' results up to the event `upTo` are left out. */
  | { type: 'images-dropped'; upTo: number }
  /** This text stands in for the conversation up to the event `upTo`, except the user's words and notes with a topic. */
  | {
      type: 'summarised';
      upTo: number;
      text: string;
      hasFailed?: true;
      /** How many characters of the user's answers and other replies stay too. Default: none. */
      roomForReplies?: number;
      /** If the user asked for it, an estimate of what is left. */
      tokens?: number;
    }
  /** `tokens` and `window` are estimates. A window may be unknown. */
  | { type: 'request'; turn: number; digest: string; tokens?: number; window?: number }
  | { type: 'aside'; role: ModelRole; digest: string }
  /** `next` is the model that is tried after the delay, if the model changes. */
  | { type: 'retry'; reason: string; delayMs: number; next?: string; failure?: RequestFailure }
  | {
      type: 'reply';
      text: string;
      calls: ToolCall[];
      cut?: boolean;
      model?: string;
      reasoning?: string;
      usage?: Usage;
      opaque?: ProviderData;
      /** An external agent wrote it. Its calls are not listed here. */
      isExternal?: true;
    }
  | ({ type: 'charge' } & Charge)
  | { type: 'warning'; warning: Warning }
  | { type: 'tool-start'; callId: string; name: string; subject: string; paths?: string[] | undefined }
  | GuardEvent
  | AgentEvent
  /** An event of a sub-agent's own log. The main agent's conversation does not hold it. */
  | { type: 'agent-step'; id: string; event: RecordedEvent }
  | LearningEvent
  | CodeErrorEvent
  | ExternalAgentEvent
  | {
      type: 'tool-result';
      callId: string;
      name: string;
      status: ToolStatus;
      content: string;
      images?: Image[] | undefined;
      display?: ToolDisplay;
      fault?: ToolErrorKind;
      /** The call waited for something, so a repeated result does not mean that the model is stuck. */
      isWait?: true;
      /** The second result of a held call. The model gets it inside the result of `release`. */
      isReleased?: true;
      /** Present for the call of an external agent, which no reply lists. */
      external?: { subject: string };
    }
  | ({ type: 'change'; layer: ChangeLayer; followsWorkspace?: true } & WorkspaceFollowing & StoredChange)
  | ({ type: 'work-removed' } & RemovedWork)
  /** A write to the user's files begins. The decision follows, or else 'not-written'. */
  | ({ type: 'writing' } & StoredDecision)
  | ({ type: 'decision' } & StoredDecision)
  | { type: 'not-written'; path: string }
  /** What decisions wrote into an editor's copy of this file is on the disk now. */
  | { type: 'saved'; path: string }
  /** The user edited the draft by hand. */
  | { type: 'edited'; path: string }
  /** The conversation and the draft go on from just before the event numbered `to`. */
  | { type: 'rewind'; to: number }
  /** A manifest has been written to the workspace, and this command would install what it names. */
  | { type: 'install-due'; command: string }
  /** The user dismissed an offered install, named by its command, or a watch that has ended. */
  | { type: 'dismissed'; what: 'install' | 'watch'; id: string }
  /** A command that the user runs in the real workspace, without the model's asking. */
  | { type: 'user-command-start'; command: string }
  | { type: 'user-command-end'; command: string; end: CommandEnd; output: string }
  | { type: 'process-start'; id: number; command: string }
  | { type: 'process-end'; id: number; end: CommandEnd }
  | { type: 'left-out'; paths: LeftOut[] }
  /** `quick` is set when a task of the user's enters quick mode, and says how it came to that mode. */
  | { type: 'phase'; phase: Phase; quick?: 'inferred' | 'chosen' | undefined }
  /** A plan is put to the user. */
  | ({ type: 'plan-proposed' } & Plan)
  /** The user approved a plan by typing these words. The event 'plan' follows. */
  | { type: 'plan-agreed'; text: string }
  /** The plan as the user left it. `feedback` is what they sent it back with. */
  | ({
      type: 'plan';
      answer: 'approved' | 'automatic' | 'sent-back';
      feedback?: string;
      isEdited?: true;
      declinedCheck?: string;
      /** The user changed the check. */
      isUsersCheck?: true;
      /** The model made none: its first change stands for a plan of one step. */
      isImplicit?: true;
      leavesOut?: Goal['leavesOut'];
    } & Plan)
  /** The model's own report of its progress. */
  | { type: 'checklist'; steps: string[]; done: number; isExternal?: true }
  | { type: 'answer'; question: string; answer: string }
  | ({ type: 'goal-start'; resumed: boolean } & Goal)
  /** `failing` names the tests to fix, and `content` identifies the files on which they failed. */
  | { type: 'attempt'; attempt: number; failing?: string[]; content?: string }
  /** The model is told why its work does not count as it is. */
  | { type: 'sent-back'; reason: 'failure' | 'findings'; objections: string[] }
  /** The user was asked whether `joined`, which builds first, should take the place of a check. */
  | { type: 'build-step'; command: string; joined: string; isJoined: boolean }
  /** A background check runs while the model works. */
  | { type: 'check-start'; command: string; scope?: CheckScope; isBackground?: true | undefined }
  | {
      type: 'check';
      passed: boolean;
      end: CommandEnd;
      failing?: number;
      output: string;
      scope?: CheckScope;
      /** The same for two runs of one command on the same files. */
      key?: string;
      /** JSON text, so that a long one goes to the content store. */
      report?: string;
      /** All the output of a failure that names no test, if `output` lacks its middle. */
      whole?: string | undefined;
      /** The ignored files and folders that the check wrote. */
      built?: string[];
      /** The installs that the checked files need, and that did not run. */
      missedInstalls?: string[];
      refusals?: Refusals | undefined;
      /** Built programs that name the user's real folder, and that the check did not rebuild. */
      unmapped?: string[] | undefined;
      isBackground?: true | undefined;
      ms?: number;
    }
  | { type: 'verdict'; evidence: Evidence }
  | ({ type: 'need' } & NeededHunks)
  /** The user abandoned a blocked goal. */
  | { type: 'goal-left' }
  /** `impasse` is the model's reason why the goal cannot be reached honestly. */
  | { type: 'goal-end'; status: GoalStatus; attempts: number; message: string; impasse?: string | undefined };

/** Progress that only a live display needs. A recorded event with the whole of it follows. */
export type LiveEvent =
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  /** A piece of the reply came at `heardAt`. This time, like each `since`, is in milliseconds since 1970. */
  | { type: 'replying'; part: 'words' | 'call'; heardAt: number }
  | { type: 'summarising'; since: number }
  /** A side request for an opinion or a check is under way. */
  | { type: 'consulting'; since: number }
  /** A verdict waits for the run without the task's work, which began while the model worked. */
  | { type: 'awaiting-baseline'; since: number }
  /** The model has answered, and a language server has yet to say which errors its work has caused. */
  | { type: 'awaiting-errors'; since: number }
  /** A language server takes a while to find the draft's errors, or is done. */
  | { type: 'finding-errors'; isFinding: boolean }
  /** The check's result on the draft. The verdict follows after the runs that it is compared with. */
  | { type: 'first-result'; passed: boolean; summary: string }
  /** The search for needed hunks is in this run, of at most so many. */
  | { type: 'narrowing'; run: number; maxRuns: number }
  /** The output so far of the command or check that is running. `callId` tells calls apart that run side by side. */
  | { type: 'output'; output: string; callId?: string }
  /** How full an external agent's window is. */
  | { type: 'context'; tokens: number; window: number }
  | { type: 'copying'; done: number; total?: number }
  | { type: 'preview'; preview: PreviewState | undefined }
  | { type: 'agent-progress'; id: string; event: LiveEvent }
  /** Only for a host that lists the question's kind in `SessionConfig.questions`. */
  | ({ type: 'question' } & OpenQuestion)
  | { type: 'question-closed' }
  /** The run is over, and the log could not take its end. */
  | { type: 'run-lost' };

/** `by` is 'model', 'tiller', or 'user:' and a name. */
export type LoggedEvent = RecordedEvent & { v: number; seq: number; at: string; by?: string; hash: string };
export type SessionEvent = LoggedEvent | LiveEvent;
export type EventOf<Type> = Extract<RecordedEvent, { type: Type }>;

/** Whether the user's next piece of work begins here: a task, a goal of their own, or a fix that they take. */
export function beginsTask(event: RecordedEvent): boolean {
  if (event.type === 'goal-start') return !event.origin && !event.resumed && !event.continuesTask;
  if (event.type === 'offer-closed') return event.answer === 'taken';
  return event.type === 'task' || (event.type === 'follow-up' && event.mode !== undefined);
}

/** Whether the conversation can be rewound to just before this event: a message of the user's, or a rewind. */
export function isRewindPoint(event: RecordedEvent): boolean {
  return event.type === 'goal-start' ? !event.origin : ['task', 'steer', 'follow-up', 'rewind'].includes(event.type);
}

/** Call this right after the event of the message to which the attachments belong. */
export function recordAttached({ attachments = [] }: Attached, events: Events): void {
  if (attachments.length > 0) events.record({ type: 'attached', attachments });
}

/** Where a session's parts send events. `record` logs an event, and `show` only displays it. */
export interface Events {
  record(event: RecordedEvent): void;
  show(event: LiveEvent): void;
}
