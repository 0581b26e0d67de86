import { destinationOf, endpointsOf, hostMatches, includesEndpoint, type Endpoint } from './destinations.js';

export interface NetworkRules {
  /** Destinations, whose hosts may hold `*`. */
  allowed: string[];
  /** These stay closed whatever is allowed. A host without a port is closed on all its ports. */
  denied: string[];
}

export interface NetworkTerms extends NetworkRules {
  /** Whether the servers that the command starts can be opened from the user's machine. */
  isPublished?: boolean | undefined;
  /** Ports of the loopback that take a connection only to record it as refused. */
  watchedPorts?: number[] | undefined;
}

/** More than a card can show. A process that makes up names must not fill the log. */
const MAX_REFUSED = 12;

/** What one command may reach, and what the sandbox saw it try. */
export class NetworkAccess {
  /** The destinations that it was kept from. */
  readonly refused = new Set<string>();
  /** The ports of the user's loopback to which a connection was let through while it ran. */
  readonly usedPorts = new Set<number>();
  /** The ports of the sandbox's own loopback that have carried a connection. */
  ownPorts: number[] = [];
  /** Whether it connected to a port of that loopback on which nothing listened. */
  hasMissedPort = false;
  /** Whether every name that it looks up in vain is among the refused. */
  seesLookups = false;
  /** The hosts that have an address on the sandbox's loopback, by that address. */
  hostAt = new Map<string, string>();

  constructor(readonly terms: NetworkTerms) {}

  allows(endpoint: Endpoint): boolean {
    return includesEndpoint(this.terms.allowed, endpoint) && !this.denies(endpoint);
  }

  denies(endpoint: Endpoint): boolean {
    const { denied } = this.terms;
    return includesEndpoint(denied, endpoint) || denied.some((pattern) => hostMatches(pattern, endpoint.host));
  }

  /** The ports that it may reach on a host. */
  portsOf(host: string): number[] {
    const ports = this.terms.allowed.flatMap(endpointsOf).map(({ port }) => port);
    return [...new Set(ports)].filter((port) => this.allows({ host, port }));
  }

  refuse(endpoint: Endpoint): void {
    if (this.refused.size < MAX_REFUSED) this.refused.add(destinationOf(endpoint));
  }
}
