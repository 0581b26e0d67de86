import * as l10n from '@vscode/l10n';
import { ModelError, type ModelErrorKind } from './provider.js';

/** What a server said of a failure, in a response's status or in the middle of a stream. */
export interface ServerErrorInfo {
  status: number | undefined;
  /** For the user. */
  message: string;
  /** Everything that the server sent, with codes and numbers. */
  whole: string;
  retryAfterMs?: number | undefined;
}

const OVERFLOW =
  /context[_ ]length[_ ]exceeded|exceed_context_size|maximum (context|prompt) length|(prompt|input) is too long|input token count.*exceeds|greater than the context length|exceeds? (the )?([\w']+ ){0,4}(context (window|size|length)|token limit)|too many (input|prompt) tokens|request_too_large/i;
const WINDOWS = [
  /n_ctx\W+(\d+)/,
  /(?:maximum (?:context|prompt) length is|context length of only) (\d+)/i,
  /> (\d+) maximum/,
  /tokens allowed \((\d+)\)/,
];
const OUT_OF_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance is too low/i;
/** Gemini answers a wrong key with 400. */
const WRONG_KEY = /API_KEY_INVALID|(pass a valid|invalid|incorrect) API key|API key not valid/i;
const UNKNOWN_MODEL = /model_not_found|model not exist|not a valid model|invalid model/i;

/** The error's text counts for more than its status, since servers disagree on statuses. */
export function classifyError(
  { status, message, whole, retryAfterMs }: ServerErrorInfo,
  server: { name: string; model: string; hasKey: boolean },
): ModelError {
  const { name, model, hasKey } = server;
  const error = (kind: ModelErrorKind, text: string, more = {}): ModelError =>
    new ModelError(kind, text, { status, ...more });
  if (status === 413 || (status !== 429 && OVERFLOW.test(whole))) {
    const contextWindow = Number(WINDOWS.map((pattern) => pattern.exec(whole)?.[1]).find(Boolean)) || undefined;
    return error('overflow', l10n.t('The conversation is too long for {0}: {1}', model, message), { contextWindow });
  }
  if (status === 401 || status === 403 || (status === 400 && WRONG_KEY.test(whole)))
    return hasKey
      ? error('key', l10n.t('{0} refused the API key: {1}', name, message))
      : error('key', l10n.t('{0} needs an API key: {1}', name, message));
  if (status === 404 || (status === 400 && UNKNOWN_MODEL.test(whole)))
    return error(
      'not-found',
      l10n.t('{0} has no model "{1}", or is not the API\'s base URL: {2}', name, model, message),
    );
  if (status === 402 || OUT_OF_CREDIT.test(whole))
    return error('request', l10n.t('The account at {0} is out of credit: {1}', name, message));
  if (status === undefined) return new ModelError('server', l10n.t('The reply from {0} broke off: {1}', name, message));
  if (status === 408 || status === 409 || status === 429 || status >= 500)
    return error('server', l10n.t('{0} could not answer: {1}', name, message), { retryAfterMs });
  return error('request', l10n.t('{0} refused the request: {1}', name, message));
}
