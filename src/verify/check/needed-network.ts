// Finds out whether a check failed for lack of the network, and asks the user for what it needs.
import * as l10n from '@vscode/l10n';
import type { Snapshot } from '../../draft/changes/snapshot.js';
import { configuredServices } from '../../exec/network/configured-services.js';
import { localPortsOf } from '../../exec/network/destinations.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { CheckRun } from './check-history.js';
import type { Check, RunOnContent } from './check.js';

/** One host often leads to another, as a package index leads to its downloads. */
const MAX_QUESTIONS = 4;

/** Asks for the destinations that `first` was refused, and reruns the check after each yes. Returns the last run. */
export async function withNeededNetwork(check: Check, work: Snapshot, first: RunOnContent): Promise<RunOnContent> {
  let run = first;
  for (let questions = 0; run.refusals; questions++) {
    const destinations = await wantedBy(check, work, run);
    if (questions === MAX_QUESTIONS || !(await check.askFor(destinations)))
      return { ...run, refusals: { ...run.refusals, destinations }, apps: await check.network.appsAmong(destinations) };
    run = await check.run(work);
  }
  return run;
}

async function wantedBy(check: Check, work: Snapshot, { passed, refusals, report }: CheckRun): Promise<string[]> {
  // Some suites skip the tests whose service does not answer. Any other pass has had all that it needs.
  if (!refusals || (passed && !report?.tests.some(({ status }) => status === 'skipped'))) return [];
  const { isInOutput, hasUnknownPort } = refusals;
  const services = passed ? configuredServices(check.root) : undefined;
  const named = refusals.destinations.filter(
    (name) => (services?.includes(name) ?? true) || localPortsOf([name]).length > 0,
  );
  if (localPortsOf(named).length === 0 && !hasUnknownPort) return named;
  // The baseline shows which ports the project serves itself. A draft whose server cannot start also misses a port.
  const baseline = work.hunks.length > 0 ? await check.runUnlessCached(work.only([]), 'baseline') : undefined;
  const isOldNeed = !baseline || baseline.refusals?.hasUnknownPort === true;
  const missed = hasUnknownPort && (isInOutput || isOldNeed) ? await check.findMissedPorts(work) : [];
  return [...new Set([...named, ...(passed ? missed.filter((name) => localPortsOf([name]).length > 0) : missed)])];
}

/** Whether the run reached the user's app instead of the draft, or failed or skipped tests for lack of a connection. */
export function isNetworkBlocked({ passed, refusals, apps = [] }: CheckRun): boolean {
  return (
    apps.length > 0 || (refusals !== undefined && (passed || refusals.isInOutput) && refusals.destinations.length > 0)
  );
}

/** Says what a run could not reach, or should not have reached. */
export function networkFinding({ refusals, apps = [] }: CheckRun): Finding | undefined {
  const [first = '', ...others] = apps.length > 0 ? apps : (refusals?.destinations ?? []);
  const all = [first, ...others].join(', ');
  if (!first) return undefined;
  if (apps.length === 0) {
    const message = l10n.t(
      'The check was not allowed to reach {0}. Check again to be asked, or allow "network:{1}" in your policy.',
      all,
      first,
    );
    return { kind: 'network', message };
  }
  const message = refusals
    ? l10n.t(
        'The check looks for an app at {0}. The one that runs there may be yours, which serves your files and not the draft. Name a check that starts the app. If that is another service, allow "network:{1}" in your policy.',
        all,
        first,
      )
    : l10n.t(
        'The check met your running app at {0}, which serves your files and not the draft. Stop it, and check again.',
        all,
      );
  return { kind: 'running-app', message };
}
