import dns from 'node:dns';
import os from 'node:os';
import { canonicalHost, isAddress, LOOPBACK } from './destinations.js';

/** Whether a host is this machine, by any of its addresses or by a name such as a dev server's `shop.test`. */
export async function leadsToThisMachine(host: string, { mayLookUp }: { mayLookUp: boolean }): Promise<boolean> {
  const own = Object.values(os.networkInterfaces()).flatMap(
    (list) => list?.map(({ address }) => canonicalHost(address)) ?? [],
  );
  if (host === LOOPBACK || own.includes(host)) return true;
  if (!mayLookUp || isAddress(host) || host.includes('*')) return false;
  const found = await new Promise<dns.LookupAddress[]>((resolve) =>
    dns.lookup(host, { all: true }, (error, addresses) => resolve(error ? [] : addresses)),
  );
  return found.some(({ address }) => [LOOPBACK, ...own].includes(canonicalHost(address)));
}
