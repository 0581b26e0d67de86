// All that the chat page and the extension host know of each other.

/** A session's run id, or null for a chat in which nothing has been said yet. */
export type SessionKey = string | null;

export type Ended = { kind: 'exited'; code: number } | { kind: 'timed-out'; seconds: number } | { kind: 'stopped' };

export interface MessageItem {
  kind: 'message';
  as: 'task' | 'goal' | 'steer' | 'follow-up';
  text: string;
  focus?: string;
  /** Its number in the log, to rewind to. */
  seq: number;
}

export interface QueuedItem extends Pick<MessageItem, 'as' | 'text' | 'focus'> {
  id: string;
}

/** Something that Tiller did of its own accord. */
export interface RemarkItem {
  kind: 'remark';
  about:
    'retry' | 'fallback' | 'context' | 'pruned' | 'summarised' | 'dropped' | 'errors' | 'circle' | 'markup' | 'cut-off';
  subject: string;
  body: string;
  seconds?: number;
}

export interface WarningItem {
  kind: 'warning';
  warning: { kind: 'prompt-cut'; model: string; sent: number; read: number } | { kind: 'no-price'; model: string };
}

export type Spending = Record<
  'requests' | 'input' | 'cached' | 'output' | 'costUsd' | 'unpriced' | 'estimated',
  number
>;

export interface RewindItem {
  kind: 'rewind';
  seq: number;
  isUndo: boolean;
}

/** Ignored paths that are too large to be copied for commands. */
export interface LeftOutItem {
  kind: 'left-out';
  paths: { path: string; bytes: number; kind: 'build' | 'data' }[];
}

export interface ReplyItem {
  kind: 'reply';
  state: 'streaming' | 'whole' | 'cut';
  text: string;
  reasoning?: string;
}

export interface ToolItem {
  kind: 'tool';
  callId?: string;
  name: string;
  subject: string;
  state: 'running' | 'asking' | 'ok' | 'error' | 'denied' | 'skipped' | 'held';
  /** What the row shows when it is open: a result, a patch, or a command's output so far. */
  body: string;
  summary?: { kind: 'count'; count: number } | { kind: 'diff'; added: number; removed: number } | Ended;
}

/** A run of a goal's command. */
export interface CheckItem {
  kind: 'check';
  command: string;
  output: string;
  /** Absent while it runs. */
  end?: Ended;
  failing?: number;
}

/** Why a run ended, where its last reply does not say. */
export interface OutcomeItem {
  kind: 'outcome';
  outcome:
    | 'achieved'
    | 'qualified'
    | 'blocked'
    | 'stopped'
    | 'silent'
    | 'key'
    | 'unreachable'
    | 'not-found'
    | 'server'
    | 'request'
    | 'overflow'
    | 'stalled'
    | 'turns'
    | 'budget'
    | 'refused'
    | 'internal';
  detail: string;
}

export type Item =
  MessageItem | ReplyItem | ToolItem | CheckItem | OutcomeItem | RewindItem | LeftOutItem | RemarkItem | WarningItem;

export type Activity =
  | { kind: 'idle' }
  /** The last item shows what is going on. */
  | { kind: 'working' }
  | { kind: 'waiting' }
  | { kind: 'summarising' }
  | { kind: 'copying'; done: number; total: number };

export interface GoalLine {
  command: string;
  state: 'running' | 'passed' | 'failed' | 'open';
  progress: string;
}

export type Layer = 'draft' | 'trial';

export interface FileLine {
  layer: Layer;
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  from?: string;
  added: number;
  removed: number;
  conflicts: number;
  hunks: string[];
}

/** What the page may ask the editor to do. */
export const ACTIONS = [
  'stop',
  'go-on',
  'run-goal',
  'resume-goal',
  'review-all',
  'undo',
  'export-patch',
  'toggle-try',
  'set-up-model',
  'model-settings',
  'new-chat',
  'show-prompt',
  'open-folder',
  'manage-trust',
] as const;
export type Action = (typeof ACTIONS)[number];

/** Why no run can start, and the next step. */
export interface Obstacle {
  title: string;
  detail: string;
  remedy: { label: string; action: Action };
}

export interface Status {
  activity: Activity;
  queued: QueuedItem[];
  spending?: Spending;
  files: FileLine[];
  processes: { id: number; command: string }[];
  /** Commands that would install what an accepted manifest names. */
  installs: string[];
  /** The decision just made, in words. */
  undoable?: string;
  goal?: GoalLine;
  triesEveryRun: boolean;
  model?: string;
  /** Named only in a window that has several. */
  folder?: string;
  obstacle?: Obstacle;
}

export type HostMessage =
  /** `items` take the place of those from the index `from` on. */
  | { type: 'update'; session: SessionKey; from: number; items: Item[]; status: Status }
  /** Text that goes in front of whatever is in the input box. */
  | { type: 'give-back'; text: string }
  | { type: 'focus' };

export type Answer = 'once' | 'always' | 'no';

export type PageRequest =
  | { type: 'ready' }
  | { type: 'typed'; text: string }
  | { type: 'send'; text: string; whileRunning: 'steer' | 'follow-up'; focus?: string }
  /** With no text, withdraws it. */
  | { type: 'change-queued'; id: string; text?: string }
  /** `item` is the index of the tool call that asks. */
  | { type: 'answer'; item: number; answer: Answer; acceptFirst?: string[] }
  | { type: 'open'; layer: Layer; path: string }
  | { type: 'decide'; layer: Layer; choice: 'accept' | 'reject' | 'try'; hunks: string[] }
  | { type: 'rewind'; seq: number }
  | { type: 'stop-process'; id: number }
  | { type: 'install'; command: string; runs: boolean }
  | { type: 'act'; action: Action };

export type PageMessage = PageRequest & { session: SessionKey };
