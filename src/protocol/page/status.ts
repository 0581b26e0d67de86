// All that the page shows besides the transcript.
import type { Effort } from '../effort.js';
import type { ChangeLayer } from '../events/changes.js';
import type { Mode, Phase } from '../events/events.js';
import type { ProposedLesson } from '../events/learning.js';
import type { Assessment } from '../events/permissions.js';
import type { Plan, PlanEdit } from '../events/plan.js';
import type { Evidence, Level } from '../events/verdicts.js';
import type { ApprovalRequest, TrustRequest } from '../questions.js';
import type { Spending } from '../spending.js';
import type { PendingWork } from '../state/pending-work.js';
import type { RunState } from '../state/run.js';
import type { Watch } from '../state/subagents.js';
import type { ToolLabel } from '../tool-label.js';
import type { Checklist, QueuedItem } from '../transcript/items.js';
import type { ShownChips } from './chips.js';

/** A session's run id, or null for a chat in which nothing has been said yet. */
export type SessionKey = string | null;

export interface GoalLine {
  command: string;
  state: 'running' | 'open';
  progress: string;
}

export interface FindingLine {
  /** The finding's index in the verdict. */
  index: number;
  /** A 'doubt' says that the result does not show what it seems to. */
  role: 'warning' | 'note' | 'error' | 'failure' | 'old-failure' | 'doubt' | 'remark';
  message: string;
  path?: string | undefined;
  line?: number | undefined;
}

export interface VerdictCard {
  level: Level;
  stale: boolean;
  command?: string | undefined;
  summary: string;
  confidence: number;
  findings: FindingLine[];
  dimensions: {
    name: 'checks' | 'structure' | 'quality' | 'rivals' | 'feedback';
    status: 'pass' | 'fail' | 'skipped';
    detail: string;
    isRequired: boolean;
  }[];
  outcome: Evidence['outcome'];
  /** What would let the check see all that it should. */
  remedy?: 'run-rest' | 'build-first' | 'other-check' | undefined;
  /** Whether a search for the hunks that fixed the check makes sense. */
  isNarrowable: boolean;
  need?: { needed: number; spare: number; isMinimal: boolean };
}

export interface ApprovalQuestion extends Assessment {
  /** A 'check' is a command that is to be run whenever the work is verified. */
  kind: 'command' | 'check' | 'handoff' | 'fetch' | 'mcp' | 'agent';
  subject: string;
  /** What a lasting yes is for, if that is not the whole subject: a host, a port, a tool or an agent. */
  scope?: string;
  /** What has led to the question. */
  why?: string | undefined;
  /** For a handoff. */
  verdict?: VerdictCard | undefined;
}

export type TrustQuestion = { kind: 'trust' } & Omit<TrustRequest, 'digest'>;

type Card =
  | ApprovalQuestion
  | TrustQuestion
  | ({ kind: 'plan'; edit?: PlanEdit | undefined } & Plan)
  | { kind: 'ask'; text: string; options: string[] }
  | { kind: 'wait'; command: string; seconds: number };

/** The open question, as its card shows it in the place of the call that it is about. */
export type QuestionCardData = Card & { id: string } & Partial<Pick<ApprovalRequest, 'callId' | 'agent'>>;

export type ModePick = Mode | 'auto';
export type ShownPhase = Exclude<Phase, 'done'>;

export interface FileLine {
  layer: ChangeLayer;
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
  'preview',
  'undo',
  'export-patch',
  'toggle-try',
  'set-up-model',
  'model-settings',
  'pick-model',
  'pick-effort',
  'pick-agent-option',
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
  'set-up-sandbox',
  'improve-answer',
  'insights',
] as const;
export type PageAction = (typeof ACTIONS)[number];

/** Why no run can start, and the next step. */
export interface Blocker {
  title: string;
  detail: string;
  remedy: { label: string; action: PageAction };
}

/** An open chat. */
export interface Tab {
  session: SessionKey;
  title: string;
  state: 'asking' | 'running' | 'idle' | 'elsewhere';
  /** Pending or applied temporarily. */
  hunks: number;
}

/** Why a chat is read-only here: another window held it already, has taken it, or has written to its log. */
export interface ReadOnlyReason {
  cause: 'held' | 'moved' | 'changed';
}

/** Another folder of the window, by its real path, that a request is about. */
export interface FolderOffer {
  name: string;
  path: string;
}

/** The latest answer or piece of work, which the user can rate. */
export interface Rateable {
  seq: number;
  stars?: number | undefined;
  /** The work is only text, and so can be rewritten. */
  isAnswer: boolean;
  /** Present if the answer was rewritten. */
  verdict?: (Pick<VerdictCard, 'confidence' | 'dimensions'> & { valid: boolean; isLonger: boolean }) | undefined;
}

export interface Status extends ShownChips {
  /** By the tools' names. */
  toolLabels: Record<string, ToolLabel>;
  tabs: Tab[];
  /** Estimates for the latest request. */
  context?: { tokens: number; window?: number };
  /** The checklist of an unfinished task. */
  checklist?: Checklist;
  activity: RunState;
  /** The time by the host's clock, which the times in `activity` follow. */
  sentAt: number;
  queued: QueuedItem[];
  spending?: Spending;
  files: FileLine[];
  processes: PendingWork['processes'];
  installs: PendingWork['installs'];
  /** The draft's new errors, unless the verdict lists them. */
  errors: PendingWork['errors'];
  isFindingErrors: boolean;
  canPreview: boolean;
  /** The decision just made, in words. */
  undoable?: string;
  /** Whether a commit of what has been accepted is the next step. */
  canCommit: boolean;
  goal?: GoalLine;
  verdict?: VerdictCard;
  /** What the check did on the draft, while the runs that its verdict needs go on. */
  firstResult?: { passed: boolean; summary: string } | undefined;
  question?: QuestionCardData;
  /** The phase of an unfinished task in normal mode. */
  phase?: ShownPhase;
  /** `next` is the mode for the text in the input box, or 'goal' if the text would go to a goal. */
  mode: { picked: ModePick; next?: 'quick' | 'normal' | 'goal' };
  /** How many more attempts a blocked goal would get. Absent unless a goal is blocked. */
  moreAttempts?: number;
  watches: readonly Watch[];
  /** The proposed lessons that wait for the user's review. */
  lessons: readonly ProposedLesson[];
  rateable?: Rateable;
  triesEveryRun: boolean;
  model?: string;
  effort?: Effort | undefined;
  /** Present if `model` names an external agent. `options` are the names to show of its choices, if it offers any. */
  agent?: { options: string[] | undefined } | undefined;
  /** The names of the agents in the user's settings. An empty chat renews its offers when they change. */
  customAgents: string[];
  /** The chat's folder. Absent unless the window has several folders. */
  folder?: string;
  folderOffers: FolderOffer[];
  elsewhere?: ReadOnlyReason;
  blocker?: Blocker;
}
