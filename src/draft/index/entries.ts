import type fs from 'node:fs';
import { CLOCK_TICK_MS, FOLDER, stampOf, type Stamp } from './stamp.js';

/** A file or link as it was last seen. A change makes a new entry. */
export interface FileEntry {
  kind: 'file' | 'link';
  stamp: Stamp;
  size: number;
  mode: number;
  mtimeMs: number;
  ctimeMs: number;
  ino: number;
  /** It had only just changed, and so could change again and keep its stamp. */
  isFresh: boolean;
  /** Its part in a content id, once it has been read for one. */
  contentLine: string | undefined;
}

export interface FolderEntry {
  kind: 'folder';
  stamp: Stamp;
  path: string;
  children: Map<string, Entry>;
  ino: number;
  device: number;
  /** As of the last look at it. Undefined if it had only just changed then. */
  ctimeMs: number | undefined;
  /** What `ctimeMs` was when its names were read. */
  listedCtimeMs: number | undefined;
  isWatched: boolean;
}

export type Entry = FileEntry | FolderEntry;

/** `now` is a time from before `stats` were read. */
export function fileEntry(stats: fs.Stats, now: number): FileEntry {
  const { size, mode, mtimeMs, ctimeMs, ino } = stats;
  const kind = stats.isFile() ? 'file' : 'link';
  const isFresh = isWithinTick(stats, now);
  return { kind, stamp: stampOf(stats), size, mode, mtimeMs, ctimeMs, ino, isFresh, contentLine: undefined };
}

export function folderEntry(path: string): FolderEntry {
  return {
    kind: 'folder',
    stamp: FOLDER,
    path,
    children: new Map(),
    ino: 0,
    device: 0,
    ctimeMs: undefined,
    listedCtimeMs: undefined,
    isWatched: false,
  };
}

export function isUnchanged(entry: FileEntry, stats: fs.Stats): boolean {
  const { ctimeMs, mtimeMs, size, mode } = entry;
  return (
    ctimeMs === stats.ctimeMs &&
    mtimeMs === stats.mtimeMs &&
    size === stats.size &&
    mode === stats.mode &&
    !entry.isFresh
  );
}

export function isWithinTick({ ctimeMs }: fs.Stats, now: number): boolean {
  return ctimeMs > now - CLOCK_TICK_MS;
}
