import os from 'node:os';
import { runJob, startThread } from '../thread/worker.js';
import type { Manifest } from './manifest.js';
import { copyIgnored, type IgnoredBatch, type CopyContext } from './copy-entry.js';

const BATCH_FILES = 250;
/** A thread takes about as long to start as this many files take to copy. */
const FILES_WORTH_A_THREAD = 2000;
const MAX_HELPERS = 3;
/** A helper has its next batch at hand while this thread is busy. */
const BATCHES_AHEAD = 2;

export interface BulkCopyOptions {
  context: CopyContext;
  files: IgnoredBatch['files'];
  manifest: Manifest;
  signal: AbortSignal;
  onCopied: (count: number) => Promise<void> | undefined;
}

/**
 * Copies new ignored files, which are most of a workspace, on several cores. This thread does `ownWork` first and then
 * joins in. Nothing is still being written when this settles.
 */
export async function bulkCopy(options: BulkCopyOptions, ownWork: () => Promise<void>): Promise<void> {
  const { context, files, manifest, signal } = options;
  const { root, tree, paths, standIns } = context;
  let next = 0;
  const lane = async (copy: typeof copyIgnored): Promise<void> => {
    while (next < files.length) {
      signal.throwIfAborted();
      const batch = files.slice(next, (next += BATCH_FILES));
      for (const [file, synced] of await copy({ root, tree, paths, standIns, files: batch }))
        manifest.set(file, synced);
      await options.onCopied(batch.length);
    }
  };

  const count = Math.min(os.availableParallelism() - 1, MAX_HELPERS, Math.floor(files.length / FILES_WORTH_A_THREAD));
  const helpers = Array.from({ length: count }, startThread);
  const lanes = helpers.flatMap((helper) =>
    Array.from({ length: BATCHES_AHEAD }, () =>
      lane((batch) => runJob(helper, 'copyIgnored', batch) as Promise<Manifest>),
    ),
  );
  const ends = await Promise.allSettled([...lanes, ownWork().then(() => lane(copyIgnored))]);
  for (const helper of helpers) void helper.terminate();
  for (const end of ends) if (end.status === 'rejected') throw end.reason;
}
