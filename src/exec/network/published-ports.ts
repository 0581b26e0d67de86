import net from 'node:net';
import { NamespaceSockets, type Enter } from './namespace-sockets.js';

const POLL_MS = 200;

/** Opens each port of `served` on the user's loopback too, unless it is taken. The returned function closes them. */
export function publishPorts(enter: Enter, served: () => number[]): () => Promise<void> {
  const sockets = new NamespaceSockets(enter);
  const servers = new Map<number, net.Server>();
  const follow = (ports: number[]): void => {
    for (const [port, server] of servers) if (!ports.includes(port) && servers.delete(port)) server.close();
    for (const port of ports.filter((wanted) => !servers.has(wanted))) {
      const server = net.createServer({ pauseOnConnect: true }, (outer) => sockets.relay(outer, port));
      servers.set(port, server);
      server.on('error', () => servers.delete(port));
      server.unref().listen(port, '127.0.0.1');
    }
  };
  const timer = setInterval(() => follow(served()), POLL_MS).unref();
  return () => {
    clearInterval(timer);
    follow([]);
    return sockets.close();
  };
}
