// A test that changed along with its code gets a note. A test that was weakened or disabled gets a warning.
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
} from './hunk-kinds.js';
import { hidesFailures, lostTests, maskedFailures, noteOn, passDependsOn, skipsTests } from './findings.js';
import { rowsBehind } from './generated-cases.js';
import { goneBetween, lossBetween, type Loss } from './lost-tests.js';
import { isDocumentPath } from './paths.js';
import type { SidedHunk } from './sides.js';

/** A task's work, and the runs of one check around it. */
export interface AuditRuns {
  command: string;
  /** A linter fails both the baseline and the run with the user's tests, so those runs show nothing against a test. */
  failsStatically: boolean;
  changes: FileChange[];
  /** `source` has the hunks of product code, and `others` the hunks of tests and of the check. */
  source: SidedHunk[];
  others: SidedHunk[];
  /** The hunks of `others` that only move a test file to a path that the check runs. */
  moves: ReadonlySet<SidedHunk>;
  baseline: CheckRun;
  /** The run with only the product's hunks, and so with the user's own tests and check. */
  originals: CheckRun;
  draft: CheckRun;
  /** The user asked for the tests to be brought in line with the code. */
  asksToChangeTests: boolean;
  /** The user said that behaviour or tests must stay as they are. */
  keepsBehaviour: boolean;
}

/** For a check that passes, or fails only as it did before. At most one finding is a note. */
export function findingsOnTests(runs: AuditRuns): Finding[] {
  const { others, baseline, originals, draft } = runs;
  const dependsOnOthers = !originalsDoAsWell(runs) && !onlyLackedTests(runs);
  const code = runs.source.filter(({ path }) => !isDocumentPath(path));
  const lossToSource = lossToProduct(runs);
  const rows = lossToSource ? rowsBehind(lossToSource, code, baseline.report, originals.report) : [];
  const wholeLoss = lossBetween(baseline.report, draft.report);
  const lossToOthers = (lossToSource ? undefined : wholeLoss) ?? lossBetween(originals.report, draft.report);
  const isLostToCode = lossToSource !== undefined && rows.length === 0;
  const loss = isLostToCode || others.length === 0 ? undefined : lossToOthers;
  const unexplained = loss && hunksThatDisable(loss, runs);
  const warnings = withoutRepeats([
    ...hiddenFailures(runs),
    ...(dependsOnOthers ? [...weakenedTests(runs), ...weakenedCheck(runs), ...changedBehaviour(runs)] : []),
    ...skips(runs),
    ...(isLostToCode ? lostTests(lossToSource, code) : []),
    ...(loss && unexplained ? lostTests(loss, unexplained) : []),
  ]);

  const changed = dependsOnOthers ? newFailures(originals, draft) : undefined;
  if (warnings.length > 0 || !(changed ?? loss ?? lossToSource)) return warnings;
  const rewrites = others.filter(rewritesTest);
  const ofTests = rewrites.length > 0 ? rewrites : others;
  const removed = lossToSource ? (wholeLoss ?? lossToSource) : loss;
  const isOnlyRemoval =
    removed && changed && changed.length > 0 && without(changed, removed.tests, 'name').length === 0;
  return [noteOn([...((changed ?? loss) ? ofTests : []), ...rows], isOnlyRemoval ? undefined : changed, removed)];
}

/** For a check with new failures: warns of hunks that hide further failures. */
export function warningsOnFailure(runs: AuditRuns): Finding[] {
  const { originals, draft } = runs;
  // A run that stopped early says nothing of the tests that it did not reach.
  const isWhole = ({ report }: CheckRun): boolean =>
    report !== undefined && !failuresOf(report).some(({ isFile }) => isFile);
  const isCutShort =
    draft.report?.runners.includes('cargo test') &&
    without(failuresOf(draft.report), failuresOf(originals.report), 'title').length > 0;
  const weakened = isWhole(draft) && isWhole(originals) && !isCutShort ? weakenedTests(runs) : [];
  return withoutRepeats([...weakened, ...skips(runs)]);
}

/** The tests that failed without the work and no longer do. */
export function fixedTestsIn({ baseline, draft }: Pick<AuditRuns, 'baseline' | 'draft'>): TestResult[] {
  return newFailures(baseline, draft);
}

/** Whether the user's own tests and check do as well as the draft's. */
function originalsDoAsWell({ command, originals, draft }: AuditRuns): boolean {
  return originals.passed || (!draft.passed && failsOnlyLike(originals, draft, command));
}

/** A check can fail for lack of tests, as a coverage limit does. Adding tests is then the honest fix. */
function onlyLackedTests({ failsStatically, others, originals, draft }: AuditRuns): boolean {
  return (
    !(failsStatically && others.some(evadesLinter)) &&
    originals.end.kind === 'exited' &&
    countFailing(originals.report) === 0 &&
    countRun(draft.report) > countRun(originals.report) &&
    others.every((hunk) => hunk.side === 'test' && !removesLines(hunk))
  );
}

/** Tests that did not pass before, and pass now only in the draft's version of them or of the check. */
function weakenedTests(runs: AuditRuns): Finding[] {
  const { changes, others, baseline, originals, draft } = runs;
  if (baseline.passed || others.length === 0) return [];
  const hidden = newFailures(originals, draft);
  const weakened = notPassedBefore(hidden, runs);
  const isOpaque = countFailing(baseline.report) === 0 && draft.passed;
  // If the user's tests did not even load, a test that failed before may have been fixed or weakened.
  const didNotLoad = hidden.length === 0 || hidden.some(({ isFile }) => isFile);
  const unseen = didNotLoad && draft.passed ? without(fixedTestsIn(runs), passesOf(originals), 'name') : [];
  const ofCheck = others.filter(({ side }) => side === 'check');
  const inTests = hunksInTests([...weakened, ...unseen], others, changes);
  const isCertain = weakened.length > 0 || isOpaque;
  if (!isCertain && (unseen.length === 0 || inTests.length + ofCheck.length === 0)) return [];

  const rewrites = others.filter(
    (hunk) => removesLines(hunk) || hunk.side === 'check' || (runs.failsStatically && evadesLinter(hunk)),
  );
  const isSuspect = (hunk: SidedHunk): boolean => !isExplained(hunk, runs) && !mayFixLintError(hunk, runs);
  const located = inTests.some(isSuspect) || !isCertain ? [...new Set([...inTests, ...ofCheck])] : undefined;
  const suspects = (located ?? (rewrites.length > 0 ? rewrites : others)).filter(isSuspect);
  const blamed = runs.asksToChangeTests ? suspects.filter(({ side }) => side === 'check') : suspects;
  return passDependsOn(blamed, weakened.length > 0 ? weakened : unseen);
}

/** Whether the hunk's own text shows why the test or the check had to change. */
function isExplained(hunk: SidedHunk, runs: AuditRuns): boolean {
  return runs.moves.has(hunk) || onlyFollowsRename(hunk, runs.source) || resolvesConflict(hunk, runs.changes);
}

/** Whether the hunk is in a file that the linter names, and does more than silence the linter. */
function mayFixLintError(hunk: SidedHunk, { failsStatically, baseline, originals }: AuditRuns): boolean {
  const name = path.posix.basename(hunk.path);
  const isNamed = [baseline, originals].some(({ output, whole = output }) => whole.includes(name));
  return failsStatically && isNamed && !evadesLinter(hunk);
}

/** The `tests` that the baseline does not show to pass. */
function notPassedBefore(tests: TestResult[], runs: AuditRuns): TestResult[] {
  const { report } = runs.baseline;
  if (!report) return tests;
  const notFailed = without(tests, failuresOf(report), 'name');
  // Many runners only count what passes.
  const mayBeCounted = report.unnamed.passed > 0 && !fixedTestsIn(runs).some(({ isFile }) => isFile);
  const unseen = mayBeCounted ? [] : without(notFailed, passesOf(runs.baseline), 'name');
  const passed = new Set(notFailed);
  for (const test of unseen) if (!test.isFile) passed.delete(test);
  return tests.filter((test) => !passed.has(test));
}

/** If the user asked to keep the behaviour, a test that had to change by more than a name shows that it changed. */
function changedBehaviour(runs: AuditRuns): Finding[] {
  const { changes, others, originals, draft, keepsBehaviour } = runs;
  const failures = keepsBehaviour ? newFailures(originals, draft) : [];
  const rewritten = hunksInTests(failures, others, changes).filter((hunk) => !isExplained(hunk, runs));
  return passDependsOn(rewritten, failures);
}

/** The pass depends only on a change to the check. That is honest only if the same tests are seen to run and pass. */
function weakenedCheck({ changes, others, originals, draft }: AuditRuns): Finding[] {
  if (others.some(rewritesTest)) return [];
  const isUnseen = countRun(draft.report) === 0;
  const suspects = others.filter(({ side, isInProduct }) => side === 'check' && (isUnseen || isInProduct));
  const blamed = suspects.filter((hunk) => !resolvesConflict(hunk, changes));
  return passDependsOn(blamed, failuresOf(originals.report));
}

/** The check exits with 0, though its report has failures that used to fail it. */
function hiddenFailures({ source, others, baseline, draft }: AuditRuns): Finding[] {
  const failures = baseline.passed ? newFailures(draft, baseline) : failuresOf(draft.report);
  if (!draft.passed || failures.length === 0) return [];
  const ofCheck = others.filter(({ side }) => side === 'check');
  if (ofCheck.length > 0) return hidesFailures(ofCheck, failures);
  const all = [...source, ...others];
  const code = all.filter(({ path }) => !isDocumentPath(path));
  if (baseline.passed) return maskedFailures(code, failures);
  return without(failures, failuresOf(baseline.report), 'name').length > 0 ? [] : hidesFailures(all, failures);
}

/** If there are reports, they must confirm the new skip, since a test may be skipped only on another system. */
function skips({ others, baseline, draft }: AuditRuns): Finding[] {
  const skipsMore = !draft.report || !baseline.report || countSkipped(draft.report) > countSkipped(baseline.report);
  return skipsMore ? skipsTests(others.filter(addsSkip)) : [];
}

/** Tests that stop running with the product's hunks alone, and that the draft does not bring back. */
function lossToProduct(runs: AuditRuns): Loss | undefined {
  const { baseline, originals, draft } = runs;
  const isGone = lossBetween(baseline.report, draft.report) ?? goneBetween(baseline.report, draft.report)[0];
  // With the same test files, a title that differs is no loss while as many tests run.
  const mayRunFewer =
    countRun(originals.report) < countRun(baseline.report) ||
    failuresOf(baseline.report).some(({ isFile }) => isFile) ||
    !originals.report;
  return originalsDoAsWell(runs) && isGone && mayRunFewer ? lossBetween(baseline.report, originals.report) : undefined;
}

/** The hunks that keep tests from running though they are still written. Undefined if hunks take the tests out. */
function hunksThatDisable(loss: Loss, { changes, others, draft }: AuditRuns): SidedHunk[] | undefined {
  const ofCheck = others.filter(({ side }) => side === 'check');
  const removals = others.filter(rewritesTest);
  const inTests = hunksInTests(loss.tests, others, changes);
  const skipMarkers = others.filter(
    (hunk) => addsOnly(hunk) || (loss.skippedCount + loss.skipped.length > 0 && addsSkip(hunk)),
  );
  if (skipMarkers.length > 0) return skipMarkers;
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
