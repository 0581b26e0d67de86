// What the pages show of ratings, lessons and insights.
import type { AttemptResult } from './agents.js';
import type { VerdictCard } from './status.js';

/** The latest answer or piece of work, which the user can rate. */
export interface Rateable {
  seq: number;
  stars?: number | undefined;
  /** It is words alone, and so can be written anew. */
  isAnswer: boolean;
  /** Present if it was written anew. */
  verdict?: (Pick<VerdictCard, 'confidence' | 'dimensions'> & { valid: boolean; isLonger: boolean }) | undefined;
}

export interface LessonProposal {
  id: string;
  text: string;
  problem: string;
}

/** With its 95% confidence interval. */
export type Estimate = Record<'value' | 'low' | 'high', number>;

export interface Arm {
  runs: number;
  passed: number;
  passRate: Estimate;
  attempts?: Estimate | undefined;
  costUsd?: Estimate | undefined;
}

export interface Experiment {
  variant: { kind: 'lesson' | 'instructions'; text: string };
  outcome: 'helpful' | 'harmful' | 'inconclusive' | 'too-few';
  measure?: 'pass-rate' | 'attempts' | undefined;
  without: Arm;
  with: Arm;
  uncounted: number;
}

export interface ModelInsight {
  model: string;
  requests: number;
  latencyMs?: number | undefined;
  costUsd?: number | undefined;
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
  status: 'proposed' | 'kept' | 'flagged' | 'dismissed' | 'removed' | 'tested';
  experiment?: Experiment | undefined;
}

/** All that the Insights page shows. */
export interface InsightsReport {
  folder: string;
  models: ModelInsight[];
  comparisons: ComparisonInsight[];
  lessons: LessonInsight[];
  ineffective: { found: number; stopped: number };
  focus: { path: string; hunks: number; clicked: number; ms: number }[];
  tracksFocus: boolean;
}

export type InsightsRequest =
  | { type: 'ready' | 'delete' | 'open-lessons' | 'focus-setting' }
  | { type: 'test' | 'remove'; variant: Experiment['variant'] };
