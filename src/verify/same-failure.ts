import type { CheckRun } from './check-history.js';
import { countFailing, failuresOf, without } from './reports/report.js';
import { outputOfLastPart } from './stages.js';

/** A bundler's list of what it wrote, whose hashes and sizes change with any edit. */
const BUILD_LISTING =
  /\d ?(?:[kKM]i?B|bytes)\b|[-.][\w-]{8,}\.(?:[cm]?js|css|map|wasm)\b(?!:)|\b(?=[a-f]*\d)[\da-f]{7,}\b/;
const COMPLAINT = /\b(?:errors?|warning|fail\w*|exceed\w*|invalid|missing|cannot)\b|\.\w+[:(]\d+|[✖✗×]/i;

/** Whether a run fails in named tests alone, and `other` fails in all of those too. */
export function failsInTestsOf(run: CheckRun, other: CheckRun): boolean {
  const failures = failuresOf(run.report);
  const isNamed = run.end.kind === 'exited' && failures.length > 0 && run.report?.unnamed.failed === 0;
  return isNamed && without(failures, failuresOf(other.report), 'name').length === 0;
}

/** Whether a run that fails shows no fault that `other` does not. A linter or a compiler is judged by its lines. */
export function failsOnlyLike(run: CheckRun, other: CheckRun, command: string): boolean {
  if (countFailing(run.report) > 0) return failsInTestsOf(run, other);
  if ([run, other].some(({ end, passed }) => end.kind !== 'exited' || passed)) return false;
  const lines = complaintsOf(run, command);
  const known = new Map<string, number>();
  for (const line of complaintsOf(other, command)) known.set(line, (known.get(line) ?? 0) + 1);
  const isKnown = (line: string): boolean => {
    const left = known.get(line) ?? 0;
    known.set(line, left - 1);
    return left > 0;
  };
  return lines.length > 0 && lines.every(isKnown);
}

/** The lines of the stage that failed, without numbers, a build's listing, or a package manager's echo of its script. */
export function complaintsOf({ output, whole = output }: CheckRun, command: string): string[] {
  return outputOfLastPart(command, whole)
    .split('\n')
    .filter((line) => !line.startsWith('> ') && (COMPLAINT.test(line) || !BUILD_LISTING.test(line)))
    .map((line) =>
      line
        .replace(/\d[\d.]*(?: ?m?s\b)?/g, '0')
        .replace(/\s+/g, ' ')
        .trim(),
    )
    .filter(Boolean);
}
