// A destination is what a network approval names: "example.com" for its web ports, or "example.com:5432".
import net from 'node:net';
import { matchesWildcard } from '../../text/patterns.js';

const WEB_PORTS = [80, 443];
export const LOOPBACK = 'localhost';
/** Only a container, whose traffic Tiller cannot filter, is given this. */
export const WHOLE_NETWORK = '*';

export interface Endpoint {
  host: string;
  port: number;
}

const DEFAULT_PORTS: Record<string, number> = {
  ...{ 'http:': 80, 'ws:': 80, 'https:': 443, 'wss:': 443, 'ssh:': 22, 'git:': 9418, 'amqp:': 5672 },
  ...{ 'postgres:': 5432, 'postgresql:': 5432, 'mysql:': 3306, 'redis:': 6379, 'mongodb:': 27017 },
};
const HOST_NAME = /^(?:[\w-]+\.)*[\w-]+$|^\[[\d:a-f.]+\]$/;
const THIS_MACHINE = new net.BlockList();
THIS_MACHINE.addSubnet('127.0.0.0', 8);
THIS_MACHINE.addAddress('0.0.0.0');
THIS_MACHINE.addSubnet('::', 127, 'ipv6');

/** Turns every name and address of the loopback into "localhost". */
export function canonicalHost(given: string): string {
  const host = given.toLowerCase().replace(/\.$/, '');
  const address = host.replace(/^\[(.*)\]$/, '$1');
  const family = net.isIP(address);
  const isLoopback = family
    ? THIS_MACHINE.check(address, family === 6 ? 'ipv6' : 'ipv4')
    : /(^|\.)localhost$/.test(host);
  return isLoopback ? LOOPBACK : family === 6 ? `[${address}]` : host;
}

export function destinationOf({ host, port }: Endpoint): string {
  const name = canonicalHost(host);
  return name !== LOOPBACK && WEB_PORTS.includes(port) ? name : `${name}:${port}`;
}

export function localPort(port: number): string {
  return `${LOOPBACK}:${port}`;
}

/** The destination of a URL, or of "host" or "host:port". Undefined for any other text. */
export function parseDestination(text: string): string | undefined {
  const [, scheme = 'https:', rest = text] = /^(?:[a-z]+\+)?([a-z]+:)\/\/(.*)/is.exec(text) ?? [];
  // Parsing as http normalizes the host. Parsing with an unknown scheme keeps a port such as 80.
  if (!URL.canParse(`http://${rest}`) || !URL.canParse(`any://${rest}`)) return undefined;
  const { hostname } = new URL(`http://${rest}`);
  const port = Number(new URL(`any://${rest}`).port) || DEFAULT_PORTS[scheme.toLowerCase()];
  return port && HOST_NAME.test(hostname.replace(/\.$/, '')) ? destinationOf({ host: hostname, port }) : undefined;
}

/** The host of a destination may hold `*`. */
export function endpointsOf(destination: string): Endpoint[] {
  const [, host = destination, port] = /^(.*):(\d+)$/.exec(destination) ?? [];
  return (port ? [Number(port)] : WEB_PORTS).map((number) => ({ host, port: number }));
}

/** The ports of these destinations that are on the loopback. */
export function localPortsOf(destinations: string[]): number[] {
  return destinations.flatMap(endpointsOf).flatMap(({ host, port }) => (host === LOOPBACK ? port : []));
}

/** `*` stands for any text. It never stands for this machine or for an address, which have to be named. */
export function hostMatches(pattern: string, host: string): boolean {
  return host === LOOPBACK || isAddress(host) ? pattern === host : matchesWildcard(pattern, host);
}

export function isAddress(host: string): boolean {
  return net.isIP(host) !== 0 || host.startsWith('[');
}

export function includesEndpoint(patterns: string[], { host, port }: Endpoint): boolean {
  return patterns.flatMap(endpointsOf).some((named) => named.port === port && hostMatches(named.host, host));
}

/** The destinations of the URLs, git remotes and loopback ports in a command line. */
export function destinationsIn(line: string): string[] {
  const urls = line.match(/\b[a-z+]+:\/\/[^\s'"`<>|;()\\]+|\b(?:localhost|127\.0\.0\.1):\d+/gi) ?? [];
  const remotes = [...line.matchAll(/\bgit@([\w.-]+):/g)].map(([, host = '']) => `ssh://${host}`);
  return [...new Set([...urls, ...remotes].flatMap((text) => parseDestination(text) ?? []))];
}
