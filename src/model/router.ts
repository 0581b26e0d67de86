import { setTimeout as sleep } from 'node:timers/promises';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { Image } from '../protocol/events/attachments.js';
import type { Charge, ModelRole } from '../protocol/events/events.js';
import type { RequestFailure } from '../protocol/events/request-failure.js';
import { costAt } from './catalog.js';
import { imagesIn, refusesImages, withoutImages } from './images.js';
import { ProviderStats } from './provider-stats.js';
import { ModelError, type ModelProvider, type ModelRequest, type Reply, type StreamOptions } from './provider.js';
import { failureOf, LONGEST_WAIT_MS, Retries } from './retries.js';
import { tokensIn, tokensOfMessage, tokensOfRequest } from './tokens.js';

export const STRATEGIES = ['ordered', 'cost', 'latency', 'capability'] as const;
export type RoutingStrategy = (typeof STRATEGIES)[number];

/** Models that are tried before the main ones for a side request, and models that are only compared with them. */
export type RoleModels = Partial<Record<Exclude<ModelRole, 'main'> | 'rival', ModelProvider[]>>;

export interface RoutingOptions extends StreamOptions {
  /** Default: 'main'. For any other role, a provider is asked again only after a wait that it names. */
  role?: ModelRole;
  /** Discard what was streamed so far. Another try starts after the delay, with the model `next` if that is given. */
  onRetry(reason: string, delayMs: number, next: string | undefined, failure: RequestFailure): void;
  /** Called for each request that may cost something, even if it broke off or was cancelled. */
  onCharge?(charge: Charge): void;
}

export interface RoutedReply extends Reply {
  model: string;
  /** The request's images were left out, since the model takes none. */
  droppedImages?: true;
}

interface Candidate {
  provider: ModelProvider;
  retries: Retries;
  notBefore: number;
}

const UNKNOWN_SCORE = 0.5;

/** Chooses a provider for each request, falls back on the next one, and retries after temporary errors. */
export class ModelRouter {
  providers: ModelProvider[] = [];
  strategy: RoutingStrategy = 'ordered';
  budgetUsd = 0;
  /** How well each model has done, from 0 to 1, by its name. Sessions keep it up to date for `capability`. */
  modelScores: ReadonlyMap<string, number> = new Map();
  private roles: RoleModels = {};
  private readonly stats = new WeakMap<ModelProvider, ProviderStats>();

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
  get comparableModels(): ModelProvider[] {
    return [...new Set([...this.providersFor('main'), ...(this.roles.rival ?? [])])];
  }

  find(model: string): ModelProvider | undefined {
    return [...this.comparableModels, ...Object.values(this.roles).flat()].find((provider) => provider.model === model);
  }

  /** A copy with other main models or another budget. Side requests keep the models that they have here. */
  with(changes: Partial<Pick<ModelRouter, 'providers' | 'budgetUsd'>>): ModelRouter {
    const { providers = this.providers, budgetUsd = this.budgetUsd } = changes;
    const roles = { ...this.roles, review: this.providersFor('review') };
    const router = new ModelRouter(providers, this.strategy, budgetUsd, roles);
    router.modelScores = this.modelScores;
    return router;
  }

  /** The API keys of all models. A key that cannot be read is left out, and fails only its own request. */
  async keys(): Promise<string[]> {
    const all = [...this.providers, ...Object.values(this.roles).flat()];
    const keys = await Promise.all(all.map(async (provider) => provider.key?.().catch(() => undefined)));
    return keys.filter((key) => key !== undefined);
  }

  /** The name of the model that the next turn goes to. */
  get nextModel(): string {
    return this.providersFor('main')[0]?.model ?? '';
  }

  /** Preloads the next provider. Call this when a run has to wait anyway. */
  prepare(): void {
    this.providersFor('main')[0]?.prepare?.();
  }

  /** The estimated tokens that fit in the window of the model that is next for a role. Infinite if that is unknown. */
  tokenLimitFor(role: ModelRole = 'main'): number {
    const [first] = this.providersFor(role);
    return first ? this.statsOf(first).tokenLimit : Infinity;
  }

  /** Forgets the window sizes learnt from overflows, since the user may raise a server's window before trying again. */
  forgetRefusals(): void {
    for (const provider of this.providers) this.statsOf(provider).forgetRefusal();
  }

  /** Moves back the models whose window is no larger than the next model's. False if no model has a larger one. */
  preferLargerWindow(): boolean {
    const tokenLimit = this.tokenLimitFor();
    const small = this.providers
      .map((provider) => this.statsOf(provider))
      .filter((stats) => stats.tokenLimit <= tokenLimit);
    if (small.length === this.providers.length) return false;
    for (const stats of small) stats.failed();
    return true;
  }

  /**
   * An overflow tells the caller to shrink the request to `tokenLimitFor`. The first model's overflow is thrown at once. A
   * fallback's is thrown only when no model is left to try, so that a temporary error does not force a compaction.
   */
  async complete(request: ModelRequest, options: RoutingOptions): Promise<RoutedReply> {
    const { role = 'main', signal } = options;
    const queue = this.providersFor(role).map((provider): Candidate => ({
      provider,
      retries: new Retries(role === 'main'),
      notBefore: 0,
    }));
    const failures = new Map<ModelProvider, ModelError>();
    let last: { provider: ModelProvider; error: ModelError } | undefined;
    for (let next = queue.shift(); next; next = queue.shift()) {
      const { provider } = next;
      if (last && role === 'main' && tokensOfRequest(request) > this.statsOf(provider).tokenLimit) {
        const message = l10n.t('The conversation is too long for {0}.', provider.model);
        failures.set(provider, new ModelError('overflow', message));
        continue;
      }
      if (last) {
        const delayMs = Math.max(0, Math.ceil(next.notBefore - performance.now()));
        const other = provider === last.provider ? undefined : provider.model;
        options.onRetry(last.error.message, delayMs, other, failureOf(last.error));
        await sleep(delayMs, undefined, { signal });
      }
      try {
        return await this.askWithImages(provider, request, options);
      } catch (error) {
        if (signal.aborted || !(error instanceof ModelError) || (error.fault === 'overflow' && !last)) throw error;
        if (role === 'main' && error.fault !== 'overflow') this.statsOf(provider).failed();
        last = { provider, error };
        failures.set(provider, error);
        const delayMs = next.retries.delayAfter(error);
        if (delayMs !== undefined) queue.push({ ...next, notBefore: performance.now() + delayMs });
        queue.sort((a, b) => a.notBefore - b.notBefore);
      }
    }
    const [tooSmall] = [...failures].find(([, { fault }]) => fault === 'overflow') ?? [];
    if (tooSmall) this.statsOf(tooSmall).endCooldown();
    throw combined([...failures.values()], tooSmall && failures.get(tooSmall));
  }

  /** Retries without images. They stay in the conversation, so a text-only model would otherwise fail every turn. */
  private async askWithImages(
    provider: ModelProvider,
    request: ModelRequest,
    options: RoutingOptions,
  ): Promise<RoutedReply> {
    const { refusedImages } = this.statsOf(provider);
    const askWithout = async (images: WeakSet<Image>): Promise<RoutedReply> => {
      const sent = withoutImages(request, images);
      const reply = await this.ask(provider, sent, options);
      return sent === request ? reply : { ...reply, droppedImages: true };
    };
    const images = imagesIn(request);
    try {
      return await askWithout(refusedImages);
    } catch (error) {
      if (images.every((image) => refusedImages.has(image)) || !refusesImages(error)) throw error;
    }
    const reply = await askWithout(new WeakSet(images));
    for (const image of images) refusedImages.add(image);
    return reply;
  }

  private async ask(provider: ModelProvider, request: ModelRequest, options: RoutingOptions): Promise<RoutedReply> {
    const { model, price } = provider;
    const { role = 'main', signal } = options;
    signal.throwIfAborted();
    const stats = this.statsOf(provider);
    const input = tokensOfRequest(request);
    const startedAt = performance.now();
    let streamed = '';
    let firstTokenAt: number | undefined;
    const noteStreamed = (text: string): string => {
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
        onText: (text) => options.onText(noteStreamed(text)),
        onCallText: (text) => {
          noteStreamed(text);
          options.onCallText?.(text);
        },
        onReasoning: (text) => {
          noteStreamed(text);
          options.onReasoning?.(text);
        },
      });
    } catch (error) {
      if (streamed || signal.aborted) charge();
      if (error instanceof ModelError && error.fault === 'overflow')
        stats.overflowed(input, error.response.contextWindow);
      throw error;
    }
    stats.answered((firstTokenAt ?? performance.now()) - startedAt, input, reply.usage?.input);
    return { ...reply, model, costUsd: charge(reply) };
  }

  private providersFor(role: ModelRole): ModelProvider[] {
    const isCoolingDown = (provider: ModelProvider): number => Number(this.statsOf(provider).isCoolingDown);
    const ranked = this.providers.toSorted(
      (a, b) => isCoolingDown(a) - isCoolingDown(b) || this.rank(a) - this.rank(b) || this.tieBreak(a, b),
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
        return this.statsOf(provider).latencyMs ?? 0;
      case 'capability':
        return -(this.modelScores.get(provider.model) ?? UNKNOWN_SCORE);
    }
  }

  private tieBreak(a: ModelProvider, b: ModelProvider): number {
    return this.strategy === 'capability' ? (b.contextWindow ?? 0) - (a.contextWindow ?? 0) : 0;
  }

  private statsOf(provider: ModelProvider): ProviderStats {
    const stats = this.stats.get(provider) ?? new ProviderStats(provider);
    this.stats.set(provider, stats);
    return stats;
  }
}

/** The `deciding` error gives the kind, and the message lists all errors. */
function combined(errors: ModelError[], deciding = errors[0]): ModelError {
  const { fault = 'not-found', response = {} } = deciding ?? {};
  const wait = response.retryAfterMs ?? 0;
  const advice = wait > LONGEST_WAIT_MS ? [l10n.t('It asks for a wait of {0} minutes.', Math.ceil(wait / 60_000))] : [];
  return new ModelError(fault, [...errors.map(({ message }) => message), ...advice].join('\n'), response);
}
