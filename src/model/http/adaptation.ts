// How a request is changed after a server has refused it.
import type { ModelError } from '../provider.js';
import type { Api } from '../servers.js';
import type { OptionalFeature } from './api-format.js';
import { API_FORMATS } from './formats.js';

export interface Adaptation {
  api: Api;
  without: readonly OptionalFeature[];
  /** A smaller window than the model's, which fits in the server's memory. */
  contextWindow?: number | undefined;
  maxTokens?: number | undefined;
}

export interface RefusedRequest {
  error: ModelError;
  used: ReadonlySet<OptionalFeature>;
  /** The APIs that this request has not yet tried and that the settings allow. */
  otherApis: readonly Api[];
  /** The window that the request asked for, unless the user has set it. */
  chosenWindow: number | undefined;
}

/** These are refused for what one conversation holds, and not for what the server can do. */
const PER_REQUEST: OptionalFeature[] = ['earlier-thinking', 'thinking-in-mid-turn'];

const ASKS_FOR_RESPONSES = /\/responses\b|responses (api|endpoint)/i;
const LACKS_RESPONSES = /not supported|unsupported/i;
const LACKS_MEMORY = /requires more system memory|out of memory|unable to allocate/i;
const MIN_WINDOW = 8192;
/** OpenRouter's limit by the account's credit, and Anthropic's by the model. */
const TOKEN_LIMIT = /can only afford (\d+)|max_tokens: \d+ > (\d+)/;
/** A reply that may not be longer than this could not hold an ordinary edit. */
const MIN_REPLY_TOKENS = 1000;

/** The next form of the request to try. Undefined if the refusal is final. Each step gives something up, so tries end. */
export function adapt(current: Adaptation, refused: RefusedRequest): Adaptation | undefined {
  const { error, otherApis, chosenWindow = 0 } = refused;
  const { fault, message, response } = error;
  const { api } = current;
  const isRefusal = fault === 'request' || fault === 'not-found';
  if (api === 'chat' && isRefusal && otherApis.includes('responses') && ASKS_FOR_RESPONSES.test(message))
    return { ...current, api: 'responses' };

  const limit = Number(TOKEN_LIMIT.exec(message)?.slice(1).join(''));
  if (limit >= MIN_REPLY_TOKENS && limit < (current.maxTokens ?? Infinity)) return { ...current, maxTokens: limit };

  const feature = refusedFeature(api, refused);
  if (feature) return { ...current, without: [...current.without, feature] };

  if (api === 'ollama' && chosenWindow / 2 >= MIN_WINDOW && LACKS_MEMORY.test(message))
    return { ...current, contextWindow: Math.floor(chosenWindow / 2) };

  // A proxy in front of Ollama may pass on only the OpenAI-compatible paths.
  const lacksPath = [401, 403, 404, 405].includes(response.status ?? 0);
  const lacksApi =
    (api === 'ollama' && lacksPath) ||
    (api === 'responses' && isRefusal && (fault === 'not-found' || LACKS_RESPONSES.test(message)));
  return lacksApi && otherApis.includes('chat')
    ? { ...current, api: 'chat', without: [...current.without, 'native-api'] }
    : undefined;
}

/** What later requests start with, now that `worked` has been answered. Others may have been answered meanwhile. */
export function remembered(earlier: Adaptation, worked: Adaptation): Adaptation {
  const without = new Set([...earlier.without, ...worked.without.filter((feature) => !PER_REQUEST.includes(feature))]);
  return { api: worked.api, without: [...without], contextWindow: worked.contextWindow };
}

function refusedFeature(api: Api, { error, used }: RefusedRequest): OptionalFeature | undefined {
  const refusals = Object.entries(API_FORMATS[api].refusals) as [OptionalFeature, RegExp][];
  // A chat template that throws is reported as an error of the server's.
  const canBeBlamed = (feature: OptionalFeature): boolean =>
    used.has(feature) && (error.fault === 'request' || feature === 'free-turns');
  return refusals.find(([feature, words]) => canBeBlamed(feature) && words.test(error.response.said ?? ''))?.[0];
}
