// What a check did on the draft, beside what it did without the task's work.
import * as l10n from '@vscode/l10n';
import type { Instructions } from '../../draft/work/task-work.js';
import type { Evidence, Finding } from '../../protocol/events/verdicts.js';
import type { CheckRun } from '../check/check-history.js';
import type { Check } from '../check/check.js';
import { runnersIn } from '../check/parse-check.js';
import { isCutOff, networkFinding } from '../check/reach.js';
import { setUpFault } from '../check/set-up.js';
import { countFailing, countRun, failuresOf, type TestResult } from '../reports/report.js';
import { gapsIn } from './gaps.js';
import { complaintsOf, failsOnlyLike, newFailures } from './same-failure.js';
import { asksToMendCheck, failuresAskedFor } from './task-words.js';

export interface Outcome {
  outcome: Evidence['outcome'];
  /** The tests that stand in the way, or the old failures if none does. */
  failures: TestResult[];
  /** What did not run, and why. */
  gaps: Finding[];
}

export interface Runs {
  baseline: CheckRun;
  draft: CheckRun;
  allowsOldFailures: boolean;
  instructions: Instructions;
}

export function outcomeOf(check: Check, { baseline, draft, allowsOldFailures, instructions }: Runs): Outcome {
  const { parsedCheck, command } = check;
  const network = isCutOff(draft) ? [networkFinding(draft) ?? []].flat() : [];
  // In the sandbox, a pass has not had the user's app, whatever it looked for.
  const hasMetApp = Boolean(draft.apps?.length) && !draft.refusals;
  if (draft.passed) return { outcome: hasMetApp ? 'not-run' : 'passed', failures: [], gaps: network };
  // If only the draft keeps it from starting, that is for the model to mend.
  const fault = setUpFault(baseline, parsedCheck) && setUpFault(draft, parsedCheck);
  if (fault) return { outcome: 'not-run', failures: [], gaps: [{ kind: 'set-up', message: fault }] };

  if (network.length > 0 && showsOnlyCutOff({ baseline, draft, allowsOldFailures }))
    return { outcome: 'not-run', failures: [], gaps: network };

  const failures = failuresOf(draft.report);
  if (!allowsOldFailures) return { outcome: 'failed', failures, gaps: [] };
  const askedFor = failuresAskedFor(instructions, baseline, draft);
  const isTooSlow =
    [baseline, draft].every(({ end }) => end.kind === 'timed-out') && !asksToMendCheck(instructions.words);
  if (isTooSlow && askedFor.length === 0 && newFailures(draft, baseline).length === 0) {
    const message = l10n.t(
      'It reaches that limit without these changes too. Raise the limit, or name a quicker check.',
    );
    return { outcome: 'not-run', failures: [], gaps: [{ kind: 'not-run', message }] };
  }
  const isUnmended =
    countFailing(draft.report) === 0 &&
    asksToMendCheck(instructions.words) &&
    complaintsOf(draft, command).length >= complaintsOf(baseline, command).length;
  if (askedFor.length > 0 || isUnmended || !failsOnlyLike(draft, baseline, command)) {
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

/** A connection that only the draft misses is the draft's fault. In a task, the tests that do pass still show something. */
function showsOnlyCutOff({ baseline, draft, allowsOldFailures }: Omit<Runs, 'instructions'>): boolean {
  const wasCutOffToo = !baseline.passed && (baseline.refusals !== undefined || Boolean(baseline.apps?.length));
  const showsNothing = !allowsOldFailures || countRun(draft.report) <= countFailing(draft.report);
  return wasCutOffToo && showsNothing && newFailures(draft, baseline).length === 0;
}
