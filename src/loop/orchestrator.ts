import type { ToolSpec } from '../model/provider.js';
import type { ModelRouter, RoutedReply } from '../model/router.js';
import type { Events } from '../store/events.js';
import { sha256 } from '../store/hash.js';
import type { ToolPipeline } from '../tools/pipeline.js';
import type { History } from './history.js';
import type { Inbox } from './inbox.js';
import type { News } from './news.js';
import { limitReached, type Ending, type Run } from './run.js';

export interface OrchestratorParts {
  system: string;
  tools: ToolSpec[];
  history: History;
  inbox: Inbox;
  news: News;
  router: ModelRouter;
  pipeline: ToolPipeline;
  events: Events;
  maxTurns: number;
}

/** Lets the model work until it has nothing more to do and no steer waits. Throws if the model cannot be had. */
export async function orchestrate(parts: OrchestratorParts, run: Run): Promise<Ending> {
  const { inbox, news, router, pipeline, events, maxTurns } = parts;
  const isSteered = (): Promise<boolean> => inbox.hasSteer();
  for (;;) {
    if (run.signal.aborted) return { status: 'aborted' };
    const pause = limitReached(run, maxTurns, router.budgetUsd);
    if (pause) return pause;

    news.deliver(events);
    await inbox.deliverSteers(++run.turns);
    const reply = await inbox.untilSteered((steered) =>
      askModel(parts, run.turns, AbortSignal.any([run.signal, steered])),
    );
    if (!reply) continue;
    run.answer = reply.text;
    run.costUsd += reply.costUsd ?? 0;
    if (reply.calls.length === 0 && !(await isSteered())) return { status: 'done' };

    for (const call of reply.calls) {
      await pipeline.run(call, { signal: run.signal, isSteered });
      run.toolCalls++;
    }
  }
}

/** Streams and logs one reply. If `signal` cuts it short, its text is kept, its calls are dropped, and none is returned. */
async function askModel(parts: OrchestratorParts, turn: number, signal: AbortSignal): Promise<RoutedReply | undefined> {
  const { system, tools, history, router, events } = parts;
  let streamed = '';
  const onText = (text: string): void => {
    streamed += text;
    events.show({ type: 'text', text });
  };
  const onRetry = (reason: string, delayMs: number): void => {
    streamed = '';
    events.record({ type: 'retry', reason, delayMs });
  };

  events.record({ type: 'request', turn, digest: sha256(system, JSON.stringify(tools), history.digest) });
  try {
    const reply = await router.complete(
      { system, tools, messages: [...history.messages] },
      { signal, onText, onRetry },
    );
    const { text, calls, model, usage, opaque } = reply;
    events.record({ type: 'reply', text, calls, model, usage, opaque });
    return reply;
  } catch (error) {
    events.record({ type: 'reply', text: streamed, calls: [], cut: true });
    if (signal.aborted) return undefined;
    throw error;
  }
}
