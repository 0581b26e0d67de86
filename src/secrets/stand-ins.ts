// Made-up values that take the place of secrets, and have their shape.
import { isUtf8 } from 'node:buffer';
import { createHash, createPrivateKey, generateKeyPairSync } from 'node:crypto';
import { orUndefined } from '../base/errors.js';
import { getOrCreate } from '../base/maps.js';
import { decodeLines, encodingFor, looksBinary } from '../text/decode.js';
import { escapeRegExp } from '../text/patterns.js';
import { isLongEnough, secretsOfAnyLengthIn } from './secret-values.js';

export interface StandInOptions {
  /** Unknown to the model, so that it cannot test a guess at a secret against its stand-in. */
  key: string;
  /** Values that tracked files hold too. They are not secret, so they are not replaced. */
  publicValues: string[];
}

/** Programs check these prefixes, which only say what kind of secret follows. */
const PREFIX =
  /^([sprw]k[_-]((live|test|proj|ant)[_-])?|whsec_|gh[pousr]_|github_pat_|glpat-|npm_|xox\w-|AKIA|base64:|Bearer |\w+:\/\/)/;
/** An escape or a mark that gives a value its structure, or else one character. */
const CHARACTER = /(\\.|[-_.:/+=@,"'{}[\]\s])|./gsu;
const PRIVATE_KEY = /(-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?-----END [A-Z ]*PRIVATE KEY-----)/;
const SETTING = /[\w.-]{3}["']? *[=:]|-----BEGIN/;
const ALPHABETS = ['abcdefghijklmnopqrstuvwxyz', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', '0123456789'];
/** A key pair cannot be made from a seed, so each is kept for the life of the thread. */
const madeKeys = new Map<string, string>();

/** A secret file with stand-ins for its secrets. Returns the same buffer if there are none. A binary file becomes noise. */
export function withStandIns(bytes: Buffer, options: StandInOptions, find = secretsInFile): Buffer {
  const lines = decodeLines(bytes);
  const { encoding } = encodingFor(bytes, 'utf8');
  const isWide = bytes.includes(0);
  const narrow = isUtf8(bytes) ? 'utf8' : 'latin1';
  // A short binary key may have no control character.
  const isText = !looksBinary(lines) && ((narrow === 'utf8' && !isWide) || SETTING.test(lines));
  if (!isText) return noise(bytes, options.key, bytes.length);
  const text = isWide ? lines : bytes.toString(narrow);
  const pieces = text.split(PRIVATE_KEY);
  const isKey = (index: number): boolean => index % 2 === 1;
  const secrets = find(pieces.filter((_, index) => !isKey(index)).join(''));
  const replaced = pieces
    .map((piece, index) => (isKey(index) ? otherKey(piece, options.key) : replaceSecrets(piece, secrets, options)))
    .join('');
  if (replaced === text) return bytes;
  if (!isWide) return Buffer.from(replaced, narrow);
  if (!encoding.startsWith('utf16')) return Buffer.from(replaced);
  const wide = Buffer.from(`\ufeff${replaced}`, 'utf16le');
  return encoding === 'utf16be' ? wide.swap16() : wide;
}

/** A short value is replaced only where it stands alone as a value, since it may also be part of a name. */
export function replaceSecrets(text: string, secrets: string[], { key, publicValues }: StandInOptions): string {
  const values = [...new Set(secrets)].filter((value) => !publicValues.includes(value));
  if (values.length === 0) return text;
  const patterns = values
    .sort((a, b) => b.length - a.length)
    .map((value) =>
      isLongEnough(value) ? escapeRegExp(value) : `(?<=^|[=:\\s"'\`])${escapeRegExp(value)}(?=$|[@;&,\\s"'\`])`,
    );
  return text.replace(new RegExp(patterns.join('|'), 'g'), (value) => standInFor(value, key));
}

/** A stand-in has the value's length and kinds of character. Equal values get equal stand-ins. */
function standInFor(value: string, key: string): string {
  const prefix = PREFIX.exec(value)?.[0] ?? '';
  const rest = value.slice(prefix.length);
  const used = ALPHABETS.filter((letters) => new RegExp(`[${letters}]`).test(rest)).join('') || 'xyz';
  const alphabet = /^[\da-f-]+$/i.test(rest) ? used.replace(/[g-z]/gi, '') || used : used;
  const random = noise(value, key, rest.length);
  const madeUp = (_: string, kept: string | undefined, at: number): string =>
    kept ?? alphabet.charAt(random.readUInt8(at) % alphabet.length);
  return prefix + rest.replace(CHARACTER, madeUp);
}

/** A file with one word in it, such as a master key, is a secret as a whole. */
function secretsInFile(text: string): string[] {
  return /^[^\s=:#"']{4,}$/.test(text.trim()) ? [text.trim()] : secretsOfAnyLengthIn(text);
}

/** A new private key of the same kind, which programs can load. A key that Node cannot read is only scrambled. */
function otherKey(pem: string, key: string): string {
  const id = noise(pem, key, 16).toString('hex');
  const lineEnd = /\\n|\r\n?|\n/.exec(pem)?.[0] ?? '\n';
  const scrambled = (): string => pem.replace(/(?<=KEY-----)[^]*(?=-----END)/, (body) => standInFor(body, key));
  const made = (): string | undefined => keyLike(pem.replaceAll(lineEnd, '\n'))?.trim().replaceAll('\n', lineEnd);
  return getOrCreate(madeKeys, id, () => made() ?? scrambled());
}

function keyLike(pem: string): string | undefined {
  const real = orUndefined(() => createPrivateKey({ key: pem, passphrase: '' }));
  if (!real) return undefined;
  const namedCurve = real.asymmetricKeyDetails?.namedCurve;
  const { privateKey } = namedCurve
    ? generateKeyPairSync('ec', { namedCurve })
    : real.asymmetricKeyType === 'ed25519'
      ? generateKeyPairSync('ed25519')
      : generateKeyPairSync('rsa', { modulusLength: 2048 });
  const type = pem.includes('BEGIN RSA') ? 'pkcs1' : pem.includes('BEGIN EC') ? 'sec1' : 'pkcs8';
  return privateKey.export({ type, format: 'pem' }).toString();
}

function noise(seed: string | Buffer, key: string, length: number): Buffer {
  return createHash('shake256', { outputLength: length }).update(key).update(seed).digest();
}
