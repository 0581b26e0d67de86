import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import { unlessAborted } from '../base/abort.js';
import { messageOf, Refusal } from '../base/errors.js';
import type { ReadyReplica } from '../draft/commands/draft-replicas.js';
import { pathWithin } from '../draft/files/paths.js';
import type { Replica } from '../draft/replica/replica.js';
import { describeEnd, type ProcessStreams } from '../exec/run-process.js';
import { languageOf, type Installation, type ServerKind } from './catalog.js';
import type { DiskChange, LanguageClient } from './clients/client.js';

/** A server that could be started. Files with the same `key` share one. */
export interface Server extends Installation {
  key: string;
  kind: ServerKind;
  /** From the workspace. */
  root: string;
}

/** The server has crashed, hung or been stopped. The message is for the user. */
export class ServerEnded extends Refusal {
  constructor(
    message: string,
    readonly how: 'stopped' | 'failed' | 'hung',
  ) {
    super(message);
  }
}

const EXIT_MS = 2000;
const MAX_OUTPUT_LINES = 12;
/** Some servers end a line at these, and would then count lines differently from the draft. */
const OTHER_LINE_ENDS = /[\r\u2028\u2029]/g;

/** One language server's process in the work replica. It does one piece of work at a time, and ends when it is idle. */
export class RunningServer {
  /** Resolves when the process is gone. */
  readonly ended: Promise<void>;
  readonly replica: Replica;
  private readonly client: Promise<LanguageClient>;
  private readonly over = new AbortController();
  private readonly lock = new Mutex();
  private readonly idle: NodeJS.Timeout;
  /** What has changed on the disk, and the server has not been told. */
  private readonly onDisk = new Map<string, DiskChange['kind']>();
  private shown: ReadonlyMap<string, string> = new Map();

  constructor(
    readonly server: Server,
    { replica, setup }: ReadyReplica,
    { python, idleMs }: { python: string | undefined; idleMs: number },
  ) {
    const { kind, argv } = server;
    this.replica = replica;
    this.idle = setTimeout(() => this.lock.isLocked() || this.stop(), idleMs).unref();
    let onStreams: (streams: ProcessStreams) => void = () => undefined;
    const streams = new Promise<ProcessStreams>((resolve) => (onStreams = resolve));
    // In a sandbox, Cargo could not write into the replica. Without one, it would compete with the model's own builds.
    const env = { CARGO_TARGET_DIR: setup.sandbox?.kind === 'bubblewrap' ? '/tmp/rust-analyzer' : undefined };
    const options = { timeoutMs: Infinity, signal: this.over.signal, onStreams, env };
    this.ended = replica.runReader(argv, setup, options).then(
      ({ end, output }) => {
        if (end.kind === 'stopped') return this.stop();
        const lines = output.trim().split('\n').slice(-MAX_OUTPUT_LINES);
        this.end([l10n.t('{0} has ended: {1}.', kind.name, describeEnd(end)), ...lines].join('\n').trim(), 'failed');
      },
      (error: unknown) => this.end(l10n.t('{0} cannot start: {1}', kind.name, messageOf(error)), 'failed'),
    );
    this.client = streams.then((given) => this.connect(given, python));
    // The first piece of work meets the error.
    this.client.catch(() => undefined);
  }

  get isOver(): boolean {
    return this.over.signal.aborted;
  }

  /** Runs `work`, and ends the server if that takes longer than `hangMs`. Throws a `ServerEnded` once it has ended. */
  use<T>(work: (client: LanguageClient) => Promise<T>, hangMs: number): Promise<T> {
    return this.lock.runExclusive(async () => {
      const { signal } = this.over;
      const message = l10n.t('{0} gave no answer for {1} s, and was ended.', this.server.kind.name, hangMs / 1000);
      const timer = setTimeout(() => this.end(message, 'hung'), hangMs);
      try {
        signal.throwIfAborted();
        return await unlessAborted(this.client.then(work), signal);
      } catch (error) {
        // A write to a server that has just ended fails before its exit is known, and the exit names the cause.
        if (!(error instanceof Refusal)) await sleep(EXIT_MS, undefined, { signal }).catch(() => undefined);
        throw signal.aborted ? signal.reason : error;
      } finally {
        clearTimeout(timer);
        if (!this.isOver) this.idle.refresh();
      }
    });
  }

  noteOnDisk(file: string, kind: DiskChange['kind']): void {
    this.onDisk.set(file, kind === 'created' && this.shown.has(file) ? 'changed' : kind);
  }

  /** Call this within `use`. The texts are by paths from the workspace. */
  async show(client: LanguageClient, texts: ReadonlyMap<string, string>, dependents: string[] = []): Promise<void> {
    const onDisk = [...this.onDisk].map(([file, kind]) => ({ file: this.absolute(file), kind }));
    this.onDisk.clear();
    this.shown = texts;
    await client.show(
      new Map([...texts].map(([file, text]) => [this.absolute(file), text.replace(OTHER_LINE_ENDS, ' ')])),
      {
        onDisk,
        dependents: new Set(dependents.map((file) => this.absolute(file))),
      },
    );
  }

  /** A file of the workspace, as the server names it. */
  absolute(file: string): string {
    return path.resolve(this.replica.seenAt, file);
  }

  /** Undefined for a file outside the workspace. */
  relative(absolute: string): string | undefined {
    return pathWithin(this.replica.seenAt, absolute);
  }

  /** A server's text, with the user's paths in place of the replica's. */
  forUser(text: string): string {
    return this.replica.relocation?.toReal.inText(text) ?? text;
  }

  stop(): void {
    this.end(l10n.t('{0} was stopped.', this.server.kind.name), 'stopped');
  }

  private end(message: string, how: ServerEnded['how']): void {
    clearTimeout(this.idle);
    this.over.abort(new ServerEnded(message, how));
  }

  private async connect(streams: ProcessStreams, python: string | undefined): Promise<LanguageClient> {
    const { kind, protocol, root } = this.server;
    const client =
      protocol === 'tsserver'
        ? new (await import('./clients/tsserver-client.js')).TsserverClient(streams)
        : new (await import('./clients/lsp-client.js')).LspClient(streams, {
            name: kind.name,
            root: this.absolute(root),
            settings: kind.settings?.(python && (this.replica.relocation?.toCopy.inText(python) ?? python)) ?? {},
            languageOf: (file) => languageOf(kind, file) ?? '',
            followsProgress: !kind.leavesProgressOpen,
            over: this.over.signal,
          });
    await client.start();
    return client;
  }
}
