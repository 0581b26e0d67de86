import type { Worker } from 'node:worker_threads';
import type { Jobs } from './file-thread.js';
import { runJob, startThread } from './worker.js';

type ResultOf<Name extends keyof Jobs> = Awaited<ReturnType<Jobs[Name]>>;

let shared: Worker | undefined;

/** All sessions share one file thread. */
export function fileThread(): Worker {
  return (shared ??= startThread().on('exit', () => (shared = undefined)));
}

export function inFileThread<Name extends keyof Jobs>(
  name: Name,
  input: Parameters<Jobs[Name]>[0],
  signal?: AbortSignal,
): Promise<ResultOf<Name>> {
  return runJob(fileThread(), name, input, signal) as Promise<ResultOf<Name>>;
}
