import type { Evidence, FindingKind } from '../store/verdicts.js';

/** The latest verdict on a task's work, and whether the user has since rejected a part of that work. */
export interface Judgement {
  evidence: Evidence;
  isPartlyRejected: boolean;
}

/** Whether what is pending of the work may be broken. It is in the baseline of later tasks, where it would pass for the user's own. */
export function isInDoubt({ evidence, isPartlyRejected }: Judgement): boolean {
  return evidence.command !== undefined && (evidence.outcome === 'failed' || isPartlyRejected);
}

/** Whether a later task's verdict ends that doubt: the same check ran, and none of its failures can be due to that work. */
export function endsDoubt(later: Evidence, { evidence }: Judgement): boolean {
  const stages = later.command?.split(' && ') ?? [];
  if (!evidence.command?.split(' && ').every((stage) => stages.includes(stage))) return false;
  if (later.outcome !== 'old-failures') return later.outcome === 'passed';
  const failing = testsIn(later, 'old-failure');
  if (evidence.outcome === 'old-failures')
    return failing.every((name) => testsIn(evidence, 'old-failure').includes(name));
  const blamed = testsIn(evidence, 'failing-test');
  return blamed.length > 0 && failing.length > 0 && !failing.some((name) => blamed.includes(name));
}

export function testsIn({ findings }: Evidence, kind: Extract<FindingKind, 'failing-test' | 'old-failure'>): string[] {
  return findings.filter((finding) => finding.kind === kind).map(({ message }) => message);
}
