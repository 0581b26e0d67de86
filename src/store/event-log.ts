import fs from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { accountName, actorOf } from './actors.js';
import { readChain, seal, storedHead, storeHead, type Head } from './chain.js';
import { ContentStore } from './content-store.js';
import { Refusal, unlessMissing } from './errors.js';
import { FORMAT_VERSION, type LoggedEvent, type RecordedEvent } from './events.js';

/** Longer strings go to the content store, so that the log stays quick to read. */
const INLINE_LIMIT = 8192;

/** Another writer has the log now. */
export class LogTakenError extends Refusal {
  override name = 'LogTakenError';
}

export function logIn(sessionFolder: string): string {
  return path.join(sessionFolder, 'events.jsonl');
}

/** A session's events so far. Nothing is written, so it may be open elsewhere. */
export async function readEvents(sessionFolder: string): Promise<LoggedEvent[]> {
  const file = logIn(sessionFolder);
  return eventsIn(await fs.promises.readFile(file), file, new ContentStore(path.join(sessionFolder, 'content')));
}

/** A session's append-only, hash-chained record, as JSON Lines. */
export class EventLog {
  readonly path: string;
  readonly content: ContentStore;
  private head: Head = { seq: 0, hash: '' };
  private size = 0;

  constructor(
    folder: string,
    private readonly user = accountName(),
  ) {
    this.path = logIn(folder);
    fs.mkdirSync(path.join(folder, 'content'), { recursive: true, mode: 0o700 });
    this.content = new ContentStore(path.join(folder, 'content'));
  }

  /** The event is with the operating system when this returns, so it outlives a crash of the process. */
  append(event: RecordedEvent): LoggedEvent {
    this.requireOwnership();
    const [at, by] = [new Date().toISOString(), actorOf(event, this.user)];
    const stamped = { v: FORMAT_VERSION, seq: this.head.seq + 1, at, by, ...event };
    const whole = JSON.stringify(stamped);
    const body = whole.length <= INLINE_LIMIT ? whole : JSON.stringify(stamped, (_, value) => this.moveOut(value));
    const { line, hash } = seal(body, this.head.hash);
    try {
      fs.appendFileSync(this.path, line, { mode: 0o600 });
      storeHead(this.path, { seq: stamped.seq, hash });
    } catch (error) {
      // A full disk can take half a line, which would break the chain for every later one.
      unlessMissing(() => fs.truncateSync(this.path, this.size));
      throw error;
    }
    this.size += Buffer.byteLength(line);
    this.head = { seq: stamped.seq, hash };
    return { ...stamped, hash };
  }

  /** Reads the events so far and continues their chain. A last line that a crash tore is dropped, and a gap is logged. */
  async reopen(): Promise<LoggedEvent[]> {
    const expected = storedHead(this.path);
    const bytes = await fs.promises.readFile(this.path);
    const events = eventsIn(bytes, this.path, this.content);
    this.size = bytes.lastIndexOf('\n') + 1;
    await fs.promises.truncate(this.path, this.size);
    this.head = events.at(-1) ?? this.head;
    // A log whose lines do not say who wrote them is from before there were heads.
    const hasGap = expected ? expected.hash !== events[expected.seq - 1]?.hash : events.at(-1)?.by !== undefined;
    if (hasGap) events.push(this.append({ type: 'log-gap', expected }));
    return events;
  }

  /** Two writers would fork the chain, so whoever opened the log last has it. */
  private requireOwnership(): void {
    if ((fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) === this.size) return;
    throw new LogTakenError(
      l10n.t('This session has been opened elsewhere, or its log was changed. Open it again to go on here.'),
    );
  }

  private moveOut(value: unknown): unknown {
    const isLong = typeof value === 'string' && value.length > INLINE_LIMIT;
    return isLong ? { $content: this.content.put(Buffer.from(value)) } : value;
  }
}

function eventsIn(bytes: Buffer, file: string, content: ContentStore): LoggedEvent[] {
  const { lines, hashes } = readChain(bytes.toString());
  if (hashes.length < lines.length)
    throw new Refusal(l10n.t('Line {0} of {1} was changed or damaged.', hashes.length + 1, file));
  const bringBack = (_: string, value: unknown): unknown => {
    const isReference = typeof value === 'object' && value !== null && '$content' in value;
    return isReference ? content.get(String(value.$content)).toString() : value;
  };
  // Parsing with a reviver takes several times as long, and few lines need one.
  const events = lines.map(
    (line) => JSON.parse(line, line.includes('"$content"') ? bringBack : undefined) as LoggedEvent,
  );
  if (events.some((event) => event.v > FORMAT_VERSION))
    throw new Refusal(l10n.t('{0} was written by a newer Tiller. Update Tiller to open it.', file));
  return events;
}
