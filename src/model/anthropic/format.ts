import type Anthropic from '@anthropic-ai/sdk';
import { getOrCreate } from '../../base/maps.js';
import { toResponse } from '../../net/fetch.js';
import { loadTransport, sendRequest } from '../../net/request.js';
import type { ApiFormat, Connection, ModelInfo } from '../http/api-format.js';
import { ConnectionError, errorIn, ServerError } from '../http/errors.js';
import { headersWith, rootOf, SDK_OPTIONS } from '../http/request-parts.js';
import { AnthropicReply } from './reply.js';
import { toAnthropicRequest } from './request.js';

const API_VERSION = '2023-06-01';
const MAX_MODELS = 1000;
/** The statuses that the API documents for its types of error. An error inside a stream has only the type. */
const STATUSES: Record<string, number> = { invalid_request_error: 400, rate_limit_error: 429, overloaded_error: 529 };

const clients = new WeakMap<Connection, Promise<Anthropic>>();

export const ANTHROPIC: ApiFormat = {
  refusals: {
    'earlier-thinking': /signature|thinking.{0,80}cannot be modified/is,
    'thinking-in-mid-turn': /expected `?thinking|must start with a thinking block/i,
    'eager-calls': /eager_input_streaming/,
    caching: /cache_control/,
    'thinking-summary': /\bdisplay\b/,
    'effort-off': /thinking.{0,60}disabled|disabled.{0,60}thinking/is,
    'adaptive-thinking': /adaptive/,
    effort: /effort|output_config/,
    thinking: /thinking/,
  },
  load: () => Promise.all([loadTransport(), loadSdk()]),

  async listModels(connection, signal) {
    const client = await clientFor(connection);
    const { data } = await client.models.list({ limit: MAX_MODELS }, { signal }).catch(rethrow);
    return data.map(({ id, max_input_tokens: tokens }) => ({ model: id, contextWindow: tokens || undefined }));
  },

  /** Gateways have no such route, or do not let every key use it. Refusals then show what the model lacks. */
  async describe(connection, model, signal) {
    const client = await clientFor(connection);
    try {
      return infoOf(await client.models.retrieve(model, null, { signal }).catch(rethrow));
    } catch (error) {
      if (signal.aborted || error instanceof ConnectionError || isTemporary(error)) throw error;
      return {};
    }
  },

  async *send(connection, request, target, signal) {
    const client = await clientFor(connection);
    try {
      yield* await client.messages.create(toAnthropicRequest(request, target), { signal });
    } catch (error) {
      await rethrow(error);
    }
  },
  newReader: (options, target) => new AnthropicReply(options, target),
};

/** A gateway may leave out any part of a description. */
function infoOf(described: Anthropic.ModelInfo): ModelInfo {
  const { image_input: images, thinking, effort }: Partial<Anthropic.ModelCapabilities> = described.capabilities ?? {};
  const { adaptive, disabled }: Partial<Anthropic.ThinkingTypes> = thinking?.types ?? {};
  return {
    contextWindow: described.max_input_tokens || undefined,
    maxOutputTokens: described.max_tokens || undefined,
    takesImages: images?.supported,
    features: {
      thinking: thinking?.supported,
      'adaptive-thinking': adaptive?.supported,
      'effort-off': disabled?.supported,
      effort: effort?.supported,
    },
  };
}

/** A wrong key counts as temporary, since the user can replace it. */
function isTemporary(error: unknown): boolean {
  return error instanceof ServerError && [401, 429, 503, 529].includes(error.status ?? 0);
}

async function loadSdk(): Promise<typeof Anthropic> {
  return (await import('@anthropic-ai/sdk')).default;
}

function clientFor(connection: Connection): Promise<Anthropic> {
  const { baseURL, apiKey } = connection;
  const headers = {
    ...headersWith(undefined),
    'anthropic-version': API_VERSION,
    ...(apiKey && { 'x-api-key': apiKey }),
  };
  const fetch = async (url: unknown, init?: RequestInit): Promise<Response> =>
    toResponse(await sendRequest(url as string, { ...init, headers }));
  const options = { ...SDK_OPTIONS, baseURL: rootOf(baseURL), fetch, streamIdleTimeout: null };
  return getOrCreate(clients, connection, async () => new (await loadSdk())({ ...options, openTelemetry: false }));
}

async function rethrow(error: unknown): Promise<never> {
  const { APIConnectionError, APIError } = await loadSdk();
  if (error instanceof APIConnectionError) throw new ConnectionError('', { cause: error });
  if (!(error instanceof APIError)) throw error;
  const { status, headers, type, error: body, message } = error as InstanceType<typeof APIError>;
  throw new ServerError(errorIn(body) ?? body ?? message, status ?? STATUSES[type ?? ''], headers);
}
