import * as l10n from '@vscode/l10n';
import { APIConnectionError, APIError } from 'openai';
import * as z from 'zod';
import { messageOf } from '../../base/errors.js';
import { classifyError } from '../classify-error.js';
import { ModelError } from '../provider.js';

const DETAIL_LIMIT = 400;

const body = z.object({ message: z.string().optional().catch(undefined), code: z.unknown().optional() });

/** An error that a server sent inside a stream that began well. */
export function streamError(said: unknown): APIError {
  const code = Number(body.safeParse(said).data?.code);
  const status = code >= 400 && code < 600 ? code : undefined;
  return new APIError(status, typeof said === 'string' ? { message: said } : (said as object), undefined, undefined);
}

export function contentFilterError(): ModelError {
  return new ModelError('request', l10n.t("The server's content filter stopped the reply."));
}

/** Names the cause of whatever a request threw. Some servers quote the key, so it is taken out. */
export function toModelError(
  error: unknown,
  { baseURL, model }: { baseURL: string; model: string },
  apiKey: string | undefined,
): ModelError {
  if (error instanceof ModelError) return error;
  const said =
    error instanceof z.ZodError
      ? l10n.t("it is not in the API's format. {0}", z.prettifyError(error))
      : messageOf(rootCause(error));
  const message = (apiKey && apiKey.length >= 8 ? said.replaceAll(apiKey, '[key]') : said).slice(0, DETAIL_LIMIT);
  if (error instanceof APIConnectionError)
    return new ModelError('unreachable', l10n.t('Cannot reach {0}: {1}', baseURL, message));

  const { status, headers, error: details } = error instanceof APIError ? (error as APIError) : {};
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
