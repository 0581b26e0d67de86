import { getOrCreate } from '../base/maps.js';

export interface Span {
  start: number;
  end: number;
}

interface Spelling {
  text: string;
  /** The shortest piece of the text that counts as a match. */
  minPiece: number;
  /** Whether a piece counts only if it looks random, since the words in a secret are also used elsewhere. */
  needsRandomPiece: boolean;
}

/** The length of an anchor. No secret is shorter. */
const ANCHOR = 8;
const MIN_PIECE = 10;
const MIN_ENCODED_PIECE = 16;

/**
 * Finds secrets, and long pieces of them, as they are commonly spelled: plain, reversed, in the other case, in JSON or a
 * URL, in base64 at any offset, and in hexadecimal. It looks up short anchors, and extends each hit in both directions.
 */
export class SecretFinder {
  private readonly anchors = new Map<string, { spelling: Spelling; offset: number }[]>();
  /** A hash filter of the anchors. It rules out most positions in a text without allocating a string. */
  private readonly sieve = new Uint8Array(2 ** 18);

  constructor(secrets: string[]) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    for (const spelling of spellingsOf(secret)) {
      // Every piece that is long enough holds one of the anchors whole.
      const step = spelling.minPiece - ANCHOR + 1;
      for (let offset = 0; offset + ANCHOR <= spelling.text.length; offset += step) {
        const anchor = spelling.text.slice(offset, offset + ANCHOR);
        getOrCreate(this.anchors, anchor, () => []).push({ spelling, offset });
        this.sieve[slotOf(anchor, 0)] = 1;
      }
    }
  }

  /** The spans are in order and do not overlap. */
  spansIn(text: string): Span[] {
    const spans: Span[] = [];
    for (let at = 0; this.anchors.size > 0 && at + ANCHOR <= text.length; at++) {
      if (this.sieve[slotOf(text, at)] === 0) continue;
      for (const { spelling, offset } of this.anchors.get(text.slice(at, at + ANCHOR)) ?? []) {
        const span = extended(text, at, spelling.text, offset);
        if (counts(text.slice(span.start, span.end), spelling)) addSpan(spans, span);
      }
    }
    return spans;
  }
}

function spellingsOf(secret: string): Spelling[] {
  const bytes = Buffer.from(secret);
  const hex = bytes.toString('hex');
  const plain = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret.toWellFormed())];
  // "Stockroom" may be a secret where "stockroom" is not.
  const recased = looksRandom(secret) ? [secret.toLowerCase(), secret.toUpperCase()] : [];
  const base64 = [0, 1, 2].flatMap((shift) => base64At(bytes, shift));
  // A secret with a run such as "0000000000" would match that run wherever it stands.
  const reversed = /(.)\1{9}/.test(secret) ? [] : [Array.from(secret).reverse().join('')];
  const spellings = (texts: string[], minPiece: number, needsRandomPiece = false): Spelling[] =>
    [...new Set(texts)].map((text) => ({ text, minPiece, needsRandomPiece }));
  return [
    ...spellings([...plain, ...recased], MIN_PIECE, true),
    ...spellings(reversed, MIN_PIECE),
    ...spellings(base64, MIN_ENCODED_PIECE),
    ...spellings([hex, hex.toUpperCase()], 2 * MIN_PIECE),
    ...spellings([hex.replace(/..(?!$)/g, '$& ')], 3 * MIN_PIECE - 1),
  ];
}

/** The characters that the bytes alone decide, when `shift` bytes of a group of three come before them. */
function base64At(bytes: Buffer, shift: number): string[] {
  const shifted = Buffer.concat([Buffer.alloc(shift), bytes]);
  const start = Math.ceil((shift * 4) / 3);
  const end = Math.floor((shifted.length * 4) / 3);
  return [shifted.toString('base64').slice(start, end), shifted.toString('base64url').slice(start, end)];
}

function extended(text: string, at: number, spelling: string, offset: number): Span {
  let before = 0;
  let after = ANCHOR;
  while (before < offset && text[at - before - 1] === spelling[offset - before - 1]) before++;
  while (offset + after < spelling.length && text[at + after] === spelling[offset + after]) after++;
  // Keep surrogate pairs whole.
  if (/[\udc00-\udfff]/.test(text.charAt(at - before))) before--;
  if (/[\ud800-\udbff]/.test(text.charAt(at + after - 1))) after--;
  return { start: at - before, end: at + after };
}

function counts(piece: string, { text, minPiece, needsRandomPiece }: Spelling): boolean {
  return piece.length === text.length || (piece.length >= minPiece && (!needsRandomPiece || looksRandom(piece)));
}

/** Random text often changes between small letters, capitals and digits. */
function looksRandom(text: string): boolean {
  const changes = text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d|[A-Z][a-z])|\d(?=[a-zA-Z])/g)?.length ?? 0;
  return changes >= Math.max(3, text.length / 8);
}

function addSpan(spans: Span[], span: Span): void {
  for (let last = spans.at(-1); last && last.end > span.start; last = spans.at(-1)) {
    spans.pop();
    span.start = Math.min(span.start, last.start);
    span.end = Math.max(span.end, last.end);
  }
  spans.push(span);
}

function slotOf(text: string, at: number): number {
  let slot = 0;
  for (let index = 1; index < ANCHOR; index += 2) slot = slot * 37 + text.charCodeAt(at + index);
  return slot % 2 ** 18;
}
