// The entries of a transcript.
import type { AgentLine, ComparisonItem, ProposalsItem } from '../page/agents.js';
import type { Experiment } from '../page/learning.js';

export type Ended = { kind: 'exited'; code: number } | { kind: 'timed-out'; seconds: number } | { kind: 'stopped' };

export interface Attached {
  kind: 'file' | 'folder' | 'lines' | 'problems' | 'diff' | 'image';
  label: string;
  /** It was too long, so the model got its start. */
  isCut?: true;
}

export interface MessageItem {
  kind: 'message';
  as: 'task' | 'goal' | 'steer' | 'follow-up' | 'compare' | 'explore' | 'plan';
  text: string;
  focus?: string;
  attached?: Attached[];
  /** Its number in the log, to rewind to. */
  seq: number;
}

export interface QueuedItem extends Pick<MessageItem, 'as' | 'text' | 'focus' | 'attached'> {
  id: string;
}

/** Something that Tiller did of its own accord. */
export interface RemarkItem {
  kind: 'remark';
  about:
    | 'retry'
    | 'fallback'
    | 'context'
    | 'pruned'
    | 'summarised'
    | 'dropped'
    | 'errors'
    | 'circle'
    | 'markup'
    | 'cut-off'
    | 'hook'
    | 'hook-failed'
    | 'trusted'
    | 'distrusted'
    | 'improve'
    | 'sent-back'
    | 'test';
  subject: string;
  body: string;
  seconds?: number;
}

export interface WarningItem {
  kind: 'warning';
  warning:
    | { kind: 'prompt-cut'; model: string; sent: number; read: number }
    | { kind: 'no-price'; model: string }
    | { kind: 'no-images'; model: string }
    | { kind: 'mcp-file'; message: string }
    | { kind: 'role-file'; message: string }
    | { kind: 'idle-policy'; message: string }
    | { kind: 'damaged-content'; message: string }
    | { kind: 'log-gap' };
}

export interface RewindItem {
  kind: 'rewind';
  seq: number;
  isUndo: boolean;
  /** How many messages it took out of the chat. */
  setAside: number;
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

/** How much a call could do that Reject would not undo, and why. */
export interface Assessment {
  risk: 'low' | 'medium' | 'high';
  reason:
    | 'reads'
    | 'draft'
    | 'sandboxed'
    | 'unclear'
    | 'network'
    | 'service'
    | 'secrets'
    | 'unsandboxed'
    | 'privileged'
    | 'destructive'
    | 'publishes'
    | 'runs-download'
    | 'containers'
    | 'workspace'
    | 'web'
    | 'local-address'
    | 'mcp';
  /** Why a command has no sandbox. */
  lack?: { kind: 'off' | 'missing' | 'blocked' | 'system'; detail?: string };
  /** The hosts and ports that a yes opens. `*` is the whole network. */
  destinations?: string[] | undefined;
  hasSecrets?: boolean | undefined;
  hasLogins?: boolean | undefined;
  isPublished?: boolean | undefined;
}

export interface ToolItem {
  kind: 'tool';
  callId?: string;
  name: string;
  subject: string;
  state: 'running' | 'ok' | 'error' | 'denied' | 'skipped' | 'held' | 'gated';
  /** What the row shows when it is open: a result, a patch, or a command's output so far. */
  body: string;
  summary?: { kind: 'count'; count: number } | { kind: 'diff'; added: number; removed: number } | Ended;
  /** The body ends with a note that the user must see. */
  hasWarning?: true;
  assessment?: Assessment;
}

/** A run of a goal's command. */
export interface CheckItem {
  kind: 'check';
  command: string;
  /** What it runs on, if that is not the draft. */
  scope?: 'baseline' | 'originals' | 'new-tests' | 'failing' | 'again' | 'stand-ins';
  output: string;
  /** Absent while it runs. */
  end?: Ended;
  failing?: number;
}

export interface Plan {
  steps: string[];
  check?: string;
}

/** A plan that the user has answered. */
export interface PlanItem extends Plan {
  kind: 'plan';
  answer: 'approved' | 'automatic' | 'sent-back';
  feedback?: string;
}

export interface Checklist {
  steps: string[];
  done: number;
}

export interface AnswerItem {
  kind: 'answer';
  question: string;
  answer: string;
}

/** Why a run ended, where its last reply does not say. */
export interface OutcomeItem {
  kind: 'outcome';
  outcome:
    | 'achieved'
    | 'met-already'
    | 'qualified'
    | 'blocked'
    | 'impasse'
    | 'not-run'
    | 'no-check'
    | 'set-up'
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
    | 'cap'
    | 'policy'
    | 'refused'
    | 'internal';
  detail: string;
}

export type Item =
  | MessageItem
  | ReplyItem
  | ToolItem
  | CheckItem
  | OutcomeItem
  | RewindItem
  | LeftOutItem
  | RemarkItem
  | WarningItem
  | PlanItem
  | ({ kind: 'checklist' } & Checklist)
  | AnswerItem
  | ({ kind: 'agent' } & AgentLine)
  | ComparisonItem
  | ProposalsItem
  | { kind: 'experiment'; experiment: Experiment };
