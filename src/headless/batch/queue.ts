// Jobs on BullMQ. A worker holds a job by a lease that it renews. If it dies, another starts that job afresh in a new
// draft, and only the holder of the lease can hand in a result.
import { once, setMaxListeners } from 'node:events';
import os from 'node:os';
import { Queue, QueueEvents, WaitingError, Worker, type Job as QueuedJob } from 'bullmq';
import { messageOf, Refusal } from '../../base/errors.js';
import { sha256 } from '../../base/hash.js';
import type { HostOptions } from '../host.js';
import { connectToRedis } from '../redis/connect.js';
import { RedisSteerSource, streamOf } from '../redis/steers.js';
import { printStatus } from '../terminal/text.js';
import { doJob } from './do-job.js';
import { hasWrongModelSettings, type BatchJob, type JobListener, type JobResult } from './job.js';

interface WorkerOptions extends HostOptions {
  redis: string;
  queue: string;
  concurrency: number;
  /** In seconds. */
  lease: number;
}

/** A job that has outlived so many workers may be what kills them. */
const MAX_DEATHS = 3;

/** A job's name depends on its batch and content alone, so a batch that is started again waits for the same jobs. */
export async function runOnWorkers(
  jobs: BatchJob[],
  { redis: url, queue: queueName, batch }: { redis: string; queue: string; batch: string },
  { onStart, onResult }: JobListener,
  signal: AbortSignal,
): Promise<void> {
  const redis = await connectToRedis(url);
  const queue = new Queue<BatchJob, JobResult>(queueName, { connection: { url } });
  const events = new QueueEvents(queueName, { connection: { url } });
  const named = new Map(jobs.map((job) => [`${job.id}-${sha256(os.hostname(), batch, job.key).slice(0, 8)}`, job]));
  setMaxListeners(0, queue, events);
  const warn = redisErrorPrinter();
  queue.on('error', warn);
  events.on('error', warn).on('active', ({ jobId }) => {
    const job = named.get(jobId);
    if (job) onStart(job);
  });
  events.on('waiting', ({ jobId, prev }) => {
    const job = named.get(jobId);
    if (job && prev === 'active') printStatus(`${job.id}: waits for another worker`, 'yellow');
  });
  const waiting = new Set<QueuedJob<BatchJob, JobResult>>();
  const collect = async (queued: QueuedJob<BatchJob, JobResult>): Promise<void> => {
    const result = await queued
      .waitUntilFinished(events)
      .catch((error: unknown) => ({ status: 'failed', message: messageOf(error), isFinal: false }));
    if (signal.aborted) return;
    onResult(queued.data, result);
    waiting.delete(queued);
    await Promise.all([queued.remove(), redis.del(streamOf(queued.id ?? ''))]).catch(warn);
  };

  try {
    await events.waitUntilReady();
    for (const [name, job] of named) {
      // A steer that came too late for an earlier job of this name is not for this one.
      if (!(await queue.getJob(name))) await redis.del(streamOf(name));
      waiting.add(await queue.add(job.kind, job, { jobId: name }));
      printStatus(`${job.id}: queued as ${name}`, 'dim');
    }
    if (jobs.length > 0 && (await queue.getWorkersCount().catch(() => 1)) === 0)
      printStatus('No worker is there yet. Start one with: tiller worker', 'yellow');
    redis.on('ready', () => void requeue(waiting, queue).catch(warn));
    await Promise.race([Promise.all([...waiting].map(collect)), stopped(signal)]);
    // Only waiting jobs are removed. Workers finish the rest, whose results wait for the batch to be started again.
    if (redis.status === 'ready')
      for (const queued of waiting) if (await queued.isWaiting()) await queued.remove().catch(() => undefined);
  } finally {
    await Promise.all([queue.close(), events.close()]);
    redis.disconnect();
  }
}

/** Runs a worker until it is stopped or finds its model settings wrong. Its jobs then go back to the queue at once. */
export async function work(options: WorkerOptions, stop: AbortSignal): Promise<void> {
  const givingUp = new AbortController();
  const signal = AbortSignal.any([stop, givingUp.signal]);
  const { redis: url, queue, concurrency } = options;
  const leaseMs = options.lease * 1000;
  (await connectToRedis(url)).disconnect();

  const perform = async (
    queued: QueuedJob<BatchJob, JobResult>,
    token?: string,
    lost?: AbortSignal,
  ): Promise<JobResult> => {
    const name = queued.id ?? '';
    printStatus(`${name}: started`);
    const steerSource = await RedisSteerSource.connect(url, name, { keepsAll: true });
    const over = AbortSignal.any([signal, ...(lost ? [lost] : [])]);
    const result = await doJob(queued.data, { options, signal: over, steerSource }).finally(() => steerSource.close());
    if (hasWrongModelSettings(result)) givingUp.abort(new Refusal(result.message));
    if (over.aborted && !result.isFinal) {
      await queued.moveToWait(token).catch(() => undefined);
      throw new WaitingError();
    }
    return { ...result, worker: os.hostname() };
  };
  const worker = new Worker<BatchJob, JobResult>(queue, perform, {
    connection: { url },
    concurrency,
    lockDuration: leaseMs,
    stalledInterval: leaseMs,
    maxStalledCount: MAX_DEATHS,
  });
  worker.on('error', redisErrorPrinter());
  worker.on('completed', ({ id = '' }, { status }) => printStatus(`${id}: ${status}`));
  worker.on('lockRenewalFailed', (ids) => {
    for (const id of ids) worker.cancelJob(id);
  });
  await worker.waitUntilReady();
  printStatus(`Waiting for jobs on the queue ${queue}.`);
  await stopped(signal);
  await worker.close();
  givingUp.signal.throwIfAborted();
}

/** A restarted Redis may have lost its data. Adding again is safe, since BullMQ ignores a job id that it has. */
async function requeue(waiting: Set<QueuedJob<BatchJob, JobResult>>, queue: Queue<BatchJob, JobResult>): Promise<void> {
  for (const { name, data, id } of waiting) await queue.add(name, data, { jobId: id });
}

async function stopped(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}

/** Prints a repeated error only once, since a client that has lost its server reports that at every try. */
function redisErrorPrinter(): (error: unknown) => void {
  let last = '';
  return (error) => {
    if (messageOf(error) !== last) printStatus(`Redis: ${(last = messageOf(error))}`, 'yellow');
  };
}
