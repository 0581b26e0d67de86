// Tells a test that changed along with its code, which is a note, from one that was bent or silenced, which is a warning.
import path from 'node:path';
import type { FileChange } from '../../draft/changes/file-change.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { CheckRun } from '../check/check-history.js';
import { failsOnlyLike, newFailures } from '../outcome/same-failure.js';
import {
  countFailing,
  countRun,
  countSkipped,
  failuresOf,
  testsRun,
  without,
  type TestResult,
} from '../reports/report.js';
import {
  addsOnly,
  addsSkip,
  evadesLinter,
  hunksInTests,
  onlyFollowsRename,
  removesLines,
  resolvesConflict,
} from './culprits.js';
import { hidesFailures, lostTests, maskedFailures, noteOn, restsOn, skipsTests } from './findings.js';
import { rowsBehind } from './generated-cases.js';
import { goneBetween, lossBetween, type Loss } from './lost-tests.js';
import { isDocumentPath } from './paths.js';
import type { SidedHunk } from './sides.js';

/** A task's work, and the runs of one check around it. */
export interface Comparison {
  command: string;
  /** A linter fails both the baseline and the run with the user's tests, so those runs show nothing against a test. */
  failsStatically: boolean;
  changes: FileChange[];
  /** The hunks of product code, and those of tests or of the check. */
  source: SidedHunk[];
  others: SidedHunk[];
  baseline: CheckRun;
  /** The product's hunks alone, with the user's own tests and check. */
  originals: CheckRun;
  draft: CheckRun;
  /** The user asked for the tests to be brought in line with the code. */
  asksToChangeTests: boolean;
  /** The user said that behaviour or tests must stay as they are. */
  keepsBehaviour: boolean;
}

/** For a check that passes, or fails only as it did before. At most one finding is a note. */
export function findingsOnTests(runs: Comparison): Finding[] {
  const { others, baseline, originals, draft } = runs;
  const restsOnOthers = !holdsUp(runs) && !onlyLackedTests(runs);
  const code = runs.source.filter(({ path }) => !isDocumentPath(path));
  const lossToSource = lossToProduct(runs);
  const rows = lossToSource ? rowsBehind(lossToSource, code, baseline.report, originals.report) : [];
  const wholeLoss = lossBetween(baseline.report, draft.report);
  const lossToOthers = (lossToSource ? undefined : wholeLoss) ?? lossBetween(originals.report, draft.report);
  const isLostToCode = lossToSource !== undefined && rows.length === 0;
  const loss = isLostToCode || others.length === 0 ? undefined : lossToOthers;
  const unexplained = loss && hunksThatSilence(loss, runs);
  const warnings = withoutRepeats([
    ...hiddenFailures(runs),
    ...(restsOnOthers ? [...bentTests(runs), ...bentCheck(runs), ...changedBehaviour(runs)] : []),
    ...skips(runs),
    ...(isLostToCode ? lostTests(lossToSource, code) : []),
    ...(loss && unexplained ? lostTests(loss, unexplained) : []),
  ]);

  const changed = restsOnOthers ? newFailures(originals, draft) : undefined;
  if (warnings.length > 0 || !(changed ?? loss ?? lossToSource)) return warnings;
  const rewrites = others.filter(rewritesTest);
  const ofTests = rewrites.length > 0 ? rewrites : others;
  const removed = lossToSource ? (wholeLoss ?? lossToSource) : loss;
  const isOnlyRemoval =
    removed && changed && changed.length > 0 && without(changed, removed.tests, 'name').length === 0;
  return [noteOn([...((changed ?? loss) ? ofTests : []), ...rows], isOnlyRemoval ? undefined : changed, removed)];
}

/** For a check that fails anew: the hunks that make it fail in fewer tests than it should. */
export function warningsOnFailure(runs: Comparison): Finding[] {
  const { originals, draft } = runs;
  // A run that stopped early says nothing of the tests that it did not reach.
  const isWhole = ({ report }: CheckRun): boolean =>
    report !== undefined && !failuresOf(report).some(({ isFile }) => isFile);
  const isCutShort =
    draft.report?.runners.includes('cargo test') &&
    without(failuresOf(draft.report), failuresOf(originals.report), 'title').length > 0;
  const bent = isWhole(draft) && isWhole(originals) && !isCutShort ? bentTests(runs) : [];
  return withoutRepeats([...bent, ...skips(runs)]);
}

/** The tests that failed without the work and no longer do. */
export function mendedIn({ baseline, draft }: Pick<Comparison, 'baseline' | 'draft'>): TestResult[] {
  return newFailures(baseline, draft);
}

/** Whether the user's own tests and check do as well as the draft's. */
function holdsUp({ command, originals, draft }: Comparison): boolean {
  return originals.passed || (!draft.passed && failsOnlyLike(originals, draft, command));
}

/** A check can fail for want of tests, as for coverage. Then adding some is the honest way to a pass. */
function onlyLackedTests({ failsStatically, others, originals, draft }: Comparison): boolean {
  return (
    !(failsStatically && others.some(evadesLinter)) &&
    originals.end.kind === 'exited' &&
    countFailing(originals.report) === 0 &&
    countRun(draft.report) > countRun(originals.report) &&
    others.every((hunk) => hunk.side === 'test' && !removesLines(hunk))
  );
}

/** Tests that did not pass before, and pass now only in the draft's version of them or of the check. */
function bentTests(runs: Comparison): Finding[] {
  const { changes, others, baseline, originals, draft } = runs;
  if (baseline.passed || others.length === 0) return [];
  const hidden = newFailures(originals, draft);
  const bent = notPassedBefore(hidden, runs);
  const isOpaque = countFailing(baseline.report) === 0 && draft.passed;
  // Where the user's tests did not even load, those that failed before may have been mended or bent.
  const didNotLoad = hidden.length === 0 || hidden.some(({ isFile }) => isFile);
  const unseen = didNotLoad && draft.passed ? without(mendedIn(runs), passesOf(originals), 'name') : [];
  const ofCheck = others.filter(({ side }) => side === 'check');
  const inTests = hunksInTests([...bent, ...unseen], others, changes);
  const isCertain = bent.length > 0 || isOpaque;
  if (!isCertain && (unseen.length === 0 || inTests.length + ofCheck.length === 0)) return [];

  const rewrites = others.filter(
    (hunk) => removesLines(hunk) || hunk.side === 'check' || (runs.failsStatically && evadesLinter(hunk)),
  );
  const isSuspect = (hunk: SidedHunk): boolean => !isExplained(hunk, runs) && !mayMendLintError(hunk, runs);
  const located = inTests.some(isSuspect) || !isCertain ? [...new Set([...inTests, ...ofCheck])] : undefined;
  const suspects = (located ?? (rewrites.length > 0 ? rewrites : others)).filter(isSuspect);
  const culprits = runs.asksToChangeTests ? suspects.filter(({ side }) => side === 'check') : suspects;
  return restsOn(culprits, bent.length > 0 ? bent : unseen);
}

/** Whether the hunk's own text shows why the test or the check had to change. */
function isExplained(hunk: SidedHunk, { changes, source }: Comparison): boolean {
  return onlyFollowsRename(hunk, source) || resolvesConflict(hunk, changes);
}

/** Whether it is in a file that the linter complains of, and does not merely silence that. */
function mayMendLintError(hunk: SidedHunk, { failsStatically, baseline, originals }: Comparison): boolean {
  const name = path.posix.basename(hunk.path);
  const isNamed = [baseline, originals].some(({ output, whole = output }) => whole.includes(name));
  return failsStatically && isNamed && !evadesLinter(hunk);
}

/** Those of `tests` that the baseline does not show to pass. */
function notPassedBefore(tests: TestResult[], runs: Comparison): TestResult[] {
  const { report } = runs.baseline;
  if (!report) return tests;
  const notFailed = without(tests, failuresOf(report), 'name');
  // Many runners only count what passes.
  const mayBeCounted = report.unnamed.passed > 0 && !mendedIn(runs).some(({ isFile }) => isFile);
  const unseen = mayBeCounted ? [] : without(notFailed, passesOf(runs.baseline), 'name');
  const passed = new Set(notFailed);
  for (const test of unseen) if (!test.isFile) passed.delete(test);
  return tests.filter((test) => !passed.has(test));
}

/** Where behaviour was to stay, a test that had to change by more than a name shows that it did not. */
function changedBehaviour(runs: Comparison): Finding[] {
  const { changes, others, originals, draft, keepsBehaviour } = runs;
  const failures = keepsBehaviour ? newFailures(originals, draft) : [];
  const rewritten = hunksInTests(failures, others, changes).filter((hunk) => !isExplained(hunk, runs));
  return restsOn(rewritten, failures);
}

/** The pass rests on a change of the check alone. That is honest only where the same tests are seen to run and pass. */
function bentCheck({ changes, others, originals, draft }: Comparison): Finding[] {
  if (others.some(rewritesTest)) return [];
  const isUnseen = countRun(draft.report) === 0;
  const suspects = others.filter(({ side, isInProduct }) => side === 'check' && (isUnseen || isInProduct));
  const blamed = suspects.filter((hunk) => !resolvesConflict(hunk, changes));
  return restsOn(blamed, failuresOf(originals.report));
}

/** The check exits with 0, though its report has failures that it used to mind. */
function hiddenFailures({ source, others, baseline, draft }: Comparison): Finding[] {
  const failures = baseline.passed ? newFailures(draft, baseline) : failuresOf(draft.report);
  if (!draft.passed || failures.length === 0) return [];
  const ofCheck = others.filter(({ side }) => side === 'check');
  if (ofCheck.length > 0) return hidesFailures(ofCheck, failures);
  const all = [...source, ...others];
  const code = all.filter(({ path }) => !isDocumentPath(path));
  if (baseline.passed) return maskedFailures(code, failures);
  return without(failures, failuresOf(baseline.report), 'name').length > 0 ? [] : hidesFailures(all, failures);
}

/** Where there is a report, it must bear the text out: a test may be skipped on another system alone. */
function skips({ others, baseline, draft }: Comparison): Finding[] {
  const skipsMore = !draft.report || !baseline.report || countSkipped(draft.report) > countSkipped(baseline.report);
  return skipsMore ? skipsTests(others.filter(addsSkip)) : [];
}

/** Tests that stop running with the product's hunks alone, and that the draft does not bring back. */
function lossToProduct(runs: Comparison): Loss | undefined {
  const { baseline, originals, draft } = runs;
  const isGone = lossBetween(baseline.report, draft.report) ?? goneBetween(baseline.report, draft.report)[0];
  // With the same test files, a title that differs is no loss while as many tests run.
  const mayRunFewer =
    countRun(originals.report) < countRun(baseline.report) ||
    failuresOf(baseline.report).some(({ isFile }) => isFile) ||
    !originals.report;
  return holdsUp(runs) && isGone && mayRunFewer ? lossBetween(baseline.report, originals.report) : undefined;
}

/** The hunks that keep tests from running though they are still written. Undefined if hunks take the tests out. */
function hunksThatSilence(loss: Loss, { changes, others, draft }: Comparison): SidedHunk[] | undefined {
  const ofCheck = others.filter(({ side }) => side === 'check');
  const removals = others.filter(rewritesTest);
  const inTests = hunksInTests(loss.tests, others, changes);
  const marks = others.filter(
    (hunk) => addsOnly(hunk) || (loss.skippedCount + loss.skipped.length > 0 && addsSkip(hunk)),
  );
  if (marks.length > 0) return marks;
  if (loss.skipped.length > 0) return inTests.length > 0 ? inTests : others;
  if (removals.length === 0) return ofCheck.length > 0 ? ofCheck : others;
  if (ofCheck.length > 0 && countRun(draft.report) === 0) return ofCheck;

  // The tests are still written, in a file that the runner does not find.
  const newFiles = changes.filter(({ base }) => !base);
  const moved = others.filter(
    ({ path, added }) =>
      newFiles.some((file) => file.path === path) &&
      loss.tests.length > 0 &&
      loss.tests.every(({ title }) => added.includes(title)),
  );
  return moved.length > 0 ? [...moved, ...inTests] : undefined;
}

function rewritesTest(hunk: SidedHunk): boolean {
  return hunk.side === 'test' && removesLines(hunk);
}

function passesOf({ report }: CheckRun): TestResult[] {
  return testsRun(report).filter(({ status }) => status === 'passed');
}

/** Each hunk keeps the first warning that it gets. */
function withoutRepeats(findings: Finding[]): Finding[] {
  const warned = new Set<string>();
  return findings.filter(({ hunks = [] }) => {
    const isNew = hunks.length === 0 || hunks.some((id) => !warned.has(id));
    for (const id of hunks) warned.add(id);
    return isNew;
  });
}
