// Markers replace secrets. A plain marker loses the secret. A sealed marker holds it encrypted, for text that
// must later be run or sent back exactly as it was. The key is in Tiller's store, and never in a log.
import { createCipheriv, createHmac, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../base/errors.js';

export const REDACTED = '[tiller:redacted]';

const SEALED = /\[tiller:redacted:([\w-]{20,})\]/g;
const KEY_FILE = 'redaction.key';
const TAG_BYTES = 12;

export function hasMarker(text: string): boolean {
  return text.includes(REDACTED) || text.search(SEALED) >= 0;
}

export function withPlainMarkers(text: string): string {
  return text.replace(SEALED, REDACTED);
}

/** Equal secrets get equal markers, so that two commands can be compared as they are logged. */
export function sealed(secret: string, key: string): string {
  const plain = Buffer.from(secret);
  const tag = tagOf(plain, key);
  return `[tiller:redacted:${Buffer.concat([tag, crypt(plain, tag, key)]).toString('base64url')}]`;
}

/** Puts the secrets back. A marker that was sealed with another key stays as it is. */
export function unsealed(text: string, key: () => string): string {
  return text.replace(SEALED, (marker, code: string) => {
    const bytes = Buffer.from(code, 'base64url');
    const tag = bytes.subarray(0, TAG_BYTES);
    const plain = crypt(bytes.subarray(TAG_BYTES), tag, key());
    return tagOf(plain, key()).equals(tag) ? plain.toString() : marker;
  });
}

/** The store's key, which is made on first need. */
export function keyIn(store: string): string {
  const file = path.join(store, KEY_FILE);
  fs.mkdirSync(store, { recursive: true, mode: 0o700 });
  // If two processes come here at once, both append a key, and both then read the first key.
  if (!unlessMissing(() => fs.statSync(file).size))
    fs.appendFileSync(file, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600 });
  return fs.readFileSync(file, 'utf8').replace(/\s[^]*/, '');
}

function tagOf(plain: Buffer, key: string): Buffer {
  return createHmac('sha256', key).update('tag').update(plain).digest().subarray(0, TAG_BYTES);
}

function crypt(bytes: Buffer, tag: Buffer, key: string): Buffer {
  const cipherKey = createHmac('sha256', key).update('cipher').digest();
  return createCipheriv('aes-256-ctr', cipherKey, Buffer.concat([tag], 16)).update(bytes);
}
