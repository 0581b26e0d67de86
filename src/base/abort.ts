import { once } from 'node:events';

/** Rejects with the signal's reason as soon as that aborts. The work itself goes on. */
export async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const done = new AbortController();
  const aborted = signal.aborted ? Promise.resolve() : once(signal, 'abort', done);
  try {
    return await Promise.race([work, aborted.then(() => Promise.reject(signal.reason as Error))]);
  } finally {
    done.abort();
  }
}

/** A signal that also aborts after a time. Node 20 collects an `AbortSignal.timeout` that only `AbortSignal.any` refers to. */
export function withTimeLimit(signal: AbortSignal, ms: number): AbortSignal {
  const limit = new AbortController();
  setTimeout(() => limit.abort(new DOMException('The time limit has passed.', 'TimeoutError')), ms).unref();
  return AbortSignal.any([signal, limit.signal]);
}
