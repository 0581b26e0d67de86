import * as l10n from '@vscode/l10n';
import type { PageAction, VerdictCard } from '../../protocol/page/status.js';

interface VerdictStep {
  label: string;
  action: PageAction;
  /** Stands for the label on the verdict's line. */
  icon?: string;
}

/** What the user can do about a verdict, the most useful first. */
export function stepsOf({ stale, outcome, remedy, need, isNarrowable }: VerdictCard): VerdictStep[] {
  const remedies = {
    'run-rest': { label: l10n.t('Run the Rest'), action: 'complete-check', icon: 'run-all' },
    'build-first': { label: l10n.t('Build and Check'), action: 'complete-check', icon: 'tools' },
    'other-check': { label: l10n.t('Check with Another Command…'), action: 'verify-other', icon: 'beaker' },
  } as const;
  const steps: VerdictStep[] = [];
  if (remedy && !stale) steps.push(remedies[remedy]);
  if (!stale && (outcome === 'failed' || outcome === 'old-failures'))
    steps.push({ label: l10n.t('Repair'), action: 'repair' });
  if (need && need.spare > 0) {
    const label =
      need.spare === 1 ? l10n.t('Reject the Hunk Not Needed') : l10n.t('Reject {0} Hunks Not Needed', need.spare);
    steps.push({ label, action: 'reject-spare' });
  }
  if (isNarrowable && !need) steps.push({ label: l10n.t('Which Hunks Are Needed?'), action: 'find-needed' });
  steps.push(
    outcome === 'unchecked'
      ? { label: l10n.t('Verify…'), action: 'verify' }
      : { label: l10n.t('Check Again'), action: 'verify', icon: 'refresh' },
  );
  return steps;
}

/** A pass that is up to date calls for no step, unless the check has not seen all that it should. */
export function nextStepOf(verdict: VerdictCard): VerdictStep | undefined {
  const { stale, outcome, remedy } = verdict;
  return outcome === 'passed' && !stale && !remedy ? undefined : stepsOf(verdict)[0];
}
