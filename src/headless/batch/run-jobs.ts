import pLimit from 'p-limit';
import type { HostOptions } from '../host.js';
import { firstLine, print, printJson, printStatus } from '../terminal/text.js';
import { UsageError } from '../usage-error.js';
import { doJob } from './do-job.js';
import { hasWrongModelSettings, type BatchJob, type JobListener, type JobResult } from './job.js';
import type { Results } from './results.js';

export interface JobOptions extends HostOptions {
  concurrency: number;
  redis?: string | undefined;
  queue: string;
  json?: boolean;
}

const WORKERS_OPTIONS = ['model', 'yes', 'allow', 'sandbox', 'maxTurns', 'budget', 'attempts', 'timeout'] as const;

/** Does the jobs here, or with a Redis URL has workers do them. Each result is stored and shown as it comes. */
export async function runJobs(
  jobs: BatchJob[],
  results: Results,
  options: JobOptions,
  signal: AbortSignal,
  { vet = (result) => result, onStored }: { vet?: (result: JobResult) => JobResult; onStored?: () => void } = {},
): Promise<void> {
  let done = 0;
  const listener: JobListener = {
    onStart: ({ id }) => printStatus(`${id}: started`, 'dim'),
    onResult(job, given) {
      const result = results.add(job, vet(given));
      onStored?.();
      if (options.json) printJson({ type: 'job', ...result });
      else
        print(
          `[${++done}/${jobs.length}] ${job.id}: ${result.status}${result.message && `. ${firstLine(result.message, 160)}`}`,
        );
      for (const warning of result.warnings ?? []) printStatus(`${job.id}: Warning: ${warning}`, 'yellow');
    },
  };
  const { redis, queue } = options;
  if (redis === undefined) return runHere(jobs, options, listener, signal);
  const given = WORKERS_OPTIONS.find((name) => options[name] !== undefined);
  if (given) throw new UsageError(`With Redis, give --${given.replace('T', '-t')} to "tiller worker".`);
  const { runOnWorkers } = await import('./queue.js');
  return runOnWorkers(jobs, { redis, queue, batch: results.folder }, listener, signal);
}

/** After a wrong key or model, the jobs that have not started are left for later. */
async function runHere(
  jobs: BatchJob[],
  options: JobOptions,
  { onStart, onResult }: JobListener,
  signal: AbortSignal,
): Promise<void> {
  let isOver = false;
  await pLimit(options.concurrency).map(jobs, async (job) => {
    if (signal.aborted || isOver) return;
    onStart(job);
    const result = await doJob(job, { options, signal });
    isOver ||= hasWrongModelSettings(result);
    onResult(job, result);
  });
}
