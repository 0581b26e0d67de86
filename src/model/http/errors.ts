import * as l10n from '@vscode/l10n';
import * as z from 'zod';
import { messageOf } from '../../base/errors.js';
import { classifyError } from '../classify-error.js';
import { ModelError } from '../provider.js';
import type { Api } from '../servers.js';
import type { Connection } from './api-format.js';

const DETAIL_LIMIT = 400;

const errorBody = z.object({ message: z.string().optional().catch(undefined), code: z.unknown().optional() });

/** An error that a server sent, as a response or inside a stream. */
export class ServerError extends Error {
  constructor(
    readonly said: unknown,
    readonly status?: number,
    readonly headers?: Headers,
  ) {
    const text = typeof said === 'string' ? said : (errorBody.safeParse(said).data?.message ?? JSON.stringify(said));
    super([status, text].filter(Boolean).join(' '));
  }
}

export class ConnectionError extends Error {}

/** Thrown before a reply's first token, when the server turns out to have a better API. */
export class BetterApi extends Error {
  constructor(readonly api: Api) {
    super(api);
  }
}

/** An error that a server sent inside a stream that began well. */
export function streamError(said: unknown): ServerError {
  const code = Number(errorBody.safeParse(said).data?.code);
  return new ServerError(said, code >= 400 && code < 600 ? code : undefined);
}

/** Servers wrap an error in an object, and Gemini wraps that in an array. */
export function errorIn(body: unknown): unknown {
  if (Array.isArray(body)) return errorIn(body[0]);
  return typeof body === 'object' && body !== null && 'error' in body ? body.error : undefined;
}

export function contentFilterError(): ModelError {
  return new ModelError('request', l10n.t("The server's content filter stopped the reply."));
}

/** Names the cause of whatever a request threw. Some servers quote the key, so it is taken out. */
export function toModelError(error: unknown, { baseURL, apiKey }: Connection, model: string): ModelError {
  if (error instanceof ModelError) return error;
  const said =
    error instanceof z.ZodError
      ? l10n.t("it is not in the API's format. {0}", z.prettifyError(error))
      : messageOf(rootCause(error));
  const message = (apiKey && apiKey.length >= 8 ? said.replaceAll(apiKey, '[key]') : said).slice(0, DETAIL_LIMIT);
  if (error instanceof ConnectionError)
    return new ModelError('unreachable', l10n.t('Cannot reach {0}: {1}', baseURL, message));

  const { status, headers, said: details } = error instanceof ServerError ? error : {};
  const info = { status, message, whole: `${said} ${JSON.stringify(details)}`, retryAfterMs: retryAfter(headers) };
  return classifyError(info, { name: baseURL, model, hasKey: Boolean(apiKey) });
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const given = headers?.get('retry-after') ?? '';
  const ms = Number(headers?.get('retry-after-ms')) || Number(given) * 1000 || Date.parse(given) - Date.now();
  return ms > 0 ? ms : undefined;
}

function rootCause(error: unknown): unknown {
  if (error instanceof AggregateError) return rootCause(error.errors[0]);
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}
