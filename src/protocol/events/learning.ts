// What is logged of lessons, and of the tests that they are put to.
import type { StoredChange } from './changes.js';
import type { AnswerEvidence } from './verdicts.js';

export interface ProposedLesson {
  id: string;
  text: string;
  /** What went wrong without the lesson. */
  problem: string;
}

/** An estimate with its 95% confidence interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** One more run of a past goal. */
export interface Replay {
  passed: boolean;
  attempts: number;
  costUsd?: number | undefined;
}

/** The replays of one side of an A/B test that counted. */
export interface Arm {
  runs: number;
  passed: number;
  passRate: Estimate;
  /** Means per run. Absent with fewer than two runs. The cost is also absent if a price is unknown. */
  attempts?: Estimate | undefined;
  costUsd?: Estimate | undefined;
}

/** What one side of an A/B test has, and the other lacks. Instructions are added to the system prompt. */
export interface Variant {
  kind: 'lesson' | 'instructions';
  text: string;
}

export interface Experiment {
  variant: Variant;
  outcome: 'helpful' | 'harmful' | 'inconclusive' | 'too-few';
  /** The measure in which the sides differ, if the variant is helpful or harmful. */
  measure?: 'pass-rate' | 'attempts' | undefined;
  without: Arm;
  with: Arm;
  /** Replays that say nothing: they failed to run, were stopped or steered, or found the check passing. */
  uncounted: number;
}

export type LearningEvent =
  /** The feedback up to the event `upTo` has been read, and the ratings up to the time `ratedUpTo`. */
  | { type: 'lessons-proposed'; upTo: number; ratedUpTo?: string | undefined; lessons: ProposedLesson[] }
  /** `text` is as the user left it. */
  | { type: 'lesson'; id: string; answer: 'kept' | 'dismissed'; text: string }
  /** The files that the latest goal began with: those of a commit, if there is one, and these in their place. */
  | { type: 'starting-state'; commit?: string | undefined; files: StoredChange[] }
  | { type: 'experiment-start'; variant: Variant; replays: number }
  | ({ type: 'experiment' } & Experiment)
  /** The user asks for a better answer. */
  | { type: 'improve'; wish?: string | undefined }
  /** `reply` is the sequence number of the judged reply. */
  | { type: 'answer-verdict'; reply: number; evidence: AnswerEvidence };

/** An experiment without the fields of its event. */
export function experimentIn({ variant, outcome, measure, uncounted, ...arms }: Experiment): Experiment {
  return { variant, outcome, measure, uncounted, with: arms.with, without: arms.without };
}
