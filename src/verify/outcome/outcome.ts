// What a check did on the draft, beside what it did without the task's work.
import * as l10n from '@vscode/l10n';
import type { Instructions } from '../../draft/work/task-work.js';
import type { Evidence, Finding } from '../../protocol/events/verdicts.js';
import type { CheckRun } from '../check/check-history.js';
import type { Check } from '../check/check.js';
import { isNetworkBlocked, networkFinding } from '../check/needed-network.js';
import { runnersIn } from '../check/parse-check.js';
import { startErrorOf } from '../check/start-error.js';
import { countFailing, countRun, failuresOf, type TestResult } from '../reports/report.js';
import { gapsIn } from './gaps.js';
import { errorLinesOf, failsOnlyLike, newFailures } from './same-failure.js';
import { asksToFixCheck, failuresAskedFor } from './task-words.js';

export interface CheckOutcome {
  outcome: Evidence['outcome'];
  /** The failing tests that block the verdict, or the old failures if none does. */
  failures: TestResult[];
  /** What did not run, and why. */
  gaps: Finding[];
}

export interface OutcomeInput {
  baseline: CheckRun;
  draft: CheckRun;
  allowsOldFailures: boolean;
  instructions: Instructions;
}

export function outcomeOf(
  check: Check,
  { baseline, draft, allowsOldFailures, instructions }: OutcomeInput,
): CheckOutcome {
  const { parsedCheck, command } = check;
  const network = isNetworkBlocked(draft) ? [networkFinding(draft) ?? []].flat() : [];
  // A sandboxed check cannot have reached the user's app, even if it tried.
  const hasMetApp = Boolean(draft.apps?.length) && !draft.refusals;
  if (draft.passed) return { outcome: hasMetApp ? 'not-run' : 'passed', failures: [], gaps: network };
  // If the check fails to start only with the draft, the model must fix that.
  const startError = startErrorOf(baseline, parsedCheck) && startErrorOf(draft, parsedCheck);
  if (startError) return { outcome: 'not-run', failures: [], gaps: [{ kind: 'set-up', message: startError }] };

  if (network.length > 0 && showsOnlyBlockedNetwork({ baseline, draft, allowsOldFailures }))
    return { outcome: 'not-run', failures: [], gaps: network };

  const failures = failuresOf(draft.report);
  if (!allowsOldFailures) return { outcome: 'failed', failures, gaps: [] };
  const askedFor = failuresAskedFor(instructions, baseline, draft);
  const isTooSlow =
    [baseline, draft].every(({ end }) => end.kind === 'timed-out') && !asksToFixCheck(instructions.words);
  if (isTooSlow && askedFor.length === 0 && newFailures(draft, baseline).length === 0) {
    const message = l10n.t(
      'It reaches that limit without these changes too. Raise the limit, or name a quicker check.',
    );
    return { outcome: 'not-run', failures: [], gaps: [{ kind: 'not-run', message }] };
  }
  const isUnfixed =
    countFailing(draft.report) === 0 &&
    asksToFixCheck(instructions.words) &&
    errorLinesOf(draft, command).length >= errorLinesOf(baseline, command).length;
  if (askedFor.length > 0 || isUnfixed || !failsOnlyLike(draft, baseline, command)) {
    const names = new Set([...askedFor, ...newFailures(draft, baseline)].map(({ name }) => name));
    return { outcome: 'failed', failures: failures.filter(({ name }) => names.has(name)), gaps: [] };
  }
  // A task runner may keep back the output of packages that pass.
  const ranNoTest =
    countRun(draft.report) === 0 &&
    !draft.report?.shownPackages &&
    (draft.report !== undefined || runnersIn(parsedCheck).length > 0);
  const gaps = [...network, ...gapsIn(check, draft)];
  return { outcome: ranNoTest ? 'not-run' : 'old-failures', failures, gaps };
}

/** A connection that only the draft misses counts against the draft. In a task, passing tests are still evidence. */
function showsOnlyBlockedNetwork({ baseline, draft, allowsOldFailures }: Omit<OutcomeInput, 'instructions'>): boolean {
  const wasBlockedToo = !baseline.passed && (baseline.refusals !== undefined || Boolean(baseline.apps?.length));
  const showsNothing = !allowsOldFailures || countRun(draft.report) <= countFailing(draft.report);
  return wasBlockedToo && showsNothing && newFailures(draft, baseline).length === 0;
}
