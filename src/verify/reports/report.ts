import type { OtherFailures } from './other-failures.js';
import { familyOf, partnersOf, type Likeness, type PairedBy } from './pairing.js';
import { functionOf, withoutVolatile } from './titles.js';

export type TestStatus = 'passed' | 'failed' | 'skipped';
export type TestCounts = Record<TestStatus, number>;

export interface TestResult {
  /** With the groups that it is in, where the runner gives them. */
  name: string;
  /** Its own name alone, which it keeps when it is moved. */
  title: string;
  status: TestStatus;
  /** What the runner says of a failure. */
  detail?: string | undefined;
  /** It stands for a whole file or package: one that did not load, or one that declares no tests. */
  isFile?: boolean | undefined;
  /** Its file, where the runner tells it. */
  file?: string | undefined;
  /** Its package, where a check runs several. Tests of two packages are never the same test. */
  package?: string | undefined;
  /** The name of the test function, where the runner shows that this is one of its cases. */
  caseOf?: string | undefined;
  /** The subtests in which it failed, where the runner counts them all as one test. */
  subtests?: string[] | undefined;
}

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
  /** Set if tests failed. It is read here, since a run keeps only the start and the end of a long output. */
  otherFailures?: OtherFailures | undefined;
}

/** `counts` are of all tests, named or not, without those that stand for a file. */
export interface Reading {
  tests: TestResult[];
  counts?: TestCounts | undefined;
  files?: TestFile[] | undefined;
}

/** Undefined if the text is not this runner's. */
export type Reader = (text: string) => Reading | undefined;

export function testAt(path: string[], status: TestStatus, detail?: string): TestResult {
  return { name: path.join(' › '), title: path.at(-1) ?? '', status, detail };
}

/** For a runner whose names start with the file. */
export function testInFile(file: string, path: string[], status: TestStatus, detail?: string): TestResult {
  return { ...testAt([file, ...path], status, detail), file };
}

/** For a runner that writes parameters in brackets after the function's name. */
export function withParameters(test: TestResult): TestResult {
  const name = functionOf(test.title);
  return name === undefined ? test : { ...test, caseOf: test.name.slice(0, -test.title.length) + name };
}

export function failedFile(name: string, detail?: string): TestResult {
  return { ...testAt([name], 'failed', detail), isFile: true };
}

export function allMatches(text: string, pattern: RegExp): string[][] {
  return [...text.matchAll(pattern)].map((match) => Array.from(match.slice(1), (group?: string) => group ?? ''));
}

/** What follows each match of `heading`, up to the next one or to `end`, and then the heading's groups. */
export function sections(text: string, heading: RegExp, end: RegExp): [body: string, ...groups: string[]][] {
  const found = [...text.matchAll(heading)];
  return found.map((match, index) => [
    text.slice(match.index + match[0].length, found[index + 1]?.index).split(end, 1)[0] ?? '',
    ...Array.from(match.slice(1), (group?: string) => group ?? ''),
  ]);
}

/** Adds up phrases such as "3 passed", given the words for each status as a pattern. */
export function countsIn(summaries: string[][], words: Record<TestStatus, string>): TestCounts {
  const sum = (status: TestStatus): number =>
    allMatches(summaries.join(' '), new RegExp(`(\\d+) (?:${words[status]})\\b`, 'g')).reduce(
      (total, [count]) => total + Number(count),
      0,
    );
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}

/** The title of the test function, which all its cases share. */
export function functionTitleOf({ caseOf, title }: TestResult): string {
  return caseOf?.split(' › ').at(-1) ?? title;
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
 * Those of `tests` that find no partner in `others`. Two tests may have one name, and then need two partners.
 * Equal names pair first, and then the cases of one test whose names differ.
 */
export function without(tests: TestResult[], others: TestResult[], by: PairedBy): TestResult[] {
  const partners = partnersOf(
    tests,
    others,
    by,
    (test, other, likeness) =>
      test.status !== 'failed' || other.status !== 'failed' || isSameFailure(test, other, likeness),
  );
  return tests.filter((_, index) => !partners[index]);
}

/** Two names are one case if each run lacks the other's name. Where passes are not named, only a random part may differ. */
function isSameFailure(test: Failure, other: Failure, likeness: Likeness): boolean {
  const known = other.subtests?.map(withoutVolatile);
  if (known && test.subtests?.some((subtest) => !known.includes(withoutVolatile(subtest)))) return false;
  if (likeness === 'exact') return true;
  if (test.otherCases?.includes(other.name) || other.otherCases?.includes(test.name)) return false;
  return likeness === 'volatile' || (test.otherCases !== undefined && other.otherCases !== undefined);
}

/** Those of `tests` that have a partner in `others`. */
export function among(tests: TestResult[], others: TestResult[]): TestResult[] {
  const rest = new Set(without(tests, others, 'name'));
  return tests.filter((test) => !rest.has(test));
}
