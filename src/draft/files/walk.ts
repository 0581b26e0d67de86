import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToHost } from 'node:timers/promises';
import { Refusal, unlessCode } from '../../base/errors.js';
import { childOf } from './paths.js';

export const MAX_ENTRIES = 1_000_000;
const SLICE_MS = 10;
export const STEPS_BETWEEN_LOOKS = 64;

/**
 * Synchronous file calls are several times faster than asynchronous ones, so long loops use them in slices.
 * Await the returned function between steps: it yields to the event loop, and throws once `signal` has aborted.
 */
export function createYielder(signal?: AbortSignal): () => Promise<void> | undefined {
  let sliceStart = performance.now();
  return () => {
    if (performance.now() - sliceStart < SLICE_MS) return undefined;
    return yieldToHost().then(() => {
      signal?.throwIfAborted();
      sliceStart = performance.now();
    });
  };
}

/** A loop of many small steps that yields to the event loop. */
export async function forEachPaced<T>(
  items: Iterable<T>,
  step: (item: T) => void,
  signal?: AbortSignal,
): Promise<void> {
  const yieldToEventLoop = createYielder(signal);
  let count = 0;
  for (const item of items) {
    step(item);
    if (++count % STEPS_BETWEEN_LOOKS === 0) await yieldToEventLoop();
  }
}

/** Calls `use` with the path by which to reach `absolute`. */
export type Pin = <T>(absolute: string, use: (pinnedPath: string) => T) => T;
export const UNPINNED: Pin = (absolute, use) => use(absolute);

export interface WalkOptions {
  /** The folder to start in. Paths are relative to the root all the same. */
  from?: string;
  skip?: (file: string, isFolder: boolean) => boolean;
  /** Gets each file, link and folder, a folder before its content. */
  visit: (file: string, stats: fs.Stats) => void;
  /** Gets each entry whose name is not UTF-8, with the bytes of that name. Such a folder is not entered. */
  visitMisnamed?: (file: string, stats: fs.Stats, name: Buffer) => void;
  pin?: Pin;
  signal?: AbortSignal;
}

/** Goes through all that is below a root. Links are not entered. */
export async function walk(
  root: string,
  { from = '', skip = () => false, visit, visitMisnamed, pin = UNPINNED, signal }: WalkOptions,
): Promise<void> {
  const yieldToEventLoop = createYielder(signal);
  const folders = [from];
  let count = 0;
  for (const folder of folders) {
    const absolute = path.join(root, folder, path.sep);
    const relative = childOf(folder, '');
    const names = unlessUnreadable(() => pin(path.join(root, folder), (at) => fs.readdirSync(at))) ?? [];
    if (visitMisnamed && names.some((name) => name.includes('\uFFFD')))
      for (const { file, stats, name } of misnamedIn(root, folder, pin))
        if (!skip(file, stats.isDirectory())) visitMisnamed(file, stats, name);
    for (const name of names) {
      if (++count % STEPS_BETWEEN_LOOKS === 0) await yieldToEventLoop();
      const file = relative + name;
      const stats = unlessUnreadable(() => fs.lstatSync(absolute + name));
      const isFolder = stats?.isDirectory() ?? false;
      if (!stats || !(isFolder || stats.isFile() || stats.isSymbolicLink()) || skip(file, isFolder)) continue;
      if (isFolder) folders.push(file);
      visit(file, stats);
    }
    requireWalkable(root, count);
  }
}

/** Several times quicker than `walk`, since it looks at no file's status. `look` returns the subfolders to enter. */
export async function walkNames(
  root: string,
  look: (folder: string, entries: fs.Dirent[]) => string[],
  signal?: AbortSignal,
): Promise<void> {
  const yieldToEventLoop = createYielder(signal);
  const folders = [''];
  let count = 0;
  for (const folder of folders) {
    const entries = entriesIn(path.join(root, folder));
    for (const below of look(folder, entries)) folders.push(below);
    requireWalkable(root, (count += entries.length));
    await yieldToEventLoop();
  }
}

/** Empty for a folder that is missing or cannot be read. */
export function entriesIn(folder: string): fs.Dirent[] {
  return unlessUnreadable(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** An entry whose name is not UTF-8, with the bytes of that name. */
export interface Misnamed {
  file: string;
  stats: fs.Stats;
  name: Buffer;
}

export function misnamedIn(root: string, folder: string, pin: Pin): Misnamed[] {
  const absolute = Buffer.from(path.join(root, folder, path.sep));
  const names = unlessUnreadable(() => pin(path.join(root, folder), (at) => fs.readdirSync(at, 'buffer'))) ?? [];
  return names.flatMap((name) => {
    const stats = !isUtf8(name) && unlessUnreadable(() => fs.lstatSync(Buffer.concat([absolute, name])));
    return stats ? { file: childOf(folder, name.toString()), stats, name } : [];
  });
}

export function requireWalkable(root: string, entries: number, limit = MAX_ENTRIES): void {
  if (entries > limit) throw new Refusal(`${root} holds more than ${limit} files. Work in a narrower folder.`);
}

/** The user's tree changes under a walk, and parts of it may belong to someone else. */
export function unlessUnreadable<T>(call: () => T): T | undefined {
  return unlessCode(['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES', 'EPERM', 'EBUSY'], call);
}
