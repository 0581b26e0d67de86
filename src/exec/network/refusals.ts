// Finds the destinations that a command was refused, from what the sandbox saw and from the command's output.
import type { Refusals } from '../../protocol/events/permissions.js';
import { configuredServices } from './configured-services.js';
import { connectionErrorsIn } from './connection-errors.js';
import {
  canonicalHost,
  destinationOf,
  endpointsOf,
  localPort,
  localPortsOf,
  LOOPBACK,
  type Endpoint,
} from './destinations.js';
import type { NetworkAccess } from './network-access.js';
import { hostSocketTable, listeningPorts } from './tcp-table.js';
import { usersProxy, type UsersProxy } from './users-proxy.js';

/** Tests look these names up in order to fail. */
const NEVER_EXISTS = /\.(invalid|example)$/;
/** Browsers and build tools call these hosts by themselves. Such a host counts only if the output names it. */
const BACKGROUND =
  /^((update|safebrowsing|content-autofill|optimizationguide-pa|clientservices)\.googleapis|(www|accounts|mtalk|clients\d|android\.clients)\.google|.*\.gvt\d|.*\.services\.mozilla|detectportal\.firefox)\.com$|^telemetry\./;

/** Undefined if there is no sign that the command tried to reach anything. */
export async function refusalsOf(access: NetworkAccess, output: string, root: string): Promise<Refusals | undefined> {
  const errors = connectionErrorsIn(output);
  const addressed = errors.addresses.map(({ host, port }) => ({
    host: access.hostAt.get(host) ?? canonicalHost(host),
    port,
  }));
  const local = addressed.filter(({ host }) => host === LOOPBACK).map(({ port }) => port);
  const served = local.length > 0 ? listeningPorts(await hostSocketTable()) : [];
  // Where the sandbox has seen the lookups, the output could only add names that a test has made up.
  const names = [...access.refused, ...(access.seesLookups ? [] : errors.names)].filter(
    (name) => !BACKGROUND.test(name) || output.includes(name),
  );
  // The macOS sandbox records nothing. A check that it stopped runs again with a proxy, which records hosts. Of the
  // user's services, only the project's settings can say which it may have meant.
  const isUnnamed = access.isBlind && errors.hasSeatbeltRefusal && [...names, ...addressed].length === 0;
  const { watchedPorts = [] } = access.policy;
  const likely = isUnnamed ? localPortsOf(configuredServices(root)).filter((port) => watchedPorts.includes(port)) : [];
  const tried = [
    ...likely.map(localPort),
    ...withPorts(names, root),
    ...addressed.filter(({ host }) => host !== LOOPBACK).map(destinationOf),
    ...local.filter((port) => served.includes(port) && !access.ownPorts.includes(port)).map(localPort),
  ];
  const proxy = tried.length > 0 ? usersProxy() : undefined;
  const destinations = [...new Set(tried)].filter((destination) =>
    endpointsOf(destination).some((endpoint) => isWorthAsking(endpoint, access, proxy)),
  );
  const hasUnknownPort = isUnnamed || (access.hasMissedPort && local.length === 0);
  return destinations.length > 0 || hasUnknownPort
    ? { destinations, isInOutput: errors.isPresent, hasUnknownPort }
    : undefined;
}

function isWorthAsking(endpoint: Endpoint, access: NetworkAccess, proxy: UsersProxy | undefined): boolean {
  if (access.allows(endpoint) || access.denies(endpoint)) return false;
  if (!proxy) return !NEVER_EXISTS.test(endpoint.host);
  const isProxy = ({ host, port }: Endpoint): boolean =>
    host === endpoint.host && (port === endpoint.port || host !== LOOPBACK);
  return !proxy.destinations.flatMap(endpointsOf).some(isProxy);
}

/** A lookup names no port. The address of a database usually stands in a variable or in `.env`, with its port. */
function withPorts(names: string[], root: string): string[] {
  const known = names.length > 0 ? configuredServices(root) : [];
  return names.flatMap((name) => {
    const same = known.filter((destination) => endpointsOf(destination)[0]?.host === name);
    return same.length > 0 ? same : name;
  });
}
