// The status of each test in a log, under the names that SWE-bench's lists use.
import { stripVTControlCharacters } from 'node:util';
import { reportInOutput } from '../../verify/reports/read-report.js';
import { allMatches } from '../../verify/reports/runners/reader.js';
import type { TestStatus } from '../../verify/reports/test-result.js';

type NamedStatus = [name: string, status: TestStatus];

/** As in the official grading, an expected failure of pytest's is a pass. */
const WORDS = new Map<string, TestStatus>([
  ...['PASSED', 'XFAIL', 'ok', 'OK'].map((word) => [word, 'passed'] as const),
  ...['SKIPPED', 'skipped', 's'].map((word) => [word, 'skipped'] as const),
]);
const WORST_FIRST: TestStatus[] = ['failed', 'skipped', 'passed'];

/** If several tests share a name, the worst status counts. */
export function statusesIn(output: string): Map<string, TestStatus> {
  const log = stripVTControlCharacters(output).replaceAll('\r\n', '\n');
  const others =
    reportInOutput(log)?.tests.flatMap(({ name, title, status }) =>
      [name, title].map((known): NamedStatus => [known, status]),
    ) ?? [];
  const statuses = new Map<string, TestStatus>();
  for (const [name, status] of [...ofPytest(log), ...ofUnittest(log), ...ofSympy(log), ...others])
    if (WORST_FIRST.indexOf(status) <= WORST_FIRST.indexOf(statuses.get(name) ?? 'passed')) statuses.set(name, status);
  return statuses;
}

function statusOf(word = ''): TestStatus {
  return WORDS.get(word) ?? 'failed';
}

/** Some repositories' lists cut a test's name at its first space, so both forms are returned. */
function ofPytest(log: string): NamedStatus[] {
  const inSummary = allMatches(log, /^(PASSED|FAILED|ERROR|XFAIL) (\S+::.+)$/gm).map(([word, rest = '']) => [
    word === 'PASSED' ? rest : rest.replace(/^([^[]*?|.*?\]) - .*/, '$1'),
    word,
  ]);
  const asTheyRun = allMatches(log, /^(\S+::.+?) (PASSED|FAILED|ERROR|XFAIL|SKIPPED)\b/gm);
  return [...inSummary, ...asTheyRun].flatMap(([name = '', word]) =>
    [name, name.split(' ')[0] ?? ''].map((known): NamedStatus => [known, statusOf(word)]),
  );
}

/** A test may print before its result, or be named by its docstring. Python 3.11 repeats its name in the brackets. */
function ofUnittest(log: string): NamedStatus[] {
  const found: NamedStatus[] = [];
  let names: string[] = [];
  let previous = '';
  for (const line of log.split('\n')) {
    const [, name, rest] = /^(\S.*?) \.\.\. (.*)$/.exec(line) ?? [];
    if (name !== undefined) names = [name, ...(/^\w+ \([\w.]+\)$/.test(previous) ? [previous] : [])];
    const word = /^ ?(?:(ok|OK|FAIL|ERROR)$|(skipped) )/
      .exec(rest ?? line)
      ?.slice(1)
      .join('');
    const spellings = names.flatMap((known) => [known, known.replace(/^(\w+) \((.+)\.\1\)$/, '$1 ($2)')]);
    if (word) found.push(...spellings.map((known): NamedStatus => [known, statusOf(word)]));
    // The summary's own "OK" is no test's result.
    if (word || line.startsWith('Ran ')) names = [];
    previous = line;
  }
  return found;
}

function ofSympy(log: string): NamedStatus[] {
  const results = allMatches(log, /^(test_\w+) (ok|F|E|s)(?: +\[\w+\])? *$/gm);
  return results.map(([name = '', word]) => [name, statusOf(word)]);
}
