import * as l10n from '@vscode/l10n';
import type OpenAI from 'openai';
import { Refusal } from '../../base/errors.js';
import { catalogCost, catalogInfo } from '../catalog.js';
import {
  ModelError,
  type ModelProvider,
  type ModelRequest,
  type Price,
  type Reply,
  type StreamOptions,
} from '../provider.js';
import { StreamTimeout, type StreamTimeouts } from '../stream-timeout.js';
import { ChatReply } from './chat-reply.js';
import { toChatRequest } from './chat-request.js';
import { clientFor, DONE, eventsOf, loadTransport } from './client.js';
import { isServerUrl, listModels } from './discovery.js';
import { encodeBody } from './encoded-body.js';
import { toModelError } from './errors.js';
import { ResponsesReply } from './responses-reply.js';
import { toResponsesRequest } from './responses-request.js';
import type { ApiFormat } from './api-format.js';

export type Api = 'chat' | 'responses';

export interface OpenAICompatibleOptions extends StreamTimeouts {
  /** The part before `/chat/completions`, such as `https://api.openai.com/v1`. */
  baseURL: string;
  model: string;
  /** If this is a function, it is called before each request. */
  apiKey?: string | (() => Promise<string | undefined>);
  /** Default: Responses for OpenAI and Azure, else Chat Completions; and the other one if the server asks for it. */
  api?: Api;
  /** The window and the price are looked up for well-known hosted models. */
  contextWindow?: number;
  price?: Price;
}

const API_FORMATS: Record<Api, ApiFormat> = {
  chat: {
    path: '/chat/completions',
    optional: { stream_options: /stream_options|include_usage/, cache_control: /cache_control/ },
    toBody: toChatRequest,
    newReader: (options) => new ChatReply(options),
  },
  responses: {
    path: '/responses',
    optional: {
      include: /encrypted content is not supported|'include'/i,
      reasoning: /reasoning\.summary|reasoning summaries|'reasoning'/i,
    },
    toBody: toResponsesRequest,
    newReader: (options) => new ResponsesReply(options),
  },
};

const SPEAKS_RESPONSES = /(^|\.)api\.openai\.com$|\.(openai|services\.ai|cognitiveservices)\.azure\.com$/;
const ASKS_FOR_RESPONSES = /\/responses\b|responses (api|endpoint)/i;
const IS_STRICT = /roles must alternate|unexpected role|successive user|tool call ids? (was|should be)/i;
const LACKS_RESPONSES = /not supported|unsupported/i;
/** A stream that the server ends within this time leaves its connection for the next request. */
const CLOSING_MS = 250;

/** A model behind any server that speaks one of OpenAI's APIs. It learns from refusals what that server takes. */
export class OpenAICompatibleProvider implements ModelProvider {
  readonly model: string;
  readonly contextWindow: number | undefined;
  readonly price: Price | undefined;
  // Private at run time too, so that printing a provider does not print its key.
  readonly #options: OpenAICompatibleOptions;
  /** The last request's buffer, for reuse. Otherwise a long conversation leaves megabytes of garbage at each turn. */
  #spare: ArrayBufferLike | undefined;
  #connection: { apiKey: string | undefined; client: OpenAI } | undefined;
  private api: Api;
  private isStrict = false;
  private readonly refusedFields = new Set<string>();

  constructor(options: OpenAICompatibleOptions) {
    if (!isServerUrl(options.baseURL)) {
      throw new Refusal(`"${options.baseURL}" is not a server's base URL, such as http://localhost:11434/v1.`);
    }
    const listed = catalogInfo(options);
    this.model = options.model;
    this.contextWindow = options.contextWindow ?? listed.contextWindow;
    this.price = options.price ?? listed.price;
    this.api = options.api ?? (SPEAKS_RESPONSES.test(new URL(options.baseURL).hostname) ? 'responses' : 'chat');
    this.#options = options;
  }

  async complete(request: ModelRequest, options: StreamOptions): Promise<Reply> {
    const apiKey = await this.key();
    for (let { api } = this; ;) {
      try {
        const reply = await this.stream(request, api, apiKey, options);
        this.api = api;
        const listed = reply.usage && !this.#options.price ? catalogCost(this.#options, reply.usage) : undefined;
        return { ...reply, costUsd: reply.costUsd ?? listed };
      } catch (thrown) {
        if (options.signal.aborted) throw thrown;
        const error = toModelError(thrown, this.#options, apiKey);
        if (this.dropRefusedField(api, error) || this.turnStrict(error)) continue;
        if (this.#options.api || api !== this.api || !wantsOtherApi(api, error)) throw error;
        api = api === 'chat' ? 'responses' : 'chat';
      }
    }
  }

  prepare(): void {
    // If loading fails, the first request reports it.
    loadTransport().catch(() => undefined);
  }

  /** The names of the server's models. */
  async listModels(): Promise<string[]> {
    return (await listModels(this.#options.baseURL, await this.key())).map(({ model }) => model);
  }

  private async stream(
    request: ModelRequest,
    api: Api,
    apiKey: string | undefined,
    options: StreamOptions,
  ): Promise<Reply> {
    const { baseURL, model } = this.#options;
    const format = API_FORMATS[api];
    // Logs store the chat API's reasoning under a name without the API, so only other APIs add theirs.
    const provider = `${baseURL} ${model}${api === 'chat' ? '' : ` ${api}`}`;
    const target = { model, provider, host: new URL(baseURL).hostname, isStrict: this.isStrict };
    const fields = Object.entries(format.toBody(request, target)).filter(([field]) => !this.refusedFields.has(field));
    const body = encodeBody(fields, this.#spare);
    this.#spare = undefined;
    const reader = format.newReader(options);
    const timeout = new StreamTimeout(this.#options);
    const ended = new AbortController();
    try {
      const signal = AbortSignal.any([options.signal, timeout.signal, ended.signal]);
      const response = await this.clientWith(apiKey).post(format.path, { body, signal }).asResponse();
      for await (const event of eventsOf(response)) {
        reader.add(event);
        timeout.noteProgress(reader.phase);
        if (event === DONE || (api === 'responses' && reader.phase === 'finished')) break;
      }
    } catch (error) {
      if (reader.phase !== 'finished') throw timeout.signal.aborted ? timeout.toError(baseURL) : error;
    } finally {
      timeout.end();
      if (reader.phase === 'finished') setTimeout(() => ended.abort(), CLOSING_MS).unref();
      else ended.abort();
      this.#spare = body.buffer;
    }
    if (reader.phase !== 'finished') throw new ModelError('server', l10n.t('{0} ended its reply early.', baseURL));
    return reader.toReply(request, provider);
  }

  private clientWith(apiKey: string | undefined): OpenAI {
    if (!this.#connection || this.#connection.apiKey !== apiKey)
      this.#connection = { apiKey, client: clientFor(this.#options.baseURL, apiKey) };
    return this.#connection.client;
  }

  private dropRefusedField(api: Api, { fault, message }: ModelError): boolean {
    const stillSent = Object.entries(API_FORMATS[api].optional).filter(([name]) => !this.refusedFields.has(name));
    const [field] = stillSent.find(([, words]) => words.test(message)) ?? [];
    if (fault !== 'request' || field === undefined) return false;
    this.refusedFields.add(field);
    return true;
  }

  private turnStrict({ message }: ModelError): boolean {
    if (this.isStrict || !IS_STRICT.test(message)) return false;
    this.isStrict = true;
    return true;
  }

  async key(): Promise<string | undefined> {
    const { apiKey } = this.#options;
    return typeof apiKey === 'function' ? apiKey() : apiKey;
  }
}

function wantsOtherApi(api: Api, { fault, message }: ModelError): boolean {
  if (fault !== 'request' && fault !== 'not-found') return false;
  return api === 'chat' ? ASKS_FOR_RESPONSES.test(message) : fault === 'not-found' || LACKS_RESPONSES.test(message);
}
