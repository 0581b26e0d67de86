import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { HTTPException } from 'hono/http-exception';
import { messageOf } from '../../base/errors.js';
import type { TrustRequest } from '../../guard/trust.js';
import type { LoggedEvent, SessionEvent } from '../../protocol/events/events.js';
import type { AgentSession, GoalResult, RunResult, SessionConfig } from '../../session/types.js';
import type { Approval, ApprovalRequest } from '../../tools/approvals.js';
import { holdSession, type HeldSession } from '../held-session.js';
import { outcomeOf } from '../outcome.js';
import { Thread } from '../thread.js';
import { storedResult, storeResult, type Result } from './last-result.js';

type Asked = ApprovalRequest | ({ kind: 'trust' } & TrustRequest) | { kind: 'ask'; text: string; options?: string[] };
export type Question = { type: 'question'; id: string } & Asked;
export type ServedEvent = SessionEvent | Question | Result;

export interface Answer {
  answer?: 'once' | 'session' | 'always' | 'no' | undefined;
  /** The answer to an 'ask'. To anything else, it is a no with a comment. */
  text?: string | undefined;
}

/** The first of these ends the wait for a run's start. A question or a result can come before anything is stored. */
const BEGINNINGS: ServedEvent['type'][] = ['task', 'goal-start', 'queued', 'request', 'question', 'result'];

/** A session with all that its clients may have missed: its events, the open question and the latest result. */
export class ServedSession {
  readonly events: LoggedEvent[] = [];
  readonly thread = new Thread();
  readonly feed = new EventEmitter<{ event: [ServedEvent]; end: [] }>().setMaxListeners(0);
  result: Result | undefined;
  private held!: HeldSession;
  private pending: { question: Question; resolve: (answer: Answer) => void } | undefined;
  private work: Promise<unknown> | undefined;

  static async open(config: SessionConfig, runId?: string): Promise<ServedSession> {
    const served = new ServedSession();
    served.held = await holdSession({ ...config, ...served.callbacks() }, runId);
    served.result = storedResult(served.session.getEventLog().path, served.events);
    return served;
  }

  get session(): AgentSession {
    return this.held.session;
  }

  get question(): Question | undefined {
    return this.pending?.question;
  }

  get isRunning(): boolean {
    return this.work !== undefined;
  }

  /** Starts a run, whose end is told by a 'result' event. Resolves once the client's words are in the log. */
  async start(run: () => Promise<RunResult | GoalResult>): Promise<void> {
    this.requireIdle();
    this.thread.waiting.queueAgain(this.session);
    const begun = new Promise<void>((resolve) => {
      const hear = ({ type }: ServedEvent): void => {
        if (!BEGINNINGS.includes(type)) return;
        this.feed.off('event', hear);
        resolve();
      };
      this.feed.on('event', hear);
    });
    const finished = this.alone(async () => {
      this.result = undefined;
      const failure = (error: unknown): Result => ({ type: 'result', status: 'failed', message: messageOf(error) });
      this.result = await run()
        .then(async (result): Promise<Result> => ({ type: 'result', ...(await outcomeOf(this.session, result)) }))
        .catch(failure);
      storeResult(this.session.getEventLog().path, this.events, this.result);
      return this.result;
    });
    void finished.then((result) => this.feed.emit('event', result));
    await begun;
  }

  /** Throws at once if a run is under way. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    this.requireIdle();
    const done = work().finally(() => (this.work = this.pending = undefined));
    this.work = done.catch(() => undefined);
    return done;
  }

  answer(id: string, answer: Answer): void {
    const { pending } = this;
    if (pending?.question.id !== id) throw new HTTPException(409, { message: 'That question is not open.' });
    this.pending = undefined;
    pending.resolve(answer);
  }

  async abort(): Promise<void> {
    this.session.abort();
    await this.work;
  }

  async close(): Promise<void> {
    await this.abort();
    await this.held.close();
    this.feed.emit('end');
  }

  private requireIdle(): void {
    if (this.work) throw new HTTPException(409, { message: 'This session is running. Steer it, or abort it first.' });
  }

  private callbacks(): Partial<SessionConfig> {
    const approve = async (request: ApprovalRequest): Promise<Approval> => {
      const { answer = 'no', text } = await this.put(request);
      if (answer === 'no') return text ? { feedback: text } : false;
      return answer === 'once' || answer;
    };
    return {
      autoApprovePlans: 'one-step',
      approve,
      approveHandoff: approve,
      trust: async (request) => ((await this.put({ kind: 'trust', ...request })).answer ?? 'no') !== 'no',
      ask: async (question) => (await this.put({ kind: 'ask', ...question })).text ?? '',
      onEvent: (event) => {
        if ('seq' in event) this.events.push(event);
        this.thread.apply(event);
        this.feed.emit('event', event);
      },
    };
  }

  private put(asked: Asked): Promise<Answer> {
    return new Promise((resolve) => {
      this.pending = { question: { type: 'question', id: randomUUID(), ...asked }, resolve };
      this.feed.emit('event', this.pending.question);
    });
  }
}
