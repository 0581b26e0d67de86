// Finds the API on a server whose address was typed without the API's path.
import { ModelError } from '../provider.js';
import { usualPathOn } from '../servers.js';

export type Found<T> = { baseURL: string } & ({ value: T } | { error: unknown });

const VERSION_IN_PATH = /\/v\d[^/]*(\/|$)/;

const ON_THIS_MACHINE = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])([:/]|$)/i;
/** A domain, an IPv4 address, or any name with a port. A single word may be a key that was pasted in the wrong box. */
const STARTS_WITH_HOST = /^([\w.-]+\.[a-z]{2,}|\d+(\.\d+){3}|[\w.-]+:\d+)(:\d+)?(\/|$)/;

/** Users often leave out the scheme, or paste the address of the endpoint itself. */
export function baseUrlIn(typed: string): string {
  const address = typed.trim();
  // The key is sent to this address, so another machine gets HTTPS.
  const scheme = ON_THIS_MACHINE.test(address) ? 'http://' : STARTS_WITH_HOST.test(address) ? 'https://' : '';
  return (scheme + address).replace(/(\/chat\/completions|\/responses)?\/*$/, '');
}

/** The address, and where else its API may be. All have the same origin, since each is sent the key. */
export function baseUrlsLike(baseURL: string): string[] {
  const { origin, pathname } = new URL(baseURL);
  if (VERSION_IN_PATH.test(pathname)) return [baseURL];
  const usualPath = usualPathOn(baseURL);
  const usual = usualPath ? [origin + usualPath] : [];
  const asTyped = [baseURL, `${origin}${pathname.replace(/\/+$/, '')}/v1`];
  return [...new Set(pathname === '/' ? [...usual, ...asTyped] : [...asTyped, ...usual])];
}

/** Asks each of `baseUrlsLike` until the API answers, if only with an error. If it never does, the address stays. */
export async function askAtBaseUrl<T>(given: string, ask: (baseURL: string) => Promise<T>): Promise<Found<T>> {
  const errors: ModelError[] = [];
  for (const baseURL of baseUrlsLike(given)) {
    try {
      return { baseURL, value: await ask(baseURL) };
    } catch (error) {
      if (!(error instanceof ModelError) || !mayBeWrongPath(error)) return { baseURL, error };
      errors.push(error);
    }
  }
  return { baseURL: given, error: errors.find(({ response }) => response.status === 401) ?? errors[0] };
}

/** A gateway may refuse any key on a path that it does not know, and a web page has no error status at all. */
function mayBeWrongPath({ fault, response: { status, timeout } }: ModelError): boolean {
  if (fault === 'server') return status === undefined && !timeout;
  return fault === 'not-found' || fault === 'key' || status === 405;
}
