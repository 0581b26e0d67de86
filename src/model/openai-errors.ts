import { APIConnectionError, APIError } from 'openai';
import { messageOf } from '../store/errors.js';
import { ModelError } from './provider.js';

const DETAIL_LIMIT = 400;

/** Names the cause of whatever the `openai` package threw. Some servers quote the key, so it is taken out. */
export function toModelError(error: unknown, server: { baseURL: string; model: string; apiKey?: string }): ModelError {
  const { baseURL, model, apiKey } = server;
  const said = messageOf(rootCause(error));
  const detail = (apiKey && apiKey.length >= 8 ? said.replaceAll(apiKey, '[key]') : said).slice(0, DETAIL_LIMIT);

  if (error instanceof APIConnectionError) return new ModelError('unreachable', `Cannot reach ${baseURL}: ${detail}`);
  const { status, headers } = error instanceof APIError ? (error as APIError) : {};
  if (status === undefined) return new ModelError('server', `The reply from ${baseURL} broke off: ${detail}`);
  if (status === 401 || status === 403) {
    return new ModelError('key', `${baseURL} ${apiKey ? 'refused the API key' : 'needs an API key'}: ${detail}`, {
      status,
    });
  }
  if (status === 404) {
    return new ModelError('not-found', `${baseURL} has no model "${model}", or is not the API's base URL: ${detail}`);
  }
  if (status === 408 || status === 429 || status >= 500) {
    const retryAfterMs = Number(headers?.get('retry-after')) * 1000 || undefined;
    return new ModelError('server', `${baseURL} could not answer: ${detail}`, { status, retryAfterMs });
  }
  return new ModelError('request', `${baseURL} refused the request: ${detail}`);
}

function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
