// What programs print when they cannot connect.
import { canonicalHost, type Endpoint } from './destinations.js';

export interface ConnectionErrors {
  isPresent: boolean;
  /** The addresses that did not answer. */
  addresses: Endpoint[];
  /** The names that were not found. */
  names: string[];
  /** Whether the macOS sandbox refused a lookup or a connection, whose target the output may not name. */
  hasSeatbeltRefusal: boolean;
}

const FAILED_CONNECTION =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|connection refused|network is unreachable|name resolution|name or service not known|no such host|UnknownHost|nodename nor servname|(?:could ?n[o']t|can(?:no|')t|failed to|unable to) (?:resolve (?:host|proxy)|connect|reach|translate host)|error \d+ connecting|fetch failed|connect EPERM|(?:connect|dial tcp|socket|urlopen).{0,200}operation not permitted|sandbox has no connection/i;
/** "127.0.0.1:5432", "localhost port 80", "host='localhost', port=8000" and "(127.0.0.1), port 5432". */
const ADDRESS_AND_PORT = /(localhost|\[?::1\]?|\b\d+(?:\.\d+){3})(?:\W{0,3}:|\W{1,4}port\W{1,2}|', )(\d{2,5})\b/gi;
const UNRESOLVED =
  /(?:ENOTFOUND|EAI_AGAIN|resolve host(?::|name)|lookup|UnknownHostException:|Failed to resolve|host name) ["']?([\w-]+(?:\.[\w-]+)+)/g;
const SEATBELT_REFUSAL =
  /nodename nor servname|EPERM|operation not permitted|ENOTFOUND|UnknownHost|no such host|resolve/i;
const MAX_CHARACTERS = 200_000;

export function connectionErrorsIn(output: string): ConnectionErrors {
  // Python names the call on one line, and its error on a later one.
  const lines = output
    .slice(-MAX_CHARACTERS)
    .replace(/(?<=\.connect\(.{0,200})\n(?:[ ~^]+\n)?(?=PermissionError)/g, ' ')
    .split('\n');
  const errors = lines.filter((line) => FAILED_CONNECTION.test(line)).join('\n');
  return {
    isPresent: errors !== '',
    addresses: [...errors.matchAll(ADDRESS_AND_PORT)].map(([, host = '', port]) => ({ host, port: Number(port) })),
    names: [...errors.matchAll(UNRESOLVED)].map(([, host = '']) => canonicalHost(host)),
    hasSeatbeltRefusal: SEATBELT_REFUSAL.test(errors),
  };
}
