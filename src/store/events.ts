/** The version of the stored format. Raise it, with a migration, when an event changes its meaning or shape. */
export const FORMAT_VERSION = 1;

export interface ToolCall {
  id: string;
  name: string;
  /** JSON text as the model sent it, which may be invalid. */
  arguments: string;
  /** The reply reached its token limit in this call, so it is never run, whatever the server made of the rest. */
  isCutOff?: true;
}

/** Tokens. Those read from a cache are part of `input`, and reasoning is part of `output`. */
export interface Usage {
  input: number;
  output: number;
  cached?: number;
}

/** What a request is for. Each role can have models of its own. */
export type Role = 'main' | 'summary';

/** What one request took. */
export interface Charge {
  role: Role;
  model: string;
  usage: Usage;
  /** Absent where the price is unknown. */
  costUsd?: number;
  /** The server gave no count, as for a reply that was cancelled. */
  isEstimate?: true;
}

/** The five layers of a prompt, in the order in which they are first sent. */
export type PromptLayer = 'system' | 'configuration' | 'context' | 'input' | 'lessons';

/** Why Tiller spoke up in the middle of a run. */
export type Correction = 'errors' | 'circle' | 'markup' | 'cut-off';

export type Warning =
  /** The server read far fewer tokens than were sent. */
  | { kind: 'prompt-cut'; model: string; sent: number; read: number }
  /** A budget cannot hold for a model without a price. */
  | { kind: 'no-price'; model: string };

/** Data that means something only to the provider that sent it, and goes back to no other. */
export interface Opaque {
  provider: string;
  data: Record<string, unknown>;
}

export interface QueuedMessage {
  id: string;
  kind: 'steer' | 'follow-up';
  message: string;
  focus?: string;
}

export type FileType = 'file' | 'executable' | 'link';

export interface StoredVersion {
  type: FileType;
  /** Its name in the content store. */
  content: string;
  permissions?: number;
}

/** Lines from `start` up to but not including `end`, counted from 0. */
export interface LineRange {
  start: number;
  end: number;
}

export interface StoredHunk {
  id: string;
  /** What the hunk covers: some lines, the executable bit, or the whole file. */
  scope: 'lines' | 'mode' | 'file';
  base: LineRange;
  draft: LineRange;
  /** Set while the user's own edit overlaps: a hash of what the hunk was written against. */
  conflict?: string;
}

/** The whole change of one path. It has none left if there are no hunks. */
export interface StoredChange {
  path: string;
  base?: StoredVersion;
  draft?: StoredVersion;
  hunks: StoredHunk[];
}

/** Hunks are pending in the draft, or on trial in the user's files. */
export type Layer = 'draft' | 'trial';
export type Decision = 'accept' | 'reject' | 'try' | 'keep' | 'take-back' | 'undo';

/** What one decision does to one path. */
export interface StoredEntry {
  batch: string;
  decision: Decision;
  /** For an undo, what it takes back. */
  undone?: Decision;
  path: string;
  steps: { layer: Layer; before: StoredChange; after: StoredChange }[];
  write?: { from?: StoredVersion; to?: StoredVersion };
  /** The empty folder of the user's that this put a file into. */
  filledFolder?: string;
  /** The lines that were turned down, for the model. */
  patch?: string;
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
  | { kind: 'exit'; end: CommandEnd; output: string };

export type CommandEnd =
  { kind: 'exited'; code: number } | { kind: 'timed-out'; seconds: number } | { kind: 'stopped' };

/** A call is `held` if a steer came between the model's making it and its start. */
export type ToolStatus = 'ok' | 'error' | 'denied' | 'skipped' | 'held';
/** The class of a call that failed. */
export type ToolFault = 'call' | 'path' | 'match' | 'denied' | 'refused' | 'system';
export type ApprovalAnswer = 'once' | 'always' | 'no';
export type Mode = 'quick' | 'normal';

/** Why a run paused or failed, for hosts that offer a remedy. */
export type Cause =
  | 'key'
  | 'unreachable'
  | 'not-found'
  | 'server'
  | 'request'
  | 'overflow'
  | 'turns'
  | 'budget'
  | 'stalled'
  | 'refused'
  | 'internal';
export type RunStatus = 'done' | 'paused' | 'aborted' | 'failed';
export type GoalStatus = 'achieved' | 'qualified' | 'blocked' | 'paused' | 'aborted' | 'failed';

/** What happened in a session. These are logged; everything else about a session is a fold over them. */
export type RecordedEvent =
  /** The session was created or opened again. */
  | { type: 'session'; runId: string; cwd: string }
  | { type: 'run-start'; mode?: Mode }
  | { type: 'run-end'; status: RunStatus; reason?: string; cause?: Cause }
  | { type: 'task'; message: string }
  /** A message waits, or one that was waiting under this id has been edited. */
  | { type: 'queued'; queued: QueuedMessage }
  | { type: 'withdrawn'; id: string }
  | { type: 'steer'; id: string; turn: number; message: string; focus?: string }
  | { type: 'follow-up'; id: string; message: string }
  | { type: 'returned'; messages: QueuedMessage[] }
  /** What follows the system rules in every request, until the next such event. */
  | { type: 'briefing'; configuration: string; context: string }
  /** Tiller's own words to the model. A note with a `topic` outdates the earlier ones on it, and outlasts a summary. */
  | {
      type: 'note';
      text: string;
      isNews?: boolean;
      /** It is mostly a command's output, and may be cut like a tool's. */
      isOutput?: true;
      layer?: PromptLayer;
      topic?: string;
      label?: string;
      correction?: Correction;
    }
  /** Tool output up to the event `upTo` is cut to `keep` characters. */
  | { type: 'pruned'; upTo: number; keep: number }
  /** This text stands in for the conversation up to the event `upTo`, except the user's words and notes with a topic. */
  | { type: 'summarised'; upTo: number; text: string; hasFailed?: true }
  | { type: 'request'; turn: number; digest: string }
  /** `next` is the model that is tried after the delay, if it is another. */
  | { type: 'retry'; reason: string; delayMs: number; next?: string }
  | {
      type: 'reply';
      text: string;
      calls: ToolCall[];
      cut?: boolean;
      model?: string;
      reasoning?: string;
      usage?: Usage;
      opaque?: Opaque;
    }
  | ({ type: 'charge' } & Charge)
  | { type: 'warning'; warning: Warning }
  | { type: 'tool-start'; callId: string; name: string; subject: string }
  | { type: 'approval'; callId: string; answer: ApprovalAnswer }
  | {
      type: 'tool-result';
      callId: string;
      name: string;
      status: ToolStatus;
      content: string;
      display?: ToolDisplay;
      fault?: ToolFault;
      /** The call waited for something, so the same result again is no sign of a circle. */
      isWait?: true;
      /** The second result of a held call. The model gets it inside that of `release`. */
      isReleased?: true;
    }
  | ({ type: 'change'; layer: Layer; followsWorkspace?: true } & StoredChange)
  /** A write to the user's files begins. The decision follows, or else 'not-written'. */
  | ({ type: 'writing' } & StoredEntry)
  | ({ type: 'decision' } & StoredEntry)
  | { type: 'not-written'; path: string }
  /** The user edited the draft by hand. */
  | { type: 'edited'; path: string }
  /** The conversation and the draft go on from just before the event numbered `to`. */
  | { type: 'rewind'; to: number }
  /** A manifest has been written to the workspace, and this command would install what it names. */
  | { type: 'install-due'; command: string }
  /** A command that the user runs in the real workspace, without the model's asking. */
  | { type: 'user-command-start'; command: string }
  | { type: 'user-command-end'; command: string; end: CommandEnd; output: string }
  | { type: 'process-start'; id: number; command: string }
  | { type: 'process-end'; id: number; end: CommandEnd }
  | { type: 'left-out'; paths: LeftOut[] }
  | { type: 'goal-start'; text: string; command: string; maxAttempts: number; timeoutMs: number; resumed: boolean }
  | { type: 'attempt'; attempt: number }
  | { type: 'check-start'; command: string }
  | { type: 'check'; passed: boolean; end: CommandEnd; failing?: number; output: string }
  | { type: 'goal-end'; status: GoalStatus; attempts: number; message: string };

/** Progress that only a live display needs. A recorded event with the whole of it follows. */
export type LiveEvent =
  | { type: 'text'; text: string }
  | { type: 'reasoning'; text: string }
  | { type: 'summarising' }
  /** The output so far of the command or check that is running. */
  | { type: 'output'; output: string }
  | { type: 'copying'; done: number; total: number };

export type LoggedEvent = RecordedEvent & { v: number; seq: number; at: string; hash: string };
export type SessionEvent = LoggedEvent | LiveEvent;

/** How the parts of a session tell what they do. */
export interface Events {
  record(event: RecordedEvent): void;
  show(event: LiveEvent): void;
}
