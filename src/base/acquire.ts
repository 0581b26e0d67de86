import type { Mutex } from 'async-mutex';

/** Takes a lock, and returns the function that releases it. Rejects at once if `signal` aborts during the wait. */
export async function acquire(lock: Mutex, signal: AbortSignal | undefined): Promise<() => void> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal?.reason as Error);
    signal?.addEventListener('abort', giveUp);
    void lock.acquire().then((release) => {
      signal?.removeEventListener('abort', giveUp);
      if (signal?.aborted) release();
      else resolve(release);
    });
  });
}
