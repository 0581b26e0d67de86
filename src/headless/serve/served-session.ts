import { EventEmitter, on } from 'node:events';
import { HTTPException } from 'hono/http-exception';
import { messageOf } from '../../base/errors.js';
import type { GoalResult } from '../../goal/runs.js';
import type { SessionEvent } from '../../protocol/events/events.js';
import type { RunResult } from '../../runtime/runner.js';
import type { AgentSession, SessionConfig } from '../../session/types.js';
import { holdSession, type HeldSession } from '../held-session.js';
import { outcomeOf } from '../outcome.js';
import { storedResult, storeResult, type Result } from './last-result.js';

export type ServedEvent = SessionEvent | Result;

/** The first of these ends the wait for a run's start. A question or a result can come before anything is stored. */
const BEGINNINGS: ServedEvent['type'][] = ['task', 'goal-start', 'queued', 'request', 'question', 'result'];

/** A session as the server's clients see it: with a result at the end of each piece of work. */
export class ServedSession {
  readonly feed = new EventEmitter<{ event: [ServedEvent]; end: [] }>().setMaxListeners(0);
  readonly session: AgentSession;
  result: Result | undefined;
  /** A client's request that has no result yet. It can take several runs. */
  private request: Promise<unknown> | undefined;

  static async open(config: SessionConfig, runId?: string): Promise<ServedSession> {
    return new ServedSession(
      await holdSession({ ...config, autoApprovePlans: 'one-step', questions: 'approvals' }, runId),
    );
  }

  private constructor(private readonly held: HeldSession) {
    this.session = held.session;
    this.result = storedResult(this.session);
    this.session.subscribe((event) => event.type === 'question-closed' || this.feed.emit('event', event));
  }

  get isBusy(): boolean {
    return this.request !== undefined;
  }

  /** Starts some work, whose end is told by a 'result' event. Resolves once the client's words are in the log. */
  async start(work: () => Promise<RunResult | GoalResult>): Promise<void> {
    const finished = this.alone(() => this.report(work()));
    void finished.then((result) => this.feed.emit('event', result));
    for await (const [{ type }] of on(this.feed, 'event') as AsyncIterable<[ServedEvent]>)
      if (BEGINNINGS.includes(type)) return;
  }

  /** Throws at once if other work is under way. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    if (this.request)
      throw new HTTPException(409, { message: 'This session is running. Steer it, or abort it first.' });
    const done = work().finally(() => (this.request = undefined));
    this.request = done.catch(() => undefined);
    return done;
  }

  async abort(): Promise<void> {
    await this.session.dispatch({ type: 'stop' });
    await this.request;
  }

  async close(): Promise<void> {
    await this.abort();
    await this.held.close();
    this.feed.emit('end');
  }

  private async report(work: Promise<RunResult | GoalResult>): Promise<Result> {
    this.result = undefined;
    this.result = await work
      .then(async (result): Promise<Result> => ({ type: 'result', ...(await outcomeOf(this.session, result)) }))
      .catch((error: unknown): Result => ({ type: 'result', status: 'failed', message: messageOf(error) }));
    storeResult(this.session, this.result);
    return this.result;
  }
}
