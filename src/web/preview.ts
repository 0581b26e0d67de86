import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { warn } from '../base/callbacks.js';
import type { PreviewOptions, PreviewState } from '../protocol/preview.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { devServerCommand } from './dev-command.js';
import { startDevServer } from './dev-server.js';
import { draftLoopback } from './draft-loopback.js';
import { findPage } from './find-page.js';
import { PreviewProxy } from './preview-proxy.js';

/** A command changes many files, and a user types in bursts. */
const SETTLE_MS = 150;
/** A server without hot reload often restarts when its files change. */
const RESTART_MS = 400;

/** Shows the user the draft's app, and keeps the replica in step with the draft meanwhile. */
export class Preview {
  private readonly lock = new Mutex();
  /** Aborts when the preview is closed. */
  private stopper = new AbortController();
  private served: { proxy: PreviewProxy; origin: string } | undefined;
  /** The id of the background process, if the preview started it. */
  private ownProcess: number | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly context: AgentContext,
    /** The page that the model's browser was on last. The preview opens there. */
    private readonly modelsUrl: () => string | undefined,
  ) {}

  open({ command, forwardedHost }: PreviewOptions): Promise<PreviewState | undefined> {
    const { signal } = this.stopper;
    return this.lock.runExclusive(async () => {
      signal.throwIfAborted();
      const url = await this.findOrStart(command, signal);
      if (!url) return undefined;
      if (!this.served) {
        const proxy = new PreviewProxy(draftLoopback(this.context.draft.commands), (path) => this.show(path));
        this.served = { proxy, origin: await proxy.listen() };
      }
      await this.context.draft.commands.workReplica?.takeTouched('preview');
      this.served.proxy.forwardedHost = forwardedHost ?? this.served.proxy.forwardedHost;
      const isSameServer = this.served.proxy.target === Number(url.port);
      this.served.proxy.target = Number(url.port);
      const seen = new URL(this.modelsUrl() ?? url);
      const { pathname, search } = seen.port === url.port ? seen : url;
      if (!isSameServer) this.show(pathname + search, { reloads: true });
      return this.state;
    });
  }

  close(): Promise<void> {
    this.stopper.abort();
    this.stopper = new AbortController();
    return this.lock.runExclusive(async () => {
      clearTimeout(this.timer);
      this.served?.proxy.close();
      this.served = undefined;
      if (this.state) this.context.log.show({ type: 'preview', preview: undefined });
      await this.stopOwnProcess();
    });
  }

  /** The draft, or one of the user's files under it, has changed. */
  followSoon(): void {
    if (!this.served) return;
    const { signal } = this.stopper;
    clearTimeout(this.timer);
    const onError = (error: unknown): void => (signal.aborted ? undefined : warn('preview', error));
    this.timer = setTimeout(() => void this.follow(signal).catch(onError), SETTLE_MS);
  }

  private get state(): PreviewState | undefined {
    return this.context.log.state.preview;
  }

  private async findOrStart(given: string | undefined, signal: AbortSignal): Promise<URL | undefined> {
    const { commands } = this.context.draft;
    if (commands.background.running > 0) await commands.sync(signal);
    const running = given === undefined ? await findPage(commands, signal) : undefined;
    const isOwn = commands.background.list().some(({ id }) => id === this.ownProcess);
    if (running && (running.isHtml || isOwn)) return running.url;
    const command = given ?? (await devServerCommand(this.context));
    if (command === undefined || (running && commands.background.list().some((one) => one.command === command)))
      return running?.url;
    await this.stopOwnProcess();
    const { id, url } = await startDevServer(command, this.context, signal);
    this.ownProcess = id;
    return url;
  }

  private async stopOwnProcess(): Promise<void> {
    const id = this.ownProcess;
    this.ownProcess = undefined;
    if (id !== undefined) await this.context.draft.commands.background.stop(id);
  }

  private async follow(signal: AbortSignal): Promise<void> {
    const { commands } = this.context.draft;
    if (commands.background.running === 0) return;
    const { replica } = await commands.sync(signal);
    const hasChanged = (await replica.takeTouched('preview')).length > 0;
    if (!hasChanged || this.served?.proxy.hasHotReload) return;
    await sleep(RESTART_MS, undefined, { signal });
    this.show(undefined, { reloads: true });
  }

  /** Without a path, the page stays the same. */
  private show(path: string | undefined, { reloads = false } = {}): void {
    const { served, state } = this;
    const url = path === undefined ? state?.url : served && served.origin + path;
    if (!served || url === undefined || (url === state?.url && !reloads)) return;
    this.context.log.show({ type: 'preview', preview: { url, version: (state?.version ?? 0) + Number(reloads) } });
  }
}
