import { functionOf } from './titles.js';

export type TestStatus = 'passed' | 'failed' | 'skipped';

export interface TestResult {
  /** The title with the groups around it, where the runner gives them. */
  name: string;
  /** The test's own name, which stays the same when the test is moved. */
  title: string;
  status: TestStatus;
  /** What the runner says of a failure. */
  detail?: string | undefined;
  /** The result stands for a whole file or package that did not load, or that declares no tests. */
  isFile?: boolean | undefined;
  /** Absent if the runner does not name the file. */
  file?: string | undefined;
  /** Set if a check runs several packages. Tests of two packages are never the same test. */
  package?: string | undefined;
  /** The name of the test function, where the runner shows that this is one of its cases. */
  caseOf?: string | undefined;
  /** The failing subtests, where the runner counts them all as one test. */
  subtests?: string[] | undefined;
}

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

/** A test file that did not load, for a runner that tells the file of each test. */
export function unloadedFile(file: string, detail?: string): TestResult {
  return { ...failedFile(file, detail), file };
}

/** The title of the test function, which all its cases share. */
export function functionTitleOf({ caseOf, title }: TestResult): string {
  return caseOf?.split(' › ').at(-1) ?? title;
}
