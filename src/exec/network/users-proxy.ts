import { getProxyForUrl } from 'proxy-from-env';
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
  const inVariables = Object.entries(process.env).flatMap(([name, value]) =>
    /^(https?|all)_proxy$/i.test(name) && value ? value : [],
  );
  const inSettings = configuredProxy();
  const addresses = [...inVariables, ...(inSettings ? [inSettings.address] : [])];
  if (addresses.length === 0) return undefined;
  return {
    destinations: addresses.flatMap((address) => parseDestination(asUrl(address)) ?? []),
    forUrl(url) {
      const host = `.${canonicalHost(new URL(url).hostname)}`;
      const isExcepted = inSettings?.exceptions.some(
        (name) => name === '*' || host.endsWith(name.replace(/^\*?\.?/, '.')),
      );
      if (inVariables.length === 0) return inSettings && !isExcepted ? asUrl(inSettings.address) : undefined;
      // The library gives an address without a scheme that of the URL, where curl and npm speak plain HTTP to it.
      const chosen = getProxyForUrl(url);
      const bare = inVariables.find((address) => !address.includes('://') && chosen.endsWith(`://${address}`));
      return chosen ? asUrl(bare ?? chosen) : undefined;
    },
  };
}

function asUrl(address: string): string {
  return address.includes('://') ? address : `http://${address}`;
}
