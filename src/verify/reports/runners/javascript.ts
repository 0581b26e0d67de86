// mocha, Jest and Vitest, with their default reporters.
import { allMatches, countsIn, sections, type Reader } from './reader.js';
import type { TestFile } from '../report.js';
import { failedFile, testAt, testInFile, unloadedFile, type TestResult } from '../test-result.js';

const MOCHA_RESULT = /^(?:([✔✓√])|-|(\d+\))) (\S.*?)(?: \(\d+m?s\))?$/;
const JEST_RESULT = /^(?:([✓√])|○ skipped|✎ todo|([✕×])) (.+?)(?: \([\d.]+ m?s\))?$/;
/** A project's name may stand before the file, and the time and the heap's size after it. */
const JEST_FILE = /^ ?(?:PASS|FAIL) +(.+?\.\w+)(?: \([\d.]+ ?m?s.*\)| \(\d+ MB heap size\))?$/gm;
const VITEST_FILE = /^ [✓❯↓] (.+?) +\((\d+) tests?((?: \| \d+ \w+)*)\).*$/gm;
const VITEST_WORDS = { passed: 'passed', failed: 'failed', skipped: 'skipped|todo|expected fail' };
const VITEST_TIME = /(?: \d+ms)?(?: \(retry x\d+\))?$/;

export const readMocha: Reader = (text) => {
  const summaries = allMatches(text, /^ {2}(\d+ passing) \(\S+\)((?:\n {2}\d+ (?:pending|failing))*)$/gm);
  if (summaries.length === 0) return undefined;
  const counts = countsIn(summaries, { passed: 'passing', failed: 'failing', skipped: 'pending' });
  const listed = treeIn(text, MOCHA_RESULT).map(([path, status]) => testAt(path, status));
  const passed = listed.filter(({ status }) => status === 'passed');
  // A dash also starts a line of a diff, or of a list that a test prints.
  const skipped = listed.filter(({ status }) => status === 'skipped');
  const failed = sections(text, /^ {2}\d+ failing$/gm, /^ {2}\d+ passing \(/m)
    .flatMap(([recap]) => sections(recap, /^ {2}\d+\) ((?:.*\n {5,}){0,20}?.*):$/gm, /\n{4}/))
    .map(([detail, path = '']): TestResult => {
      const test = testAt(path.split(/\n +/), 'failed', detail);
      return { ...test, isFile: /^"(before|after) (all|each)" hook/.test(test.title) || undefined };
    });
  counts.failed -= failed.filter(({ isFile }) => isFile).length;
  return { tests: [...passed, ...(skipped.length === counts.skipped ? skipped : []), ...failed], counts };
};

export const readJest: Reader = (text) => {
  const summaries = allMatches(text, /^Tests: +(.*\d+ total)$/gm);
  if (summaries.length === 0) return undefined;
  const once = text.replace(/^Summary of all failing tests$[^]*?^Test Suites:/gm, 'Test Suites:');
  const files = sections(once, JEST_FILE, /^Test Suites:/m);
  const listed = files.flatMap(([body, file = '']) =>
    treeIn(body.split(/^ {2}● /m, 1)[0] ?? '', JEST_RESULT).map(([path, status]) => testInFile(file, path, status)),
  );
  const failed = files.flatMap(([body, file = '']) =>
    sections(body, /^ {2}● (.+)$/gm, /^\S/m).flatMap(([detail, name = '']) => {
      if (name === 'Console') return [];
      return name === 'Test suite failed to run'
        ? unloadedFile(file, detail)
        : testInFile(file, name.split(' › '), 'failed', detail);
    }),
  );
  // A test with two errors is reported twice.
  const distinct = new Map(failed.toReversed().map((test) => [test.name, test]));
  const counts = countsIn(summaries, { passed: 'passed', failed: 'failed', skipped: 'skipped|todo' });
  const names = files.map(([, file = '']) => file);
  const suites = allMatches(text, /^Test Suites: (.*)$/gm);
  return { tests: [...listed, ...[...distinct.values()].reverse()], counts, files: ifAll(names, suites) };
};

export const readVitest: Reader = (text) => {
  const summaries = allMatches(text, /^ Test Files .*\n +Tests +(.*)$/gm);
  if (summaries.length === 0) return undefined;
  const resultOf = (mark: string | undefined, name: string): TestResult => {
    const [file = '', ...path] = name.replace(VITEST_TIME, '').split(' > ');
    return testInFile(file, path, mark === '✓' ? 'passed' : 'skipped');
  };
  const verbose = allMatches(text, /^ ([✓↓]) ((?:\|.+?\| +)?\S+ > .+)$/gm).map(([mark, name = '']) =>
    resultOf(mark, name),
  );
  const files = allMatches(text, VITEST_FILE)
    .filter(([, total, rest = '']) => Number(total) > countsIn([[rest]], VITEST_WORDS).skipped)
    .map(([file = '']) => file);
  const failed = sections(text, /^ FAIL +(.+?)( \[ .* \])?$/gm, /^⎯/m).map(([detail, name = '', isFile]) => {
    const [file = '', ...path] = name.split(' > ');
    return isFile ? { ...failedFile(name, detail), file } : testInFile(file, path, 'failed', detail);
  });
  const distinct = new Map(failed.map((test) => [test.name, test]));
  return {
    tests: [...verbose, ...distinct.values()],
    counts: countsIn(summaries, VITEST_WORDS),
    files: ifAll([...files, ...failed.flatMap(({ file }) => file ?? [])], allMatches(text, /^ Test Files (.*)$/gm)),
  };
};

/** Undefined if the runner counts more files than it lists, as some reporters list only those that fail. */
function ifAll(listed: string[], summaries: string[][]): TestFile[] | undefined {
  const files = [...new Set(listed)];
  const { passed, failed } = countsIn(summaries, { passed: 'passed', failed: 'failed', skipped: 'skipped' });
  return files.length >= passed + failed ? files.map((file) => ({ file })) : undefined;
}

/**
 * The passing and the skipped tests in a list that is indented by group. The groups of `result` are the mark of a
 * pass, the mark of a failure, and the title.
 */
function treeIn(text: string, result: RegExp): [path: string[], status: 'passed' | 'skipped'][] {
  const found: ReturnType<typeof treeIn> = [];
  const groups: string[] = [];
  for (const [indent = '', line = ''] of allMatches(text, /^((?: {2})+)(\S.*)$/gm)) {
    const depth = indent.length / 2 - 1;
    const [, passes, fails, title] = result.exec(line) ?? [];
    if (title === undefined && depth <= groups.length) groups.splice(depth, Infinity, line);
    else if (title !== undefined && !fails)
      found.push([[...groups.slice(0, depth), title], passes ? 'passed' : 'skipped']);
  }
  return found;
}
