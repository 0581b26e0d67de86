import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { ChangeSet } from '../draft/changes/change-set.js';
import type { Goal } from '../protocol/events/events.js';
import type { BuildSteps } from '../verify/check/build-steps.js';
import type { Verified, Verifier, VerifyRequest } from '../verify/verifier.js';
import { slowMsOf, type GoalSettings } from './goal-options.js';

export interface JudgeParts {
  changeSet: ChangeSet;
  verifier: Verifier;
  buildSteps: BuildSteps;
  settings: { goal?: GoalSettings };
}

export type Judging = Pick<
  VerifyRequest,
  'signal' | 'review' | 'reusesResult' | 'orEarlierWork' | 'interruptibly' | 'absence'
>;

const MAX_RECHECKS = 2;

/** A verdict on the files as they are now, and not as they were before the user rejected a hunk or saved one. */
export async function judge(
  check: Pick<Goal, 'command' | 'timeoutMs' | 'allowsOldFailures' | 'isOffline' | 'leavesOut' | 'origin'>,
  how: Judging,
  { verifier, changeSet, buildSteps, settings }: JudgeParts,
): Promise<Verified> {
  const { timeoutMs, isOffline, leavesOut, allowsOldFailures = false } = check;
  const request = { ...how, timeoutMs, isOffline, leavesOut, allowsOldFailures, slowMs: slowMsOf(settings.goal) };
  for (let rechecks = 0; ; rechecks++) {
    const verified = await verifier.verify({ ...request, command: buildSteps.lineFor(check.command) });
    if (await buildSteps.offer(check.command, verified.verdict.findings, how.signal)) continue;
    if (verified.verdict.outcome === 'failed' || !(await verifier.latest())?.stale) return verified;
    // The user may be saving other files all along. Then the verdict says that it is stale, and only a goal tries again.
    const hasDraftChanged = await changeSet.hasChangedSince(verified.snapshot);
    if (rechecks < MAX_RECHECKS && (hasDraftChanged || check.origin !== 'plan')) continue;
    if (!hasDraftChanged) return verified;
    throw new Refusal(l10n.t('{0} passed, but the draft changed each time while it ran.', check.command));
  }
}
