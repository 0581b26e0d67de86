import { Hono, type Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { HttpBindings } from '@hono/node-server';
import { streamSSE } from 'hono/streaming';
import * as z from 'zod';
import { evolutionSchema, verifyEvolution } from '../../agents/answers.js';
import { messageOf, Refusal } from '../../base/errors.js';
import { StaleHunkError } from '../../draft/review/change-manager.js';
import { isRunning } from '../../protocol/state/state.js';
import { SessionCatalog } from '../../session/catalog.js';
import type { AgentSession } from '../../session/types.js';
import type { SomeAnswerThresholds } from '../../verify/answer-verdict.js';
import { hunkIdsIn, requireNoWarning, undoLatest } from '../decisions.js';
import { runTask } from '../run-task.js';
import { streamEvents } from './event-stream.js';
import { middleware, type MiddlewareOptions } from './middleware.js';
import type { ServedSession } from './served-session.js';
import type { Sessions } from './sessions.js';

const text = z.string().trim().min(1);
const mode = z.enum(['quick', 'normal']).optional();
const maxAttempts = z.int().min(0).optional();
const hunks = z.array(z.string()).optional();
const flag = z.boolean().optional();

export function routes(sessions: Sessions, options: MiddlewareOptions): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  const { cwd, router } = sessions.config;
  app.use(...middleware(options));

  /** A POST to a session. A POST whose `act` gives nothing is answered with the session's state. */
  const post = <Shape extends z.ZodRawShape>(
    route: string,
    shape: Shape,
    act: (served: ServedSession, body: z.output<z.ZodObject<Shape>>) => unknown,
    status: 200 | 202 = 200,
  ): void => {
    app.post(`/sessions/:id/${route}`, async (c) => {
      const body = await bodyOf(c, shape);
      const served = await sessions.get(c.req.param('id'));
      return c.json((await act(served, body)) ?? stateOf(served), status);
    });
  };

  app.get('/sessions', async (c) => {
    const stored = await new SessionCatalog({ cwd }).list();
    return c.json(stored.map(({ runId, title, updatedAt, undecided }) => ({ runId, title, updatedAt, undecided })));
  });
  app.post('/sessions', async (c) => {
    await bodyOf(c, {});
    return c.json(stateOf(await sessions.get()), 201);
  });
  app.get('/sessions/:id', async (c) => c.json(stateOf(await sessions.get(c.req.param('id')))));
  app.delete('/sessions/:id', (c) => sessions.close(c.req.param('id')).then(() => c.body(null, 204)));
  app.get('/sessions/:id/events', async (c) => {
    const served = await sessions.get(c.req.param('id'));
    const after = c.req.header('last-event-id') || '0';
    if (!/^\d+$/.test(after) || Number(after) > served.session.state.lastSeq)
      throw new HTTPException(400, {
        message: `Last-Event-ID must be a number from 0 to ${served.session.state.lastSeq}.`,
      });
    return streamSSE(c, (stream) => streamEvents(served, Number(after), stream));
  });

  post(
    'tasks',
    { task: text, mode, check: text.optional() },
    (served, { task, ...more }) => served.start(() => runTask(requeued(served), task, more)),
    202,
  );
  post(
    'goals',
    { text, command: text.optional(), maxAttempts },
    (served, { text: words, ...more }) =>
      served.start(() => requeued(served).dispatch({ type: 'goal', text: words, ...more })),
    202,
  );
  post(
    'resume',
    { message: text.optional(), maxAttempts },
    (served, { message, ...more }) =>
      served.start(() => served.session.dispatch({ type: 'resume', text: message, ...more })),
    202,
  );
  post(
    'steer',
    { message: text, focus: text.optional() },
    (served, { message, focus }) => running(served).dispatch({ type: 'steer', text: message, focus }),
    202,
  );
  post(
    'follow-up',
    { message: text },
    (served, { message }) => running(served).dispatch({ type: 'follow-up', text: message }),
    202,
  );
  post('abort', {}, (served) => served.abort());
  post(
    'approve',
    { id: text, answer: z.enum(['once', 'session', 'always', 'no']).optional(), text: text.optional() },
    ({ session }, { id, answer = 'no', text: words }) => {
      const isInWords = words !== undefined && (answer === 'no' || session.state.question?.kind === 'ask');
      if (!session.dispatch({ type: 'answer', id, answer: isInWords ? { text: words } : answer }))
        throw new HTTPException(409, { message: 'That question is not open.' });
    },
  );

  app.get('/sessions/:id/changes', async (c) => {
    const { session } = await sessions.get(c.req.param('id'));
    return c.json({
      files: await session.changes.list(),
      verdict: await session.lastVerdict(),
      flags: session.flags(),
    });
  });
  app.get('/sessions/:id/patch', async (c) => {
    const { session } = await sessions.get(c.req.param('id'));
    return c.body(new Uint8Array(await session.changes.patch()), 200, {
      'content-type': 'text/x-diff',
      'x-content-type-options': 'nosniff',
    });
  });
  post('accept', { hunks, overwrite: flag, flagged: flag }, async ({ session }, body) => {
    // The ids are fixed first, because a running agent can add hunks after the warnings were checked.
    const ids = body.hunks ?? hunkIdsIn(await session.changes.list());
    if (!body.flagged) requireNoWarning(session, ids, 'Send "flagged": true to take them.');
    return session.changes.accept(ids, { overwrite: body.overwrite });
  });
  post('reject', { hunks, comment: text.optional() }, ({ session }, body) =>
    session.changes.reject(body.hunks, { comment: body.comment }),
  );
  post('undo', {}, ({ session }) => undoLatest(session));
  post('verify', { command: text, hunks }, (served, body) =>
    served.alone(() => served.session.dispatch({ type: 'verify', ...body })),
  );

  app.post('/answers/verify', async (c) => {
    const thresholds = z.custom<SomeAnswerThresholds>((value) => z.looseObject({}).safeParse(value).success).optional();
    const body = await bodyOf(c, { ...evolutionSchema.shape, thresholds, asksModel: flag });
    const { asksModel = true, thresholds: table, ...evolution } = body;
    const grading = { router: asksModel ? router : undefined, thresholds: table, signal: c.req.raw.signal };
    return c.json(await verifyEvolution(evolution, grading));
  });

  app.notFound((c) => c.json({ error: 'There is no such route.' }, 404));
  app.onError((error, c) => {
    const status = error instanceof StaleHunkError ? 409 : error instanceof Refusal ? 422 : 500;
    return c.json({ error: error.message }, error instanceof HTTPException ? error.status : status);
  });
  return app;
}

function stateOf({ session: { runId, state }, isBusy, result }: ServedSession): object {
  const { question, queue, lastSeq } = state;
  const waiting = [...queue.unreported, ...queue.waiting].map(({ kind, message }) => ({ kind, message }));
  return { runId, isRunning: isBusy, question, result, waiting, lastEventId: lastSeq };
}

function running({ session }: ServedSession): AgentSession {
  if (isRunning(session.state)) return session;
  throw new HTTPException(409, { message: 'This session is not running. Start a task, or resume it.' });
}

function requeued({ session }: ServedSession): AgentSession {
  session.dispatch({ type: 'requeue' });
  return session;
}

/** An empty body is an empty object. Unknown fields are errors, since a misspelt `hunks` would mean all hunks. */
async function bodyOf<Shape extends z.ZodRawShape>(c: Context, shape: Shape): Promise<z.output<z.ZodObject<Shape>>> {
  const given = await c.req.text();
  try {
    return z.strictObject(shape).parse(JSON.parse(given || '{}'));
  } catch (error) {
    throw new HTTPException(400, {
      message: error instanceof z.ZodError ? z.prettifyError(error) : `The body is not JSON: ${messageOf(error)}`,
    });
  }
}
