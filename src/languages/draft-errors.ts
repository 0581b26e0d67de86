import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as l10n from '@vscode/l10n';
import { messageOf, Refusal } from '../base/errors.js';
import type { CodeError } from '../protocol/events/code-errors.js';
import type { SessionEvent } from '../protocol/events/events.js';
import { isRunning } from '../protocol/state/state.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { findNewErrors, type Baseline } from './find-errors.js';
import { ServerEnded } from './running-server.js';
import type { Asking, LanguageServers } from './servers.js';

/** The user decides and types in bursts. */
const SETTLE_MS = 400;
/** How long an edit's result waits for its errors. */
const QUICK_MS = 3000;
/** More than anyone reads. The rest are found once these are mended. */
const MAX_ERRORS = 100;

/** Keeps the session's list of the errors that the work has caused in step with the draft. */
export class DraftErrors {
  /** The files that have changed since a server last looked. */
  private readonly changed = new Set<string>();
  /** The name of each pending file's content. An accept changes a file's hunks, and not its content. */
  private readonly contents = new Map<string, string | undefined>();
  /** Whether every file of the work has to be looked at, as in a session that was opened again. */
  private isAllDue = true;
  /** Whether the open errors may have gone for a reason that no changed file shows, such as generated code. */
  private isInDoubt = false;
  private looking: { done: Promise<void>; isOverdue: boolean } | undefined;
  /** How long the latest looks took, the last one first. The first of all includes a server's start. */
  private durations: number[] = [];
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
    return !this.looking && this.changed.size === 0;
  }

  apply(event: SessionEvent): void {
    // The stored events of a session that is opened again come before this one, and must start no server.
    if (event.type === 'session') clearTimeout(this.timer);
    if (event.type === 'run-end' && this.changed.size > 0) this.lookSoon();
    if (event.type === 'edited' || (event.type === 'decision' && !event.write)) this.lookSoon();
    if (event.type !== 'change' || event.layer !== 'draft') return;
    const content = event.draft?.content;
    if (this.contents.has(event.path) && this.contents.get(event.path) === content) return;
    this.contents.set(event.path, content);
    this.changed.add(event.path);
    // In a run, the agent says when its calls are done.
    if (!isRunning(this.context.log.state) && (!event.followsWorkspace || this.errors.length > 0)) this.lookSoon();
  }

  /** The user's own edit can mend an error of the draft, or clash with the work. */
  noteUsersChange(path: string): void {
    if (this.context.draft.changeSet.all().length === 0) return;
    if (this.changed.size < MAX_ERRORS) this.changed.add(path);
    if (this.errors.length > 0) this.lookSoon();
  }

  noteCommand({ isInstall }: { isInstall: boolean }): void {
    this.isInDoubt ||= this.errors.length > 0;
    if (!isInstall) return;
    this.servers.restart();
    this.isAllDue = true;
  }

  /** Starts a look if one is due, and waits for it as long as an edit can. A slow server is not waited for at all. */
  async update(asking: Asking): Promise<void> {
    await this.begin(asking);
    const isSlow = this.durations.length > 1 && this.durations.slice(0, 2).every((ms) => ms > QUICK_MS);
    if (!isSlow) await this.wait(QUICK_MS, asking.signal);
  }

  /** Like `update`, but waits up to the time limit. Only the first wait for one look lasts that long. */
  async settle(asking: Asking, onWait?: () => void): Promise<void> {
    await this.begin(asking);
    if (!this.looking || this.looking.isOverdue) return;
    onWait?.();
    const { looking } = this;
    await this.wait(this.servers.timeoutMs, asking.signal);
    if (this.looking !== looking || asking.signal.aborted) return;
    looking.isOverdue = true;
    this.servers.warnOnce([l10n.t('The language server is still at work. Its errors show when it is done.')]);
  }

  async dispose(): Promise<void> {
    clearTimeout(this.timer);
    await this.servers.dispose();
    await this.looking?.done;
  }

  private async begin(asking: Asking): Promise<void> {
    if (!this.isDue) return;
    const groups = await this.servers.serversFor(this.dueFiles());
    for (const { server } of groups) await this.servers.mayRun(server, asking);
    if (groups.length > 0 || this.errors.length > 0) this.start();
    else this.takeDue();
  }

  private get isDue(): boolean {
    return this.changed.size > 0 || this.isInDoubt || this.isAllDue;
  }

  private dueFiles(): string[] {
    const { draft, taskWork } = this.context;
    const all = this.isAllDue ? [...draft.changeSet.all().map(({ path }) => path), ...taskWork.paths] : [];
    return [...new Set([...this.changed, ...all])];
  }

  private takeDue(): string[] {
    const files = this.dueFiles();
    this.changed.clear();
    this.isAllDue = false;
    this.isInDoubt = false;
    return files;
  }

  private lookSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.start(), SETTLE_MS).unref();
  }

  private start(): void {
    if (this.servers.signal.aborted) return;
    this.looking ??= {
      isOverdue: false,
      done: this.lookWhileDue()
        .catch((error: unknown) => this.servers.signal.aborted || this.servers.warnOnce([messageOf(error)]))
        // The log may take no more events, as when another window has the session.
        .catch(() => undefined)
        .then(() => (this.looking = undefined)),
    };
  }

  /** A look during which the draft changes may see half of an edit, so its result is dropped. */
  private async lookWhileDue(): Promise<void> {
    const files = new Set<string>();
    while (this.isDue) {
      for (const file of this.takeDue()) files.add(file);
      const startedAt = performance.now();
      const errors = await this.look([...files]);
      this.durations = [performance.now() - startedAt, ...this.durations.slice(0, 1)];
      if (!errors) this.isInDoubt = true;
      if (!errors || this.changed.size > 0) continue;
      files.clear();
      if (!isDeepStrictEqual(errors, this.errors)) this.context.log.record({ type: 'code-errors', errors });
    }
  }

  /** Undefined if a server was stopped meanwhile. A server that fails finds no errors. */
  private async look(changed: string[]): Promise<CodeError[] | undefined> {
    const { context, servers } = this;
    const broken = new Set(this.errors.map(({ path }) => path));
    const errors: CodeError[] = [];
    for (const { server, files } of await servers.serversFor(new Set([...changed, ...broken]))) {
      if (!(await servers.mayRun(server))) continue;
      const baseline = await this.baseline();
      if (baseline.size === 0) break;
      const own = { changed: files.filter((file) => changed.includes(file)), broken: files };
      try {
        const look = { server, ready: await servers.sync(servers.signal), baseline, ...own };
        errors.push(...(await findNewErrors(look, servers, context)));
      } catch (error) {
        if (error instanceof ServerEnded && !servers.signal.aborted) return undefined;
        if (!(error instanceof Refusal) || servers.signal.aborted) throw error;
      }
    }
    // Two servers of a monorepo can both reach one file.
    const distinct = new Map(errors.map((error) => [JSON.stringify(error), error]));
    return [...distinct.values()].slice(0, MAX_ERRORS);
  }

  /** The user's files without the pending hunks, and without what they have accepted of the latest task. */
  private async baseline(): Promise<Baseline> {
    const { taskWork, draft } = this.context;
    const snapshot = await draft.changeSet.snapshot();
    const { sharedPaths } = taskWork;
    const work = (await taskWork.within(snapshot, draft.changeSet)).changes;
    const changes = [...snapshot.changes, ...work.filter(({ path }) => !sharedPaths.includes(path))];
    return new Map(changes.map(({ path, base }) => [path, base]));
  }

  private async wait(ms: number, signal: AbortSignal): Promise<void> {
    if (!this.looking) return;
    const done = new AbortController();
    const timeUp = sleep(ms, undefined, { signal: AbortSignal.any([signal, done.signal]) }).catch(() => undefined);
    await Promise.race([this.looking.done, timeUp]);
    done.abort();
  }
}
