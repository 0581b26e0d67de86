// Tells what has changed in trusted content. Any value may be a secret, so only names and keyed hashes are kept.
import { createHmac } from 'node:crypto';
import * as z from 'zod';
import type { TrustChange } from '../protocol/questions.js';
import type { TrustPart } from './trust.js';

export const fingerprintSchema = z.array(z.object({ name: z.string(), hashes: z.array(z.string()) }));
export type Fingerprint = z.infer<typeof fingerprintSchema>;

const HASH_CHARACTERS = 16;

/** Without the key, a hash does not even confirm a guess at a short password. */
export function fingerprintOf(parts: TrustPart[], key: string): Fingerprint {
  return byName(parts).map(({ name, values }) => ({ name, hashes: values.map((value) => hashOf(value, key)) }));
}

export function changesSince(earlier: Fingerprint, parts: TrustPart[], key: string): TrustChange[] {
  const before = new Map(earlier.map(({ name, hashes }) => [name, hashes]));
  const now = byName(parts);
  const names = new Set(now.map(({ name }) => name));
  return [
    ...now.flatMap((part) => changesTo(part, before.get(part.name), key)),
    ...earlier.filter(({ name }) => !names.has(name)).map(({ name }): TrustChange => ({ how: 'removed', name })),
  ];
}

function changesTo(
  { name, values, isList, isHidden }: TrustPart,
  old: string[] | undefined,
  key: string,
): TrustChange[] {
  const shown = (some: string[]): Pick<TrustChange, 'values'> => (isHidden ? {} : { values: some });
  if (!old) return [{ how: 'added', name, ...shown(values) }];
  if (values.map((value) => hashOf(value, key)).join() === old.join()) return [];

  const lost = [...old];
  const added: string[] = [];
  for (const value of values) {
    const at = lost.indexOf(hashOf(value, key));
    if (at < 0) added.push(value);
    else lost.splice(at, 1);
  }
  // A list with nothing new has only changed its order, so all of it is shown.
  if (!isList || added.length === lost.length)
    return [{ how: 'changed', name, ...shown(added.length > 0 ? added : values) }];
  return [
    ...(added.length > 0 ? [{ how: 'added', name, ...shown(added) } as const] : []),
    ...(lost.length > 0 ? [{ how: 'removed', name, count: lost.length } as const] : []),
  ];
}

/** Parts can share a name, as the scripts of two packages do. */
function byName(parts: TrustPart[]): TrustPart[] {
  const merged = new Map<string, TrustPart>();
  for (const part of parts) {
    const first = merged.get(part.name);
    merged.set(part.name, { ...first, ...part, values: [...(first?.values ?? []), ...part.values] });
  }
  return [...merged.values()];
}

function hashOf(value: string, key: string): string {
  return createHmac('sha256', key).update('trust').update(value).digest('hex').slice(0, HASH_CHARACTERS);
}
