import goOnPrompt from '../../prompts/go-on.md';
import { sha256 } from '../base/hash.js';
import { hasImages } from '../model/images.js';
import { ModelError, type ModelRequest, type Reply, type ToolSpec } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import { tokensOfRequest } from '../model/tokens.js';
import type { Run } from '../protocol/run.js';
import type { ToolRegistry } from '../tools/tool.js';
import type { AgentLog } from './agent-log.js';
import { Compactor } from './compaction/compactor.js';
import { Summariser } from './compaction/summariser.js';
import type { Meter } from './meter.js';
import { partsOf, requestOf, type PromptPart } from './prompt/layers.js';
import type { PromptBuilder } from './prompt/prompt-builder.js';
import { replyPulse } from './reply-pulse.js';
import { SideRequests } from './side-requests.js';

interface Dependencies {
  log: AgentLog;
  router: ModelRouter;
  meter: Meter;
  promptBuilder: PromptBuilder;
  tools: ToolRegistry;
}

const MAX_OVERFLOWS = 5;

/** Turns an agent's history into requests to the model. */
export class Conversation {
  readonly compactor: Compactor;
  /** The estimated tokens of the largest request that was answered. */
  private largestAnswered = 0;

  constructor(private readonly deps: Dependencies) {
    const { log: events, router, meter, promptBuilder } = deps;
    const summariser = new Summariser({ router, sideRequests: new SideRequests(router, meter, events), events });
    const request = (): ModelRequest => this.request();
    const restate = (): void => promptBuilder.restate();
    this.compactor = new Compactor({ history: events.history, router, summariser, events, request, restate });
  }

  /** What the next request would hold, were it sent now. */
  async preview(): Promise<PromptPart[]> {
    const { briefing, notes } = await this.deps.promptBuilder.pending();
    const added = notes.map(({ text, layer }) => ({ layer, message: { role: 'user', text } as const }));
    return partsOf(briefing, this.toolSpecs, [...this.deps.log.history.entries, ...added]);
  }

  /**
   * Gets the model's next reply, compacting first if need be, and again if the server says so. What cannot be made
   * small enough goes to a model with a larger window, if there is one. If `signal` cuts the reply short, its
   * text is kept, its calls are dropped, and none is returned.
   */
  async ask(run: Run, signal: AbortSignal): Promise<Reply | undefined> {
    try {
      return await this.askWithinWindow(run, signal);
    } catch (error) {
      if (!(await this.compactAfterRefusal(error, run, signal))) throw error;
      return this.askWithinWindow(run, signal);
    }
  }

  /** No list has every server's words for an overflow, so the refusal of a request that has grown is worth one compaction. */
  private async compactAfterRefusal(error: unknown, run: Run, signal: AbortSignal): Promise<boolean> {
    const tokens = tokensOfRequest(this.request());
    const isUnexplained = error instanceof ModelError && error.fault === 'request' && error.response.status === 400;
    if (!isUnexplained || tokens <= this.largestAnswered) return false;
    try {
      return await this.compactor.compactIfFull(run, signal, tokens);
    } catch (failure) {
      // After a steer or a stop, the next request ends at once.
      if (signal.aborted) return true;
      if (failure instanceof ModelError) return false;
      throw failure;
    }
  }

  private async askWithinWindow(run: Run, signal: AbortSignal): Promise<Reply | undefined> {
    let overflow: ModelError | undefined;
    for (let overflows = 0; ; overflows++) {
      let isStuck = true;
      try {
        const isSmaller = await this.compactor.compactIfFull(run, signal);
        if (overflow && !isSmaller) throw overflow;
        isStuck = false;
        return await this.streamReply(run, signal);
      } catch (error) {
        if (signal.aborted) return undefined;
        if (!(error instanceof ModelError) || error.fault !== 'overflow') throw error;
        if (overflows === MAX_OVERFLOWS || (isStuck && !this.deps.router.preferLargerWindow())) {
          this.deps.router.forgetRefusals();
          throw error;
        }
        overflow = isStuck ? undefined : error;
      }
    }
  }

  private async streamReply(run: Run, signal: AbortSignal): Promise<Reply> {
    const { log, router, meter } = this.deps;
    const { history } = log;
    // Some servers refuse a conversation that ends with the model's own words, as one does after a stop.
    if (history.entries.at(-1)?.message.role === 'assistant') log.record({ type: 'note', text: goOnPrompt.trim() });
    const request = this.request();
    let streamed = { text: '', reasoning: '' };
    let pulse = replyPulse(log);
    const hear = (type: 'text' | 'reasoning') => (text: string) => {
      pulse('words');
      streamed[type] += text;
      log.show({ type, text });
    };

    const digest = sha256(request.system, JSON.stringify(request.tools), history.digest);
    const tokens = tokensOfRequest(request);
    const room = router.tokenLimitFor();
    const window = Number.isFinite(room) ? Math.round(room) : undefined;
    log.record({ type: 'request', turn: run.turns, digest, tokens, window });
    try {
      const reply = await router.complete(request, {
        signal,
        onText: hear('text'),
        onReasoning: hear('reasoning'),
        onCallText: () => pulse('call'),
        onCharge: (charge) => meter.count(run, charge, hasImages(request) ? undefined : tokens),
        onRetry(reason, delayMs, next, failure) {
          streamed = { text: '', reasoning: '' };
          pulse = replyPulse(log);
          log.record({ type: 'retry', reason, delayMs, next, failure });
        },
      });
      this.largestAnswered = Math.max(this.largestAnswered, tokens);
      const { text, calls, model, reasoning, usage, opaque } = reply;
      log.record({ type: 'reply', text, calls, model, reasoning, usage, opaque });
      if (reply.droppedImages) meter.warn({ kind: 'no-images', model });
      return reply;
    } catch (error) {
      log.record({
        type: 'reply',
        text: streamed.text,
        reasoning: streamed.reasoning || undefined,
        calls: [],
        cut: true,
      });
      throw error;
    }
  }

  private request(): ModelRequest {
    const { briefing, entries } = this.deps.log.history;
    return requestOf(briefing, this.toolSpecs, entries);
  }

  private get toolSpecs(): ToolSpec[] {
    return this.deps.tools.specs(this.deps.router.nextModel);
  }
}
