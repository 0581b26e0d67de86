import * as l10n from '@vscode/l10n';
import type { Evidence, Finding } from '../protocol/events/verdicts.js';
import type { CheckRun } from './check/check-history.js';
import type { RunOnContent } from './check/check.js';
import type { Audit } from './honesty/audit.js';
import { countFailing, countRun } from './reports/report.js';

/** What the check did: "npm test passes · 41 tests" */
export function summaryOf(command: string, outcome: Evidence['outcome'], run: CheckRun, gaps: Finding[] = []): string {
  const { end, report } = run;
  const ran = countRun(report);
  const failing = countFailing(report);
  const withDetail = (words: string, detail: string | false): string => (detail ? `${words} · ${detail}` : words);
  if (outcome === 'passed') return withDetail(l10n.t('{0} passes', command), report !== undefined && testCount(ran));
  if (outcome === 'not-run' && gaps.some(({ kind }) => kind === 'network'))
    return l10n.t('{0} needs the network', command);
  if (outcome === 'not-run' && gaps.some(({ kind }) => kind === 'running-app'))
    return l10n.t('{0} cannot tell the draft from your running app', command);
  if (outcome === 'not-run' && end.kind === 'timed-out')
    return withDetail(l10n.t('{0} did not finish', command), stateOf(run));
  if (outcome === 'not-run')
    return gaps.some(({ kind }) => kind === 'set-up')
      ? l10n.t('{0} cannot start', command)
      : l10n.t('{0} stopped before its tests', command);
  if (outcome === 'old-failures') {
    const detail = failing === 1 ? l10n.t('1 test failed before too') : l10n.t('{0} tests failed before too', failing);
    return failing > 0
      ? withDetail(l10n.t('{0} has no new failure', command), detail)
      : l10n.t('{0} fails as it did before', command);
  }
  const share = ran >= failing && l10n.t('{0} of {1}', failing, testCount(ran));
  return withDetail(l10n.t('{0} fails', command), end.kind === 'exited' && failing > 0 ? share : stateOf(run));
}

/**
 * How the runs compare: "3 failing before, 0 after; 41 tests, none lost". `baseline` is `draft` itself if the task has
 * changed nothing. There is no `audit` if the check failed or did not run.
 */
export function describeRuns(baseline: CheckRun, draft: RunOnContent, audit: Audit | undefined): string {
  const parts = [changeOf(baseline, draft)];
  const tests = testCount(countRun(draft.report));
  if (draft.report && audit && baseline !== draft)
    parts.push(audit.lost > 0 ? l10n.t('{0}, {1} lost', tests, audit.lost) : l10n.t('{0}, none lost', tests));
  else if (draft.report) parts.push(tests);
  else if (draft.end.kind === 'exited') parts.push(l10n.t('only the exit code was seen'));
  if (audit?.proof === 'new-tests') parts.push(l10n.t('new tests fail on the old code'));
  if (draft.installs.length > 0) parts.push(l10n.t('{0} ran first', draft.installs.join(' and ')));
  return parts.join('; ');
}

function testCount(count: number): string {
  return count === 1 ? l10n.t('1 test') : l10n.t('{0} tests', count);
}

function changeOf(baseline: CheckRun, draft: CheckRun): string {
  const before = failingIn(baseline);
  const after = failingIn(draft);
  if (baseline === draft) return stateOf(draft);
  if (baseline.passed && draft.passed) return l10n.t('passed before and after');
  return before !== undefined && after !== undefined
    ? l10n.t('{0} failing before, {1} after', before, after)
    : l10n.t('{0} before, {1} after', stateOf(baseline), stateOf(draft));
}

/** Undefined unless the report accounts for the exit code. */
function failingIn({ report, passed }: CheckRun): number | undefined {
  return report && passed === (countFailing(report) === 0) ? countFailing(report) : undefined;
}

function stateOf(run: CheckRun): string {
  const { passed, end, report } = run;
  if (passed) return l10n.t('passed');
  if (end.kind === 'timed-out') return l10n.t('killed at its time limit of {0} s', end.seconds);
  if (end.kind === 'stopped') return l10n.t('stopped');
  return failingIn(run) ? l10n.t('{0} failing', countFailing(report)) : l10n.t('exit code {0}', end.code);
}
