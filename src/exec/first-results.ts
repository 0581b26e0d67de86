// Runs tasks side by side, and gives the results that running them one after another would give.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';

/** A task reports its results in order, and ends soon after its signal aborts. */
export type Task<Result> = (report: (result: Result) => void, signal: AbortSignal) => Promise<void>;

interface Run<Result> {
  results: Result[];
  stopper: AbortController;
  failure?: { error: unknown };
}

/**
 * The first `limit` results, in the order of the tasks. A task is stopped as soon as it can add none of those, and its
 * failure counts only if it comes before the limit. No task is still running when this settles.
 */
export async function firstResults<Result>(
  tasks: Iterator<Task<Result>>,
  { limit, concurrency, signal }: { limit: number; concurrency: number; signal: AbortSignal },
): Promise<Result[]> {
  signal.throwIfAborted();
  const runs: Run<Result>[] = [];
  let total = 0;
  let needsMore = true;
  const stopFrom = (index: number): void => {
    needsMore = false;
    for (const { stopper } of runs.slice(index)) stopper.abort();
  };
  const stopAll = (): void => stopFrom(0);

  async function run(task: Task<Result>): Promise<void> {
    const own: Run<Result> = { results: [], stopper: new AbortController() };
    const index = runs.push(own) - 1;
    const report = (result: Result): void => {
      if (own.stopper.signal.aborted) return;
      own.results.push(result);
      if (++total < limit) return;
      let count = 0;
      stopFrom(runs.findIndex(({ results }) => (count += results.length) >= limit));
    };
    try {
      await task(report, own.stopper.signal);
    } catch (error) {
      if (own.stopper.signal.aborted) return;
      own.failure = { error };
      stopFrom(index);
    }
  }

  async function work(delay: number): Promise<void> {
    // Starting a process blocks for some milliseconds, so the first tasks start in different turns of the event loop.
    for (let turn = 0; turn < delay && needsMore; turn++) await yieldToEventLoop();
    while (needsMore) {
      const next = tasks.next();
      if (next.done) needsMore = false;
      else await run(next.value);
    }
  }

  signal.addEventListener('abort', stopAll);
  await Promise.all(Array.from({ length: concurrency }, (_, index) => work(index)));
  signal.removeEventListener('abort', stopAll);
  signal.throwIfAborted();

  const found: Result[] = [];
  for (const { results, failure } of runs) {
    for (const result of results) if (found.push(result) === limit) return found;
    if (failure) throw failure.error;
  }
  return found;
}
