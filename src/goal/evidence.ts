// The notes that tell the model why its work did not pass a check.
import * as l10n from '@vscode/l10n';
import failedPrompt from '../../prompts/repair/failed.md';
import flaggedPrompt from '../../prompts/repair/flagged.md';
import handoffPrompt from '../../prompts/repair/handoff.md';
import standInsPrompt from '../../prompts/repair/stand-ins.md';
import suspectsPrompt from '../../prompts/repair/suspects.md';
import withheldPrompt from '../../prompts/repair/withheld.md';
import { describeEnd } from '../exec/run-process.js';
import { shortened } from '../loop/history.js';
import type { Goal } from '../protocol/events/events.js';
import type { Finding, FindingKind, SourceLocation } from '../protocol/events/verdicts.js';
import type { GoalState } from '../protocol/state/goal.js';
import { abridged } from '../text/abridge.js';
import { fill } from '../text/template.js';
import { MAX_FAILURES_REPORTED } from '../verify/analyse.js';
import type { CheckRun } from '../verify/check/check-history.js';
import type { RunOnContent } from '../verify/check/check.js';
import { placeIn, tidyFailure } from '../verify/reports/failure.js';
import { among, failuresOf, type TestResult } from '../verify/reports/report.js';
import { isWarning, type Verdict } from '../verify/verdict.js';
import type { Verified } from '../verify/verifier.js';

export interface Failure {
  draft: RunOnContent;
  failures: TestResult[];
  findings?: Finding[];
}

/** A failure as the model may see it. */
interface RedactedFailure {
  text: string;
  /** Whether the model may be told this test's name. */
  mayName: (name: string) => boolean;
}

const MAX_CHARACTERS = 8000;
const MAX_DETAIL_CHARACTERS = 1600;
const MAX_NAMES = 30;
/** Findings that the model cannot fix. */
const USER_ONLY_FINDINGS: FindingKind[] = ['old-failure', 'unsaved', 'narrow-check', 'earlier-work'];

export async function failureNote(goal: Goal, failure: Failure, state: GoalState, root: string): Promise<string> {
  const { draft } = failure;
  const shown = await redactFailure(failure, root);
  const evidence = [
    shown.text,
    draft.lastTime === 'different' && 'It passed on these same files a moment ago, so the failure is flaky.',
    ...(failure.findings ?? [])
      .filter(isWarning)
      .map((flag) => `This does not count, so put it back. ${describeFinding(flag)}`),
    ...(failure.findings ?? []).filter(({ kind }) => kind === 'stale-output').map(describeFinding),
    progressSince(state.lastCheckedAttempt, failure, shown),
  ];
  return fill(failedPrompt, {
    ...promptValuesOf(goal, state),
    wanted: goal.allowsOldFailures ? 'no longer has the failures below' : 'exits with 0',
    end: describeEnd(draft.end),
    evidence: evidence.filter(Boolean).join('\n\n'),
  });
}

/** The note for a handoff that must wait until the work passes. */
export async function handoffNote(verified: Verified, root: string): Promise<string> {
  const { verdict, draft, failures } = verified;
  const evidence = [
    ...(draft && verdict.outcome === 'failed' ? [(await redactFailure({ draft, failures }, root)).text] : []),
    ...verdict.findings.filter(isWarning).map((finding) => `- ${describeFinding(finding)}`),
  ];
  return fill(handoffPrompt, { summary: verdict.summary, evidence: evidence.join('\n') }).trim();
}

export function findingsNote(goal: Goal, objections: string[], state: GoalState): string {
  const evidence = abridged(objections, MAX_NAMES).map((line) => `- ${line}`);
  return fill(flaggedPrompt, { ...promptValuesOf(goal, state), evidence: evidence.join('\n') });
}

export async function suspectsNote({ text }: Goal, { draft, suspects }: Verified, root: string): Promise<string> {
  const evidence = draft ? (await redactFailure({ draft, failures: suspects }, root)).text : '';
  return fill(suspectsPrompt, { text, evidence });
}

/** A line for each finding, and for a required opinion that is against the change. */
export function objectionsTo({ findings, dimensions }: Verdict): string[] {
  const opinions = dimensions.filter(
    ({ name, status, isRequired }) => name === 'quality' && status === 'fail' && isRequired,
  );
  return [
    ...findings.filter(({ kind }) => !USER_ONLY_FINDINGS.includes(kind)).map(describeFinding),
    ...opinions.map(({ detail }) => l10n.t('A reviewing model is against it: {0}', detail)),
  ];
}

function promptValuesOf(
  { text, command, maxAttempts }: Goal,
  { attempts }: GoalState,
): Record<string, string | number> {
  return { text, command, maxAttempts, attempt: attempts };
}

/**
 * The model's code can print a secret in a spelling that no redaction knows. So after a run with real secrets, every
 * word that the model gets is from a run with stand-ins. The real run only picks which failures are told.
 */
async function redactFailure({ draft, failures }: Failure, root: string): Promise<RedactedFailure> {
  const standInRun = await draft.withStandIns?.();
  if (!standInRun) return { text: describeRun(draft, failures, root), mayName: () => true };
  const names = new Set(standInRun.report?.tests.map(({ name }) => name));
  const mayName = (name: string): boolean => names.has(name);
  const shared = among(failuresOf(standInRun.report), failures);
  const others = failures.filter(({ name }) => !shared.some((test) => test.name === name));
  const named = others.map(({ name }) => name).filter(mayName);
  // Tests that pass with stand-ins have no output to show, and the output of other tests would mislead.
  const hasOutput = !standInRun.passed && (shared.length > 0 || named.length === 0);
  const parts = [
    hasOutput && `${standInsPrompt.trim()}\n${describeRun(standInRun, shared, root)}`,
    named.length > 0 && `These fail with the real secrets, and not with stand-ins: ${listed(named)}`,
    (!hasOutput || others.length > 0) && withheldPrompt.trim(),
  ];
  return { text: parts.filter(Boolean).join('\n\n'), mayName };
}

function describeRun(run: CheckRun, failures: TestResult[], root: string): string {
  // A run that was cut off may have failures, but where it hung is in its last lines.
  if (failures.length > 0 && run.end.kind === 'exited') return describeFailures(failures, root);
  return `<output>\n${shortened(tidyFailure(run.output, root), MAX_CHARACTERS)}\n</output>`;
}

function describeFailures(failures: TestResult[], root: string): string {
  const told = failures.slice(0, MAX_FAILURES_REPORTED);
  const others = failures.slice(MAX_FAILURES_REPORTED);
  const share = Math.min(MAX_CHARACTERS / told.length, failures.length === 1 ? Infinity : MAX_DETAIL_CHARACTERS);
  const blocks = told.map(({ name, detail = '' }) => {
    const place = placeIn(detail, root);
    return `<failure>\n${name}${place ? ` (${formatLocation(place)})` : ''}\n${shortened(tidyFailure(detail, root), share)}\n</failure>`;
  });
  if (others.length > 0) blocks.push(`These fail too: ${listed(others.map(({ name }) => name))}`);
  return blocks.join('\n');
}

function progressSince(
  last: GoalState['lastCheckedAttempt'],
  { draft, failures }: Failure,
  { mayName }: RedactedFailure,
): string | undefined {
  if (!last) return undefined;
  if (last.content === draft.content) return 'Your last attempt changed no file.';
  const before = last.failing ?? [];
  const now = failures.map(({ name }) => name);
  if (before.length === 0 || now.length === 0) return undefined;
  const fixed = before.filter((name) => !now.includes(name));
  const broken = now.filter((name) => !before.includes(name));
  const told = (names: string[]): string => listed(names.filter(mayName)) || String(names.length);
  const lines = [
    fixed.length > 0 && `No longer failing: ${told(fixed)}`,
    broken.length > 0 && `Newly failing: ${told(broken)}`,
  ];
  return `Since your last attempt:\n${lines.filter(Boolean).join('\n') || 'The same tests fail.'}`;
}

export function describeFinding(finding: Finding): string {
  return finding.path ? `${formatLocation(finding)}: ${finding.message}` : finding.message;
}

function listed(names: string[]): string {
  return abridged(names, MAX_NAMES).join('; ');
}

function formatLocation({ path, line }: Partial<SourceLocation>): string {
  return [path, line].filter(Boolean).join(':');
}
