import { getProxyForUrl } from 'proxy-from-env';
import { parseDestination } from './destinations.js';
import { configuredProxy } from './tool-settings.js';

/** The proxy through which the user's own programs reach the network. */
export interface UsersProxy {
  /** Its addresses. A yes to one of them would open all that lies behind it. */
  destinations: string[];
  /** Undefined for a URL that is reached directly. */
  forUrl(url: string): string | undefined;
}

export function usersProxy(): UsersProxy | undefined {
  const inVariables = Object.entries(process.env).flatMap(([name, value]) =>
    /^(https?|all)_proxy$/i.test(name) && value ? value : [],
  );
  const inSettings = configuredProxy();
  const addresses = [...inVariables, ...(inSettings ? [inSettings] : [])];
  if (addresses.length === 0) return undefined;
  return {
    destinations: addresses.flatMap((address) => parseDestination(address) ?? []),
    forUrl: (url) => (inVariables.length > 0 ? getProxyForUrl(url) || undefined : inSettings),
  };
}
