import { sha256 } from '../base/hash.js';
import { ModelError } from '../model/provider.js';
import type { ModelRouter } from '../model/router.js';
import { tokensOfRequest } from '../model/tokens.js';
import type { Events, ModelRole } from '../protocol/events/events.js';
import type { Run } from '../protocol/run.js';
import type { Meter } from './meter.js';

export interface SideRequest {
  role: Exclude<ModelRole, 'main'>;
  system: string;
  text: string;
  maxCharacters: number;
  /** Nobody waits for the answer, so the chat does not show a wait for the server. */
  isQuiet?: boolean | undefined;
}

/** Requests outside the conversation. They carry no tools, count towards the run's cost, and never fail it. */
export class SideRequests {
  constructor(
    private readonly router: ModelRouter,
    private readonly meter: Meter,
    private readonly events: Events,
  ) {}

  /** Empty if the model fails or says nothing. An answer that is too long is cut off, and its start is used. */
  async ask(
    { role, system, text, maxCharacters, isQuiet }: SideRequest,
    run: Run,
    signal = run.signal,
  ): Promise<string> {
    const request = { system, tools: [], messages: [{ role: 'user', text } as const] };
    const tooLong = new AbortController();
    let answer = '';
    this.events.record({ type: 'aside', role, digest: sha256(system, text) });
    try {
      ({ text: answer } = await this.router.complete(request, {
        role,
        signal: AbortSignal.any([signal, tooLong.signal]),
        onText: (piece) => (answer += piece).length > maxCharacters && tooLong.abort(),
        onRetry: (reason, delayMs, next, failure) => {
          answer = '';
          if (delayMs > 0 && !isQuiet) this.events.record({ type: 'retry', reason, delayMs, next, failure });
        },
        onCharge: (charge) => this.meter.count(run, charge, tokensOfRequest(request)),
      }));
    } catch (error) {
      signal.throwIfAborted();
      if (!tooLong.signal.aborted && !(error instanceof ModelError)) throw error;
      if (!tooLong.signal.aborted) return '';
    }
    return answer.trim().slice(0, maxCharacters).toWellFormed();
  }
}
