import fs from 'node:fs';
import path from 'node:path';
import { ContentStore } from './content-store.js';
import { Refusal, unlessMissing } from './errors.js';
import { FORMAT_VERSION, type LoggedEvent, type RecordedEvent } from './events.js';
import { sha256 } from './hash.js';

/** Longer strings go to the content store, so that the log stays quick to read. */
const INLINE_LIMIT = 8192;

/** A line is an event's JSON with one more field, the hash of the previous line's hash and that JSON. */
const SEALED_LINE = /^(\{.*),"hash":"([0-9a-f]{64})"\}$/s;

/** A session's append-only, hash-chained record, as JSON Lines. */
export class EventLog {
  readonly path: string;
  readonly content: ContentStore;
  private head = { seq: 0, hash: '' };
  private size = 0;

  constructor(folder: string) {
    this.path = path.join(folder, 'events.jsonl');
    this.content = new ContentStore(path.join(folder, 'content'));
  }

  /** The event is with the operating system when this returns, so it outlives a crash of the process. */
  append(event: RecordedEvent): LoggedEvent {
    this.requireOwnership();
    const stamped = { v: FORMAT_VERSION, seq: this.head.seq + 1, at: new Date().toISOString(), ...event };
    const body = JSON.stringify(stamped, (_, value: unknown) => this.moveOut(value));
    const hash = sha256(this.head.hash, body);
    const line = `${body.slice(0, -1)},"hash":"${hash}"}\n`;
    try {
      fs.appendFileSync(this.path, line, { mode: 0o600 });
    } catch (error) {
      // A full disk can take half a line, which would break the chain for every later one.
      unlessMissing(() => fs.truncateSync(this.path, this.size));
      throw error;
    }
    this.size += Buffer.byteLength(line);
    this.head = { seq: stamped.seq, hash };
    return { ...stamped, hash };
  }

  /** Reads the events so far and continues their chain. A last line that a crash tore is dropped. */
  async reopen(): Promise<LoggedEvent[]> {
    const bytes = await fs.promises.readFile(this.path);
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    const lines = linesOf(whole.toString());
    const brokenAt = firstBrokenLine(lines);
    if (brokenAt !== undefined) throw new Refusal(`Line ${brokenAt} of ${this.path} was changed or damaged.`);

    const events = lines.map((line) => JSON.parse(line, (_, value: unknown) => this.bringBack(value)) as LoggedEvent);
    if (events.some((event) => event.v > FORMAT_VERSION)) {
      throw new Refusal(`${this.path} was written by a newer Tiller. Update Tiller to open it.`);
    }
    await fs.promises.truncate(this.path, whole.length);
    this.head = events.at(-1) ?? this.head;
    this.size = whole.length;
    return events;
  }

  /** Two writers would fork the chain, so whoever opened the log last has it. */
  private requireOwnership(): void {
    if ((fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) === this.size) return;
    throw new Refusal('This session has been opened elsewhere, or its log was changed. Open it again to go on here.');
  }

  private moveOut(value: unknown): unknown {
    const isLong = typeof value === 'string' && value.length > INLINE_LIMIT;
    return isLong ? { $content: this.content.put(Buffer.from(value)) } : value;
  }

  private bringBack(value: unknown): unknown {
    const isReference = typeof value === 'object' && value !== null && '$content' in value;
    return isReference ? this.content.get(String(value.$content)).toString() : value;
  }
}

/** Checks a log's hash chain. `brokenAt` is the 1-based line that was changed, or that follows a removed one. */
export async function verifyEventLog(file: string): Promise<{ ok: boolean; brokenAt?: number }> {
  const brokenAt = firstBrokenLine(linesOf(await fs.promises.readFile(file, 'utf8')));
  return brokenAt === undefined ? { ok: true } : { ok: false, brokenAt };
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

function firstBrokenLine(lines: string[]): number | undefined {
  let previous = '';
  for (const [index, line] of lines.entries()) {
    const [, opening, hash] = SEALED_LINE.exec(line) ?? [];
    if (opening === undefined || hash !== sha256(previous, `${opening}}`)) return index + 1;
    previous = hash;
  }
  return undefined;
}
