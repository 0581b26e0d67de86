import type { Sandbox } from './sandbox.js';

/** A sandbox denial other than the network: a write outside the draft, or a hidden Unix socket. */
export type Denial = 'write' | 'socket';

const SIGNS: [Denial, RegExp][] = [
  ['write', /EROFS|read-only file system/i],
  ['socket', /(?:on|through|to) (?:Unix domain )?socket ["']?\/|connect ENOENT \/|dial unix \//i],
];
/** Seatbelt gives the same error for all that it denies, so the path beside it has to tell. */
const SEATBELT_SIGNS: [Denial, RegExp][] = [
  ['socket', /(?:connect|listen) EPERM\b.{0,40} \//],
  ['write', /[\s"'`‘]\/.{0,300}Operation not permitted|operation not permitted.{0,20}["']\//i],
];

/** What the output of a failed command says that its sandbox denied. */
export function denialIn(output: string, { kind }: Pick<Sandbox, 'kind'>): Denial | undefined {
  return [...SIGNS, ...(kind === 'seatbelt' ? SEATBELT_SIGNS : [])].find(([, sign]) => sign.test(output))?.[0];
}
