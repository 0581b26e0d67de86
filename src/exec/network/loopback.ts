import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

/** The way from Tiller's own process to the servers that commands run. It opens nothing to those servers. */
export interface Loopback {
  /** It is the machine's own loopback, on which the user's servers listen too. */
  isShared?: true;
  /** The ports on which the commands listen. */
  ports(): Promise<number[]>;
  connect(port: number): Promise<net.Socket>;
}

const LOCAL_URL = /\bhttps?:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+[\w/.~%?=&#-]*/g;

/** For commands that share the machine's own loopback. */
export function hostLoopback(ports: Loopback['ports']): Loopback {
  return {
    isShared: true,
    ports,
    async connect(port) {
      const socket = net.connect({ host: 'localhost', port, autoSelectFamily: true, noDelay: true });
      await once(socket, 'connect');
      return socket;
    },
  };
}

/** An HTTP agent whose requests all go to one server. */
export function agentFor(loopback: Loopback, port: number): http.Agent {
  const agent = new http.Agent();
  agent.createConnection = (_, done) => {
    // The agent takes an error without a stream, though its types ask for one.
    const finish = done as (error: Error | null, socket?: net.Socket) => void;
    loopback.connect(port).then((socket) => finish(null, socket), finish);
    return undefined;
  };
  return agent;
}

/** Passes bytes both ways between a connection and a server, until either ends. `opening` goes to the server first. */
export function join(outer: Duplex, loopback: Loopback, port: number, opening: Buffer = Buffer.alloc(0)): void {
  outer.on('error', () => undefined);
  loopback.connect(port).then(
    (inner) => {
      inner.write(opening);
      pipeline(outer, inner, outer, () => undefined);
    },
    () => outer.destroy(),
  );
}

/** The addresses on this machine that a server has printed, in order. */
export function localUrlsIn(output: string): URL[] {
  return (stripVTControlCharacters(output).match(LOCAL_URL) ?? [])
    .map((text) => text.replace(/\.+$/, ''))
    .filter((text) => URL.canParse(text))
    .map((text) => new URL(text));
}
