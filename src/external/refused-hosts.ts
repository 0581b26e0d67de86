// The hosts that an external agent or its commands needed, and that the sandbox kept from them.
import { endpointsOf } from '../exec/network/destinations.js';
import type { NetworkAccess } from '../exec/network/network-access.js';
import { refusalsOf } from '../exec/network/refusals.js';
import type { StartedCall } from './rows.js';

/** Agents call these by themselves, for telemetry, updates and plugins. Such a host counts only if a call names it. */
const BACKGROUND =
  /(^|\.)(datadoghq\.com|sentry\.io|statsig\w*\.\w+|featuregates\.org|growthbook\.io|github(usercontent)?\.com|npmjs\.org|claude\.(ai|com)|anthropic\.com|chatgpt\.com|openai\.com|oai\w*\.com|(play|storage)\.googleapis\.com)$/;

/** What a call has failed to reach. With no call, what the agent itself has. */
export async function refusedHosts(network: NetworkAccess, root: string, ended?: StartedCall): Promise<string[]> {
  const output = ended?.call.output ?? '';
  const { destinations = [], isInOutput = false } = (await refusalsOf(network, output, root)) ?? {};
  if (ended && !isInOutput && !ended.call.hasFailed) return [];
  const text = `${ended?.subject ?? ''}\n${output}`;
  const hostOf = (destination: string): string => endpointsOf(destination)[0]?.host ?? '';
  const named = destinations.filter((destination) => text.includes(hostOf(destination)));
  if (named.length > 0 || (ended && !isInOutput)) return named;
  return destinations.filter((destination) => !BACKGROUND.test(hostOf(destination)));
}
