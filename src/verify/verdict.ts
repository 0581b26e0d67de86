import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import type { Evidence, Finding, FindingKind, Level } from '../protocol/events/verdicts.js';
import { adjusted, score, SHARED_DEFAULTS, sharedThresholds, type Dimension } from './score.js';

const thresholdsSchema = z.strictObject({
  ...sharedThresholds,
  /** When a model is asked for an opinion. 'when-needed': if that could verify a change. 'required' can reject one. */
  review: z.enum(['when-needed', 'always', 'required']),
});

export type Thresholds = z.infer<typeof thresholdsSchema>;
export const DEFAULT_THRESHOLDS: Thresholds = { ...SHARED_DEFAULTS, review: 'when-needed' };

export interface Verdict extends Pick<
  Evidence,
  'command' | 'outcome' | 'summary' | 'findings' | 'allowsOldFailures' | 'isOffline' | 'hasFailedBefore'
> {
  level: Level;
  /** A score from 0 to 1. It is not a probability. */
  confidence: number;
  dimensions: Dimension[];
}

const WEIGHTS = { checks: 0.3, proof: 0.3, structure: 0.1 };
const AGAINST_STRUCTURE: FindingKind[] = [
  'changed-test',
  'changed-check',
  'hard-coded',
  'conflict-marker',
  'placeholder',
  'removed-work',
];
const AGAINST_CHECKS: FindingKind[] = ['lost-test', 'masked-failure'];
const DOUBTS: FindingKind[] = ['flaky', 'container', 'new-check', 'stale-output'];

export function withThresholds(current: Thresholds, some: Partial<Thresholds>): Thresholds {
  return adjusted(thresholdsSchema, current, some);
}

/** `rating` is the user's, out of 5. */
export function grade(evidence: Evidence, thresholds: Thresholds, rating?: number): Verdict {
  const { command, outcome, summary, findings, allowsOldFailures, isOffline, hasFailedBefore } = evidence;
  const { isProof, opinion, standing } = evidence;
  const checks = checksOf(evidence);
  const structure = structureOf(findings);
  const earned = [
    checks.status === 'pass' ? WEIGHTS.checks : 0,
    structure.status === 'pass' ? WEIGHTS.structure : 0,
    isProof ? WEIGHTS.proof : 0,
  ];
  const { dimensions, confidence, isRejected, isConfident } = score(
    { required: [checks, structure], earned, opinion, standing, rating },
    { ...thresholds, requiresOpinion: thresholds.review === 'required' },
  );
  const isVerified = isProof && isConfident && !hasAny(findings, DOUBTS);
  const level = isRejected ? 'rejected' : isVerified ? 'verified' : 'unproven';
  const recorded = { findings, command, outcome, summary, allowsOldFailures, isOffline, hasFailedBefore };
  return { level, confidence, dimensions, ...recorded };
}

/** Whether a model's opinion is worth its request. */
export function wantsOpinion(evidence: Evidence, thresholds: Thresholds): boolean {
  const { level } = grade(evidence, thresholds);
  if (level === 'rejected') return false;
  const atBest = grade({ ...evidence, opinion: { score: 1, remark: '' } }, thresholds);
  return thresholds.review !== 'when-needed' || atBest.level !== level;
}

export function hasAny(findings: Finding[], kinds: FindingKind[]): boolean {
  return findings.some(({ kind }) => kinds.includes(kind));
}

/** A verdict's findings, and then the open flags that earlier verdicts have left on pending hunks. */
export function withEarlierFlags(findings: Finding[], flags: Finding[]): Finding[] {
  const isOwn = (flag: Finding): boolean =>
    findings.some(({ message, path }) => message.includes(flag.message) && path === flag.path);
  const earlier = flags.filter((flag) => !isOwn(flag));
  return [
    ...findings,
    ...earlier.map((flag) => ({ ...flag, message: l10n.t('From earlier work: {0}', flag.message) })),
  ];
}

/** Whether the finding makes the verdict reject the work. */
export function isWarning({ kind, isNote }: Finding): boolean {
  return !isNote && (AGAINST_CHECKS.includes(kind) || AGAINST_STRUCTURE.includes(kind));
}

function checksOf({ outcome, allowsOldFailures, summary, figures, findings }: Evidence): Dimension {
  const hasFailed =
    outcome === 'failed' || (outcome === 'not-run' && !allowsOldFailures) || hasAny(findings, AGAINST_CHECKS);
  const status = hasFailed ? 'fail' : outcome === 'passed' ? 'pass' : 'skipped';
  return { name: 'checks', status, detail: figures ?? summary, isRequired: true };
}

function structureOf(findings: Finding[]): Dimension {
  const against = findings.filter(({ kind, isNote }) => !isNote && AGAINST_STRUCTURE.includes(kind));
  const paths = new Set(against.map(({ path }) => path));
  const detail = paths.size > 0 ? l10n.t('Flagged in {0}.', [...paths].join(', ')) : l10n.t('Nothing is flagged.');
  return { name: 'structure', status: paths.size > 0 ? 'fail' : 'pass', detail, isRequired: true };
}
