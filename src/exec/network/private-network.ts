import type dgram from 'node:dgram';
import dns from 'node:dns';
import net from 'node:net';
import os from 'node:os';
import { Mutex } from 'async-mutex';
import type { Answer } from 'dns-packet';
import type { Server } from 'proxy-chain';
import { runProgram } from '../run-program.js';
import { canonicalHost, endpointsOf, LOOPBACK, type Endpoint } from './destinations.js';
import { Gateway } from './gateway.js';
import { createHttpProxy, proxyEnv } from './http-proxy.js';
import type { Loopback } from './loopback.js';
import { serveNames } from './name-server.js';
import { NamespaceSockets, type Enter } from './namespace-sockets.js';
import type { NetworkAccess } from './network-access.js';
import { publishPorts } from './published-ports.js';
import { connectionCounts, listeningPorts, socketsOf } from './tcp-table.js';
import { usersProxy } from './users-proxy.js';

/** Programs ask this address also where there is no resolv.conf. */
export const NAME_SERVER = '127.0.0.1';
const OWN_ADDRESS = '127.0.0.1';
const HTTPS = 443;
const CONNECTOR_IDLE_MS = 30_000;

/**
 * The network of a Linux sandbox, which has only a loopback. Each host that a command may reach gets an address on that
 * loopback, where the gateway listens. So programs need not know of a proxy, and their TLS is their own.
 */
export class PrivateNetwork implements Loopback {
  private readonly gateway = new Gateway();
  private readonly lock = new Mutex();
  private readonly addresses = new Map([[LOOPBACK, OWN_ADDRESS]]);
  private readonly listeners = new Map<string, { endpoint: Endpoint; server: net.Server }>();
  /** The ports on which the gateway has listened. Their closed connections stay in the kernel's table. */
  private readonly gatewayPorts = new Set<number>();
  /** The port of each server that an SRV record has named. */
  private readonly announcedPorts = new Map<string, number>();
  private names: dgram.Socket | undefined;
  private proxy: { proxy: Server; server: net.Server; port: number } | undefined;

  /** The helper that makes Tiller's own connections. A page needs many, so it stays for a while. */
  private connector: { sockets: NamespaceSockets; idle: NodeJS.Timeout } | undefined;

  /** `pid` is that of a process in the namespace. */
  constructor(
    private readonly enter: Enter,
    private readonly pid: string,
  ) {}

  /** Keeps the allowed destinations open while `work` runs a command. `work` must give the command the variables. */
  async during<T>(
    access: NetworkAccess,
    env: NodeJS.ProcessEnv,
    work: (variables: NodeJS.ProcessEnv) => Promise<T>,
  ): Promise<T> {
    this.gateway.add(access);
    let unpublish: (() => Promise<void>) | undefined;
    const failedBefore = connectionCounts(this.pid).failed;
    try {
      const variables = await this.withSockets((sockets) => this.open(access, env, sockets));
      access.seesLookups = this.names !== undefined;
      if (access.policy.isPublished) unpublish = publishPorts(this.enter, () => this.ownPorts({ isListening: true }));
      return await work(variables);
    } finally {
      const { failed, accepted } = connectionCounts(this.pid);
      access.hasMissedPort = failed > failedBefore;
      // Listing the sockets takes milliseconds, however few there are.
      access.ownPorts = accepted > 0 ? this.ownPorts({ isListening: false }) : [];
      access.hostAt = new Map([...this.addresses].map(([host, address]) => [address, host]));
      this.gateway.remove(access);
      await unpublish?.();
      await this.lock.runExclusive(() => this.closeUnused());
    }
  }

  ports(): Promise<number[]> {
    return Promise.resolve(this.ownPorts({ isListening: true }));
  }

  connect(port: number): Promise<net.Socket> {
    return this.lock.runExclusive(async () => {
      this.connector ??= {
        sockets: new NamespaceSockets(this.enter),
        idle: setTimeout(() => void this.lock.runExclusive(() => this.closeConnector()), CONNECTOR_IDLE_MS).unref(),
      };
      this.connector.idle.refresh();
      const socket = await this.connector.sockets.connect(port);
      if (!socket) throw new Error(`Nothing listens on port ${port} in the draft.`);
      return socket.setNoDelay();
    });
  }

  close(): Promise<void> {
    return this.lock.runExclusive(async () => {
      await this.closeConnector();
      for (const access of this.gateway.accesses) this.gateway.remove(access);
      this.closeUnused();
      this.names?.close();
      this.proxy?.server.close();
      this.proxy?.proxy.closeConnections();
      this.names = this.proxy = undefined;
    });
  }

  private async closeConnector(): Promise<void> {
    const { connector } = this;
    this.connector = undefined;
    clearTimeout(connector?.idle);
    await connector?.sockets.close();
  }

  private async open(
    access: NetworkAccess,
    env: NodeJS.ProcessEnv,
    sockets: () => NamespaceSockets,
  ): Promise<NodeJS.ProcessEnv> {
    if (!this.names) {
      this.names = (await sockets().bindUdp(NAME_SERVER, 53))?.unref();
      if (this.names)
        serveNames(this.names, {
          addressOf: (name) => this.addressOf(canonicalHost(name)),
          recordsOf: (name, type) => this.recordsOf(name, type),
        });
    }
    // A port on which the host does not listen is left to the servers that commands start.
    const served = access.portsOf(LOOPBACK).length > 0 ? listeningPorts(socketsOf('self')) : [];
    const local = [
      ...access.portsOf(LOOPBACK).filter((port) => served.includes(port)),
      ...(access.policy.watchedPorts ?? []),
    ];
    for (const port of local) await this.listen({ host: LOOPBACK, port }, sockets);
    for (const endpoint of access.policy.allowed.flatMap(endpointsOf).filter(({ host }) => net.isIPv4(host))) {
      await this.claimAddress(endpoint.host);
      await this.listen(endpoint, sockets);
    }
    return usersProxy() ? proxyEnv(`http://${OWN_ADDRESS}:${await this.proxyPort(sockets)}`, env) : {};
  }

  private async addressOf(host: string): Promise<string | undefined> {
    if (host === LOOPBACK || host === os.hostname().toLowerCase()) return OWN_ADDRESS;
    const ports = this.gateway.portsOf(host);
    if (ports.length === 0) return this.refuse(host);
    return this.withSockets(async (sockets) => {
      const { size } = this.addresses;
      if (!this.addresses.has(host)) this.addresses.set(host, `127.77.${size >> 8}.${size & 255}`);
      for (const port of ports) await this.listen({ host, port }, sockets);
      return this.addresses.get(host);
    });
  }

  /** These records come from a real server, so they are looked up only for a host that is allowed. */
  private async recordsOf(name: string, type: 'SRV' | 'TXT'): Promise<Answer[] | undefined> {
    const host = canonicalHost(name.replace(/^_[a-z]+\._(?:tcp|udp)\./, ''));
    if (this.gateway.portsOf(host).length === 0) return this.refuse(host);
    if (type === 'TXT')
      return (await dns.promises.resolveTxt(name).catch(() => [])).map((data) => ({ type, name, data }));
    const servers = await dns.promises.resolveSrv(name).catch(() => []);
    for (const server of servers) this.announcedPorts.set(canonicalHost(server.name), server.port);
    return servers.map(({ name: target, ...rest }) => ({ type, name, data: { target, ...rest } }));
  }

  private refuse(host: string): undefined {
    this.gateway.refuse({ host, port: this.announcedPorts.get(host) ?? HTTPS });
    return undefined;
  }

  /** A program that is given an address asks no name server, so the loopback has to take on that address. */
  private async claimAddress(address: string): Promise<void> {
    if (this.addresses.has(address)) return;
    this.addresses.set(address, address);
    const [program, ...args] = this.enter(['ip', 'address', 'add', `${address}/32`, 'dev', 'lo']);
    await runProgram(program, args, { cwd: '/', env: { PATH: `/usr/sbin:/sbin:${process.env.PATH}` }, reject: false });
  }

  private async listen(endpoint: Endpoint, sockets: () => NamespaceSockets): Promise<void> {
    const { host, port } = endpoint;
    for (const address of [this.addresses.get(host) ?? OWN_ADDRESS, ...(host === LOOPBACK ? ['::1'] : [])]) {
      const key = `${address} ${port}`;
      const server = this.listeners.has(key) ? undefined : await sockets().listen(address, port);
      if (!server) return;
      this.listeners.set(key, { endpoint, server });
      server.unref().on('connection', (inner) => this.gateway.tunnel(inner, endpoint));
    }
  }

  private async proxyPort(sockets: () => NamespaceSockets): Promise<number | undefined> {
    if (this.proxy) return this.proxy.port;
    const [proxy, server] = await Promise.all([
      createHttpProxy(this.gateway, usersProxy),
      sockets().listen(OWN_ADDRESS, 0),
    ]);
    if (!server) throw new Error("The sandbox's proxy could not start.");
    server
      .unref()
      .on('connection', (inner) => proxy.server.emit('connection', Object.assign(inner, { allowHalfOpen: true })));
    this.proxy = { proxy, server, port: (server.address() as net.AddressInfo).port };
    return this.proxy.port;
  }

  private closeUnused(): void {
    const watched = this.gateway.accesses.flatMap(({ policy }) => policy.watchedPorts ?? []);
    for (const [key, { endpoint, server }] of this.listeners) {
      if (this.gateway.allows(endpoint) || (endpoint.host === LOOPBACK && watched.includes(endpoint.port))) continue;
      this.listeners.delete(key);
      this.gatewayPorts.add(endpoint.port);
      server.close();
    }
  }

  /** The ports of the commands' own servers, or of the connections among the commands. */
  private ownPorts({ isListening }: { isListening: boolean }): number[] {
    const ours = [...[...this.listeners.values()].map(({ endpoint }) => endpoint.port), this.proxy?.port];
    const isOurs = (port: number): boolean => ours.includes(port) || (!isListening && this.gatewayPorts.has(port));
    const sockets = socketsOf(this.pid).filter((socket) => socket.isListening === isListening);
    const own = sockets.filter(({ port, peerPort }) => !isOurs(port) && !isOurs(peerPort));
    return [...new Set(own.flatMap(({ port, peerPort }) => [port, peerPort]))].filter(Boolean);
  }

  /** The helper process starts only if `work` asks for it. */
  private withSockets<T>(work: (sockets: () => NamespaceSockets) => Promise<T>): Promise<T> {
    return this.lock.runExclusive(async () => {
      let sockets: NamespaceSockets | undefined;
      try {
        return await work(() => (sockets ??= new NamespaceSockets(this.enter)));
      } finally {
        await sockets?.close();
      }
    });
  }
}
