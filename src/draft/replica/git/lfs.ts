import fs from 'node:fs';
import path from 'node:path';
import { forEachPaced, walk } from '../../files/walk.js';
import type { History } from './history.js';
import type { ObjectStore } from './object-store.js';

const MAX_POINTER_BYTES = 1024;

export interface LfsOptions {
  /** The user's folder of large files, and where commands would see it. */
  lfsObjects: string;
  seenAt: string;
  history: History | undefined;
  signal: AbortSignal;
}

/**
 * Git LFS takes what it lacks from `lfs/objects` beside a folder of borrowed objects, and only reads there. This makes
 * such a pair in `folder`. It returns whether that leads to the user's own folder, which it does unless a file may be secret.
 */
export async function shareLfs(folder: string, { lfsObjects, seenAt, history, signal }: LfsOptions): Promise<boolean> {
  const shared = path.join(folder, 'lfs', 'objects');
  fs.mkdirSync(path.join(folder, 'objects'), { recursive: true });
  fs.mkdirSync(path.dirname(shared), { recursive: true });
  const isSecret = history && (await secretLargeFiles(history));
  if (!isSecret || fs.lstatSync(shared, { throwIfNoEntry: false })?.isSymbolicLink())
    fs.rmSync(shared, { recursive: true, force: true });
  if (!isSecret) {
    fs.symlinkSync(seenAt, shared, 'junction');
    return true;
  }

  const files: string[] = [];
  await walk(lfsObjects, { visit: (file, stats) => stats.isFile() && files.push(file), signal });
  fs.mkdirSync(shared, { recursive: true });
  const isSameDisk = fs.statSync(shared).dev === fs.statSync(lfsObjects).dev;
  const share = (file: string): void => {
    const target = path.join(shared, file);
    if (isSecret(path.basename(file))) return fs.rmSync(target, { force: true });
    if (fs.existsSync(target)) return;
    fs.mkdirSync(path.dirname(target), { recursive: true });
    (isSameDisk ? fs.linkSync : fs.copyFileSync)(path.join(lfsObjects, file), target);
  };
  await forEachPaced(files, share, signal);
  return false;
}

/** Undefined if no large file is secret. Until history is whole, all are secret but the index's ordinary files. */
async function secretLargeFiles(history: History): Promise<((name: string) => boolean) | undefined> {
  const { store, depth, index } = history;
  const secret = await pointedTo(store, history.secretBlobs);
  if (depth === 'whole') return secret.size > 0 ? (name) => secret.has(name) : undefined;
  const indexed = index.map(({ id }) => id);
  const current = await pointedTo(store, indexed);
  return (name) => secret.has(name) || !current.has(name);
}

async function pointedTo(store: ObjectStore, blobs: string[]): Promise<Set<string>> {
  const small = (await store.inSource(blobs)).filter(({ size }) => size < MAX_POINTER_BYTES).map(({ id }) => id);
  return new Set(small.length > 0 ? (await store.read(small)).match(/(?<=^oid sha256:)[\da-f]{64}$/gm) : []);
}
