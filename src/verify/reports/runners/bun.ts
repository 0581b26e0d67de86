import { allMatches, countsIn, sections, type Reader } from './reader.js';
import { testInFile, unloadedFile, type TestResult } from '../test-result.js';

const FILE = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/gm;
/** A result is a word such as "(pass)", or a symbol if colour is forced. */
const RESULT = /^(?:(\(pass\)|✓)|(\(fail\)|✗)|\(skip\)|\(todo\)|»|✎) (.+?)(?: \[[\d.]+m?s\])?$/gm;
const UNHANDLED = /^# Unhandled error between tests\n-+\n([^]*?)^-+$/gm;
/** A long run names its failures and skips again at the end. */
const RECAP = /^\d+ tests? (?:failed|skipped|todo):$|^ ?\d+ pass$/m;

export const readBun: Reader = (text) => {
  const summaries = allMatches(text, /^( ?\d+ pass\n(?:.*\n){1,8}?)Ran \d+ tests? across \d+ files?\./gm);
  if (summaries.length === 0) return undefined;
  const tests = sections(text, /^bun test v.*$/gm, RECAP)
    .flatMap(([run]) => sections(run, FILE, RECAP))
    .flatMap(([body, file = '']) => testsIn(file, body));
  const counts = countsIn(summaries, { passed: 'pass', failed: 'fail', skipped: 'skip|todo' });
  // A file that does not load is counted as a failing test.
  counts.failed -= tests.filter(({ isFile }) => isFile).length;
  return { tests, counts };
};

function testsIn(file: string, text: string): TestResult[] {
  // A test's error comes before its result.
  let start = 0;
  const tests = [...text.matchAll(RESULT)].map(({ 0: line, 1: passes, 2: fails, 3: name = '', index }) => {
    const timeout = /^\n {2}\^ .*/.exec(text.slice(index + line.length, index + line.length + 200))?.[0] ?? '';
    const detail = fails && text.slice(start, index) + timeout;
    start = index + line.length + timeout.length;
    return testInFile(file, name.split(' > '), passes ? 'passed' : fails ? 'failed' : 'skipped', detail);
  });
  const [unhandled] = allMatches(text, UNHANDLED);
  return unhandled ? [...tests, unloadedFile(file, unhandled[0])] : tests;
}
