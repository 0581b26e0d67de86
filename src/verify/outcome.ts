// What a check did on the draft, beside what it did without the task's work.
import * as l10n from '@vscode/l10n';
import type { Evidence, Finding } from '../store/verdicts.js';
import { isStatic, runsKnownTests } from './anatomy.js';
import type { CheckRun } from './check-history.js';
import type { Check } from './check.js';
import { countFailing, countRun, failuresOf, without, type TestResult } from './reports/report.js';
import { complaintsOf, failsOnlyLike } from './same-failure.js';
import { setUpFault } from './set-up.js';
import { stagesNotRun } from './stages.js';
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
  /** What the user asked for. */
  words: string;
}

/** How runners say that a failure ended the run. */
const STOPPED_EARLY = /^error: (?:test|doctest) failed, to rerun|stopping after \d+ failures?|^Bail out!/m;

export function outcomeOf(check: Check, { baseline, draft, allowsOldFailures, words }: Runs): Outcome {
  const { anatomy, command } = check;
  if (draft.passed) return { outcome: 'passed', failures: [], gaps: [] };
  // If only the draft keeps it from starting, that is for the model to mend.
  const fault = setUpFault(baseline, anatomy) && setUpFault(draft, anatomy);
  if (fault) return { outcome: 'not-run', failures: [], gaps: [{ kind: 'set-up', message: fault }] };

  const failures = failuresOf(draft.report);
  if (!allowsOldFailures) return { outcome: 'failed', failures, gaps: [] };
  const askedFor = failuresAskedFor(words, baseline, draft);
  const isUnmended =
    countFailing(draft.report) === 0 &&
    asksToMendCheck(words) &&
    complaintsOf(draft, command).length >= complaintsOf(baseline, command).length;
  if (askedFor.length > 0 || isUnmended || !failsOnlyLike(draft, baseline, command)) {
    const fresh = without(failures, failuresOf(baseline.report), 'name');
    return { outcome: 'failed', failures: [...new Set([...askedFor, ...fresh])], gaps: [] };
  }
  // A task runner may keep back the output of packages that pass.
  const ranNoTest =
    countRun(draft.report) === 0 &&
    !draft.report?.shownPackages &&
    (draft.report !== undefined || runsKnownTests(anatomy));
  return { outcome: ranNoTest ? 'not-run' : 'old-failures', failures, gaps: gapsIn(check, draft) };
}

/** For a run that an old failure has ended. */
function gapsIn({ anatomy, command, root }: Check, run: CheckRun): Finding[] {
  const stages = stagesNotRun(command, root, run);
  if (stages.length > 0) {
    const names = stages.map(({ text }) => text).join(', ');
    const message = stages.every(({ isSeen }) => isSeen)
      ? l10n.t('An old failure came first, so this did not run: {0}', names)
      : l10n.t('An old failure came first, so this may not have run: {0}', names);
    return [{ kind: 'not-run', message, command: stages.map((stage) => stage.command).join(' && ') }];
  }
  if (STOPPED_EARLY.test(run.output) && !/--no-fail-fast/.test(anatomy.commands.flat().join(' '))) {
    const message = l10n.t('The runner stopped at an old failure, so later tests may not have run.');
    return [{ kind: 'not-run', message, command: command === 'cargo test' ? 'cargo test --no-fail-fast' : undefined }];
  }
  const isBlind = countRun(run.report) === 0 && !isStatic(anatomy);
  return isBlind
    ? [{ kind: 'not-run', message: l10n.t('It fails as it did before, and no test was seen to run.') }]
    : [];
}
