import type { OtherFailures } from './other-failures.js';
import { familyOf, partnersOf, type MatchKind, type MayPair, type PairedBy } from './pairing.js';
import type { TestResult, TestStatus } from './test-result.js';
import { withoutVolatile } from './titles.js';

export type { TestResult };

export type TestCounts = Record<TestStatus, number>;

/** A failure, with what its report says of the rest of its test. */
export interface Failure extends TestResult {
  /** The names of the test's cases that did not fail. Undefined if the runner does not name its passes. */
  otherCases?: string[] | undefined;
}

export interface TestFile {
  file: string;
  package?: string | undefined;
}

/** What one run of a check says of its tests. Many runners name only the failures, and count the rest. */
export interface TestReport {
  runners: string[];
  tests: TestResult[];
  unnamed: TestCounts;
  /** The files in which tests ran, from runners that list them all. */
  files?: TestFile[] | undefined;
  /** Each package's share of `unnamed`. */
  unnamedIn?: Record<string, TestCounts> | undefined;
  /** Set if a task runner kept some output back: the packages whose output it showed. */
  shownPackages?: string[] | undefined;
  /** Set if tests failed. They are read now, since a stored run keeps only the start and the end of a long output. */
  otherFailures?: OtherFailures | undefined;
}

export function failuresOf(report: TestReport | undefined): Failure[] {
  const failures = report?.tests.filter(({ status }) => status === 'failed') ?? [];
  if (!report || report.unnamed.passed > 0 || failures.length === 0) return failures;
  const cases = new Map(failures.map((test): [string, string[]] => [familyOf(test), []]));
  for (const test of report.tests) if (test.status !== 'failed') cases.get(familyOf(test))?.push(test.name);
  return failures.map((test) => ({ ...test, otherCases: cases.get(familyOf(test)) }));
}

export function countFailing(report: TestReport | undefined): number {
  return report ? report.tests.filter(({ status }) => status === 'failed').length + report.unnamed.failed : 0;
}

/** A group that is skipped as a whole counts as one. */
export function countSkipped(report: TestReport | undefined): number {
  return report ? report.tests.filter(({ status }) => status === 'skipped').length + report.unnamed.skipped : 0;
}

/** The named tests that ran, to a pass or a failure. */
export function testsRun(report: TestReport | undefined): TestResult[] {
  return report?.tests.filter(({ status, isFile }) => status !== 'skipped' && !isFile) ?? [];
}

export function countRun(report: TestReport | undefined): number {
  return testsRun(report).length + (report ? report.unnamed.passed + report.unnamed.failed : 0);
}

/**
 * The `tests` that have no match in `others`. Two tests may share a name, and then need two matches.
 * Equal names pair first, and then the cases of one test whose names differ.
 */
export function without(tests: TestResult[], others: TestResult[], by: PairedBy): TestResult[] {
  const mayPair: MayPair = (test, other, matchKind) =>
    test.status !== 'failed' || other.status !== 'failed' || isSameFailure(test, other, matchKind);
  const partners = partnersOf(tests, others, by, mayPair);
  return tests.filter((_, index) => !partners[index]);
}

/** Two names are one case if each run lacks the other's name. Where passes are not named, only a random part may differ. */
function isSameFailure(test: Failure, other: Failure, matchKind: MatchKind): boolean {
  const known = other.subtests?.map(withoutVolatile);
  if (known && test.subtests?.some((subtest) => !known.includes(withoutVolatile(subtest)))) return false;
  if (matchKind === 'exact') return true;
  if (test.otherCases?.includes(other.name) || other.otherCases?.includes(test.name)) return false;
  return matchKind === 'volatile' || (test.otherCases !== undefined && other.otherCases !== undefined);
}

/** The `tests` that have a match in `others`. */
export function among(tests: TestResult[], others: TestResult[]): TestResult[] {
  const rest = new Set(without(tests, others, 'name'));
  return tests.filter((test) => !rest.has(test));
}
