// All work on a whole tree runs in this thread. On the main thread, one slow file call would freeze the editor.
import { parentPort, type MessagePort } from 'node:worker_threads';
import { changedRanges } from '../changes/diff/byte-diff.js';
import { listFilesPacked } from '../files/packed-listing.js';
import { decodeText, quoteChange, rewriteText } from '../files/text/text-jobs.js';
import { findSecretFiles } from '../index/find-secret-files.js';
import type { ReplicaOptions } from '../replica/layout.js';
import { removeIdleReplicas } from '../replica/pool.js';
import { ReplicaTree } from '../replica/replica-tree.js';
import type { TreeHost } from '../replica/tree-messages.js';
import { copyBatch } from '../replica/sync/copy-batch.js';
import { editsLostInRewrite } from '../uncommitted/lost-edits.js';
import { identify, requireWalk } from '../work/content-id.js';
import { link } from './link.js';
import type { JobRunner } from './worker.js';

/** These run in the diff thread, which starts from this file too. */
const DIFF_JOBS = { changedRanges, decodeText, rewriteText, quoteChange, editsLostInRewrite };

const JOBS = { findSecretFiles, identify, requireWalk, listFilesPacked, copyBatch, removeIdleReplicas };
export type Jobs = typeof JOBS;
export type DiffJobs = typeof DIFF_JOBS;

function createJobRunner(): JobRunner {
  const stopper = new AbortController();
  return {
    run: async (name: keyof (Jobs & DiffJobs), input: never) =>
      ({ ...JOBS, ...DIFF_JOBS })[name](input, stopper.signal),
    stop: () => stopper.abort(),
  };
}

parentPort?.on('message', ({ name, options, port }: { name: string; options: ReplicaOptions; port: MessagePort }) => {
  let service: object | undefined;
  const host: TreeHost = link<TreeHost>(
    port,
    () => (service ??= name === 'job' ? createJobRunner() : ReplicaTree.lease(options, host)),
  );
});
