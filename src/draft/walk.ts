import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as yieldToHost } from 'node:timers/promises';
import { hasCode, Refusal } from '../store/errors.js';
import { childOf } from './paths.js';

export const MAX_ENTRIES = 1_000_000;
const SLICE_MS = 15;

/**
 * Synchronous file calls are several times faster than asynchronous ones, so long jobs use them in slices.
 * Await the returned function between steps: it lets the host breathe, and throws once `signal` has aborted.
 */
export function pace(signal?: AbortSignal): () => Promise<void> | undefined {
  let sliceStart = performance.now();
  return () => {
    if (performance.now() - sliceStart < SLICE_MS) return undefined;
    return yieldToHost().then(() => {
      signal?.throwIfAborted();
      sliceStart = performance.now();
    });
  };
}

export interface WalkOptions {
  /** The folder to start in. Paths in the result are relative to the root all the same. */
  from?: string;
  skip(file: string, isFolder: boolean): boolean;
  signal?: AbortSignal;
}

/** The files, links and folders below a root, each folder before its content. Links are not entered. */
export async function walk(root: string, options: WalkOptions): Promise<Map<string, fs.Stats>> {
  const found = new Map<string, fs.Stats>();
  const breathe = pace(options.signal);
  const folders = [options.from ?? ''];
  for (const folder of folders) {
    const absolute = path.join(root, folder);
    for (const entry of unlessUnreadable(() => fs.readdirSync(absolute, { withFileTypes: true })) ?? []) {
      const file = childOf(folder, entry.name);
      if (options.skip(file, entry.isDirectory())) continue;
      const stats = unlessUnreadable(() => fs.lstatSync(absolute + path.sep + entry.name));
      if (stats?.isDirectory()) folders.push(file);
      if (stats && (stats.isDirectory() || stats.isFile() || stats.isSymbolicLink())) found.set(file, stats);
      if (found.size % 256 === 0) await breathe();
    }
    if (found.size > MAX_ENTRIES)
      throw new Refusal(`${root} holds more than ${MAX_ENTRIES} files. Work in a narrower folder.`);
  }
  return found;
}

/** The user's tree changes under a walk, and parts of it may belong to someone else. */
export function unlessUnreadable<T>(call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EBUSY')) return undefined;
    throw error;
  }
}
