import os from 'node:os';
import { runJob, startThread } from '../thread/worker.js';
import type { Manifest } from './manifest.js';
import { placeIgnored, type IgnoredBatch, type Placement } from './place.js';

const BATCH_FILES = 250;
/** A thread takes about as long to start as this many files take to copy. */
const FILES_WORTH_A_THREAD = 2000;
const MAX_HELPERS = 3;
/** A helper has its next batch at hand while this thread is busy. */
const BATCHES_AHEAD = 2;

export interface BulkJob {
  placement: Placement;
  files: IgnoredBatch['files'];
  manifest: Manifest;
  signal: AbortSignal;
  onPlaced: (count: number) => Promise<void> | undefined;
}

/**
 * Copies new ignored files, which are most of a workspace, on several cores. This thread does `ownWork` first and then
 * joins in. Nothing is still being written when this settles.
 */
export async function bulkCopy(job: BulkJob, ownWork: () => Promise<void>): Promise<void> {
  const { placement, files, manifest, signal } = job;
  const { root, tree, paths, standIns } = placement;
  let next = 0;
  const lane = async (copy: typeof placeIgnored): Promise<void> => {
    while (next < files.length) {
      signal.throwIfAborted();
      const batch = files.slice(next, (next += BATCH_FILES));
      for (const [file, placed] of await copy({ root, tree, paths, standIns, files: batch }))
        manifest.set(file, placed);
      await job.onPlaced(batch.length);
    }
  };

  const count = Math.min(os.availableParallelism() - 1, MAX_HELPERS, Math.floor(files.length / FILES_WORTH_A_THREAD));
  const helpers = Array.from({ length: count }, startThread);
  const lanes = helpers.flatMap((helper) =>
    Array.from({ length: BATCHES_AHEAD }, () =>
      lane((batch) => runJob(helper, 'placeIgnored', batch) as Promise<Manifest>),
    ),
  );
  const ends = await Promise.allSettled([...lanes, ownWork().then(() => lane(placeIgnored))]);
  for (const helper of helpers) void helper.terminate();
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
}
