// The logged evidence of a verification. A verdict is not logged, but computed from it with current thresholds.

export interface SourceLocation {
  path: string;
  /** Counted from 1. */
  line: number;
}

export type FindingKind =
  | 'failing-test'
  /** The test fails without the changes too. */
  | 'old-failure'
  /** The check could not start, with the changes or without. */
  | 'set-up'
  /** Stages of the check did not run, because an earlier one failed as it did before. */
  | 'not-run'
  /** The model chose a check that leaves out the project's own tests. */
  | 'narrow-check'
  /** An earlier task's work is still pending, and its check has not passed on it. */
  | 'earlier-work'
  /** A test that ran before no longer does. */
  | 'lost-test'
  /** A test newly fails, though the check exits with 0. */
  | 'masked-failure'
  /** The check fails with the user's own tests, or their own scripts and configuration. */
  | 'changed-test'
  | 'changed-check'
  /** The draft brings the check with it, so there is nothing of the user's to compare with. */
  | 'new-check'
  /** A command took away the user's uncommitted work, as `git stash` does. */
  | 'removed-work'
  | 'conflict-marker'
  | 'placeholder'
  | 'hard-coded'
  /** A language server finds an error that the user's files do not have. */
  | 'new-error'
  | 'flaky'
  /** The check reads ignored build output that was not made from the draft. */
  | 'stale-output'
  /** The check ran on text that the user has not saved. */
  | 'unsaved'
  /** The check may have run on the user's real files, through a container's bind mount. */
  | 'container'
  /** The check tried to reach a host or a port that the user has not allowed. */
  | 'network'
  /** The check used, or looked for, the app that the user has running. */
  | 'running-app'
  /** The check failed in a way that the sandbox would explain. */
  | 'sandbox';

export interface Finding extends Partial<SourceLocation> {
  kind: FindingKind;
  message: string;
  /** The hunks that the user should look at before they accept. */
  hunks?: string[];
  /** A note tells of tests that changed along with their code. Any other finding with hunks is a warning. */
  isNote?: true;
  /** A check that would show what this one could not. */
  command?: string | undefined;
}

const GAPS: FindingKind[] = ['set-up', 'not-run', 'stale-output', 'flaky', 'network', 'running-app'];

/** Whether a finding says that the check did not finish on the draft, or that its result is unreliable. */
export function isGap({ kind }: Finding): boolean {
  return GAPS.includes(kind);
}

/** Whether a finding says that pending work may be broken, whatever the check's result. */
export function isDoubt(finding: Finding): boolean {
  return isGap(finding) || ['narrow-check', 'earlier-work', 'new-error'].includes(finding.kind);
}

/** A model's opinion of the change. `score` goes from 0, for the old code in all respects, to 1. */
export interface Opinion {
  score: number;
  remark: string;
}

/** A rank among the attempts of other models. */
export interface Rank {
  /** Counted from 1. */
  place: number;
  /** The number of attempts, including the ranked attempt. */
  of: number;
}

export type Level = 'verified' | 'unproven' | 'rejected';

/** What was measured of a new answer, beside the old one. */
export interface AnswerEvidence {
  characters: number;
  oldCharacters: number;
  /** From 0 to 1. */
  structure: number;
  opinion?: Opinion | undefined;
  standing?: Rank | undefined;
}

export interface Evidence {
  /** Absent if there was no check to run. */
  command?: string | undefined;
  /** Identifies the workspace plus the hunks that were verified. */
  content: string;
  /** The verified hunks. Absent if all pending hunks were verified. */
  hunks?: string[];
  /** The pending hunks that consist of the task's work alone. */
  judged?: string[];
  /**
   * 'old-failures': the check has only failures that it also has without the changes.
   * 'not-run': the check could not start, or an old failure stopped it before any test.
   * 'unchecked': there was no check.
   */
  outcome: 'passed' | 'old-failures' | 'failed' | 'not-run' | 'unchecked';
  /** Whether the check could have ended as 'old-failures'. */
  allowsOldFailures?: boolean | undefined;
  /** Whether the check had to run without the network, whatever the user has allowed. */
  isOffline?: boolean | undefined;
  /** Something failed before and passes now. */
  isProof: boolean;
  /** The user's own check failed without the changes. */
  hasFailedBefore?: boolean | undefined;
  /** What the check did, in plain words. */
  summary: string;
  /** How the result compares with the other runs. */
  figures?: string | undefined;
  findings: Finding[];
  /** The names of all the tests that stand in the way, or of the old failures if none does. */
  failing?: string[];
  /** Other checks of the session, all of whose commands this one runs too. */
  covers?: string[];
  opinion?: Opinion;
  standing?: Rank | undefined;
}

/** What a check runs on. The default is all the work that is being verified. */
export type CheckScope =
  /** None of the task's work. */
  | 'baseline'
  /** All hunks except the changes to tests or to the check. */
  | 'originals'
  /** Only the changes to tests or to the check. */
  | 'new-tests'
  /** Some hunks, during the search for the needed hunks. */
  | 'subset'
  /** All hunks, but only the tests that failed last time. */
  | 'failing'
  /** All hunks, with stand-ins for the secrets, so that the model may read the output. */
  | 'stand-ins'
  /** All hunks, a second time. */
  | 'again';

/** Which hunks a pass depends on. Test hunks that the pass does not need are in neither list. */
export interface NeededHunks {
  command: string;
  needed: string[];
  spare: string[];
  /** False if the search ran out of runs, so that some of the needed may be spare. */
  isMinimal: boolean;
}
