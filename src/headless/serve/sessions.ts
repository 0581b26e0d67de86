import { Mutex } from 'async-mutex';
import { HTTPException } from 'hono/http-exception';
import type { SessionConfig } from '../../session/types.js';
import { Home } from '../../store/home.js';
import { ServedSession } from './served-session.js';

const MAX_OPEN = 32;

/** The open sessions of one workspace. A stored session is opened on demand, so clients survive a restart. */
export class Sessions {
  /** The most recently used session comes last. */
  private readonly open = new Map<string, ServedSession>();
  private readonly lock = new Mutex();

  constructor(readonly config: SessionConfig) {}

  /** Without an id, this creates a session. */
  get(runId?: string): Promise<ServedSession> {
    return this.lock.runExclusive(async () => {
      const served = this.open.get(runId ?? '') ?? (await this.load(runId));
      this.open.delete(served.session.runId);
      this.open.set(served.session.runId, served);
      return served;
    });
  }

  /** Stops a session, and keeps its stored data. */
  close(runId: string): Promise<void> {
    return this.lock.runExclusive(() => this.end(runId));
  }

  async closeAll(): Promise<void> {
    await this.lock.runExclusive(() => Promise.all([...this.open.keys()].map((runId) => this.end(runId))));
  }

  private async load(runId: string | undefined): Promise<ServedSession> {
    if (runId !== undefined && !new Home(this.config.cwd).runIds.includes(runId))
      throw new HTTPException(404, { message: 'There is no such session.' });
    if (this.open.size >= MAX_OPEN) {
      const [unused] =
        [...this.open].find(([, { isBusy, feed }]) => !isBusy && feed.listenerCount('event') === 0) ?? [];
      if (unused === undefined) throw new HTTPException(503, { message: `${MAX_OPEN} sessions are in use.` });
      await this.end(unused);
    }
    return ServedSession.open(this.config, runId);
  }

  private async end(runId: string): Promise<void> {
    await this.open.get(runId)?.close();
    this.open.delete(runId);
  }
}
