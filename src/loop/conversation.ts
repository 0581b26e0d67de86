import goOnPrompt from '../../prompts/go-on.md';
import { sha256 } from '../base/hash.js';
import { hasImages } from '../model/images.js';
import { ModelError, type ModelRequest, type Reply } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import { tokensOfRequest } from '../model/tokens.js';
import type { Events } from '../protocol/events/events.js';
import type { Compactor } from './compaction/compactor.js';
import type { History } from './history.js';
import type { Meter } from './meter.js';
import type { Run } from './run.js';

export interface ConversationParts {
  request: () => ModelRequest;
  history: History;
  router: ModelRouter;
  compactor: Compactor;
  meter: Meter;
  events: Events;
}

const MAX_OVERFLOWS = 5;

/**
 * Gets the model's next reply, compacting first if need be, and again if the server says so. What cannot be made
 * small enough goes to a model with a larger window, if there is one. If `signal` cuts the reply short, its
 * text is kept, its calls are dropped, and none is returned.
 */
export async function askModel(parts: ConversationParts, run: Run, signal: AbortSignal): Promise<Reply | undefined> {
  let overflow: ModelError | undefined;
  for (let overflows = 0; ; overflows++) {
    let isStuck = true;
    try {
      const isSmaller = await parts.compactor.compactIfFull(run, signal);
      if (overflow && !isSmaller) throw overflow;
      isStuck = false;
      return await streamReply(parts, run, signal);
    } catch (error) {
      if (signal.aborted) return undefined;
      if (!(error instanceof ModelError) || error.fault !== 'overflow') throw error;
      if (overflows === MAX_OVERFLOWS || (isStuck && !parts.router.preferLargerWindow())) {
        parts.router.forgetRefusals();
        throw error;
      }
      overflow = isStuck ? undefined : error;
    }
  }
}

async function streamReply(parts: ConversationParts, run: Run, signal: AbortSignal): Promise<Reply> {
  const { history, router, meter, events } = parts;
  // Some servers refuse a conversation that ends with the model's own words, as one does after a stop.
  if (history.entries.at(-1)?.message.role === 'assistant') events.record({ type: 'note', text: goOnPrompt.trim() });
  const request = parts.request();
  let streamed = { text: '', reasoning: '' };
  const hear = (type: 'text' | 'reasoning') => (text: string) => {
    streamed[type] += text;
    events.show({ type, text });
  };

  const digest = sha256(request.system, JSON.stringify(request.tools), history.digest);
  const [tokens, room] = [tokensOfRequest(request), router.roomFor()];
  const window = Number.isFinite(room) ? Math.round(room) : undefined;
  events.record({ type: 'request', turn: run.turns, digest, tokens, window });
  try {
    const reply = await router.complete(request, {
      signal,
      onText: hear('text'),
      onReasoning: hear('reasoning'),
      onCharge: (charge) => meter.count(run, charge, hasImages(request) ? undefined : tokens),
      onRetry(reason, delayMs, next) {
        streamed = { text: '', reasoning: '' };
        events.record({ type: 'retry', reason, delayMs, next });
      },
    });
    const { text, calls, model, reasoning, usage, opaque } = reply;
    events.record({ type: 'reply', text, calls, model, reasoning, usage, opaque });
    if (reply.isBlind) meter.warn({ kind: 'no-images', model });
    return reply;
  } catch (error) {
    events.record({
      type: 'reply',
      text: streamed.text,
      reasoning: streamed.reasoning || undefined,
      calls: [],
      cut: true,
    });
    throw error;
  }
}
