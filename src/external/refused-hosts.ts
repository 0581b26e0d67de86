// The hosts that an external agent or its commands needed, and that the sandbox kept from them.
import closedPrompt from '../../prompts/external/hosts-closed.md';
import openedPrompt from '../../prompts/external/hosts-opened.md';
import { endpointsOf } from '../exec/network/destinations.js';
import type { NetworkAccess } from '../exec/network/network-access.js';
import { refusalsOf } from '../exec/network/refusals.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { fill } from '../text/template.js';
import { admitHosts } from './admission.js';
import type { Launch } from './launch.js';
import type { StartedCall } from './rows.js';

/** Agents call these by themselves, for telemetry, updates and plugins. Such a host counts only if a call names it. */
const BACKGROUND =
  /(^|\.)(datadoghq\.com|sentry\.io|statsig\w*\.\w+|featuregates\.org|growthbook\.io|github(usercontent)?\.com|npmjs\.org|claude\.(ai|com)|anthropic\.com|chatgpt\.com|openai\.com|oai\w*\.com|(play|storage)\.googleapis\.com)$/;

export class RefusedHosts {
  /** The hosts to ask about, and the call that needed them. */
  private found: { hosts: string[]; subject: string | undefined } | undefined;
  /** An answer stands for the rest of its run. */
  private readonly answered = new Set<string>();

  constructor(private readonly context: AgentContext) {
    context.log.subscribe(({ type }) => {
      if (type !== 'run-start') return;
      this.found = undefined;
      this.answered.clear();
    });
  }

  /** Whether there is something to ask about that a call has failed to reach. With no call, that the agent itself has. */
  async find(network: NetworkAccess, ended?: StartedCall): Promise<boolean> {
    const { cwd, draft } = this.context;
    if (!(await draft.commands.hasSandbox())) return false;
    const hosts = (await neededHosts(network, cwd, ended)).filter((host) => !this.answered.has(host));
    if (hosts.length > 0) this.found ??= { hosts, subject: ended?.subject };
    return hosts.length > 0;
  }

  /** A yes changes the agent's launch, so its next turn has the hosts. */
  async askUser(launch: Launch, signal: AbortSignal): Promise<void> {
    const { found, context } = this;
    this.found = undefined;
    if (!found || signal.aborted) return;
    const isAllowed = await admitHosts(launch, found, context, signal);
    for (const host of found.hosts) this.answered.add(host);
    context.log.record({
      type: 'note',
      text: fill(isAllowed ? openedPrompt : closedPrompt, { hosts: found.hosts.join(', ') }),
    });
  }
}

async function neededHosts(network: NetworkAccess, root: string, ended: StartedCall | undefined): Promise<string[]> {
  const output = ended?.call.output ?? '';
  const { destinations = [], isInOutput = false } = (await refusalsOf(network, output, root)) ?? {};
  if (ended && !isInOutput && !ended.call.hasFailed) return [];
  const text = `${ended?.subject ?? ''}\n${output}`;
  const hostOf = (destination: string): string => endpointsOf(destination)[0]?.host ?? '';
  const named = destinations.filter((destination) => text.includes(hostOf(destination)));
  if (named.length > 0 || (ended && !isInOutput)) return named;
  return destinations.filter((destination) => !BACKGROUND.test(hostOf(destination)));
}
