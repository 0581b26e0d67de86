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

const OVERFLOW = anyOf([
  /context[_ ](length|window)[_ ]exceeded|exceed_context_size|request_too_large/,
  /maximum (context|prompt) length|(prompt|input) (is )?too (long|large)|too many (input|prompt) tokens/,
  /input token count.*exceeds|(greater|longer) than the (model's )?context length|reduce the length of the messages/,
  /exceed(s|ed)? (the )?([\w']+ ){0,4}(context (window|size|length|limit)|token limit|input length)/,
]);
/** Sent with status 429, though no wait helps: the one request is larger than a minute's allowance. */
const OVER_ALLOWANCE = /request too large/i;
const WINDOWS = [
  /n_ctx\W+(\d+)/,
  /(?:maximum (?:context|prompt) length is|context length of only) (\d+)/i,
  /> (\d+) maximum/,
  /context limit: \d+ \+ \d+ > (\d+)/,
  /tokens allowed \((\d+)\)/,
  /maximum allowed input length of (\d+)/,
];
const OUT_OF_CREDIT = /insufficient[_ ](quota|balance|credits)|credit balance is too low/i;
/** Gemini and OpenRouter name the spent quota. Gemini suggests a wait of seconds even when the quota is a day's. */
const DAILY_QUOTA = /quotaId\W+[\w-]*PerDay|free-models-per-day/;
const RATE_LIMIT = /rate[_ -]?limit|too many requests|RESOURCE_EXHAUSTED/i;
/** Such as "try again in 7m12.5s", "retry after 6 seconds" or Gemini's `"retryDelay": "14s"`. */
const WAIT = /(?:retryDelay\W+|(?:try again|retry) (?:in|after) |please wait )((?:[\d.]+ ?(?:ms|h|m|s)[a-z]* ?)+)/i;
const UNITS_MS: [RegExp, number][] = [
  [/^(ms|milli)/i, 1],
  [/^s/i, 1000],
  [/^m/i, 60_000],
  [/^h/i, 3_600_000],
];
/** Gemini answers a wrong key with 400. */
const WRONG_KEY = /API_KEY_INVALID|(pass a valid|invalid|incorrect) API key|API key not valid/i;
const UNKNOWN_MODEL = /model_not_found|model not exist|not a valid model|invalid model/i;

/** The error's text counts for more than its status, since servers disagree on statuses. */
export function classifyError(
  { status: givenStatus, message, whole, retryAfterMs = waitIn(whole) }: ServerErrorInfo,
  server: { name: string; model: string; hasKey: boolean },
): ModelError {
  const { name, model, hasKey } = server;
  // An error inside a stream has no status.
  const status = givenStatus ?? (RATE_LIMIT.test(whole) ? 429 : undefined);
  const error = (kind: ModelErrorKind, text: string, more: object = { said: message }): ModelError =>
    new ModelError(kind, text, { status, ...more });
  if (status === 413 || (status === 429 ? OVER_ALLOWANCE : OVERFLOW).test(whole)) {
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
    return error('quota', l10n.t('The account at {0} is out of credit: {1}', name, message));
  if (DAILY_QUOTA.test(whole)) return error('quota', l10n.t("Today's quota at {0} is used up: {1}", name, message));
  if (status === undefined) return error('server', l10n.t('The reply from {0} broke off: {1}', name, message));
  if (status === 408 || status === 409 || status === 429 || status >= 500)
    return error('server', l10n.t('{0} could not answer: {1}', name, message), { retryAfterMs, said: message });
  return error('request', l10n.t('{0} refused the request: {1}', name, message));
}

function waitIn(text: string): number | undefined {
  const parts = [...(WAIT.exec(text)?.[1] ?? '').matchAll(/([\d.]+) ?([a-z]+)/gi)];
  const msOf = (unit: string): number => UNITS_MS.find(([name]) => name.test(unit))?.[1] ?? 0;
  return Math.ceil(parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * msOf(unit), 0)) || undefined;
}

function anyOf(patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}
