// The user's yes to an external agent, and to the hosts that it reaches.
import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import { lineOf } from '../exec/shell.js';
import { hostsGrantedTo } from '../guard/agent-grants.js';
import type { AgentContext } from '../runtime/agent-context.js';
import type { ExternalAgent } from '../runtime/config.js';
import { NotApproved, type PermissionRequest } from '../tools/approvals.js';
import { launchOf, type Launch } from './launch.js';

/** Throws unless the agent is installed and may start. The launch has all the hosts that the agent has been granted. */
export async function admit(agent: ExternalAgent, context: AgentContext, signal: AbortSignal): Promise<Launch> {
  const { approvals, services, config } = context;
  const given = Object.entries({ ...process.env, ...config.env }).filter(([, value]) => value !== null);
  const launch = launchOf(agent, Object.fromEntries(given) as NodeJS.ProcessEnv);
  const { name, hosts, paths } = launch;
  if (services.policy().sandboxMode === 'container')
    throw new Refusal(
      l10n.t("{0} is installed on this machine, so it cannot run in the sandbox mode 'container'.", name),
    );
  const why =
    paths.opened.length > 0
      ? l10n.t('Its sign-in is in your keychain, so its commands can ask the keychain too.')
      : undefined;
  await approvals.require({ ...requestFor(launch, hosts), why }, signal).catch((error: unknown) => {
    if (!(error instanceof NotApproved)) throw error;
    const { destinations } = error.assessment;
    throw new Refusal(
      destinations
        ? l10n.t('{0} did not start, since it may not reach {1}.', name, destinations.join(', '))
        : l10n.t('{0} did not start, since it may not run without a sandbox.', name),
    );
  });
  return { ...launch, hosts: [...new Set([...hosts, ...hostsGrantedTo(name, services.grants)])].sort() };
}

/** Asks for further hosts, which the agent has tried to reach. */
export function admitHosts(
  launch: Launch,
  { hosts, subject }: { hosts: string[]; subject?: string | undefined },
  { approvals }: AgentContext,
  signal: AbortSignal,
): Promise<boolean> {
  const request = requestFor(launch, hosts);
  const why = l10n.t('It has just failed to reach {0}.', hosts.join(', '));
  return approvals.isAllowed({ ...request, subject: subject ?? request.subject, why }, signal);
}

function requestFor({ name, argv }: Launch, hosts: string[]): PermissionRequest {
  return { callId: randomUUID(), tool: 'agent', subject: lineOf(argv), action: { kind: 'agent', name, hosts } };
}
