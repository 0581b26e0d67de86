import * as l10n from '@vscode/l10n';
import type { Snapshot } from '../draft/changes/snapshot.js';
import type { Instructions } from '../draft/work/task-work.js';
import type { PythonEnvironment } from '../exec/python/environment.js';
import type { Evidence, Finding, FindingKind } from '../protocol/events/verdicts.js';
import { abridged } from '../text/abridge.js';
import type { CheckRun } from './check/check-history.js';
import type { Check, RunOnContent } from './check/check.js';
import { networkFinding } from './check/needed-network.js';
import { audit, auditFailure, type Audit, type AuditInput } from './honesty/audit.js';
import { isDocumentPath, isTestOf } from './honesty/paths.js';
import { sidesOf } from './honesty/sides.js';
import { installedCopy } from './outcome/installed-copy.js';
import { outcomeOf } from './outcome/outcome.js';
import { newFailures } from './outcome/same-failure.js';
import { staleOutput } from './outcome/stale-output.js';
import { asksForFailingTest, tellsOfBug } from './outcome/task-words.js';
import { placeIn } from './reports/failure.js';
import type { TestResult } from './reports/report.js';
import { describeRuns, summaryOf } from './summary.js';
import { isWarning } from './verdict.js';

export interface AnalysisOptions {
  allowsOldFailures: boolean;
  /** A check that is quicker than this must run twice on each side before it proves anything. */
  slowMs: number;
  instructions: Instructions;
  /** The ignored paths that the model's commands wrote. */
  rebuilt: () => Promise<string[]>;
  python: () => PythonEnvironment | undefined;
}

export interface CheckAnalysis {
  evidence: Evidence;
  draft: RunOnContent;
  baseline: CheckRun;
  /** The failing tests that block the verdict. */
  failures: TestResult[];
  /** The user asked for a test that fails, and the work adds tests and nothing else. */
  failsAsAsked: boolean;
  /** Old failures that may be the very bug: they test a file that the fix changes, and no test shows that it works. */
  suspects: TestResult[];
}

export const MAX_FAILURES_REPORTED = 10;
const MAX_PROGRAMS_NAMED = 3;

/** Takes the first run on a task's work, and makes the other runs that show whether its result can be trusted. */
export async function analyse(
  check: Check,
  work: Snapshot,
  first: RunOnContent,
  options: AnalysisOptions,
): Promise<CheckAnalysis> {
  const { command, isOffline } = check.options;
  const { allowsOldFailures, slowMs, instructions, rebuilt, python } = options;
  const { words } = instructions;
  let draft = first;
  let baseline: CheckRun = work.hunks.length > 0 ? await check.runUnlessCached(work.only([]), 'baseline') : draft;
  const hunks = await sidesOf(work.changes, check);
  const sources = hunks.flatMap(({ side, path }) => (side === 'source' && !isDocumentPath(path) ? path : []));
  const stale = await staleOutput(check, draft, sources, rebuilt);
  const { outcome: firstOutcome } = outcomeOf(check, { baseline, draft, allowsOldFailures, instructions });
  const found = await auditOf(firstOutcome, check, { work, hunks, instructions, baseline, draft });

  // The failure before and the pass after may each be flaky, so both are repeated.
  const isUnconfirmed = ({ lastTime, ms }: CheckRun): boolean => lastTime === undefined && ms < slowMs;
  if (found.proof && isUnconfirmed(draft)) draft = await check.run(work, 'again');
  if (found.proof === 'check' && draft.passed && baseline.end.kind === 'exited' && isUnconfirmed(baseline))
    baseline = await check.run(work.only([]), 'baseline');

  const { outcome, failures, gaps } = outcomeOf(check, { baseline, draft, allowsOldFailures, instructions });
  const kind = outcome === 'failed' ? 'failing-test' : 'old-failure';
  const failing = failures
    .slice(0, MAX_FAILURES_REPORTED)
    .map((test): Finding => ({ kind, message: test.name, ...placeIn(test.detail ?? '', check.root) }));
  const evidence: Evidence = {
    command,
    content: draft.content,
    outcome,
    allowsOldFailures,
    isOffline,
    isProof: outcome === 'passed' && found.proof !== undefined,
    hasFailedBefore: !baseline.passed,
    summary: summaryOf(command, outcome, draft, gaps),
    figures: describeRuns(baseline, draft, outcome === 'failed' || outcome === 'not-run' ? undefined : found),
    findings: [
      ...gaps,
      ...stale,
      ...installedCopy(check, sources, python),
      ...found.findings,
      ...failing,
      ...reliabilityFindings(check, baseline, draft),
      ...sandboxFindings(draft, gaps),
    ],
    failing: failures.map(({ name }) => name),
  };
  const onlyAddsTests = sources.length === 0 && hunks.length > 0 && !found.findings.some(isWarning);
  const failsAsAsked = allowsOldFailures && outcome === 'failed' && onlyAddsTests && asksForFailingTest(words);
  const isUnshownFix =
    outcome === 'old-failures' &&
    tellsOfBug(words) &&
    hunks.every(({ side }) => side === 'source') &&
    newFailures(baseline, draft).length === 0;
  const suspects = failures.filter(({ file = '' }) => isUnshownFix && sources.some((source) => isTestOf(source, file)));
  return { evidence, draft, baseline, failures, failsAsAsked, suspects };
}

async function auditOf(outcome: Evidence['outcome'], check: Check, input: AuditInput): Promise<Audit> {
  if (outcome === 'passed' || outcome === 'old-failures') return audit(check, input);
  return { findings: await auditFailure(check, input), proof: undefined, lost: 0 };
}

function reliabilityFindings({ usesContainers }: Check, baseline: CheckRun, draft: RunOnContent): Finding[] {
  const findings: Finding[] = [];
  const add = (kind: FindingKind, message: string): void => void findings.push({ kind, message });
  if ([baseline, draft].some(({ lastTime }) => lastTime === 'different'))
    add('flaky', l10n.t('The check is flaky: it has both passed and failed on the same files.'));
  const missed = draft.missedInstalls.join(' and ');
  if (missed) add('not-run', l10n.t('The check ran on the old dependencies, since {0} did not run.', missed));
  if (draft.unmapped && draft.passed)
    add(
      'stale-output',
      l10n.t(
        '{0} names your real folder and was not built again, so the check may have read your files and not the draft.',
        abridged(draft.unmapped, MAX_PROGRAMS_NAMED).join(', '),
      ),
    );
  if (usesContainers)
    add('container', l10n.t('The check uses a container, which may have seen your real files and not the draft.'));
  return findings;
}

/** Sandbox denials that may explain a failure, though the output does not prove it. */
function sandboxFindings(draft: RunOnContent, gaps: Finding[]): Finding[] {
  const network = networkFinding(draft);
  const isReported = gaps.some(({ kind }) => kind === network?.kind);
  const denials = {
    write: l10n.t(
      "The check seems to write outside the workspace, which the sandbox allows only in the policy's writable folders.",
    ),
    socket: l10n.t(
      'The check seems to use a Unix socket, which the sandbox hides. Have it connect to localhost instead.',
    ),
  };
  const messages = [
    ...(network && !isReported && !draft.passed ? [network.message] : []),
    ...(draft.denial ? [denials[draft.denial]] : []),
  ];
  return messages.map((message) => ({ kind: 'sandbox', message }));
}
