// Tells a check that needs the network from one that fails, and gets it what the user allows.
import * as l10n from '@vscode/l10n';
import type { Snapshot } from '../../draft/snapshot.js';
import { localPort, localPortsOf } from '../../exec/network/destinations.js';
import type { Finding } from '../../store/verdicts.js';
import type { CheckRun } from './check-history.js';
import type { Check, RunOnContent } from './check.js';

/** One host often leads to the next, as an index does to its files. */
const MAX_QUESTIONS = 4;

/** Asks for what `first` was kept from, and runs the check again after each yes. Returns the last run. */
export async function withNeededNetwork(check: Check, work: Snapshot, first: RunOnContent): Promise<RunOnContent> {
  let run = first;
  for (let questions = 0; mayLackNetwork(run); questions++) {
    const destinations = await wantedBy(check, work, run);
    if (questions < MAX_QUESTIONS && (await check.askFor(destinations))) {
      run = await check.run(work);
      continue;
    }
    const refusals = run.refusals && { ...run.refusals, destinations };
    const appPorts = run.passed ? [] : await check.network.appPortsAmong(localPortsOf(destinations));
    return { ...run, refusals, appPorts };
  }
  return run;
}

/** Some suites skip the tests whose service does not answer. */
function mayLackNetwork({ passed, refusals, report }: CheckRun): boolean {
  return refusals !== undefined && (!passed || (report?.tests.some(({ status }) => status === 'skipped') ?? false));
}

async function wantedBy(check: Check, work: Snapshot, { passed, refusals }: CheckRun): Promise<string[]> {
  const { destinations = [], isInOutput = false } = refusals ?? {};
  const hasUnknownPort = !passed && refusals?.hasUnknownPort === true;
  if (localPortsOf(destinations).length === 0 && !hasUnknownPort) return destinations;
  // The baseline shows which ports the project serves by itself. A draft that cannot start its server misses one too.
  const baseline = work.hunks.length > 0 ? await check.recall(work.only([]), 'baseline') : undefined;
  const isOldNeed = !baseline || baseline.refusals?.hasUnknownPort === true;
  const missed = hasUnknownPort && (isInOutput || isOldNeed) ? await check.findMissedPorts(work) : [];
  return [...new Set([...destinations, ...missed])];
}

/** Whether the run says nothing of the draft, or too little, for want of a connection. */
export function isCutOff({ refusals, appPorts = [] }: CheckRun): boolean {
  return appPorts.length > 0 || (refusals !== undefined && refusals.isInOutput && refusals.destinations.length > 0);
}

/** Says what a run could not reach, or should not have reached. */
export function networkFinding({ refusals, appPorts = [] }: CheckRun): Finding | undefined {
  const apps = appPorts.map(localPort).join(', ');
  if (apps && refusals) {
    const message = l10n.t(
      'The check looks for an app at {0}. The one that runs there may be yours, which serves your files and not the draft. Name a check that starts the app. If that is another service, allow "network:{1}" in your policy.',
      apps,
      localPort(appPorts[0] ?? 0),
    );
    return { kind: 'running-app', message };
  }
  if (apps) {
    const message = l10n.t(
      'The check met your running app at {0}, which serves your files and not the draft. Stop it, and verify again.',
      apps,
    );
    return { kind: 'running-app', message };
  }
  const [first, ...others] = refusals?.destinations ?? [];
  if (first === undefined) return undefined;
  const message = l10n.t(
    'The check was not allowed to reach {0}. Verify again to be asked, or allow "network:{1}" in your policy.',
    [first, ...others].join(', '),
    first,
  );
  return { kind: 'network', message };
}
