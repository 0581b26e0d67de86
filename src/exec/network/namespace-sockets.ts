import { spawn, type ChildProcess, type SendHandle } from 'node:child_process';
import type dgram from 'node:dgram';
import net from 'node:net';

/** Runs in the namespace. A socket stays in the network that it was made in, whichever process it is handed to. */
const HELPER = `
const net = require('node:net');
process.on('disconnect', () => process.exit());
process.on('message', ({ kind, address, port }, outer) => {
  if (kind === 'relay') {
    const inner = net.connect({ host: 'localhost', port, autoSelectFamily: true, allowHalfOpen: true, noDelay: true });
    return require('node:stream').pipeline(outer.setNoDelay(), inner, outer, () => {});
  }
  if (kind === 'connect') {
    // A socket that has begun to read would lose its first bytes on the way.
    const inner = new net.Socket().pause().connect({ host: 'localhost', port, autoSelectFamily: true });
    return inner.on('error', () => process.send('refused')).on('connect', () => process.send('ready', inner));
  }
  const socket = kind === 'udp' ? require('node:dgram').createSocket('udp4') : net.createServer();
  socket.on('error', () => process.send('taken')).on('listening', () => process.send('ready', socket));
  kind === 'udp' ? socket.bind(port, address) : socket.listen(port, address);
});`;

/** Wraps a command line so that it runs in the namespace. */
export type Enter = (argv: string[]) => [string, ...string[]];

/** A short-lived process that makes sockets in a network namespace and hands them to Tiller. One request at a time. */
export class NamespaceSockets {
  private readonly child: ChildProcess;

  constructor(enter: Enter) {
    const [program, ...args] = enter([process.execPath, '-e', HELPER]);
    const env = { PATH: process.env.PATH, ELECTRON_RUN_AS_NODE: '1' };
    this.child = spawn(program, args, { cwd: '/', env, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    this.child.on('error', () => undefined);
  }

  /** Undefined if the port is taken. */
  async listen(address: string, port: number): Promise<net.Server | undefined> {
    return (await this.request({ kind: 'tcp', address, port })) as net.Server | undefined;
  }

  async bindUdp(address: string, port: number): Promise<dgram.Socket | undefined> {
    return (await this.request({ kind: 'udp', address, port })) as dgram.Socket | undefined;
  }

  /** Undefined if nothing listens on this port of the namespace's loopback. */
  async connect(port: number): Promise<net.Socket | undefined> {
    return (await this.request({ kind: 'connect', port })) as net.Socket | undefined;
  }

  /** Joins a connection of the host to a port of the namespace's loopback, until `close` is called. */
  relay(outer: net.Socket, port: number): void {
    this.child.send({ kind: 'relay', port }, outer, (error) => error && outer.destroy());
  }

  /** Resolves once the process has let go of the sockets that it made. */
  async close(): Promise<void> {
    const { child } = this;
    if (child.exitCode !== null || child.signalCode !== null || child.pid === undefined) return;
    await new Promise((resolve) => child.once('exit', resolve).kill('SIGKILL'));
  }

  private request(message: object): Promise<SendHandle> {
    const { child } = this;
    return new Promise((resolve) => {
      const done = (_?: unknown, handle?: SendHandle): void => {
        child.off('message', done).off('disconnect', done);
        resolve(handle);
      };
      child.on('message', done).on('disconnect', done);
      child.send(message, (error) => error && done());
    });
  }
}
