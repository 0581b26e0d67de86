// The proxy that the usual variables name for Tiller's own requests.
import type { Agent } from 'node:http';
import * as l10n from '@vscode/l10n';
import { getProxyForUrl } from 'proxy-from-env';

export interface Route {
  /** The proxy's address, without its password. */
  proxy: string;
  agent: Agent;
}

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

let isLeftToHost = false;

/** For the editor, which chooses a proxy for every request by its own settings. */
export function leaveProxiesToHost(): void {
  isLeftToHost = true;
}

/** The values of HTTP_PROXY, HTTPS_PROXY and ALL_PROXY, in either case. */
export function proxiesInVariables(): string[] {
  return Object.entries(process.env).flatMap(([name, value]) =>
    /^(https?|all)_proxy$/i.test(name) && value ? value : [],
  );
}

/** Undefined for a URL that is reached directly, as those in NO_PROXY are. */
export function proxyFor(url: string): string | undefined {
  // The library gives an address without a scheme that of the URL, where curl and npm speak plain HTTP to it.
  const chosen = getProxyForUrl(url);
  const bare = proxiesInVariables().find((address) => !address.includes('://') && chosen.endsWith(`://${address}`));
  return chosen ? asProxyUrl(bare ?? chosen) : undefined;
}

/** Takes what curl takes: no scheme, and a bare % in the password. */
export function asProxyUrl(address: string): string {
  return (address.includes('://') ? address : `http://${address}`).replace(/%(?![\da-f]{2})/gi, '%25');
}

/** Returns what tells the route to a URL. It cannot wait for an import, since each redirect asks again. */
export async function loadRoutes(signal: AbortSignal | undefined): Promise<(url: string) => Route | undefined> {
  if (isLeftToHost || proxiesInVariables().length === 0) return () => undefined;
  const [{ HttpProxyAgent }, { HttpsProxyAgent }, { SocksProxyAgent }] = await Promise.all([
    import('http-proxy-agent'),
    import('https-proxy-agent'),
    import('socks-proxy-agent'),
  ]);
  return (url) => {
    const { protocol, hostname } = new URL(url);
    const proxy = LOOPBACK.test(hostname) ? undefined : proxyFor(url);
    if (proxy === undefined) return undefined;
    if (!URL.canParse(proxy)) throw new Error(l10n.t('HTTPS_PROXY, HTTP_PROXY or ALL_PROXY is not a valid URL.'));
    const Kind = proxy.startsWith('socks') ? SocksProxyAgent : protocol === 'https:' ? HttpsProxyAgent : HttpProxyAgent;
    // A network that needs a proxy often resolves no outside name, so the proxy does that.
    const address = proxy.replace(/^socks5:/, 'socks5h:');
    // Only an agent of the request's own can be stopped while the proxy has not answered.
    return { proxy: new URL(proxy).host, agent: new Kind(address, { signal }) };
  };
}
