import { functionOf } from './titles.js';

export type TestStatus = 'passed' | 'failed' | 'skipped';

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
