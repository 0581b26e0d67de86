import dns from 'node:dns';
import net from 'node:net';
import { pipeline } from 'node:stream';
import { canonicalHost, LOOPBACK, type Endpoint } from './destinations.js';
import type { NetworkAccess } from './network-access.js';

/** Cloud machines serve their credentials on a link-local address. */
const LINK_LOCAL = /^(?:::ffff:)?169\.254\.|^fe80:/i;

/**
 * Decides on every connection that leaves a sandbox. The commands that run in it at one time share a network, so a
 * connection passes if any of them may make it.
 */
export class Gateway {
  private readonly running = new Set<NetworkAccess>();
  private readonly open = new Map<net.Socket, Endpoint>();

  get accesses(): NetworkAccess[] {
    return [...this.running];
  }

  add(access: NetworkAccess): void {
    this.running.add(access);
  }

  /** Also ends the connections that only this command was allowed. */
  remove(access: NetworkAccess): void {
    this.running.delete(access);
    for (const [socket, endpoint] of this.open) if (!this.allows(endpoint)) socket.destroy();
  }

  allows(endpoint: Endpoint): boolean {
    return this.accesses.some((access) => access.allows(endpoint));
  }

  portsOf(host: string): number[] {
    return [...new Set(this.accesses.flatMap((access) => access.portsOf(host)))];
  }

  refuse(endpoint: Endpoint): void {
    for (const access of this.running) access.refuse(endpoint);
  }

  /** Whether this connection from the sandbox may go on to the endpoint. */
  admits(inner: net.Socket, endpoint: Endpoint): boolean {
    if (!this.allows(endpoint)) {
      this.refuse(endpoint);
      return false;
    }
    if (endpoint.host === LOOPBACK) for (const access of this.running) access.usedPorts.add(endpoint.port);
    if (!this.open.has(inner)) inner.once('close', () => this.open.delete(inner));
    this.open.set(inner, endpoint);
    return true;
  }

  /** Joins a connection from the sandbox to the endpoint, or resets it. */
  tunnel(inner: net.Socket, endpoint: Endpoint): void {
    inner.on('error', () => undefined);
    if (!this.admits(inner, endpoint)) return void inner.resetAndDestroy();
    const host = endpoint.host.replace(/^\[(.*)\]$/, '$1');
    const lookup = this.lookupFor(endpoint);
    const outer = net.connect({
      host,
      port: endpoint.port,
      lookup,
      autoSelectFamily: true,
      allowHalfOpen: true,
      noDelay: true,
    });
    // Both ends already buffer as they need. Buffering once more would add 40 ms to a database's reply.
    inner.setNoDelay();
    pipeline(Object.assign(inner, { allowHalfOpen: true }), outer, inner, () => undefined);
  }

  /** Anyone can register a name that leads to the loopback, so a host that only a `*` allows may not lead there. */
  lookupFor({ host, port }: Endpoint): net.LookupFunction {
    const isNamed = this.accesses.some(({ policy }) =>
      policy.allowed.some((name) => [host, `${host}:${port}`].includes(name)),
    );
    return (name, options, done) =>
      dns.lookup(name, options, (error, found, family) => {
        if (error || isNamed) return done(error, found, family);
        const addresses = Array.isArray(found) ? found.map(({ address }) => address) : [found];
        const isLocal = addresses.some((address) => canonicalHost(address) === LOOPBACK || LINK_LOCAL.test(address));
        done(isLocal ? new Error(`${name} leads to this machine.`) : null, found, family);
      });
  }
}
