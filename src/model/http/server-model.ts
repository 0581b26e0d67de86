import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { EFFORTS, type Effort } from '../../protocol/effort.js';
import { catalogCost, catalogInfo } from '../catalog.js';
import { hasImages, noImagesError } from '../images.js';
import {
  ModelError,
  type ModelProvider,
  type ModelRequest,
  type Price,
  type Reply,
  type StreamOptions,
} from '../provider.js';
import { APIS, familyTraits, OLLAMA_URL, serverTraits, type Api, type ServerTraits } from '../servers.js';
import { StreamTimeout, type StreamTimeouts } from '../stream-timeout.js';
import { adapt, remembered, type Adaptation } from './adaptation.js';
import type { Connection, ModelInfo, OptionalFeature, Target } from './api-format.js';
import { isServerUrl, listModels } from './discovery.js';
import { BetterApi, toModelError } from './errors.js';
import { API_FORMATS } from './formats.js';

export interface ServerModelOptions extends StreamTimeouts {
  /** The part before `/chat/completions`, such as `https://api.openai.com/v1`. */
  baseURL: string;
  model: string;
  /** If this is a function, it is called before each request. */
  apiKey?: string | (() => Promise<string | undefined>);
  /** Default: the best API of a known server, else Chat Completions; and another one if the server asks for it. */
  api?: Api;
  /** Default: the model's own, or `medium` for a model that would otherwise not reason. */
  effort?: Effort;
  /** The window and the price are looked up for well-known hosted models. */
  contextWindow?: number;
  price?: Price;
}

/** A stream that the server ends within this time leaves its connection for the next request. */
const CLOSING_MS = 250;

/** A model on an HTTP server. It learns from refusals what that server takes. */
export class ServerModel implements ModelProvider {
  readonly model: string;
  readonly price: Price | undefined;
  // Private at run time too, so that printing a provider does not print its key.
  readonly #options: ServerModelOptions;
  #connection: Connection | undefined;
  private readonly server: ServerTraits;
  private readonly listedWindow: number | undefined;
  private readonly infoByApi = new Map<Api, ModelInfo>();
  private learnt: Adaptation;

  constructor(options: ServerModelOptions) {
    const { baseURL, effort } = options;
    if (!isServerUrl(baseURL))
      throw new Refusal(
        `The base URL for "${options.model}" must start with http:// or https:// and hold no login, like ${OLLAMA_URL}.`,
      );
    if (effort !== undefined && !EFFORTS.includes(effort))
      throw new Refusal(`"${effort}" is not one of the efforts: ${EFFORTS.join(', ')}.`);
    const listed = catalogInfo(options);
    this.model = options.model;
    this.price = options.price ?? listed.price;
    this.listedWindow = listed.contextWindow;
    this.server = serverTraits(baseURL);
    this.learnt = { api: options.api ?? this.server.api, without: [] };
    this.#options = options;
  }

  get contextWindow(): number | undefined {
    return this.windowFor(this.learnt);
  }

  /** Each request adapts by itself, so requests that are refused side by side all recover. */
  async complete(request: ModelRequest, options: StreamOptions): Promise<Reply> {
    const connection = await this.connect();
    let otherApis: Api[] = this.#options.api ? [] : [...APIS];
    for (let adaptation = this.learnt; ;) {
      const used = new Set<OptionalFeature>();
      try {
        const reply = await this.stream(connection, request, adaptation, used, options);
        this.learnt = remembered(this.learnt, adaptation);
        const listed = reply.usage && !this.#options.price ? catalogCost(this.#options, reply.usage) : undefined;
        return { ...reply, costUsd: reply.costUsd ?? listed };
      } catch (thrown) {
        if (options.signal.aborted) throw thrown;
        if (thrown instanceof BetterApi) {
          adaptation = { ...adaptation, api: thrown.api };
          continue;
        }
        otherApis = otherApis.filter((api) => api !== adaptation.api);
        const error = toModelError(thrown, connection, this.model);
        // The model's description has given the window, even if no request has been answered yet.
        if (error.fault === 'overflow') this.learnt = remembered(this.learnt, adaptation);
        const chosenWindow = this.#options.contextWindow ? undefined : this.windowFor(adaptation);
        const next = adapt(adaptation, { error, used, otherApis, chosenWindow });
        if (!next) throw error;
        adaptation = next;
      }
    }
  }

  prepare(): void {
    // If loading fails, the first request reports it.
    API_FORMATS[this.learnt.api].load().catch(() => undefined);
  }

  /** The names of the server's models. */
  async listModels(): Promise<string[]> {
    const models = await listModels(this.#options.baseURL, await this.key(), { api: this.learnt.api });
    return models.map(({ model }) => model);
  }

  async key(): Promise<string | undefined> {
    const { apiKey } = this.#options;
    return typeof apiKey === 'function' ? apiKey() : apiKey;
  }

  private async stream(
    connection: Connection,
    request: ModelRequest,
    adaptation: Adaptation,
    used: Set<OptionalFeature>,
    options: StreamOptions,
  ): Promise<Reply> {
    const { api } = adaptation;
    const format = API_FORMATS[api];
    const timeout = new StreamTimeout(this.#options);
    const ended = new AbortController();
    const signal = AbortSignal.any([options.signal, timeout.signal, ended.signal]);
    let reader;
    try {
      if (format.describe && !this.infoByApi.has(api))
        this.infoByApi.set(api, await format.describe(connection, this.model, signal));
      const target = this.targetFor(adaptation, used);
      if (target.info.takesImages === false && hasImages(request)) throw noImagesError(this.model);
      reader = format.newReader(options, target);
      for await (const event of format.send(connection, request, target, signal)) {
        reader.add(event);
        timeout.noteProgress(reader.phase);
        if (reader.isComplete) break;
      }
    } catch (error) {
      if (reader?.phase !== 'finished' && !timeout.signal.aborted) throw error;
    } finally {
      timeout.end();
      if (reader?.phase === 'finished') setTimeout(() => ended.abort(), CLOSING_MS).unref();
      else ended.abort();
    }
    if (reader?.phase === 'finished') return reader.toReply(request);
    if (timeout.signal.aborted) throw timeout.toError(connection.baseURL);
    throw new ModelError('server', l10n.t('{0} ended its reply early.', connection.baseURL));
  }

  private targetFor(adaptation: Adaptation, used: Set<OptionalFeature>): Target {
    const { api, without, maxTokens } = adaptation;
    const { baseURL, model, effort } = this.#options;
    const info = this.infoByApi.get(api) ?? {};
    const refused: readonly OptionalFeature[] = this.#options.api ? [...without, 'native-api'] : without;
    return {
      model,
      // Logs store the chat API's reasoning under a name without the API, so only other APIs add theirs.
      provider: `${baseURL} ${model}${api === 'chat' ? '' : ` ${api}`}`,
      server: this.server,
      info,
      effort: effort ?? familyTraits(model).defaultEffort ?? this.server.defaultEffort,
      contextWindow: this.windowFor(adaptation),
      maxTokens,
      uses(feature) {
        if (refused.includes(feature) || info.features?.[feature] === false) return false;
        used.add(feature);
        return true;
      },
    };
  }

  private windowFor({ api, contextWindow }: Adaptation): number | undefined {
    return this.#options.contextWindow ?? contextWindow ?? this.infoByApi.get(api)?.contextWindow ?? this.listedWindow;
  }

  private async connect(): Promise<Connection> {
    const apiKey = await this.key();
    if (!this.#connection || this.#connection.apiKey !== apiKey)
      this.#connection = { baseURL: this.#options.baseURL, apiKey };
    return this.#connection;
  }
}
