import fs from 'node:fs';
import path from 'node:path';
import { secretsInSettings } from '../../../secrets/secret-values.js';
import { withStandIns, type StandInOptions } from '../../../secrets/stand-ins.js';
import { decode, decodeLines } from '../../../text/decode.js';
import { isDependency } from '../../files/folder-kinds.js';
import { mayHoldLogins } from '../../files/secret-paths.js';
import { unlessUnreadable } from '../../files/walk.js';

/** No real secret file is this large. A stand-in for a larger file would take long to make, so it is empty. */
const MAX_SECRET_BYTES = 8 * 2 ** 20;
const MAX_FRAGMENTS = 200;
const WORD = /[\w+-]{8,}/g;
/** Shorter text turns up in other files by chance. */
const MIN_LINE_LENGTH = 6;

export function holdsLogins(root: string, file: string): boolean {
  if (!mayHoldLogins(file) || isDependency(file)) return false;
  return secretsInSettings(decodeLines(readSecretFile(path.join(root, file)) ?? Buffer.alloc(0))).length > 0;
}

export function isRegistrySettings(file: string): boolean {
  return mayHoldLogins(file) && !file.endsWith('mcp.json');
}

/** Follows links. Undefined if there is no file that can be read. */
export function readSecretFile(absolute: string): Buffer | undefined {
  const stats = fs.existsSync(absolute) ? fs.statSync(absolute) : undefined;
  if (!stats?.isFile()) return undefined;
  return stats.size > MAX_SECRET_BYTES ? Buffer.alloc(0) : unlessUnreadable(() => fs.readFileSync(absolute));
}

/** The bytes to put at a secret file's path, and pieces of their values, by which a copy of such a value is recognized. */
export function secretFileFrom(
  file: string,
  real: Buffer,
  isReal: boolean,
  options: StandInOptions,
): { bytes: Buffer; secretFragments: string[] } {
  const standIn = withStandIns(real, options, mayHoldLogins(file) ? secretsInSettings : undefined);
  const bytes = isReal ? real : standIn;
  const otherText = decode(isReal ? standIn : real);
  const secretFragments = decode(bytes)
    .split(/[\r\n]+/)
    .filter((line) => !otherText.includes(line))
    .slice(0, MAX_FRAGMENTS)
    .flatMap((line) => {
      const words = (line.match(WORD) ?? []).filter((word) => !otherText.includes(word));
      return words.length > 0 || line.length < MIN_LINE_LENGTH ? words : [line];
    });
  return { bytes, secretFragments };
}

export function gainsSecretFragment(secretFragments: string[], before: Buffer | undefined, after: Buffer): boolean {
  if (secretFragments.length === 0) return false;
  const text = decode(after);
  const isNew = (fragment: string): boolean => !decode(before ?? Buffer.alloc(0)).includes(fragment);
  return secretFragments.some((fragment) => text.includes(fragment) && isNew(fragment));
}
