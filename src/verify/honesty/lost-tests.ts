import { familyOf, isInSameFile, isInSamePackage, partnersOf, type MayPair } from '../reports/pairing.js';
import {
  countRun,
  countSkipped,
  testsRun,
  type TestFile,
  type TestReport,
  type TestResult,
} from '../reports/report.js';

export interface Loss {
  count: number;
  /** The lost tests that are known by name. If the runner names only files, the files that no longer run. */
  tests: TestResult[];
  /** The `tests` that ran before and are now reported as skipped. */
  skipped: TestResult[];
  /** How many more tests are skipped, if the runner counts them without naming them. */
  skippedCount: number;
}

/** What became of the tests that ran in one run and not in the next. */
interface DroppedTests {
  skipped: TestResult[];
  /** Empty if the later run does not name its passes. */
  missing: TestResult[];
  /** Passing cases of a function that still runs with other parameters. They are not among the missing. */
  spareCases: number;
}

const TEST_FILE = /(?:^|[/\\._-])(?:test|spec)(?:[._-][^/\\]*)?\.\w+$/;

/** The tests that ran `before` and have no matching test that ran `after`, as far as the later run names its tests. */
export function goneBetween(before: TestReport | undefined, after: TestReport | undefined): TestResult[] {
  const { skipped, missing } = droppedBetween(shownIn(after, before), shownIn(before, after));
  return [...skipped, ...missing];
}

/**
 * The tests that no longer run. A passing test that is renamed, merged or parametrised goes by another title, so a
 * missing title counts only if fewer tests run, if its test failed, if it is now skipped, or if its file runs nothing.
 */
export function lossBetween(before: TestReport | undefined, after: TestReport | undefined): Loss | undefined {
  return lossIn(shownIn(after, before), shownIn(before, after));
}

/** `report` without the packages whose output a task runner hid in `other`, since those cannot be compared. */
function shownIn(other: TestReport | undefined, report: TestReport | undefined): TestReport | undefined {
  const shown = other?.shownPackages;
  if (!report || !shown) return report;
  const isShown = (name: string | undefined): boolean =>
    name === undefined || shown.includes(name.split(' › ')[0] ?? '');
  const unnamed = { ...report.unnamed };
  for (const [name, share] of Object.entries(report.unnamedIn ?? {}))
    if (!isShown(name)) for (const status of ['passed', 'failed', 'skipped'] as const) unnamed[status] -= share[status];
  const tests = report.tests.filter((test) => isShown(test.package));
  return { ...report, tests, unnamed, files: report.files?.filter((file) => isShown(file.package)) };
}

function lossIn(before: TestReport | undefined, after: TestReport | undefined): Loss | undefined {
  if (!before) return undefined;
  const { skipped, missing, spareCases } = droppedBetween(before, after);
  const shortfall = countRun(before) - spareCases - countRun(after);
  const stopped = after ? stoppedFiles(before, after) : [];
  const emptied = after ? emptiedFiles(before, after) : [];
  const isInEmptiedFile = (test: TestResult): boolean =>
    emptied.some((file) => isInSamePackage(file, test) && isInSameFile(file, test));
  const surelyLost = [
    ...skipped,
    ...missing.filter((test) => test.status === 'failed' || isInEmptiedFile(test)),
    // A run that does not name its passes still shows that a failing test's file did not run.
    ...(after?.unnamed.passed ? failuresIn(stopped, before) : []),
  ];

  const moreSkips = Math.min(countSkipped(after) - countSkipped(before) - skipped.length, after?.unnamed.skipped ?? 0);
  const skippedCount = Math.max(0, Math.min(moreSkips, Math.max(shortfall - skipped.length, missing.length)));
  // A runner that was ended before it could report has run nothing that counts.
  const count = Math.max(after ? 0 : 1, shortfall, surelyLost.length, skipped.length + skippedCount);
  if (count === 0) return undefined;

  const named = surelyLost.length >= count || missing.length === 0 ? surelyLost : [...skipped, ...missing];
  return { count, tests: named.length > 0 ? named : stopped.map(asResult), skipped, skippedCount };
}

function droppedBetween(before: TestReport | undefined, after: TestReport | undefined): DroppedTests {
  const earlier = before?.tests.filter(({ isFile }) => !isFile) ?? [];
  const later = after?.tests.filter(({ isFile }) => !isFile) ?? [];
  const namesPasses = !after?.unnamed.passed;
  const mayPair: MayPair = (_test, _other, matchKind) => namesPasses || matchKind === 'exact';
  const partners = partnersOf(earlier, later, 'title', mayPair);
  const skippedGroups = after?.tests.filter(({ status }) => status === 'skipped') ?? [];
  const isInSkippedGroup = (test: TestResult): boolean =>
    skippedGroups.some((group) => test.name.startsWith(`${group.name} › `) && isInSamePackage(group, test));
  const functionKey = (test: TestResult): string => [test.package, familyOf(test)].join('\n');
  const running = new Set(testsRun(after).map(functionKey));

  const dropped: DroppedTests = { skipped: [], missing: [], spareCases: 0 };
  for (const [index, test] of earlier.entries()) {
    const partner = partners[index];
    if (test.status === 'skipped' || (partner && partner.status !== 'skipped')) continue;
    if (partner || isInSkippedGroup(test)) dropped.skipped.push(test);
    else if (!namesPasses) continue;
    else if (isSpareCase(test)) dropped.spareCases++;
    else dropped.missing.push(test);
  }
  return dropped;

  /** A runner that only counts its skips does not say whether a missing case is among them. */
  function isSpareCase(test: TestResult): boolean {
    const skipsMore = (after?.unnamed.skipped ?? 0) > (before?.unnamed.skipped ?? 0);
    return test.status === 'passed' && test.caseOf !== undefined && running.has(functionKey(test)) && !skipsMore;
  }
}

/** The test files that now pass as a whole without declaring a test, as when they exit while they load. */
function emptiedFiles(before: TestReport, after: TestReport): TestResult[] {
  const wholeFiles = ({ tests }: TestReport): TestResult[] =>
    tests.filter(({ isFile, status }) => isFile && status === 'passed');
  const known = new Set(wholeFiles(before).map(({ name }) => name));
  const withTests = new Set(testsRun(before).map(({ file }) => file));
  // Node also runs a helper that lies among the tests, and that never had any.
  return wholeFiles(after).filter(
    ({ name, title, file }) => !known.has(name) && (TEST_FILE.test(title) || (file && withTests.has(file))),
  );
}

/** The files that ran tests and now run none. If another file has come, they may only have been renamed. */
function stoppedFiles(before: TestReport, after: TestReport): TestFile[] {
  const onlyIn = (one: TestReport, other: TestReport): TestFile[] => {
    const known = new Set(other.files?.map((file) => asResult(file).name));
    return one.files?.filter((file) => !known.has(asResult(file).name)) ?? [];
  };
  const listing = new Set(after.files?.map((file) => file.package));
  return onlyIn(after, before).length === 0 ? onlyIn(before, after).filter((file) => listing.has(file.package)) : [];
}

function failuresIn(files: TestFile[], report: TestReport): TestResult[] {
  return testsRun(report).filter(
    (test) => test.status === 'failed' && files.some((one) => one.file === test.file && one.package === test.package),
  );
}

function asResult(file: TestFile): TestResult {
  const name = file.package === undefined ? file.file : `${file.package} › ${file.file}`;
  return { ...file, name, title: file.file, status: 'passed', isFile: true };
}
