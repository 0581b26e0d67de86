// Large diffs have a thread of their own, so that none waits behind a long copy in the file thread.
import type { Worker } from 'node:worker_threads';
import { nextTurn } from '../../base/next-turn.js';
import type { DiffJobs } from './file-thread.js';
import { runJob, startThread } from './worker.js';

/** Large diffs are rare, and they leave the thread with a large heap. */
const IDLE_MS = 60_000;

let thread: Worker | undefined;
let openJobs = 0;
let idleTimer: NodeJS.Timeout | undefined;

export async function inDiffThread<Name extends keyof DiffJobs>(
  name: Name,
  input: Parameters<DiffJobs[Name]>[0],
): Promise<Awaited<ReturnType<DiffJobs[Name]>>> {
  clearTimeout(idleTimer);
  openJobs++;
  try {
    // Copying a large input or result takes a while, so each gets a turn of the event loop to itself.
    await nextTurn();
    const result = await runJob((thread ??= start()), name, input);
    await nextTurn();
    return result as Awaited<ReturnType<DiffJobs[Name]>>;
  } finally {
    if (--openJobs === 0) idleTimer = setTimeout(stop, IDLE_MS).unref();
  }
}

function start(): Worker {
  const started = startThread();
  return started.on('exit', () => {
    if (thread === started) thread = undefined;
  });
}

function stop(): void {
  void thread?.terminate();
  thread = undefined;
}
