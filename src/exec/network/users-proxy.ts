import { asProxyUrl, proxiesInVariables, proxyFor } from '../../net/proxy.js';
import { canonicalHost, parseDestination } from './destinations.js';
import { configuredProxy } from './tool-settings.js';

/** The proxy through which the user's own programs reach the network. */
export interface UsersProxy {
  /** The proxy's addresses. Allowing one of them would open all that lies behind the proxy. */
  destinations: string[];
  /** Undefined for a URL that is reached directly. */
  forUrl(url: string): string | undefined;
}

export function usersProxy(): UsersProxy | undefined {
  const inVariables = proxiesInVariables();
  const inSettings = configuredProxy();
  const addresses = [...inVariables, ...(inSettings ? [inSettings.address] : [])];
  if (addresses.length === 0) return undefined;
  return {
    destinations: addresses.flatMap((address) => parseDestination(asProxyUrl(address)) ?? []),
    forUrl(url) {
      const host = `.${canonicalHost(new URL(url).hostname)}`;
      const isExcepted = inSettings?.exceptions.some(
        (name) => name === '*' || host.endsWith(name.replace(/^\*?\.?/, '.')),
      );
      if (inVariables.length === 0) return inSettings && !isExcepted ? asProxyUrl(inSettings.address) : undefined;
      return proxyFor(url);
    },
  };
}
