import type dns from 'node:dns';
import http from 'node:http';
import type net from 'node:net';
import type { Server } from 'proxy-chain';
import { LOOPBACK_HOSTS } from '../../base/loopback.js';
import { canonicalHost, LOOPBACK } from './destinations.js';
import type { Gateway } from './gateway.js';
import { agentFor, join, type Loopback } from './loopback.js';
import type { UsersProxy } from './users-proxy.js';

export const PROXY_USER = 'tiller';

/**
 * An HTTP proxy that lets through what the gateway admits, by way of the user's own proxy if they have one. TLS passes
 * through it unopened. With a `password`, it serves only clients that send it. A port of localhost on
 * which a server of `own` listens leads to that server.
 */
export async function createHttpProxy(
  gateway: Gateway,
  usersProxy: () => UsersProxy | undefined,
  { password, own }: { password?: string; own?: Loopback } = {},
): Promise<Server> {
  const { Server, RequestError } = await import('proxy-chain');
  return new Server({
    host: '127.0.0.1',
    port: 0,
    prepareRequestFunction: async ({ request, hostname, port, isHttp, password: given }) => {
      if (password !== undefined && given !== password) return { requestAuthentication: true };
      const endpoint = { host: canonicalHost(hostname), port };
      if (own && endpoint.host === LOOPBACK && (await own.ports()).includes(port))
        return isHttp ? { httpAgent: agentFor(own, port) } : { customConnectServer: tunnelTo(own, port) };
      if (!gateway.admits(request.socket, endpoint))
        throw new RequestError(`The sandbox has no connection to ${hostname}:${port}.`, 403);
      const url = `${isHttp ? 'http' : 'https'}://${hostname}:${port}`;
      const upstreamProxyUrl = endpoint.host === LOOPBACK ? undefined : usersProxy()?.forUrl(url);
      return upstreamProxyUrl ? { upstreamProxyUrl } : { dnsLookup: gateway.lookupFor(endpoint) as typeof dns.lookup };
    },
  });
}

/** It never listens: the proxy hands it each connection. */
function tunnelTo(own: Loopback, port: number): http.Server {
  const server = new http.Server();
  return server.removeAllListeners('connection').on('connection', (outer: net.Socket) => join(outer, own, port));
}

/** The variables that send programs to a proxy, whichever proxy their own settings name. */
export function proxyEnv(url: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const direct = LOOPBACK_HOSTS.join().replace(/[[\]]/g, '');
  const general = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: direct };
  const ofTools = ['npm_config_proxy', 'npm_config_https_proxy', 'PIP_PROXY', 'CARGO_HTTP_PROXY'];
  return {
    ...general,
    ...Object.fromEntries(Object.entries(general).map(([name, value]) => [name.toLowerCase(), value])),
    ...Object.fromEntries(ofTools.map((name) => [name, url])),
    GIT_CONFIG_PARAMETERS: `${env.GIT_CONFIG_PARAMETERS ?? ''} 'http.proxy=${url}'`.trim(),
  };
}
