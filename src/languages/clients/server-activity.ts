import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import * as lsp from 'vscode-languageserver-protocol';
import { orUndefined } from '../../base/errors.js';

const POLL_MS = 20;
/** Some servers publish a file's errors in two steps: first the syntax, then the types. */
const QUIET_MS = 300;
/** Some servers publish nothing for a file without errors, or never end a job. One that names versions always publishes. */
const SILENCE_MS = 10_000;

/** Follows what a language server says unasked: whether it is at work, and which errors it has found. */
export class ServerActivity {
  private readonly published = new Map<string, lsp.PublishDiagnosticsParams>();
  private readonly jobs = new Set<lsp.ProgressToken>();
  /** rust-analyzer's own word on whether it has loaded the project. It outranks the jobs. */
  private isQuiescent: boolean | undefined;
  private namesVersions = false;
  private heardAt = 0;
  private progressAt = 0;

  constructor(
    connection: lsp.MessageConnection,
    private readonly over: AbortSignal,
  ) {
    connection.onNotification(lsp.PublishDiagnosticsNotification.method, (list: lsp.PublishDiagnosticsParams) => {
      const key = keyOf(orUndefined(() => fileURLToPath(list.uri)) ?? '');
      // The errors of an older text can come late.
      if ((list.version ?? Infinity) >= (this.published.get(key)?.version ?? 0)) this.published.set(key, list);
      this.namesVersions ||= typeof list.version === 'number';
      this.heardAt = performance.now();
    });
    connection.onNotification('experimental/serverStatus', ({ quiescent }: { quiescent: boolean }) => {
      this.isQuiescent = quiescent;
    });
    connection.onUnhandledProgress(({ token, value }) => {
      const { kind } = value as { kind: string };
      this.progressAt = performance.now();
      // An index of the whole project can take an hour, and errors do not need it.
      if (kind === 'begin' && token !== 'backgroundIndexProgress') this.jobs.add(token);
      if (kind === 'end') this.jobs.delete(token);
    });
  }

  get isLoading(): boolean {
    return this.isQuiescent === false;
  }

  async untilIdle(): Promise<void> {
    const isAtWork = (): boolean => this.jobs.size > 0 && performance.now() - this.progressAt < SILENCE_MS;
    while (!(this.isQuiescent ?? !isAtWork())) await this.pause();
  }

  forgetPublished(): void {
    this.published.clear();
    this.heardAt = performance.now();
  }

  /** The errors of these files, in their order, once the server has published them for these versions. */
  async untilPublished(versions: Map<string, number>): Promise<lsp.Diagnostic[][]> {
    for (;;) {
      await this.untilIdle();
      const lists = [...versions].map(([file, version]) => {
        const list = this.published.get(keyOf(file));
        return list && (!this.namesVersions || list.version === version) ? list.diagnostics : undefined;
      });
      const patience = lists.every(Boolean) ? QUIET_MS : this.namesVersions ? Infinity : SILENCE_MS;
      if (performance.now() - this.heardAt >= patience) return lists.map((list) => list ?? []);
      await this.pause();
    }
  }

  /** Rejects once the server has ended. */
  pause(): Promise<void> {
    return sleep(POLL_MS, undefined, { signal: this.over });
  }
}

/** Servers spell a Windows drive in either case. */
function keyOf(file: string): string {
  return file.replace(/^\w:/, (drive) => drive.toUpperCase());
}
