import { destinationOf, endpointsOf, hostMatches, includesEndpoint, type Endpoint } from './destinations.js';

export interface NetworkRules {
  /** Destinations, whose hosts may hold `*`. */
  allowed: string[];
  /** These are denied whatever is allowed. A host without a port is denied on all its ports. */
  denied: string[];
}

export interface NetworkPolicy extends NetworkRules {
  /** Whether the servers that the command starts can be opened from the user's machine. */
  isPublished?: boolean | undefined;
  /** Ports of the loopback that take a connection only to record it as refused. */
  watchedPorts?: number[] | undefined;
}

/** More than an approval card can show. A process that makes up names must not fill the log. */
const MAX_REFUSED = 12;

/** What one command may reach, and what the sandbox saw it try. */
export class NetworkAccess {
  readonly refused = new Set<string>();
  /** The ports of the user's loopback that the command was allowed to connect to, and did. */
  readonly usedPorts = new Set<number>();
  /** The ports of the sandbox's own loopback that have carried a connection. */
  ownPorts: number[] = [];
  /** Whether the command connected to a port of the sandbox's loopback on which nothing listened. */
  hasMissedPort = false;
  /** Whether the sandbox sees name lookups, so that every failed lookup is in `refused`. */
  seesLookups = false;
  /** Whether only the command's output can show that the sandbox refused a connection. */
  isBlind = false;
  /** The hosts that have an address on the sandbox's loopback, by that address. */
  hostAt = new Map<string, string>();

  constructor(readonly policy: NetworkPolicy) {}

  allows(endpoint: Endpoint): boolean {
    return includesEndpoint(this.policy.allowed, endpoint) && !this.denies(endpoint);
  }

  denies(endpoint: Endpoint): boolean {
    const { denied } = this.policy;
    return includesEndpoint(denied, endpoint) || denied.some((pattern) => hostMatches(pattern, endpoint.host));
  }

  portsOf(host: string): number[] {
    const ports = this.policy.allowed.flatMap(endpointsOf).map(({ port }) => port);
    return [...new Set(ports)].filter((port) => this.allows({ host, port }));
  }

  refuse(endpoint: Endpoint): void {
    if (this.refused.size < MAX_REFUSED) this.refused.add(destinationOf(endpoint));
  }
}
