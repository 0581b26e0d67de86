import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../store/errors.js';
import { ModelError, type ModelProvider, type ModelRequest, type Reply, type StreamOptions } from './provider.js';

export type RoutingStrategy = 'ordered' | 'cost' | 'latency' | 'capability';

export interface RoutingOptions extends StreamOptions {
  /** The text streamed so far is void; another try starts after the delay. */
  onRetry(reason: string, delayMs: number): void;
}

export interface RoutedReply extends Reply {
  model: string;
  /** Undefined if the price or the usage is unknown. */
  costUsd?: number;
}

const BACKOFF_MS = [500, 2000];
const LONGEST_WAIT_MS = 60_000;

/** Chooses a provider for each request, falls over to the next one, and tries again after faults that may pass. */
export class ModelRouter {
  private readonly latencyMs = new Map<ModelProvider, number>();

  /** `budgetUsd` is for each run, and 0 means none. */
  constructor(
    readonly providers: ModelProvider[],
    readonly strategy: RoutingStrategy = 'ordered',
    readonly budgetUsd = 0,
  ) {
    if (providers.length === 0) throw new Refusal('A router needs at least one provider.');
  }

  async complete(request: ModelRequest, options: RoutingOptions): Promise<RoutedReply> {
    const queue = this.providers
      .toSorted((a, b) => this.rank(a) - this.rank(b))
      .map((provider) => ({ provider, tries: 0, delayMs: 0 }));
    let failure: ModelError | undefined;
    for (const { provider, tries, delayMs } of queue) {
      if (failure) {
        options.onRetry(failure.message, delayMs);
        await sleep(delayMs, undefined, { signal: options.signal });
      }
      try {
        return await this.ask(provider, request, options);
      } catch (error) {
        if (options.signal.aborted || !(error instanceof ModelError)) throw error;
        failure = error;
        const backoffMs = BACKOFF_MS[tries];
        if (!error.mayPass || backoffMs === undefined) continue;
        queue.push({
          provider,
          tries: tries + 1,
          delayMs: Math.min(error.response.retryAfterMs ?? backoffMs, LONGEST_WAIT_MS),
        });
      }
    }
    throw failure ?? new Refusal('The router has no provider.');
  }

  private async ask(provider: ModelProvider, request: ModelRequest, options: StreamOptions): Promise<RoutedReply> {
    const started = performance.now();
    const reply = await provider.complete(request, options);
    this.latencyMs.set(provider, performance.now() - started);
    const { price, model } = provider;
    const costUsd = price && reply.usage && (reply.usage.input * price.input + reply.usage.output * price.output) / 1e6;
    return { ...reply, model, costUsd };
  }

  /** Lower goes first. A provider not yet timed goes first, so that it gets timed. */
  private rank(provider: ModelProvider): number {
    switch (this.strategy) {
      case 'ordered':
        return 0;
      case 'cost':
        return provider.price ? provider.price.input + provider.price.output : Number.MAX_VALUE;
      case 'latency':
        return this.latencyMs.get(provider) ?? 0;
      case 'capability':
        return -(provider.contextWindow ?? 0);
    }
  }
}
