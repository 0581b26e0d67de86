import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { Charge, ModelRole } from '../protocol/events/events.js';
import { costAt } from './catalog.js';
import { hasImages, refusesImages, withoutImages } from './images.js';
import { ModelError, type ModelProvider, type ModelRequest, type Reply, type StreamOptions } from './provider.js';
import { tokensIn, tokensOfMessage, tokensOfRequest } from './tokens.js';
import { TrackRecord } from './track-record.js';

export const STRATEGIES = ['ordered', 'cost', 'latency', 'capability'] as const;
export type RoutingStrategy = (typeof STRATEGIES)[number];

/** Models that go before the main ones for a side job, and those that only compete with them. */
export type RoleModels = Partial<Record<Exclude<ModelRole, 'main'> | 'rival', ModelProvider[]>>;

export interface RoutingOptions extends StreamOptions {
  /** Default: 'main'. For any other, each provider gets one try. */
  role?: ModelRole;
  /** What was streamed so far is void. Another try starts after the delay, with the model `next` if that is given. */
  onRetry(reason: string, delayMs: number, next?: string): void;
  /** Told of each request that may cost something, also one that broke off or was cancelled. */
  onCharge?(charge: Charge): void;
}

export interface RoutedReply extends Reply {
  model: string;
  /** The request's images were left out, since the model takes none. */
  isBlind?: true;
}

interface Try {
  provider: ModelProvider;
  failures: number;
  notBefore: number;
}

const BACKOFF_MS = { unreachable: [500, 2000], server: [500, 2000, 5000] };
/** Sessions that were refused together should not come back together. */
const JITTER = 0.2;
const LONGEST_WAIT_MS = 120_000;
const UNKNOWN_MERIT = 0.5;

/** Chooses a provider for each request, falls over to the next one, and tries again after faults that may pass. */
export class ModelRouter {
  providers: ModelProvider[] = [];
  strategy: RoutingStrategy = 'ordered';
  budgetUsd = 0;
  /** How well each model has done, from 0 to 1, by its name. Sessions keep it up to date for `capability`. */
  merits: ReadonlyMap<string, number> = new Map();
  private roles: RoleModels = {};
  private readonly records = new WeakMap<ModelProvider, TrackRecord>();
  private readonly blind = new WeakSet<ModelProvider>();

  /** `budgetUsd` is for each run, and 0 means none. */
  constructor(providers: ModelProvider[], strategy?: RoutingStrategy, budgetUsd?: number, roles?: RoleModels) {
    this.configure(providers, strategy, budgetUsd, roles);
  }

  /** Applies from the next request, in the middle of a conversation too. */
  configure(
    providers: ModelProvider[],
    strategy: RoutingStrategy = 'ordered',
    budgetUsd = 0,
    roles: RoleModels = {},
  ): void {
    if (providers.length === 0) throw new Refusal('A router needs at least one provider.');
    if (!STRATEGIES.includes(strategy))
      throw new Refusal(`"${strategy}" is not one of the strategies: ${STRATEGIES.join(', ')}.`);
    if (!(budgetUsd >= 0))
      throw new Refusal(`A budget is a number of US dollars, or 0 for none, and not ${budgetUsd}.`);
    this.providers = providers;
    this.strategy = strategy;
    this.budgetUsd = budgetUsd;
    this.roles = roles;
  }

  /** The models that can be compared, the next main one first. */
  get contestants(): ModelProvider[] {
    return [...new Set([...this.lineUp('main'), ...(this.roles.rival ?? [])])];
  }

  find(model: string): ModelProvider | undefined {
    return [...this.contestants, ...Object.values(this.roles).flat()].find((provider) => provider.model === model);
  }

  /** A router on which other models do the work, or do it for less. Side jobs stay with the models that they have here. */
  with(changes: Partial<Pick<ModelRouter, 'providers' | 'budgetUsd'>>): ModelRouter {
    const { providers = this.providers, budgetUsd = this.budgetUsd } = changes;
    const roles = { ...this.roles, review: this.lineUp('review') };
    const router = new ModelRouter(providers, this.strategy, budgetUsd, roles);
    router.merits = this.merits;
    return router;
  }

  /** The API keys of all its models. One that cannot be had fails its own request, and not this. */
  async keys(): Promise<string[]> {
    const all = [...this.providers, ...Object.values(this.roles).flat()];
    const keys = await Promise.all(all.map(async (provider) => provider.key?.().catch(() => undefined)));
    return keys.filter((key) => key !== undefined);
  }

  /** For a moment at which a run has to wait anyway. */
  prepare(): void {
    this.lineUp('main')[0]?.prepare?.();
  }

  /** The estimated tokens that fit in the window of the model that is next for a role. Infinite if that is unknown. */
  roomFor(role: ModelRole = 'main'): number {
    const [first] = this.lineUp(role);
    return first ? this.recordOf(first).room : Infinity;
  }

  /** For when the user is told of an overflow, and may give a server a larger window before trying again. */
  forgetRefusals(): void {
    for (const provider of this.providers) this.recordOf(provider).forgetRefusal();
  }

  /** Rests the models whose window is no larger than the next one's. False if that would leave none. */
  preferLargerWindow(): boolean {
    const room = this.roomFor();
    const small = this.providers.map((provider) => this.recordOf(provider)).filter((record) => record.room <= room);
    if (small.length === this.providers.length) return false;
    for (const record of small) record.failed();
    return true;
  }

  /**
   * An overflow asks the caller to send less, by `roomFor`. The first choice's is thrown at once. A fallback's is thrown
   * only when no other model is left to try, since a moment's fault should not cost the conversation its past.
   */
  async complete(request: ModelRequest, options: RoutingOptions): Promise<RoutedReply> {
    const { role = 'main', signal } = options;
    const queue = this.lineUp(role).map((provider): Try => ({ provider, failures: 0, notBefore: 0 }));
    const failures = new Map<ModelProvider, ModelError>();
    let last: { provider: ModelProvider; error: ModelError } | undefined;
    for (let next = queue.shift(); next; next = queue.shift()) {
      const { provider } = next;
      if (last && role === 'main' && tokensOfRequest(request) > this.recordOf(provider).room) {
        const message = l10n.t('The conversation is too long for {0}.', provider.model);
        failures.set(provider, new ModelError('overflow', message));
        continue;
      }
      if (last) {
        const delayMs = Math.max(0, Math.ceil(next.notBefore - performance.now()));
        options.onRetry(last.error.message, delayMs, provider === last.provider ? undefined : provider.model);
        await sleep(delayMs, undefined, { signal });
      }
      try {
        return await this.askWithImages(provider, request, options);
      } catch (error) {
        if (signal.aborted || !(error instanceof ModelError) || (error.fault === 'overflow' && !last)) throw error;
        if (role === 'main' && error.fault !== 'overflow') this.recordOf(provider).failed();
        last = { provider, error };
        failures.set(provider, error);
        const delayMs = role === 'main' ? delayAfter(error, next.failures) : Infinity;
        if (delayMs <= LONGEST_WAIT_MS)
          queue.push({ provider, failures: next.failures + 1, notBefore: performance.now() + delayMs });
        queue.sort((a, b) => a.notBefore - b.notBefore);
      }
    }
    const [tooSmall] = [...failures].find(([, { fault }]) => fault === 'overflow') ?? [];
    if (tooSmall) this.recordOf(tooSmall).wake();
    throw combined([...failures.values()], tooSmall && failures.get(tooSmall));
  }

  /** An image stays in the conversation, so a model that refuses it could else never be asked again. */
  private async askWithImages(
    provider: ModelProvider,
    request: ModelRequest,
    options: RoutingOptions,
  ): Promise<RoutedReply> {
    if (!hasImages(request)) return this.ask(provider, request, options);
    try {
      if (!this.blind.has(provider)) return await this.ask(provider, request, options);
    } catch (error) {
      if (!refusesImages(error)) throw error;
    }
    const reply = await this.ask(provider, withoutImages(request), options);
    this.blind.add(provider);
    return { ...reply, isBlind: true };
  }

  private async ask(provider: ModelProvider, request: ModelRequest, options: RoutingOptions): Promise<RoutedReply> {
    const { model, price } = provider;
    const { role = 'main', signal } = options;
    signal.throwIfAborted();
    const record = this.recordOf(provider);
    const input = tokensOfRequest(request);
    const startedAt = performance.now();
    let streamed = '';
    let firstTokenAt: number | undefined;
    const hear = (text: string): string => {
      firstTokenAt ??= performance.now();
      streamed += text;
      return text;
    };
    const charge = (reply?: Reply): number | undefined => {
      const usage = reply?.usage ?? { input, output: Math.max(tokensIn(streamed), reply ? tokensOfMessage(reply) : 0) };
      const costUsd = reply?.costUsd ?? (price && costAt(price, usage));
      const latencyMs = reply && Math.round((firstTokenAt ?? performance.now()) - startedAt);
      options.onCharge?.({ role, model, usage, costUsd, latencyMs, isEstimate: reply?.usage ? undefined : true });
      return costUsd;
    };

    let reply: Reply;
    try {
      reply = await provider.complete(request, {
        signal,
        onText: (text) => options.onText(hear(text)),
        onCallText: hear,
        onReasoning: (text) => {
          hear(text);
          options.onReasoning?.(text);
        },
      });
    } catch (error) {
      if (streamed || signal.aborted) charge();
      if (error instanceof ModelError && error.fault === 'overflow')
        record.overflowed(input, error.response.contextWindow);
      throw error;
    }
    record.answered((firstTokenAt ?? performance.now()) - startedAt, input, reply.usage?.input);
    return { ...reply, model, costUsd: charge(reply) };
  }

  private lineUp(role: ModelRole): ModelProvider[] {
    const isResting = (provider: ModelProvider): number => Number(this.recordOf(provider).isResting);
    const ranked = this.providers.toSorted(
      (a, b) => isResting(a) - isResting(b) || this.rank(a) - this.rank(b) || this.tieBreak(a, b),
    );
    return [...new Set([...((role !== 'main' && this.roles[role]) || []), ...ranked])];
  }

  /** Lower goes first. A provider not yet timed goes first, so that it gets timed. */
  private rank(provider: ModelProvider): number {
    switch (this.strategy) {
      case 'ordered':
        return 0;
      case 'cost':
        return provider.price ? provider.price.input + provider.price.output : Number.MAX_VALUE;
      case 'latency':
        return this.recordOf(provider).latencyMs ?? 0;
      case 'capability':
        return -(this.merits.get(provider.model) ?? UNKNOWN_MERIT);
    }
  }

  private tieBreak(a: ModelProvider, b: ModelProvider): number {
    return this.strategy === 'capability' ? (b.contextWindow ?? 0) - (a.contextWindow ?? 0) : 0;
  }

  private recordOf(provider: ModelProvider): TrackRecord {
    const record = this.records.get(provider) ?? new TrackRecord(provider);
    this.records.set(provider, record);
    return record;
  }
}

/** Infinite if another try is of no use. */
function delayAfter({ fault, response }: ModelError, failures: number): number {
  const backoffMs = fault === 'unreachable' || fault === 'server' ? BACKOFF_MS[fault][failures] : undefined;
  return backoffMs === undefined ? Infinity : (response.retryAfterMs ?? backoffMs * (1 + JITTER * Math.random()));
}

/** One fault decides the remedy, and the message names them all. */
function combined(errors: ModelError[], deciding = errors[0]): ModelError {
  const { fault = 'not-found', response = {} } = deciding ?? {};
  const wait = response.retryAfterMs ?? 0;
  const advice = wait > LONGEST_WAIT_MS ? [l10n.t('It asks for a wait of {0} minutes.', Math.ceil(wait / 60_000))] : [];
  return new ModelError(fault, [...errors.map(({ message }) => message), ...advice].join('\n'), response);
}
