import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import { unlessAborted } from '../base/abort.js';
import { messageOf, Refusal } from '../base/errors.js';
import type { CodeError } from '../protocol/events/code-errors.js';
import type { SessionEvent } from '../protocol/events/events.js';
import { isRunning } from '../protocol/state/state.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { findNewErrors } from './find-errors.js';
import { ServerEnded } from './running-server.js';
import type { Asking, LanguageServers } from './servers.js';

/** What a pass of the servers over some files came to. */
type Pass =
  | { kind: 'done'; errors: CodeError[]; skipped: string[] }
  /** A server was stopped in the middle, as for an install. */
  | { kind: 'interrupted' };

/** The user decides in bursts, and types in longer ones. */
const AFTER_DECISION_MS = 400;
const AFTER_TYPING_MS = 1500;
/** How long an edit's result waits for its errors. */
const QUICK_MS = 3000;
/** The user is told of a pass that takes longer. */
const NOTICEABLE_MS = 1000;
/** More than anyone reads. The rest are found once these are mended. */
const MAX_ERRORS = 100;
const MAX_USERS_FILES = 100;

/** Keeps the session's list of the errors that the work has caused in step with the draft. */
export class DraftErrors {
  /** The files of the draft that have changed since the latest pass began. They outdate its result. */
  private readonly changed = new Set<string>();
  /** The files to check again, for any other reason. */
  private readonly queued = new Set<string>();
  /** The files that a failed pass did not check. They join the next pass, and do not start one. */
  private skipped: string[] = [];
  /** The name of each pending file's content. An accept changes a file's hunks, and not its content. */
  private readonly contents = new Map<string, string | undefined>();
  private running: { done: Promise<void>; isOverdue: boolean } | undefined;
  /** How many passes in a row were too slow for an edit to wait for. The first includes a server's start. */
  private slowPasses = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: AgentContext,
    private readonly servers: LanguageServers,
  ) {}

  get errors(): readonly CodeError[] {
    return this.context.log.state.pendingWork.errors;
  }

  /** Whether `errors` is about the draft as it is now. */
  get isCurrent(): boolean {
    return !this.running && this.changed.size === 0;
  }

  apply(event: SessionEvent): void {
    // The stored events of a session that is opened again come before this one, and must start no server.
    if (event.type === 'session') clearTimeout(this.timer);
    const isUsers = event.type === 'edited' || (event.type === 'decision' && !event.write);
    if (event.type === 'preview') this.queue(this.errors);
    if (isUsers || event.type === 'preview' || (event.type === 'run-end' && this.changed.size > 0))
      this.startAfter(AFTER_DECISION_MS);
    if (event.type !== 'change' || event.layer !== 'draft') return;
    const content = event.draft?.content;
    if (this.contents.has(event.path) && this.contents.get(event.path) === content) return;
    this.contents.set(event.path, content);
    this.changed.add(event.path);
    // In a run, the agent says when its calls are done.
    if (!isRunning(this.context.log.state) && (!event.followsWorkspace || this.isWorthFollowing))
      this.startAfter(AFTER_DECISION_MS);
  }

  /** The user's own edit can mend an error of the draft, or clash with the work. */
  noteUsersChange(path: string): void {
    if (this.context.draft.changeSet.all().length === 0) return;
    if (this.queued.size < MAX_USERS_FILES) this.queued.add(path);
    if (this.isWorthFollowing) this.startAfter(AFTER_TYPING_MS);
  }

  /** A command can mend an error without a change to the draft, by generating code or by an install. */
  noteCommand({ isInstall }: { isInstall: boolean }): void {
    this.queue(this.errors);
    if (!isInstall) return;
    this.queue(this.context.draft.changeSet.all());
    this.servers.restart();
  }

  /** Starts a pass if one is due, and waits for it as long as an edit can. A slow server is not waited for at all. */
  async update(asking: Asking): Promise<void> {
    await this.askAndStart(asking);
    if (this.slowPasses < 2) await this.wait(QUICK_MS, asking.signal);
  }

  /** Like `update`, but waits up to the time limit. Only the first wait for one pass lasts that long. */
  async settle(asking: Asking, onWait?: () => void): Promise<void> {
    // A dev server generates types some time after its start, as Next.js does for routes.
    if (this.context.draft.commands.background.running > 0) this.queue(this.errors);
    await this.askAndStart(asking);
    const { running } = this;
    if (!running || running.isOverdue) return;
    onWait?.();
    await this.wait(this.servers.timeoutMs, asking.signal);
    if (this.running !== running || asking.signal.aborted) return;
    running.isOverdue = true;
    this.servers.warnOnce([l10n.t('The language server is still at work. Its errors show when it is done.')]);
  }

  async dispose(): Promise<void> {
    clearTimeout(this.timer);
    await this.servers.dispose();
    await this.running?.done;
  }

  /** The user's edits alone start no server, unless an error is open. */
  private get isWorthFollowing(): boolean {
    return this.errors.length > 0 || this.servers.isAnyRunning;
  }

  private async askAndStart(asking: Asking): Promise<void> {
    if (this.changed.size + this.queued.size === 0) return;
    const groups = await this.servers.serversFor([...this.changed, ...this.queued, ...this.skipped]);
    for (const { server } of groups) await this.servers.mayRun(server, asking);
    if (groups.length > 0 || this.errors.length > 0) this.start();
    else this.skipped = [...new Set([...this.skipped, ...this.takeFiles()])].slice(-MAX_USERS_FILES);
  }

  private queue(files: readonly { path: string }[]): void {
    for (const { path } of files) this.queued.add(path);
  }

  private takeFiles(): string[] {
    const files = [...this.changed, ...this.queued];
    this.changed.clear();
    this.queued.clear();
    return files;
  }

  private startAfter(ms: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => (this.running ? this.startAfter(ms) : this.start()), ms).unref();
  }

  private start(): void {
    if (this.running || this.servers.signal.aborted || this.changed.size + this.queued.size === 0) return;
    const { log } = this.context;
    const slow = setTimeout(() => log.show({ type: 'finding-errors', isFinding: true }), NOTICEABLE_MS).unref();
    this.running = {
      isOverdue: false,
      done: this.passUntilCurrent()
        .catch((error: unknown) => this.servers.signal.aborted || this.servers.warnOnce([messageOf(error)]))
        .finally(() => {
          clearTimeout(slow);
          if (log.state.pendingWork.isFindingErrors) log.show({ type: 'finding-errors', isFinding: false });
        })
        // The log may take no more events, as when another window has the session.
        .catch(() => undefined)
        .then(() => (this.running = undefined)),
    };
  }

  /** A pass during which the draft changes may see half of an edit, so it is made again. */
  private async passUntilCurrent(): Promise<void> {
    for (;;) {
      const files = (this.skipped = [...new Set([...this.skipped, ...this.takeFiles()])]);
      const startedAt = performance.now();
      const pass = await this.pass(files).catch((error: unknown) => {
        if (!this.servers.signal.aborted) this.record(this.errors.map(unconfirmed));
        throw error;
      });
      this.slowPasses = performance.now() - startedAt > QUICK_MS ? this.slowPasses + 1 : 0;
      if (pass.kind === 'interrupted' || this.changed.size > 0) continue;
      this.skipped = pass.skipped;
      return this.record(pass.errors);
    }
  }

  /** Where a server fails or may not run, its earlier errors stay, as unconfirmed. */
  private async pass(changed: string[]): Promise<Pass> {
    const { context, servers } = this;
    const broken = this.errors.map(({ path }) => path);
    const errors: CodeError[] = [];
    const skipped: string[] = [];
    for (const { server, files } of await servers.serversFor(new Set([...changed, ...broken]))) {
      try {
        const own = { changed: files.filter((file) => changed.includes(file)), all: files };
        errors.push(...(await findNewErrors(server, own, servers, context)));
      } catch (error) {
        if (!(error instanceof Refusal) || servers.signal.aborted) throw error;
        if (error instanceof ServerEnded) return { kind: 'interrupted' };
        skipped.push(...files);
        errors.push(...this.errors.filter(({ path }) => files.includes(path)).map(unconfirmed));
      }
    }
    // Two servers of a monorepo can both reach one file.
    const distinct = new Map(errors.map((error) => [JSON.stringify(error), error]));
    return { kind: 'done', errors: [...distinct.values()].slice(0, MAX_ERRORS), skipped };
  }

  private record(errors: CodeError[]): void {
    if (!isDeepStrictEqual(errors, this.errors)) this.context.log.record({ type: 'code-errors', errors });
  }

  private async wait(ms: number, signal: AbortSignal): Promise<void> {
    if (!this.running) return;
    const done = new AbortController();
    const ended = Promise.race([this.running.done, sleep(ms, undefined, done)]);
    await unlessAborted(ended, signal).catch(() => undefined);
    done.abort();
  }
}

export function unconfirmed(error: CodeError): CodeError {
  return { ...error, isUnconfirmed: true };
}
