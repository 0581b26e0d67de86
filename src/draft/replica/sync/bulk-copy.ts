import os from 'node:os';
import path from 'node:path';
import { runJob, startThread } from '../../thread/worker.js';
import type { Manifest } from '../manifest.js';
import type { Pack } from '../pack.js';
import { removeCopy } from '../tree-files.js';
import { copyBatch, type Batch, type CopiedBatch, type NewFile } from './copy-batch.js';
import type { CopyContext } from './copy-entry.js';

const BATCH_FILES = 250;
const BATCH_BYTES = 8 * 2 ** 20;
/** A thread takes about as long to start as this many files take to copy. */
const FILES_WORTH_A_THREAD = 2000;
const MAX_HELPERS = 4;
/** A helper has its next batches at hand while this thread is busy. */
const BATCHES_AHEAD = 3;

export interface BulkCopyOptions {
  context: CopyContext & { pack?: Pack | undefined };
  /** Makes each file's folder when the file is taken. */
  files: Iterator<NewFile>;
  count: number;
  manifest: Manifest;
  /** Nobody waits for the copy, so one thread of low priority makes it. */
  isBackground?: boolean | undefined;
  signal: AbortSignal;
  onCopied: (count: number) => Promise<void> | undefined;
}

/**
 * Copies new files, which at first are all of a workspace. Many are copied by helper threads, so that this one stays free for
 * git's copy and for other sessions. Nothing is being written once this settles.
 */
export async function bulkCopy(options: BulkCopyOptions): Promise<void> {
  const lanes = new Lanes(options);
  const worthwhile = Math.floor(options.count / FILES_WORTH_A_THREAD);
  const helpers = Math.min(options.isBackground ? 1 : os.availableParallelism(), MAX_HELPERS, worthwhile);
  await (helpers === 0 ? lanes.here() : Promise.all(Array.from({ length: helpers }, () => lanes.onHelper())));
  if (lanes.failure) throw lanes.failure.error;
}

/** Loops that each take the next batch. None rejects: the first error ends them all. */
class Lanes {
  private isOver = false;
  failure: { error: unknown } | undefined;

  constructor(private readonly options: BulkCopyOptions) {}

  here(): Promise<void> {
    return this.run((batch) => copyBatch({ ...batch, isBackground: false }));
  }

  async onHelper(): Promise<void> {
    const helper = startThread();
    const copy = (batch: Batch): Promise<CopiedBatch> => runJob(helper, 'copyBatch', batch) as Promise<CopiedBatch>;
    await Promise.all(Array.from({ length: BATCHES_AHEAD }, () => this.run(copy)));
    void helper.terminate();
  }

  private async run(copy: typeof copyBatch): Promise<void> {
    const { context, manifest, isBackground = false, signal, onCopied } = this.options;
    const { root, tree, paths, standIns, canClone, pack } = context;
    try {
      while (!this.isOver) {
        signal.throwIfAborted();
        const files = this.nextBatch();
        if (files.length === 0) return;
        try {
          const batch = { root, tree, paths, standIns, canClone, files, hasPack: pack !== undefined, isBackground };
          this.record(files, await copy(batch));
        } catch (error) {
          // A harvest takes any file that the manifest lacks for a command's work.
          for (const { file } of files) if (!manifest.has(file)) removeCopy(path.join(tree, file));
          throw error;
        }
        await onCopied(files.length);
      }
    } catch (error) {
      this.failure ??= { error };
      this.isOver = true;
    }
  }

  private nextBatch(): NewFile[] {
    const batch: NewFile[] = [];
    for (let bytes = 0; batch.length < BATCH_FILES && bytes < BATCH_BYTES;) {
      const next = this.options.files.next();
      this.isOver ||= next.done === true;
      if (next.done) break;
      batch.push(next.value);
      bytes += next.value.entry.size;
    }
    return batch;
  }

  private record(files: NewFile[], { entries, packed }: CopiedBatch): void {
    const { context, manifest } = this.options;
    const start = context.pack?.append(packed) ?? 0;
    for (const [index, { file }] of files.entries()) {
      const synced = entries[index];
      if (synced?.packed) synced.packed.at += start;
      if (synced) manifest.set(file, synced);
    }
  }
}
