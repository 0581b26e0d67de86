// The entries of a transcript.
import type { Attachment } from '../events/attachments.js';
import type { Cause, CommandEnd, Correction, LeftOut, ToolStatus, Warning } from '../events/events.js';
import type { Experiment } from '../events/learning.js';
import type { Assessment } from '../events/permissions.js';
import type { Plan } from '../events/plan.js';
import type { RequestFailure } from '../events/request-failure.js';
import type { CheckScope } from '../events/verdicts.js';
import type { AgentLine, ComparisonItem, ProposalsItem } from './agents.js';

export interface AttachmentChip {
  kind: Attachment['kind'];
  label: string;
  /** The attachment was too long, so the model got only its start. */
  isCut?: true;
}

export interface MessageItem {
  kind: 'message';
  as: 'task' | 'goal' | 'steer' | 'follow-up' | 'compare' | 'explore' | 'plan';
  text: string;
  focus?: string;
  attached?: AttachmentChip[];
  /** The message's sequence number in the log, to rewind to. */
  seq: number;
}

export interface QueuedItem extends Pick<MessageItem, 'as' | 'text' | 'focus' | 'attached'> {
  id: string;
}

/** Something that Tiller did automatically, such as a compaction. */
export interface RemarkItem {
  kind: 'remark';
  about:
    | 'context'
    | 'pruned'
    | 'images-dropped'
    | 'summarised'
    | 'dropped'
    | Correction
    | 'hook'
    | 'hook-failed'
    | 'trusted'
    | 'distrusted'
    | 'improve'
    | 'sent-back'
    | 'new-errors'
    | 'test';
  subject: string;
  body: string;
}

/** A request that failed, after which Tiller asks again. */
export interface RetryItem {
  kind: 'remark';
  about: 'retry';
  /** Absent if the log does not say. */
  failure?: RequestFailure | undefined;
  /** How many requests in a row have failed in this way. */
  times: number;
  /** The model that is asked next, if that is another one. */
  next?: string | undefined;
  /** The errors, with the server's own words. */
  body: string;
}

export interface WarningItem {
  kind: 'warning';
  warning: Warning | { kind: 'log-gap' };
}

export interface RewindItem {
  kind: 'rewind';
  seq: number;
  isUndo: boolean;
  /** How many messages the rewind removed from the chat. */
  setAside: number;
}

/** Ignored paths that are too large to be copied for commands. */
export interface LeftOutItem {
  kind: 'left-out';
  paths: LeftOut[];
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
  /** The files that the call names. */
  paths?: string[] | undefined;
  state: 'running' | ToolStatus;
  /** What the row shows when it is open: a result, a patch, or a command's output so far. */
  body: string;
  summary?: { kind: 'count'; count: number } | { kind: 'diff'; added: number; removed: number } | CommandEnd;
  /** The result's images. They are too large to send with each update, so the page looks them up by the call's id. */
  images?: { callId: string };
  /** The body ends with a note that the user must see. */
  hasWarning?: true;
  assessment?: Assessment;
}

/** A run of a goal's command. */
export interface CheckItem {
  kind: 'check';
  command: string;
  /** What the check runs on, if not on the draft. */
  scope?: Exclude<CheckScope, 'subset'>;
  output: string;
  /** Absent while the check runs. */
  end?: CommandEnd;
  failing?: number;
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
  outcome: 'achieved' | 'met-already' | 'impasse' | 'stopped' | 'silent' | Cause;
  detail: string;
  /** The user did not stop the run: its session was closed or killed. */
  isInterrupted?: true;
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
  | RetryItem
  | WarningItem
  | PlanItem
  | ({ kind: 'checklist' } & Checklist)
  | AnswerItem
  | ({ kind: 'agent' } & AgentLine)
  | ComparisonItem
  | ProposalsItem
  | { kind: 'experiment'; experiment: Experiment };
