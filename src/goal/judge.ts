import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { Goal } from '../protocol/events/events.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { Verified, VerifyRequest } from '../verify/verifier.js';
import { slowMsOf } from './goal-options.js';

export type Judging = Pick<
  VerifyRequest,
  'signal' | 'review' | 'reusesResult' | 'orEarlierWork' | 'interruptibly' | 'absence'
>;

const MAX_RECHECKS = 2;

/** A verdict on the files as they are now, and not as they were before the user rejected a hunk or saved one. */
export async function judge(
  check: Pick<Goal, 'command' | 'timeoutMs' | 'allowsOldFailures' | 'isOffline' | 'leavesOut' | 'origin'>,
  how: Judging,
  { verifier, draft, buildSteps, config }: AgentContext,
): Promise<Verified> {
  const { timeoutMs, isOffline, leavesOut, allowsOldFailures = false } = check;
  const request = { ...how, timeoutMs, isOffline, leavesOut, allowsOldFailures, slowMs: slowMsOf(config.goal) };
  for (let rechecks = 0; ; rechecks++) {
    const verified = await verifier.verify({ ...request, command: buildSteps.lineFor(check.command) });
    if (await buildSteps.offer(check.command, verified.verdict.findings, how.signal)) continue;
    if (verified.verdict.outcome === 'failed' || !(await verifier.latest())?.stale) return verified;
    // The user may be saving other files all along. Then the verdict says that it is stale, and only a goal tries again.
    const hasDraftChanged = await draft.changeSet.hasChangedSince(verified.snapshot);
    if (rechecks < MAX_RECHECKS && (hasDraftChanged || check.origin !== 'plan')) continue;
    if (!hasDraftChanged) return verified;
    throw new Refusal(l10n.t('{0} passed, but the draft changed each time while it ran.', check.command));
  }
}
