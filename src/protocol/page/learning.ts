// What the Insights page shows.
import type { AttemptResult } from '../events/attempts.js';
import type { Experiment } from '../events/learning.js';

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
