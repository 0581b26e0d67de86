import type { RequestFailure } from '../protocol/events/request-failure.js';
import type { ModelError } from './provider.js';

const BACKOFF_MS = {
  unreachable: [500, 2000],
  server: [500, 2000, 5000],
  /** Most limits are counted by the minute. */
  limited: [500, 2000, 5000, 15_000, 40_000],
};
/** Sessions that were refused together should not come back together. */
const JITTER = 0.2;
const MAX_GIVEN_WAITS = 10;
export const LONGEST_WAIT_MS = 600_000;

/** Decides when one provider is asked again for one request. */
export class Retries {
  private failures = 0;
  private givenWaits = 0;

  /** Without `retriesFailures`, only a rate limit that names its wait leads to another try. */
  constructor(private readonly retriesFailures: boolean) {}

  /** Undefined if another try is of no use. */
  delayAfter({ fault, response: { status, retryAfterMs } }: ModelError): number | undefined {
    if ((fault !== 'unreachable' && fault !== 'server') || (retryAfterMs ?? 0) > LONGEST_WAIT_MS) return undefined;
    const isLimited = status === 429;
    if (isLimited && retryAfterMs) return this.givenWaits++ < MAX_GIVEN_WAITS ? retryAfterMs : undefined;
    const backoffMs = this.retriesFailures ? BACKOFF_MS[isLimited ? 'limited' : fault][this.failures++] : undefined;
    return backoffMs && (retryAfterMs ?? backoffMs * (1 + JITTER * Math.random()));
  }
}

export function failureOf({ fault, response: { status, timeout } }: ModelError): RequestFailure {
  if (fault !== 'server') return { kind: fault };
  if (timeout) return timeout;
  if (status === undefined) return { kind: 'broke-off' };
  return status === 429 ? { kind: 'rate-limit' } : { kind: 'status', status };
}
