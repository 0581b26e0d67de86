// Runs a command or a check in a replica that is ready, and says what the sandbox kept from it.
import { withContactedPorts, type HostPorts } from '../../exec/network/host-traffic.js';
import { refusalsOf } from '../../exec/network/refusals.js';
import { describeEnd, hasSucceeded, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import { denialIn, type Denial } from '../../exec/sandbox/denials.js';
import type { Refusals } from '../../protocol/events/permissions.js';
import type { CommandSetup } from '../replica/replica-shell.js';
import type { Replica } from '../replica/replica.js';

export interface ConfinedResult extends ProcessResult {
  refusals?: Refusals | undefined;
  denial?: Denial | undefined;
  ms: number;
}

export interface ConfinedCheckResult extends ConfinedResult {
  /** In a sandbox, the ports on which the check ran servers of its own. */
  ownPorts: number[];
  /** Without a sandbox, the servers of this machine that the check may have reached. */
  hostPorts?: HostPorts | undefined;
}

export interface Step {
  command: string;
  setup: CommandSetup;
}

const INSTALL_TIMEOUT_MS = 600_000;

export async function runConfined(
  replica: Replica,
  { command, setup }: Step,
  options: ProcessOptions,
): Promise<ConfinedResult> {
  const startedAt = performance.now();
  const result = await replica.run(command, setup, options);
  const ms = Math.round(performance.now() - startedAt);
  if (!setup.sandbox) return { ...result, ms };
  const refusals = await refusalsOf(setup.network, result.whole ?? result.output, replica.options.workspace);
  const denial = hasSucceeded(result.end) ? undefined : denialIn(result.output, setup.sandbox);
  return { ...result, ms, refusals, denial };
}

/** Runs the installs and then the check. If an install fails, its result is returned in place of the check's. */
export async function runCheck(
  replica: Replica,
  { installs, check, hasSecrets }: { installs: Step[]; check: Step; hasSecrets: boolean },
  options: ProcessOptions,
): Promise<ConfinedCheckResult> {
  const installOptions = {
    signal: options.signal,
    onOutput: options.onOutput,
    timeoutMs: INSTALL_TIMEOUT_MS,
    isCi: false,
  };
  let preface = '';
  // An install has the network, so its scripts get stand-ins.
  if (installs.length > 0) {
    await replica.clearSecretsFrom(check.setup.scratch);
    await replica.swapSecrets(false);
  }
  for (const install of installs) {
    const result = await runConfined(replica, install, installOptions);
    preface += `[The draft changes dependencies, so "${install.command}" ran first: ${describeEnd(result.end)}]\n`;
    if (!hasSucceeded(result.end)) return { ...result, output: preface + result.output, ownPorts: [], ms: 0 };
  }
  if (installs.length > 0) await replica.swapSecrets(hasSecrets);

  const run = (): Promise<ConfinedResult> => runConfined(replica, check, options);
  const { result, hostPorts } = check.setup.sandbox ? { result: await run() } : await withContactedPorts(run);
  return { ...result, output: preface + result.output, ownPorts: check.setup.network.ownPorts, hostPorts };
}
