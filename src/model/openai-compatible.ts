import OpenAI from 'openai';
import { Refusal } from '../store/errors.js';
import { ChatReply } from './chat-reply.js';
import { toChatRequest } from './chat-request.js';
import { toModelError } from './openai-errors.js';
import {
  ModelError,
  type ModelProvider,
  type ModelRequest,
  type Price,
  type Reply,
  type StreamOptions,
} from './provider.js';

export interface OpenAICompatibleOptions {
  /** The part before `/chat/completions`, such as `https://api.openai.com/v1`. */
  baseURL: string;
  model: string;
  apiKey?: string;
  contextWindow?: number;
  price?: Price;
  /** How long the server may be silent. */
  idleTimeoutMs?: number;
}

const DEFAULT_IDLE_MS = 240_000;
/** After the finish reason only the usage is still to come, and some servers never close the stream. */
const AFTER_FINISH_MS = 1000;
const LIST_TIMEOUT_MS = 10_000;

/** A model behind any server that speaks the Chat Completions API. */
export class OpenAICompatibleProvider implements ModelProvider {
  readonly model: string;
  readonly contextWindow: number | undefined;
  readonly price: Price | undefined;
  // Private at run time too, so that printing a provider does not print its key.
  readonly #options: OpenAICompatibleOptions;
  readonly #client: OpenAI;

  constructor(options: OpenAICompatibleOptions) {
    if (!isServerUrl(options.baseURL)) {
      throw new Refusal(`"${options.baseURL}" is not a server's base URL, such as http://localhost:11434/v1.`);
    }
    this.model = options.model;
    this.contextWindow = options.contextWindow;
    this.price = options.price;
    this.#options = options;
    // The package adds keys and headers from OPENAI_* variables, which must not reach another vendor's server.
    const headers = {
      'content-type': 'application/json',
      ...(options.apiKey && { authorization: `Bearer ${options.apiKey}` }),
    };
    this.#client = new OpenAI({
      baseURL: options.baseURL,
      apiKey: 'sent by fetch',
      fetch: (url, init): Promise<Response> => fetch(url, { ...init, headers }),
      maxRetries: 0,
      logLevel: 'off',
    });
  }

  async complete(request: ModelRequest, options: StreamOptions): Promise<Reply> {
    const { baseURL, idleTimeoutMs = DEFAULT_IDLE_MS } = this.#options;
    const provider = `${baseURL} ${this.model}`;
    const reply = new ChatReply();
    const silence = new AbortController();
    const giveUp = (): void => silence.abort();
    let timer = setTimeout(giveUp, idleTimeoutMs);
    try {
      const signal = AbortSignal.any([options.signal, silence.signal]);
      const body = toChatRequest(request, this.model, provider);
      for await (const chunk of await this.#client.chat.completions.create(body, { signal })) {
        const text = reply.add(chunk);
        if (text) options.onText(text);
        clearTimeout(timer);
        timer = setTimeout(giveUp, reply.isFinished ? AFTER_FINISH_MS : idleTimeoutMs);
      }
    } catch (error) {
      if (!silence.signal.aborted && !reply.isFinished) throw toModelError(error, this.#options);
    } finally {
      clearTimeout(timer);
    }

    // The stream ends in the same quiet way when it is whole, aborted or cut short.
    if (reply.isFinished) return reply.toReply(provider);
    const how = silence.signal.aborted ? `sent nothing for ${idleTimeoutMs / 1000} s` : 'ended its reply early';
    throw new ModelError('server', `${baseURL} ${how}.`);
  }

  /** The names of the server's models. */
  async listModels(): Promise<string[]> {
    try {
      const { data } = await this.#client.models.list({ timeout: LIST_TIMEOUT_MS });
      return data.map(({ id }) => id).sort();
    } catch (error) {
      throw toModelError(error, this.#options);
    }
  }
}

/** An HTTP address without a password in it, since addresses are shown and logged. */
export function isServerUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password } = new URL(text);
  return /^https?:$/.test(protocol) && !username && !password;
}
