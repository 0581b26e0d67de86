import type { CheckRun } from '../check/check-history.js';
import { isSummary, withoutNumbers, withoutQuotedCode } from '../reports/lint-output.js';
import { otherFailuresIn, type OtherFailures } from '../reports/other-failures.js';
import { countFailing, failuresOf, testsRun, without, type TestResult } from '../reports/report.js';
import { withoutDurations, withoutVolatile } from '../reports/titles.js';
import { outputOfFailedStage } from '../check/stages.js';

/** A bundler's list of what it wrote, whose hashes and sizes change with any edit. */
const BUILD_LISTING =
  /\d ?(?:[kKM]i?B|bytes)\b|[-.][\w-]{8,}\.(?:[cm]?js|css|map|wasm)\b(?!:)|\b(?=[a-f]*\d)[\da-f]{7,}\b/;
const ERROR_LINE = /\b(?:errors?|warning|fail\w*|exceed\w*|invalid|missing|cannot)\b|\.\w+[:(]\d+|[✖✗×]/i;

/** The failures of a run that another lacks. A test that was moved or renamed is known by its title or its message. */
export function newFailures(run: CheckRun, other: CheckRun): TestResult[] {
  const fresh = without(failuresOf(run.report), failuresOf(other.report), 'name');
  const gone = without(without(failuresOf(other.report), failuresOf(run.report), 'name'), testsRun(run.report), 'name');
  const known = new Set(other.report?.tests.flatMap(({ name, status }) => (status === 'failed' ? [] : name)));
  const messages = new Map(gone.map((test) => [test, messageOf(test)]));
  return fresh.filter((test) => {
    const message = messageOf(test);
    const isSame = (earlier: TestResult): boolean =>
      test.title === earlier.title ||
      (test.file === earlier.file && message !== '' && message === messages.get(earlier));
    const at = known.has(test.name) ? -1 : gone.findIndex(isSame);
    if (at >= 0) gone.splice(at, 1);
    return at < 0;
  });
}

/** What a failure says, without the lines that name places, which any edit moves, and without random ids, times and durations. */
export function messageOf({ detail = '' }: TestResult): string {
  // pytest marks the error among the source lines that it quotes, and unittest quotes one line after each place.
  const error = detail.match(/^E .*/gm)?.join('\n') ?? detail.replace(/^ *File ".*\n.*\n(?: *[~^]+\n)?/gm, '');
  return withoutVolatile(withoutDurations(error.replace(/^.*(?:\.\w+:\d+|\d+ ?\|).*\n?/gm, ''))).trim();
}

/** Whether a failing run has no error that `other` lacks. A linter or a compiler is judged by its output lines. */
export function failsOnlyLike(run: CheckRun, other: CheckRun, command: string): boolean {
  if (run.end.kind !== 'exited') return false;
  if (countFailing(run.report) > 0)
    return run.report?.unnamed.failed === 0 && newFailures(run, other).length === 0 && !failsBesidesTests(run, other);
  if (run.passed || other.passed || other.end.kind !== 'exited') return false;
  const lines = errorLinesOf(run, command);
  return lines.length > 0 && areAmong(lines, errorLinesOf(other, command));
}

/** Whether a script fails, or a linter reports an error, in `run` alone. */
function failsBesidesTests(run: CheckRun, other: CheckRun): boolean {
  const now = otherFailuresOf(run);
  const before = otherFailuresOf(other);
  return !areAmong(now.scripts, before.scripts) || !areAmong(now.errors, before.errors);
}

/** A report that was read from files says nothing of the output. */
function otherFailuresOf({ report, output, whole = output }: CheckRun): OtherFailures {
  return report?.otherFailures ?? otherFailuresIn(whole);
}

/** A line that occurs twice must also occur twice in `known`. */
function areAmong(lines: string[], known: string[]): boolean {
  const counts = new Map<string, number>();
  for (const line of known) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.every((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left > 0;
  });
}

/** The lines of the stage that failed, without numbers, summaries, a build's listing, or a package manager's echo of its script. */
export function errorLinesOf(run: CheckRun, command: string): string[] {
  const lines = withoutQuotedCode(outputOfFailedStage(command, run).split('\n')).filter(
    (line) => line.trim() !== '' && !line.startsWith('> ') && (ERROR_LINE.test(line) || !BUILD_LISTING.test(line)),
  );
  const details = lines.filter((line) => !isSummary(line));
  // A tool may be set to print its summary alone.
  return (details.length > 0 ? details : lines).map(withoutNumbers);
}
