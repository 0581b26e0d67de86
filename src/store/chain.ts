// The hash chain of an event log, and its head, which is stored beside the log so that a cut end shows.
import fs from 'node:fs';
import path from 'node:path';
import { unlessMissing } from '../base/errors.js';
import { sha256 } from '../base/hash.js';
import { ContentStore } from './content-store.js';

export interface Head {
  seq: number;
  hash: string;
}

export interface LogVerification {
  ok: boolean;
  /** The 1-based line that was changed, that follows a removed one, or that is the first to be missing. */
  brokenAt?: number;
  /** For an intact chain: its end is gone, it does not lead to the stored head, or text that it names is damaged. */
  cause?: 'cut' | 'rewritten' | 'content';
  /** For a log that is ok: a crash tore its last line, it has no head to show a cut, or it went on after a cut. */
  caveat?: 'torn' | 'no-head' | 'earlier-gap';
}

/** A line is an event's JSON with one more field, the hash of the previous line's hash and that JSON. */
const SEALED_LINE = /^(\{.*),"hash":"([0-9a-f]{64})"\}$/s;
const CONTENT_NAME = /(?<=\{"\$content":"|"type":"(?:file|executable|link)","content":")[0-9a-f]{64}/g;

export function seal(body: string, previous: string): { line: string; hash: string } {
  const hash = sha256(previous, body);
  return { line: `${body.slice(0, -1)},"hash":"${hash}"}\n`, hash };
}

/** Returns the complete lines, their hashes up to the first broken line, and the text after the last line end. */
export function readChain(text: string): { lines: string[]; hashes: string[]; rest: string } {
  const lines = text.split('\n');
  const rest = lines.pop() ?? '';
  const hashes: string[] = [];
  for (const line of lines) {
    const [, opening, hash] = SEALED_LINE.exec(line) ?? [];
    if (opening === undefined || hash !== sha256(hashes.at(-1) ?? '', `${opening}}`)) break;
    hashes.push(hash);
  }
  return { lines, hashes, rest };
}

/** The head is written after its line, so a crash leaves it behind the log and never ahead. Its length is fixed. */
export function storeHead(log: string, { seq, hash }: Head): void {
  const descriptor = fs.openSync(headFileOf(log), fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
  try {
    fs.writeSync(descriptor, `${String(seq).padStart(12, '0')} ${hash}\n`);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function storedHead(log: string): Head | undefined {
  const [, seq, hash] =
    /^(\d+) (\w+)\n/.exec(unlessMissing(() => fs.readFileSync(headFileOf(log), 'utf8')) ?? '') ?? [];
  return hash === undefined ? undefined : { seq: Number(seq), hash };
}

export async function verifyEventLog(file: string): Promise<LogVerification> {
  // The head is read first, so that a running session cannot make its log look cut.
  const head = storedHead(file);
  const { lines, hashes, rest } = readChain(await fs.promises.readFile(file, 'utf8'));
  if (hashes.length < lines.length) return { ok: false, brokenAt: hashes.length + 1 };
  if (head && head.seq > hashes.length) return { ok: false, brokenAt: hashes.length + 1, cause: 'cut' };
  if (head && head.hash !== hashes[head.seq - 1]) return { ok: false, brokenAt: head.seq, cause: 'rewritten' };
  if (!head) return { ok: true, caveat: 'no-head' };

  const damaged = firstWithDamagedContent(lines, new ContentStore(path.join(path.dirname(file), 'content')));
  if (damaged >= 0) return { ok: false, brokenAt: damaged + 1, cause: 'content' };
  if (lines.some((line) => line.includes('"type":"log-gap"'))) return { ok: true, caveat: 'earlier-gap' };
  return rest === '' ? { ok: true } : { ok: true, caveat: 'torn' };
}

function firstWithDamagedContent(lines: string[], content: ContentStore): number {
  const damaged = content.firstDamaged(new Set(lines.flatMap((line) => line.match(CONTENT_NAME) ?? [])));
  return damaged === undefined ? -1 : lines.findIndex((line) => line.match(CONTENT_NAME)?.includes(damaged));
}

function headFileOf(log: string): string {
  return `${log}.head`;
}
