// How far a command or a check asks to reach, and which of that the user has yet to allow.
import { endpointsOf, includesEndpoint, localPort, WHOLE_NETWORK } from '../exec/network/destinations.js';
import type { Sandbox } from '../exec/sandbox/sandbox.js';
import type { Action } from '../protocol/action.js';
import type { Assessment } from '../protocol/events/permissions.js';
import type { Grant, Grants } from './grants.js';

/** What a line would reach, by its own words and the user's settings. */
export type DestinationsOf = (line: string) => { named: string[]; registries: string[] };

export interface Reach {
  /** What the approval card shows. */
  shown: Pick<Assessment, 'destinations' | 'hasSecrets' | 'hasLogins' | 'isPublished'>;
  /** Every requested destination, to be matched against deny rules. */
  asked: string[];
  /** The grants that are needed. Approving a command also covers the destinations that its own line implies. */
  needs: Grant[];
  usesNetwork: boolean;
  hasNewPort: boolean;
}

export interface ReachContext {
  sandbox: Sandbox;
  allowedByRules: string[];
  grants: Grants;
  destinationsOf: DestinationsOf;
}

export function reachOf(action: Action & { kind: 'command' | 'check' }, context: ReachContext): Reach {
  return action.kind === 'check' ? reachOfCheck(action.hosts ?? [], context) : reachOfCommand(action, context);
}

function reachOfCheck(hosts: string[], { sandbox, allowedByRules }: ReachContext): Reach {
  const destinations = opened(hosts, sandbox);
  const notAllowed = destinations.filter((name) => !isAmong(allowedByRules, name));
  return {
    shown: destinations.length > 0 ? { destinations } : {},
    asked: hosts,
    needs: notAllowed.map((name) => ({ kind: 'check-network', name })),
    usesNetwork: destinations.length > 0,
    hasNewPort: false,
  };
}

function reachOfCommand(
  action: Action & { kind: 'command' },
  { sandbox, allowedByRules, grants, destinationsOf }: ReachContext,
): Reach {
  const { command, network = false, hosts = [], port, secrets = false, isBackground = false } = action;
  const { named = [], registries = [] } = network ? destinationsOf(command) : {};
  const implied = [...named, ...registries];
  const asked = [...new Set([...implied, ...hosts])];
  const isSandboxed = sandbox.kind !== 'none';
  const destinations = opened(network && sandbox.kind === 'container' ? [WHOLE_NETWORK] : asked, sandbox);
  const isPublished = network && isBackground && isSandboxed;
  const usesNetwork = destinations.length > 0 || isPublished;

  const alreadyAllowed = [...allowedByRules, ...grants.namesOf('port').map((name) => localPort(Number(name)))];
  const added = hosts.filter((name) => !implied.includes(name) && !isAmong(alreadyAllowed, name));
  const service = isSandboxed && port !== undefined ? [localPort(port)] : [];
  const hasNewPort = service.some((name) => !isAmong(alreadyAllowed, name));
  const onCard = [...destinations, ...(usesNetwork && hasNewPort ? service : [])];
  return {
    shown: {
      ...(onCard.length > 0 && { destinations: onCard }),
      ...(secrets && { hasSecrets: true }),
      ...(registries.length > 0 && { hasLogins: true }),
      ...(isPublished && { isPublished }),
    },
    asked: [...asked, ...service],
    needs: [
      ...opened(added, sandbox).map((name): Grant => ({ kind: 'network', name })),
      ...(hasNewPort ? [{ kind: 'port', name: String(port) } as const] : []),
      ...(secrets ? [{ kind: 'secrets', name: command } as const] : []),
    ],
    usesNetwork,
    hasNewPort,
  };
}

/** What approving these destinations opens. Without a sandbox all is open already. A container has no filter. */
function opened(destinations: string[], { kind }: Sandbox): string[] {
  if (kind === 'none' || destinations.length === 0) return [];
  return kind === 'container' ? [WHOLE_NETWORK] : destinations;
}

export function isAmong(patterns: string[], destination: string): boolean {
  return endpointsOf(destination).every((endpoint) => includesEndpoint(patterns, endpoint));
}
