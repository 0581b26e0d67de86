// What a workspace's stored sessions say about its models and lessons.
import type { AttemptResult } from './events/attempts.js';
import type { Experiment } from './events/learning.js';

export interface ModelInsight {
  model: string;
  requests: number;
  /** The median time to the first token. */
  latencyMs?: number | undefined;
  /** Absent unless every request had a price. */
  costUsd?: number | undefined;
  /** The comparisons with another model. The user's choice overrules the ranking. */
  contests: { entered: number; won: number };
  hunks: { decided: number; accepted: number };
}

export interface ComparisonInsight {
  id: string;
  at: string;
  task: string;
  attempts: {
    id: string;
    model: string;
    outcome: string;
    result?: AttemptResult | undefined;
    lines: number;
    ms: number;
    costUsd?: number | undefined;
  }[];
  winner?: string | undefined;
  usersChoice?: string | undefined;
  suggestion?: { text: string; status: 'open' | 'applied' | 'dismissed' } | undefined;
}

export interface LessonInsight {
  kind: 'lesson' | 'instructions';
  text: string;
  problem?: string | undefined;
  /** 'flagged': kept, though a test found it harmful. 'tested': has an experiment, but is not proposed or kept. */
  status: 'proposed' | 'kept' | 'flagged' | 'dismissed' | 'removed' | 'tested';
  /** The latest experiment. */
  experiment?: Experiment | undefined;
}

export interface FileFocus {
  path: string;
  hunks: number;
  clicked: number;
  ms: number;
}

/** Lists of events have the latest first. */
export interface Insights {
  models: ModelInsight[];
  comparisons: ComparisonInsight[];
  lessons: LessonInsight[];
  /** The lessons that a test with enough runs found of no help, and how many of them are not in use. */
  ineffective: { found: number; stopped: number };
  /** The files that the user looked at longest come first. */
  focus: FileFocus[];
}

/** All that the Insights page shows. */
export interface InsightsReport extends Insights {
  folder: string;
  tracksFocus: boolean;
}

export type InsightsRequest =
  | { type: 'ready' | 'delete' | 'open-lessons' | 'focus-setting' }
  | { type: 'test' | 'remove'; variant: Experiment['variant'] };
