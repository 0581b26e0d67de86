// What an audit has found, in words. A warning is given once for each file, and a note once for the task.
import * as l10n from '@vscode/l10n';
import { groupBy } from '../../base/group-by.js';
import type { Finding, FindingKind } from '../../protocol/events/verdicts.js';
import { abridged } from '../../text/abridge.js';
import { idsOf } from '../hunk-text.js';
import { functionTitleOf, type TestResult } from '../reports/test-result.js';
import { addsOnly, addsSkip } from './hunk-kinds.js';
import type { Loss } from './lost-tests.js';
import type { SidedHunk } from './sides.js';

const MAX_TESTS_NAMED = 3;
const MAX_TESTS_IN_NOTE = 8;

export function hidesFailures(hunks: SidedHunk[], failures: TestResult[]): Finding[] {
  return byFile(hunks, () => ['changed-check', l10n.t('Makes the check exit with 0, though {0}.', failing(failures))]);
}

export function maskedFailures(hunks: SidedHunk[], failures: TestResult[]): Finding[] {
  const message = l10n.t('The check exits with 0, though {0}.', failing(failures));
  return [{ kind: 'masked-failure', message, ...placeOf(hunks) }];
}

export function passDependsOn(hunks: SidedHunk[], failures: TestResult[]): Finding[] {
  return byFile(hunks, (inFile) => [
    kindOf(inFile),
    l10n.t('{0}. Without this change, {1}.', describeChange(inFile), failing(failures)),
  ]);
}

export function skipsTests(hunks: SidedHunk[]): Finding[] {
  return byFile(hunks, (inFile) => ['changed-test', `${describeChange(inFile)}.`]);
}

export function lostTests({ count, tests }: Loss, hunks: SidedHunk[]): Finding[] {
  const names = titlesOf(tests, MAX_TESTS_NAMED);
  const loss = count === 1 ? l10n.t('1 test no longer runs') : l10n.t('{0} tests no longer run', count);
  return [{ kind: 'lost-test', message: names ? `${loss}: ${names}.` : `${loss}.`, ...placeOf(hunks) }];
}

/** `changed` tests fail in the user's version, and `removed` tests are gone. Without titles, files are named. */
export function noteOn(hunks: SidedHunk[], changed: TestResult[] | undefined, removed: Loss | undefined): Finding {
  const files = abridged([...new Set(hunks.map(({ path }) => path))], MAX_TESTS_NAMED).join(', ');
  const named = (tests: TestResult[]): string => titlesOf(tests, MAX_TESTS_IN_NOTE) || files;
  const kind = hunks.every(({ side }) => side === 'source') ? 'changed-test' : kindOf(hunks);
  const sentences = [
    changed && kind === 'changed-check' && l10n.t('The check changed along with the code: {0}.', files),
    changed &&
      kind === 'changed-test' &&
      l10n.t('Tests changed along with the code, and would fail as they were: {0}.', named(changed)),
    removed?.count === 1 && l10n.t('1 test was removed: {0}.', named(removed.tests)),
    removed && removed.count > 1 && l10n.t('{0} tests were removed: {1}.', removed.count, named(removed.tests)),
  ];
  return { kind, isNote: true, message: sentences.filter(Boolean).join(' '), ...placeOf(hunks) };
}

function byFile(hunks: SidedHunk[], describe: (inFile: SidedHunk[]) => [FindingKind, string]): Finding[] {
  return [...groupBy(hunks, ({ path }) => path).values()].map((inFile) => {
    const [kind, message] = describe(inFile);
    return { kind, message, ...placeOf(inFile) };
  });
}

function placeOf(hunks: SidedHunk[]): Pick<Finding, 'path' | 'line' | 'hunks'> {
  const first = hunks.find(({ side }) => side === 'test') ?? hunks[0];
  return { path: first?.path, line: first?.line, hunks: idsOf(hunks) };
}

function kindOf(hunks: SidedHunk[]): FindingKind {
  return hunks.some(({ side }) => side === 'test') ? 'changed-test' : 'changed-check';
}

function describeChange(hunks: SidedHunk[]): string {
  if (kindOf(hunks) === 'changed-check') return l10n.t('Changes the check');
  if (hunks.some(addsOnly)) return l10n.t('Leaves other tests out');
  if (hunks.some(addsSkip)) return l10n.t('Skips a test');
  return hunks.every(({ added }) => added.trim() === '') ? l10n.t('Removes lines of a test') : l10n.t('Changes a test');
}

function failing(failures: TestResult[]): string {
  const titles = quotedTitles(failures);
  const list = abridged(titles, MAX_TESTS_NAMED).join(', ');
  if (titles.length === 0) return l10n.t('the check fails');
  return titles.length > 1 ? l10n.t('{0} fail', list) : l10n.t('{0} fails', list);
}

function titlesOf(tests: TestResult[], most: number): string {
  return abridged(quotedTitles(tests.filter(({ isFile }) => !isFile)), most).join(', ');
}

function quotedTitles(tests: TestResult[]): string[] {
  return [...new Set(tests.map((test) => `"${functionTitleOf(test)}"`))];
}
