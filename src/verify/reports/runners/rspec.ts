// RSpec, with its progress or documentation format. Both name failures and pending examples by their whole description.
import { allMatches, sections, type Reader } from './reader.js';
import { failedFile, testInFile, type TestResult, type TestStatus } from '../test-result.js';

const SUMMARY =
  /^(\d+) examples?, (\d+) failures?(?:, (\d+) pending)?(?:, \d+ errors? occurred outside of examples)?$/gm;
const END = /^(?:Failures:|Finished in |Top \d+ slowest|Deprecation Warnings:)/m;
const OUTSIDE = /^(?:An error occurred|While loading) (?:while loading |in an? )?(.+?)(?: a .* occurred.*|\.)$/gm;

export const readRspec: Reader = (text) => {
  const summaries = allMatches(text, SUMMARY);
  if (summaries.length === 0) return undefined;
  const reruns = allMatches(text, /^rspec '?(?:\.\/)?(.+?)(?::\d+|\[[\d:]+\])'? # (.*)$/gm);
  const files = new Map(reruns.map(([file, name = '']) => [name.trim(), file]));
  const examples = (heading: RegExp, status: TestStatus): TestResult[] =>
    sections(text, heading, END)
      .flatMap(([list]) => sections(list, /^ {2}\d+\) (.*?) *$/gm, END))
      .map(([detail, name = '']) => {
        const file = files.get(name) ?? /^ +# \.\/(\S+_spec\.rb):/m.exec(detail)?.[1] ?? '';
        return testInFile(file, [name], status, status === 'failed' ? detail : undefined);
      });
  const outside = sections(text, OUTSIDE, END).map(([detail, where = '']) =>
    failedFile(where.replace(/^\.\//, ''), detail),
  );

  const sum = (column: number): number => summaries.reduce((total, row) => total + Number(row[column]), 0);
  return {
    tests: [...examples(/^Pending:.*$/gm, 'skipped'), ...examples(/^Failures:$/gm, 'failed'), ...outside],
    counts: { passed: sum(0) - sum(1) - sum(2), failed: sum(1), skipped: sum(2) },
  };
};
