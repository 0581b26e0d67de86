// What the readers of all test runners share.
import type { TestCounts, TestFile } from '../report.js';
import type { TestResult, TestStatus } from '../test-result.js';

/** `counts` include all tests, named or not, except results that stand for a whole file. */
export interface Reading {
  tests: TestResult[];
  counts?: TestCounts | undefined;
  files?: TestFile[] | undefined;
}

/** Undefined if the text is not this runner's. */
export type Reader = (text: string) => Reading | undefined;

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

/** Adds up the numbers that the groups of `pattern` capture in a runner's summaries. */
export function sumIn(summaries: string[][], pattern: string): number {
  const numbers = allMatches(summaries.join(' '), new RegExp(pattern, 'g')).flat();
  return numbers.reduce((total, number) => total + Number(number), 0);
}

/** Adds up phrases such as "3 passed", given the words for each status as a pattern. */
export function countsIn(summaries: string[][], words: Record<TestStatus, string>): TestCounts {
  const sum = (status: TestStatus): number => sumIn(summaries, `(\\d+) (?:${words[status]})\\b`);
  return { passed: sum('passed'), failed: sum('failed'), skipped: sum('skipped') };
}
