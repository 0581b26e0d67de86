import fs from 'node:fs';
import path from 'node:path';
import * as l10n from '@vscode/l10n';
import { hasCode, messageOf, Refusal } from '../base/errors.js';
import { FORMAT_VERSION, type LoggedEvent, type RecordedEvent } from '../protocol/events/events.js';
import { accountName, actorOf } from './actors.js';
import { readChain, seal, storedHead, storeHead, type Head } from './chain.js';
import { ContentStore } from './content-store.js';
import { HunkLists } from './hunk-lists.js';
import { parseEvent, serializeEvent } from './long-text.js';

/** These events begin something, which must not happen unless they are on disk. */
const BEGINNINGS = new Set<RecordedEvent['type']>([
  ...(['session', 'run-start', 'task', 'goal-start', 'queued', 'request', 'tool-start'] as const),
  ...(['user-command-start', 'writing', 'rewind'] as const),
]);
const RETRY_MS = 1000;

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
  const content = new ContentStore(path.join(sessionFolder, 'content'));
  return eventsIn(await fs.promises.readFile(file), file, {
    content,
    hunkLists: new HunkLists(),
    lostTexts: new Set(),
  });
}

/** A session's append-only, hash-chained record, as JSON Lines. */
export class EventLog {
  readonly path: string;
  readonly content: ContentStore;
  /** The names of the long strings that `reopen` found damaged or missing. */
  readonly lostTexts = new Set<string>();
  private readonly hunkLists = new HunkLists();
  private head: Head = { seq: 0, hash: '' };
  private size = 0;
  /** The lines that could not be written yet. */
  private backlog = '';
  private retry: NodeJS.Timeout | undefined;

  constructor(
    folder: string,
    private readonly user = accountName(),
  ) {
    this.path = logIn(folder);
    fs.mkdirSync(path.join(folder, 'content'), { recursive: true, mode: 0o700 });
    this.content = new ContentStore(path.join(folder, 'content'));
  }

  /**
   * The event is with the operating system when this returns, so it outlives a crash of the process. While nothing can
   * be written, as to a full disk, an event that begins something is refused. Any other tells of what has happened
   * already, and waits in memory until it can be written.
   */
  append(event: RecordedEvent): LoggedEvent {
    this.requireOwnership();
    const stamp = { v: FORMAT_VERSION, seq: this.head.seq + 1, at: new Date().toISOString() };
    const stored = { ...stamp, by: actorOf(event, this.user), ...this.hunkLists.pack(event) };
    const { line, hash } = seal(serializeEvent(stored, this.content), this.head.hash);
    const head = { seq: stored.seq, hash };
    try {
      this.write(line, head);
    } catch (error) {
      if (beginsSomething(event)) throw error;
      this.backlog += line;
      this.retryLater();
    }
    this.head = head;
    return this.hunkLists.unpack({ ...stored, hash });
  }

  /** Throws if some events still cannot be written. */
  flush(): void {
    if (this.backlog === '') return;
    this.requireOwnership();
    this.write('', this.head);
  }

  /** Reads the events so far and continues their chain. A last line that a crash tore is dropped, and a gap is logged. */
  async reopen(): Promise<LoggedEvent[]> {
    const { content, hunkLists, lostTexts } = this;
    const expected = storedHead(this.path);
    const bytes = await fs.promises.readFile(this.path);
    const events = eventsIn(bytes, this.path, { content, hunkLists, lostTexts });
    this.size = bytes.lastIndexOf('\n') + 1;
    if (this.size < bytes.length) await fs.promises.truncate(this.path, this.size);
    this.head = events.at(-1) ?? this.head;
    const hasGap = expected ? expected.hash !== events[expected.seq - 1]?.hash : events.length > 0;
    if (hasGap) events.push(this.append({ type: 'log-gap', expected }));
    return events;
  }

  /** Writes the backlog and this line, or else nothing. Content goes first, so that it exists before an event names it. */
  private write(line: string, head: Head): void {
    const lines = this.backlog + line;
    try {
      this.content.flush();
      fs.appendFileSync(this.path, lines, { mode: 0o600 });
      storeHead(this.path, head);
    } catch (cause) {
      // A full disk can take half a line, which would break the chain for every later one.
      if (this.sizeOnDisk() > this.size) fs.truncateSync(this.path, this.size);
      throw new Refusal(describeFailure(path.dirname(this.path), cause), { cause });
    }
    this.size += Buffer.byteLength(lines);
    this.backlog = '';
  }

  private retryLater(): void {
    this.retry ??= setTimeout(() => {
      this.retry = undefined;
      try {
        this.flush();
      } catch (error) {
        if (!(error instanceof LogTakenError)) this.retryLater();
      }
    }, RETRY_MS).unref();
  }

  /** Two writers would fork the chain, so whoever opened the log last has it. */
  private requireOwnership(): void {
    if (this.sizeOnDisk() === this.size) return;
    throw new LogTakenError(
      l10n.t('This session has been opened elsewhere, or its log was changed. Open it again to go on here.'),
    );
  }

  private sizeOnDisk(): number {
    return fs.statSync(this.path, { throwIfNoEntry: false })?.size ?? 0;
  }
}

function beginsSomething(event: RecordedEvent): boolean {
  if (event.type === 'agent-step') return beginsSomething(event.event);
  return event.type === 'decision' ? !event.write : BEGINNINGS.has(event.type);
}

function describeFailure(folder: string, cause: unknown): string {
  return hasCode(cause, 'ENOSPC', 'EDQUOT')
    ? l10n.t('The disk that holds {0} is full. Make room before you close this chat, and it goes on.', folder)
    : l10n.t(
        'Cannot write to {0}. Mend that before you close this chat, and it goes on. {1}',
        folder,
        messageOf(cause),
      );
}

function eventsIn(
  bytes: Buffer,
  file: string,
  { content, hunkLists, lostTexts }: { content: ContentStore; hunkLists: HunkLists; lostTexts: Set<string> },
): LoggedEvent[] {
  const { lines, hashes } = readChain(bytes.toString());
  if (hashes.length < lines.length)
    throw new Refusal(l10n.t('Line {0} of {1} was changed or damaged.', hashes.length + 1, file));
  const events = lines.map((line) => parseEvent(line, content, lostTexts) as LoggedEvent);
  if (events.some((event) => event.v > FORMAT_VERSION))
    throw new Refusal(l10n.t('{0} was written by a newer Tiller. Update Tiller to open it.', file));
  return events.map((event) => hunkLists.unpack(event));
}
