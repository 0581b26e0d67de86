// Runs a command or a check in a replica that is ready, and says what the sandbox kept from it.
import { withContactedPorts, type HostPorts } from '../../exec/network/host-traffic.js';
import { refusalsOf } from '../../exec/network/refusals.js';
import { describeEnd, hasSucceeded, type ProcessOptions, type ProcessResult } from '../../exec/run-process.js';
import type { Refusals } from '../../protocol/events/permissions.js';
import type { Terms } from '../replica/replica-shell.js';
import type { Replica } from '../replica/replica.js';

/** A sandbox denial other than the network: a write outside the draft, or a hidden Unix socket. */
export type Denial = 'write' | 'socket';

export interface ConfinedResult extends ProcessResult {
  refusals?: Refusals | undefined;
  denial?: Denial | undefined;
  ms: number;
}

export interface ConfinedCheckResult extends ConfinedResult {
  /** In a sandbox, the ports on which it ran servers of its own. */
  ownPorts: number[];
  /** Without a sandbox, what it may have reached of this machine's servers. */
  hostPorts?: HostPorts | undefined;
}

export interface Step {
  command: string;
  terms: Terms;
}

const INSTALL_TIMEOUT_MS = 600_000;
const DENIALS: [Denial, RegExp][] = [
  ['write', /EROFS|read-only file system/i],
  ['socket', /(?:on|through|to) (?:Unix domain )?socket ["']?\/|connect ENOENT \/|dial unix \//i],
];

export async function runConfined(
  replica: Replica,
  { command, terms }: Step,
  options: ProcessOptions,
): Promise<ConfinedResult> {
  const startedAt = performance.now();
  const result = await replica.run(command, terms, options);
  const ms = Math.round(performance.now() - startedAt);
  if (!terms.sandbox) return { ...result, ms };
  const refusals = await refusalsOf(terms.network, result.whole ?? result.output, replica.options.workspace);
  const denial = hasSucceeded(result.end) ? undefined : DENIALS.find(([, sign]) => sign.test(result.output))?.[0];
  return { ...result, ms, refusals, denial };
}

/** Runs the installs and then the check. The first install that fails stands for the check. */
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
    await replica.clearSecretsFrom(check.terms.scratch);
    await replica.swapSecrets(false);
  }
  for (const install of installs) {
    const result = await runConfined(replica, install, installOptions);
    preface += `[The draft changes dependencies, so "${install.command}" ran first: ${describeEnd(result.end)}]\n`;
    if (!hasSucceeded(result.end)) return { ...result, output: preface + result.output, ownPorts: [], ms: 0 };
  }
  if (installs.length > 0) await replica.swapSecrets(hasSecrets);

  const run = (): Promise<ConfinedResult> => runConfined(replica, check, options);
  const { result, hostPorts } = check.terms.sandbox ? { result: await run() } : await withContactedPorts(run);
  return { ...result, output: preface + result.output, ownPorts: check.terms.network.ownPorts, hostPorts };
}
