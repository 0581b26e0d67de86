import fs from 'node:fs';
import path from 'node:path';
import { forEachPaced, walk } from '../../files/walk.js';
import type { History } from './history.js';
import type { ObjectStore } from './object-store.js';

const MAX_POINTER_BYTES = 1024;

export interface LfsJob {
  /** The user's folder of large files, and where commands would see it. */
  lfsObjects: string;
  seenAt: string;
  history: History | undefined;
  signal: AbortSignal;
}

/**
 * Git LFS takes what it lacks from `lfs/objects` beside a folder of borrowed objects, and only reads there. This makes
 * such a pair in `folder`. It returns whether that leads to the user's own folder, which it does unless a file may be closed.
 */
export async function lendLfs(folder: string, { lfsObjects, seenAt, history, signal }: LfsJob): Promise<boolean> {
  const lent = path.join(folder, 'lfs', 'objects');
  fs.mkdirSync(path.join(folder, 'objects'), { recursive: true });
  fs.mkdirSync(path.dirname(lent), { recursive: true });
  const isClosed = history && (await closedLargeFiles(history));
  if (!isClosed || fs.lstatSync(lent, { throwIfNoEntry: false })?.isSymbolicLink())
    fs.rmSync(lent, { recursive: true, force: true });
  if (!isClosed) {
    fs.symlinkSync(seenAt, lent, 'junction');
    return true;
  }

  const files: string[] = [];
  await walk(lfsObjects, { visit: (file, stats) => stats.isFile() && files.push(file), signal });
  fs.mkdirSync(lent, { recursive: true });
  const isSameDisk = fs.statSync(lent).dev === fs.statSync(lfsObjects).dev;
  const lend = (file: string): void => {
    const target = path.join(lent, file);
    if (isClosed(path.basename(file))) return fs.rmSync(target, { force: true });
    if (fs.existsSync(target)) return;
    fs.mkdirSync(path.dirname(target), { recursive: true });
    (isSameDisk ? fs.linkSync : fs.copyFileSync)(path.join(lfsObjects, file), target);
  };
  await forEachPaced(files, lend, signal);
  return false;
}

/** Undefined if there are none. While older history is unknown, all are closed but those of the open files in the index. */
async function closedLargeFiles(history: History): Promise<((name: string) => boolean) | undefined> {
  const { store, extent, index } = history;
  const closed = await pointedTo(store, history.closed);
  if (extent === 'whole') return closed.size > 0 ? (name) => closed.has(name) : undefined;
  const indexed = index.map(({ id }) => id);
  const current = await pointedTo(store, indexed);
  return (name) => closed.has(name) || !current.has(name);
}

async function pointedTo(store: ObjectStore, blobs: string[]): Promise<Set<string>> {
  const small = (await store.inSource(blobs)).filter(({ size }) => size < MAX_POINTER_BYTES).map(({ id }) => id);
  return new Set(small.length > 0 ? (await store.read(small)).match(/(?<=^oid sha256:)[\da-f]{64}$/gm) : []);
}
