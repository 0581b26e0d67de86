import { without, type TestResult } from './report.js';

/** Those of `tests` that have a partner in `others`. */
export function among(tests: TestResult[], others: TestResult[]): TestResult[] {
  const rest = new Set(without(tests, others, 'name'));
  return tests.filter((test) => !rest.has(test));
}
