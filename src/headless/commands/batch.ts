// tiller batch and worker.
import path from 'node:path';
import { sha256 } from '../../base/hash.js';
import { defaultHome } from '../../store/home.js';
import { goalJobsIn } from '../batch/goal-job.js';
import { Results } from '../batch/results.js';
import { runJobs, type JobOptions } from '../batch/run-jobs.js';
import { requireModel } from '../host.js';
import { hasSucceeded } from '../outcome.js';
import { print, printJson } from '../terminal/text.js';
import { UsageError } from '../usage-error.js';

export type BatchOptions = JobOptions & { cwd: string; out?: string; resume?: boolean };
export type WorkerOptions = JobOptions & { lease: number };

export async function batch(file: string, options: BatchOptions, signal: AbortSignal): Promise<boolean> {
  const jobs = goalJobsIn(file, options.cwd);
  if (options.redis === undefined) requireModel(options);
  const out = path.resolve(
    options.out ?? path.join(defaultHome(), 'batches', sha256(path.resolve(file), options.cwd).slice(0, 16)),
  );
  const results = new Results(out);
  const due = new Set(jobs.filter((job) => !(options.resume && results.of(job)?.isFinal)));
  const earlier = new Set([...due].map((job) => results.of(job)));
  await runJobs([...due], results, options, signal);

  const ended = jobs.flatMap((job) => results.of(job) ?? []).filter((result) => !earlier.has(result));
  const succeeded = ended.filter(hasSucceeded).length;
  const notRun = jobs.length - ended.length;
  const status = succeeded === jobs.length ? 'done' : signal.aborted ? 'aborted' : 'failed';
  if (options.json) printJson({ type: 'result', status, jobs: jobs.length, succeeded, notRun, out });
  else
    print(
      `${succeeded} of ${jobs.length} succeeded${notRun > 0 ? `, and ${notRun} did not run (see --resume)` : ''}. The results and patches are in ${out}`,
    );
  return status === 'done';
}

export async function worker(options: WorkerOptions, signal: AbortSignal): Promise<boolean> {
  const { redis } = options;
  if (redis === undefined) throw new UsageError('tiller worker needs --redis or TILLER_REDIS_URL.');
  requireModel(options);
  await (await import('../batch/queue.js')).work({ ...options, redis }, signal);
  return true;
}
