// What a command was kept from: what the sandbox saw it try, joined with what its output says.
import fs from 'node:fs';
import path from 'node:path';
import { decode } from '../../store/decode.js';
import type { Refusals } from '../../store/permissions.js';
import {
  canonicalHost,
  destinationOf,
  destinationsIn,
  endpointsOf,
  isAddress,
  localPort,
  LOOPBACK,
} from './destinations.js';
import type { Endpoint } from './destinations.js';
import type { NetworkAccess } from './network-access.js';
import { hostSocketTable, listeningPorts } from './tcp-table.js';
import { usersProxy } from './users-proxy.js';

const FAILED_CONNECTION =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|connection refused|network is unreachable|name resolution|name or service not known|no such host|UnknownHost|nodename nor servname|(?:could ?n[o']t|can(?:no|')t|failed to|unable to) (?:resolve (?:host|proxy)|connect|reach|translate host)|error \d+ connecting|fetch failed|sandbox has no connection/i;
/** "127.0.0.1:5432", "localhost port 80", "host='localhost', port=8000" and "(127.0.0.1), port 5432". */
const ADDRESS_AND_PORT = /(localhost|\[?::1\]?|\b\d+(?:\.\d+){3})(?:\W{0,3}:|\W{1,4}port\W{1,2}|', )(\d{2,5})\b/gi;
const UNRESOLVED =
  /(?:ENOTFOUND|EAI_AGAIN|resolve host:|lookup|UnknownHostException:|Failed to resolve) '?([\w-]+(?:\.[\w-]+)+)/g;
/** Tests look these up in order to fail. */
const NEVER_EXISTS = /\.(invalid|example)$/;
const MAX_CHARACTERS = 200_000;

/** Undefined if there is no sign that it tried to reach anything. */
export async function refusalsOf(access: NetworkAccess, output: string, root: string): Promise<Refusals | undefined> {
  const complaints = output
    .slice(-MAX_CHARACTERS)
    .split('\n')
    .filter((line) => FAILED_CONNECTION.test(line))
    .join('\n');
  const addressed = [...complaints.matchAll(ADDRESS_AND_PORT)].map(([, host = '', port]): Endpoint => ({
    host: access.hostAt.get(host) ?? canonicalHost(host),
    port: Number(port),
  }));
  // Where the sandbox has seen the lookups, the output could only add names that a test has made up.
  const unresolved = access.seesLookups
    ? []
    : [...complaints.matchAll(UNRESOLVED)].map(([, host = '']) => canonicalHost(host));
  const local = addressed.filter(({ host }) => host === LOOPBACK).map(({ port }) => port);
  const served = local.length > 0 ? listeningPorts(await hostSocketTable()) : [];
  const services = local.filter((port) => served.includes(port) && !access.ownPorts.includes(port));
  const remote = addressed.filter(({ host }) => host !== LOOPBACK).map(destinationOf);

  const proxy = usersProxy();
  const isOffered = (destination: string): boolean =>
    endpointsOf(destination).some((endpoint) => {
      const isProxy = proxy?.destinations
        .flatMap(endpointsOf)
        .some((own) => own.host === endpoint.host && (own.port === endpoint.port || own.host !== LOOPBACK));
      return (
        !access.allows(endpoint) && !access.denies(endpoint) && !isProxy && (proxy ?? !NEVER_EXISTS.test(endpoint.host))
      );
    });
  const named = withKnownPorts([...access.refused, ...unresolved], root);
  const destinations = [...new Set([...named, ...remote, ...services.map(localPort)])].filter(isOffered);
  const isInOutput = complaints !== '';
  // A test that waits for its own server finds nothing there at first.
  const hasUnknownPort = access.hasMissedPort && local.length === 0 && (isInOutput || access.ownPorts.length === 0);
  return destinations.length > 0 || hasUnknownPort ? { destinations, isInOutput, hasUnknownPort } : undefined;
}

/** A lookup names no port. The address of a database usually stands in a variable or in `.env`, with its port. */
function withKnownPorts(destinations: string[], root: string): string[] {
  if (destinations.length === 0) return [];
  const files = fs
    .readdirSync(root, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^\.env/.test(entry.name));
  const texts = [
    ...Object.values(process.env),
    ...files.map(({ name }) => decode(fs.readFileSync(path.join(root, name)))),
  ];
  const known = destinationsIn(texts.join('\n'));
  return destinations.flatMap((destination) => {
    const same = known.filter((other) => endpointsOf(other)[0]?.host === destination && !isAddress(destination));
    return same.length > 0 ? same : destination;
  });
}
