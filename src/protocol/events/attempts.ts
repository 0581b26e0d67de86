// The result of an attempt in a comparison.
import type { Attempt } from './agents.js';

/** 'improves' and 'as-before' both have only old failures. 'improves' also makes more tests pass. */
export const ATTEMPT_RESULTS = [
  'passes',
  'improves',
  'unchecked',
  'as-before',
  'not-run',
  'warnings',
  'fails',
] as const;
export type AttemptResult = (typeof ATTEMPT_RESULTS)[number];

const WINNING: (AttemptResult | undefined)[] = ['passes', 'improves', 'unchecked'];

/** Undefined for an attempt that failed or was cut off before its verdict. */
export function resultOfAttempt({ level, evidence, testsGained = 0 }: Attempt): AttemptResult | undefined {
  if (!level || !evidence) return undefined;
  const { outcome } = evidence;
  if (outcome === 'failed') return 'fails';
  if (level === 'rejected') return 'warnings';
  if (outcome === 'old-failures') return testsGained > 0 ? 'improves' : 'as-before';
  return outcome === 'passed' ? 'passes' : outcome;
}

/** An attempt is 'unchecked' only in a comparison without a check, which the blind review decides. */
export function canWin(attempt: Attempt): boolean {
  return attempt.changes.length > 0 && WINNING.includes(resultOfAttempt(attempt));
}
