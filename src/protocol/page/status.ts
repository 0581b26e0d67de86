// All that the page shows besides the transcript.
import type { Assessment, Attached, Checklist, Plan, QueuedItem } from '../transcript/items.js';
import type { Watch } from './agents.js';
import type { LessonProposal, Rateable } from './learning.js';
import type { PlanEdit } from './plan-edit.js';

/** A session's run id, or null for a chat in which nothing has been said yet. */
export type SessionKey = string | null;

export type Spending = Record<
  'requests' | 'input' | 'cached' | 'output' | 'costUsd' | 'unpriced' | 'estimated',
  number
>;

export type Activity =
  | { kind: 'idle' }
  /** The last item shows what is going on. */
  | { kind: 'working' }
  | { kind: 'waiting' }
  | { kind: 'summarising' }
  | { kind: 'consulting' }
  | { kind: 'awaiting-baseline' }
  /** The check is run on selections of hunks. */
  | { kind: 'narrowing'; run: number; maxRuns: number }
  | { kind: 'copying'; done: number; total: number };

export interface GoalLine {
  command: string;
  state: 'running' | 'open';
  progress: string;
}

export interface FindingLine {
  /** Its place among the verdict's findings. */
  index: number;
  /** A 'doubt' says that the result does not show what it seems to. */
  role: 'warning' | 'note' | 'failure' | 'old-failure' | 'doubt' | 'remark';
  message: string;
  path?: string | undefined;
  line?: number | undefined;
}

export interface VerdictCard {
  level: 'verified' | 'unproven' | 'rejected';
  stale: boolean;
  summary: string;
  confidence: number;
  findings: FindingLine[];
  dimensions: {
    name: 'checks' | 'structure' | 'quality' | 'rivals' | 'feedback';
    status: 'pass' | 'fail' | 'skipped';
    detail: string;
    isRequired: boolean;
  }[];
  outcome: 'passed' | 'old-failures' | 'failed' | 'not-run' | 'unchecked';
  /** What would let the check see all that it should. */
  remedy?: 'run-rest' | 'build-first' | 'other-check' | undefined;
  /** Whether it makes sense to search for the hunks that mended the check. */
  isNarrowable: boolean;
  need?: { needed: number; spare: number; isMinimal: boolean };
}

export interface ApprovalQuestion extends Assessment {
  /** A 'check' is a command that is to be run whenever the work is verified. */
  kind: 'command' | 'check' | 'handoff' | 'fetch' | 'mcp';
  subject: string;
  /** What a lasting yes is for, if that is not the whole subject: a host, a port or a tool. */
  scope?: string;
  /** What has led to the question. */
  why?: string | undefined;
  /** For a handoff. */
  verdict?: VerdictCard | undefined;
}

export interface TrustQuestion {
  kind: 'trust';
  file: string;
  server?: string;
  content: string;
  scripts: string[];
}

export type Question =
  | ApprovalQuestion
  | TrustQuestion
  | ({ kind: 'plan'; edit?: PlanEdit | undefined } & Plan)
  | { kind: 'ask'; text: string; options: string[] }
  | { kind: 'wait'; command: string; seconds: number };

/** It is shown in the place of the call that it is about. */
export type OpenQuestion = Question & {
  id: number;
  callId?: string;
  /** Absent for the main one. */
  agent?: { id: string; role: string; model?: string | undefined };
};

export type ModePick = 'auto' | 'quick' | 'normal';
export type Phase = 'discuss' | 'plan' | 'execute' | 'verify';

export type Layer = 'draft' | 'trial';

export interface FileLine {
  layer: Layer;
  path: string;
  kind: 'added' | 'modified' | 'deleted' | 'renamed';
  from?: string;
  added: number;
  removed: number;
  conflicts: number;
  isFlagged: boolean;
  hasNote: boolean;
  hunks: string[];
}

/** What the page may ask the editor to do. */
export const ACTIONS = [
  'stop',
  'go-on',
  'run-goal',
  'resume-goal',
  'leave-goal',
  'run-as-task',
  'verify',
  'verify-other',
  'complete-check',
  'find-needed',
  'reject-spare',
  'repair',
  'review-all',
  'undo',
  'export-patch',
  'toggle-try',
  'set-up-model',
  'model-settings',
  'pick-model',
  'attach-file',
  'history',
  'walkthrough',
  'commit',
  'show-log',
  'new-chat',
  'show-prompt',
  'open-folder',
  'manage-trust',
  'open-policy',
  'security-settings',
  'improve-answer',
  'insights',
] as const;
export type Action = (typeof ACTIONS)[number];

/** Why no run can start, and the next step. */
export interface Blocker {
  title: string;
  detail: string;
  remedy: { label: string; action: Action };
}

/** One of the chats that are open. */
export interface Tab {
  session: SessionKey;
  title: string;
  state: 'asking' | 'running' | 'idle' | 'elsewhere';
  /** Pending or on trial. */
  hunks: number;
}

/** Why a chat can only be read here: another window held it already, has taken it, or has written to its log. */
export interface Elsewhere {
  cause: 'held' | 'moved' | 'changed';
}

/** Another folder of the window, by its real path, that a request is about. */
export interface FolderOffer {
  name: string;
  path: string;
}

export interface Status {
  tabs: Tab[];
  /** What will go along with the next message. */
  chips: (Attached & { id: string })[];
  /** Estimates for the latest request. */
  context?: { tokens: number; window?: number };
  /** Of a task that is not over. */
  checklist?: Checklist;
  activity: Activity;
  queued: QueuedItem[];
  spending?: Spending;
  files: FileLine[];
  processes: { id: number; command: string }[];
  /** Commands that would install what an accepted manifest names. */
  installs: string[];
  /** The decision just made, in words. */
  undoable?: string;
  /** Whether a commit of what has been accepted is the next step. */
  canCommit: boolean;
  goal?: GoalLine;
  verdict?: VerdictCard;
  /** What the check did on the draft, while the runs that its verdict needs go on. */
  firstResult?: { passed: boolean; summary: string } | undefined;
  question?: OpenQuestion;
  /** Of a task in normal mode that is not over. */
  phase?: Phase;
  /** `next` is for the text in the input box, if there is any. It is 'goal' if the text would go to one. */
  mode: { picked: ModePick; next?: 'quick' | 'normal' | 'goal' };
  /** What a blocked goal gets when it goes on. Present only while one is. */
  moreAttempts?: number;
  watches: Watch[];
  /** Those that wait for the user's review. */
  lessons: LessonProposal[];
  rateable?: Rateable;
  triesEveryRun: boolean;
  model?: string;
  /** Named only in a window that has several. */
  folder?: string;
  folderOffers: FolderOffer[];
  elsewhere?: Elsewhere;
  blocker?: Blocker;
}
