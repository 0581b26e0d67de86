// The parts of a session's interface that concern other agents, and learning.

import type { FileReview } from '../draft/review/change-manager.js';
import type { HunkView, Rating } from '../memory/ratings.js';
import type { Attempt } from '../protocol/events/agents.js';
import type { Attached } from '../protocol/events/attachments.js';
import type { Experiment, ProposedLesson, Variant } from '../protocol/events/learning.js';
import type { AnswerVerdict } from '../verify/answer-verdict.js';
import type { RunResult, VerifyOptions } from './types.js';

/** Without a `command`, only the structure and a blind review rank the attempts. */
export interface CompareOptions extends Partial<Omit<VerifyOptions, 'hunks'>>, Attached {
  /** Default: the router's providers and rivals. */
  models?: string[] | undefined;
  /** In all, and at most 8. The models take turns. Default: one each, or 3 for a lone model. */
  attempts?: number | undefined;
  /** For each attempt's work. Default: 10 minutes. */
  attemptTimeoutMs?: number | undefined;
}

export interface CompareResult extends RunResult {
  /** The model whose changes are staged. Absent if every attempt was rejected, failed or changed nothing. */
  winner?: string | undefined;
  /** The best first. */
  attempts: Attempt[];
}

export interface ImproveResult extends RunResult {
  verdict?: AnswerVerdict | undefined;
}

export interface WatchOptions {
  /** For each fix. Default: $0.50. */
  budgetUsd?: number | undefined;
  /** For each run of the check. */
  timeoutMs?: number | undefined;
  /** Saves within this time are checked once. Default: 300. */
  quietMs?: number | undefined;
}

/** An id is that of an 'agent' event. */
export interface Agents {
  /** False if that agent takes no more. */
  steer(id: string, message: string): boolean;
  /** Resolves when it has shut down. */
  stop(id: string): Promise<void>;
  /** Starts a monitor, which lives until it is stopped or the session ends, and returns its id. It is no run. */
  watch(command: string, options?: WatchOptions): string;
  /** Tells the monitors that a file has been saved. */
  saved(path: string): void;
  /** Those of an attempt, or of a monitor's fix. */
  changesOf(id: string): FileReview[];
  /** Stages them and verifies the draft, as a run. An attempt takes the place of the one that was staged before. */
  take(id: string): Promise<void>;
  /** Turns down a monitor's fix. */
  dismiss(id: string): void;
  /** Logs what has become of a comparison's suggestion, for the insights. */
  answerSuggestion(comparison: string, answer: 'applied' | 'dismissed'): void;
}

/** What an A/B test would take, by what its goals took when they were recorded. */
export interface ExperimentCost {
  goals: string[];
  replays: number;
  ms: number;
  /** Absent where a price is unknown. */
  costUsd?: number | undefined;
}

export interface Memory {
  /** From 1 to 5, for the 'reply' or 'verdict' event with this `seq`. */
  rate(seq: number, stars: number): void;
  ratings(): Rating[];
  /** Makes one side request, if there is feedback that has not been read. It is no run, and keeps nothing. */
  proposeLessons(): Promise<ProposedLesson[]>;
  /** Adds a proposed lesson to `.tiller/lessons.md`, in other words if those are given. */
  keep(id: string, text?: string): Promise<void>;
  dismiss(id: string): void;
  /** Those in that file. */
  lessons(): Promise<string[]>;
  remove(text: string): Promise<void>;
  /** `runs` is for each side, 6 by default. Both reject if no goal has been recorded in the workspace. */
  costOfTest(runs?: number): Promise<ExperimentCost>;
  /** Replays recorded goals with and without the variant, as a run. If it is stopped, it gives what it has counted. */
  test(variant: Variant, runs?: number): Promise<Experiment>;
  /** The host calls this only if the user has opted in. */
  noteFocus(glance: HunkView): void;
  /** Those of these hunks of which no focus has been noted. */
  unseen(hunks: string[]): string[];
}
