import { once } from 'node:events';
import net from 'node:net';
import { stripVTControlCharacters } from 'node:util';

/** The way from Tiller's own process to the servers that commands run. It opens nothing to those servers. */
export interface Loopback {
  /** The ports on which the commands listen. */
  ports(): Promise<number[]>;
  connect(port: number): Promise<net.Socket>;
}

const LOCAL_URL = /\bhttps?:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d+[\w/.~%?=&#-]*/g;

/** For commands that share the machine's own loopback. */
export function hostLoopback(ports: Loopback['ports']): Loopback {
  return {
    ports,
    async connect(port) {
      const socket = net.connect({ host: 'localhost', port, autoSelectFamily: true, noDelay: true });
      await once(socket, 'connect');
      return socket;
    },
  };
}

/** The addresses on this machine that a server has printed, in order. */
export function localUrlsIn(output: string): URL[] {
  return (stripVTControlCharacters(output).match(LOCAL_URL) ?? [])
    .map((text) => text.replace(/\.+$/, ''))
    .filter((text) => URL.canParse(text))
    .map((text) => new URL(text));
}
