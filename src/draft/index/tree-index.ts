import fs from 'node:fs';
import path from 'node:path';
import { Mutex } from 'async-mutex';
import { acquire } from '../../base/acquire.js';
import { platform } from '../../platform/platform.js';
import type { TreeWatcher, WatchListener } from '../../platform/types.js';
import { isDependency } from '../files/folder-kinds.js';
import { childOf, parentOf, withAncestors } from '../files/paths.js';
import {
  createYielder,
  MAX_ENTRIES,
  requireWalkable,
  STEPS_BETWEEN_LOOKS,
  unlessUnreadable,
  UNPINNED,
  type Pin,
} from '../files/walk.js';
import { fileEntry, folderEntry, isUnchanged, isWithinTick, type Entry, type FolderEntry } from './entries.js';
import { ALL, AUDIT, PendingReads, type Read } from './pending-reads.js';

export interface IndexOptions {
  /** Without this, every read of the index walks the tree. */
  watch?: ((listener: WatchListener) => TreeWatcher | undefined) | undefined;
  /** A tree with fewer entries is walked. Default: the system's own limit. */
  watchesFrom?: number;
  maxEntries?: number;
  pin?: Pin;
  /** Gets each entry's status first, and returns the status after what it has done to the entry. */
  prepare?: (file: string, stats: fs.Stats) => fs.Stats;
}

export interface ReadOptions {
  /** Whether the reader needs a folder's content. It is asked only if the folder's parent is entered. */
  enters: (folder: string) => boolean;
  signal?: AbortSignal | undefined;
}

/** An index that nobody has read for this long gives its watches back. */
const IDLE_MS = 15 * 60_000;

/** The system's watcher, as an option of an index. */
export function systemWatcher(root: string, markerFolder: string): IndexOptions['watch'] {
  return (listener) => platform.watchTree(root, listener, { markerFolder });
}

/**
 * The files below a root, in memory. A folder is read when a reader first enters it, and watched from then on. One that
 * cannot be watched is read again each time, so a missing watch costs time and never gives a wrong answer.
 */
export class TreeIndex {
  /** Each of these sets gets the path of every entry that is added, changed or removed. */
  readonly followers = new Set<Set<string>>();
  /** The folders that may hold a name which is not UTF-8. The index has no entry for such a name. */
  readonly foldersWithOddNames = new Set<string>();
  /** Whether any read so far has been able to rely on a watcher. */
  hasWatched = false;
  private count = 0;
  private readonly top = folderEntry('');
  private readonly folders = new Map([['', this.top]]);
  /** For the next read. */
  private pending = new PendingReads([[this.top, ALL]]);
  /** For the read under way. Events go to `pending`, so that a busy tree cannot keep a read from ending. */
  private queue = new PendingReads();
  /** The folders below which the watches may be dead. */
  private readonly lost = new Set<string>();
  /** The inodes of changed files that have further names, for which the watcher reports nothing. */
  private readonly hardLinked = new Set<number>();
  private isAuditDue = false;
  private watcher: TreeWatcher | undefined;
  private idleTimer: NodeJS.Timeout | undefined;
  private readonly lock = new Mutex();

  constructor(
    readonly root: string,
    private readonly options: IndexOptions = {},
  ) {}

  /** Whether the next read would look at less than half of the folders. */
  get isQuickToRead(): boolean {
    return !this.isAuditDue && this.pending.size < this.folders.size / 2;
  }

  /** Brings the entered folders up to date, and keeps the index as it is until `use` has ended. */
  async read<T>(options: ReadOptions, use: () => T | Promise<T>): Promise<T> {
    const release = await acquire(this.lock, options.signal);
    try {
      this.idleTimer?.refresh();
      await this.refresh(options);
      return await use();
    } finally {
      release();
    }
  }

  /** Has the next reader of each folder look at all of its files. No watcher reports a write to mapped memory. */
  requireAudit(): void {
    this.isAuditDue = true;
  }

  get(file: string): Entry | undefined {
    return file === ''
      ? this.top
      : this.folders.get(parentOf(file))?.children.get(file.slice(file.lastIndexOf('/') + 1));
  }

  /** Goes through the entries, a folder before its content. `step` says whether to enter a folder. */
  async visit(step: (file: string, entry: Entry) => boolean, signal?: AbortSignal): Promise<void> {
    const yieldToEventLoop = createYielder(signal);
    const folders = [this.top];
    let count = 0;
    for (const folder of folders) {
      const prefix = childOf(folder.path, '');
      for (const [name, entry] of folder.children) {
        if (step(prefix + name, entry) && entry.kind === 'folder') folders.push(entry);
        if (++count % STEPS_BETWEEN_LOOKS === 0) await yieldToEventLoop();
      }
    }
  }

  /** Frees the memory and the watches of a folder's content, until a reader enters it again. Call it during a read. */
  forget(file: string): void {
    const folder = this.folders.get(file);
    if (!folder) return;
    for (const name of folder.children.keys()) this.remove(folder, name);
    this.watcher?.remove(file);
    folder.isWatched = false;
    this.pending.set(folder, ALL);
  }

  /** Gives all watches back. A later read walks the tree, and takes them again. */
  stopWatching(): Promise<void> {
    return this.lock.runExclusive(() => {
      this.watcher?.close();
      this.watcher = undefined;
      clearTimeout(this.idleTimer);
      this.idleTimer = undefined;
      this.lost.add('');
    });
  }

  private async refresh({ enters, signal }: ReadOptions): Promise<void> {
    await this.watcher?.flush();
    if (this.isAuditDue) this.planAudit();
    this.queue = this.pending;
    this.pending = new PendingReads();
    try {
      // A link may lead to the root, and no watch covers the folders above it.
      const now = Date.now();
      const rootStats = unlessUnreadable(() => fs.statSync(this.root));
      this.noteFolder(this.top, rootStats, now);
      for (const folder of this.lost) this.distrust(this.folders.get(folder));
      this.lost.clear();
      // A folder is read after its parent, which may have become a link. That also updates the folder's own time.
      this.queue = new PendingReads([...this.queue].sort(([a], [b]) => a.path.length - b.path.length));
      const isEntered = withAncestors(enters);
      do {
        await this.readQueued(isEntered, signal);
        if (this.hardLinked.size > 0) await this.queueHardLinks(signal);
      } while (this.queue.size > 0);
    } finally {
      for (const [folder, read] of this.queue) this.pending.add(folder, read);
      this.queue.clear();
    }
  }

  private planAudit(): void {
    for (const folder of this.folders.values()) if (this.pending.get(folder) !== AUDIT) this.pending.add(folder, AUDIT);
    this.isAuditDue = false;
  }

  private async queueHardLinks(signal: AbortSignal | undefined): Promise<void> {
    await this.visit((file, entry) => {
      const folder = entry.kind === 'file' && this.hardLinked.has(entry.ino) && this.folders.get(parentOf(file));
      // A fresh entry has just been read.
      if (folder && !entry.isFresh) this.queue.addName(folder, path.posix.basename(file));
      return true;
    }, signal);
    this.hardLinked.clear();
  }

  private async readQueued(isEntered: (folder: string) => boolean, signal: AbortSignal | undefined): Promise<void> {
    const yieldToEventLoop = createYielder(signal);
    const { maxEntries = MAX_ENTRIES } = this.options;
    const opened: FolderEntry[] = [];
    for (const [folder, read] of this.queue) {
      const isWanted = this.folders.get(folder.path) === folder && isEntered(folder.path);
      if (isWanted) {
        if (folder.children.size === 0) opened.push(folder);
        const { names, lookAt } = this.begin(folder, read);
        // Only a very large folder takes more than one slice.
        for (let at = 0; at < names.length; at += STEPS_BETWEEN_LOOKS) {
          names.slice(at, at + STEPS_BETWEEN_LOOKS).forEach(lookAt);
          const turn = yieldToEventLoop();
          if (turn) await turn;
        }
        folder.listedCtimeMs = folder.ctimeMs;
        const { count } = this;
        // A reader that enters fewer folders may still be within the limit.
        if (count > maxEntries) for (const { path: file } of opened) this.forget(file);
        requireWalkable(this.root, count, maxEntries);
      }
      this.queue.delete(folder);
      if (this.folders.get(folder.path) !== folder) continue;
      if (!folder.isWatched) this.pending.set(folder, ALL);
      else if (!isWanted) this.pending.add(folder, read);
    }
  }

  /** Starts to watch a folder, removes its entries that are gone, and returns the names whose status must be read. */
  private begin(folder: FolderEntry, read: Read): { names: string[]; lookAt: (name: string) => void } {
    const prefix = path.join(this.root, folder.path, path.sep);
    const now = Date.now();
    const isFirstLook = folder.children.size === 0 && read === ALL;
    const lookAt = (name: string): void => this.lookAt(folder, name, prefix, now, isFirstLook);
    const { children, ctimeMs } = folder;
    if (read === AUDIT && ctimeMs !== undefined && ctimeMs === folder.listedCtimeMs)
      return { names: [...children.keys()], lookAt };

    const { pin = UNPINNED } = this.options;
    const list = (at: string): string[] => {
      // The watch comes first, so that no change falls between the two.
      folder.isWatched ||= this.watch(folder, at);
      return fs.readdirSync(at);
    };
    const names = unlessUnreadable(() => pin(path.join(this.root, folder.path), list)) ?? [];
    if (names.some((name) => name.includes('\uFFFD'))) this.foldersWithOddNames.add(folder.path);
    else this.foldersWithOddNames.delete(folder.path);
    const listed = children.size > 0 ? new Set(names) : undefined;
    for (const name of children.keys()) if (!listed?.has(name)) this.remove(folder, name);
    return {
      names: read.kind === 'named' ? names.filter((name) => read.names.has(name) || !children.has(name)) : names,
      lookAt,
    };
  }

  private lookAt(folder: FolderEntry, name: string, prefix: string, now: number, isFirstLook: boolean): void {
    let stats = unlessUnreadable(() => fs.lstatSync(prefix + name));
    const known = folder.children.get(name);
    // A file's other name may lie outside the tree, where no watch is. Package managers link their files by the thousand.
    if (stats && stats.nlink > 1 && stats.isFile() && !isDependency(folder.path)) this.pending.addName(folder, name);
    if (stats && known && known.kind !== 'folder' && isUnchanged(known, stats)) return;
    const file = childOf(folder.path, name);
    if (stats && this.options.prepare) stats = this.options.prepare(file, stats);
    if (known?.kind === 'folder' && stats?.isDirectory()) return this.noteFolder(known, stats, now);

    if (known) this.remove(folder, name);
    if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) return;
    const entry = stats.isDirectory() ? folderEntry(file) : fileEntry(stats, now);
    folder.children.set(name, entry);
    this.count++;
    for (const follower of this.followers) follower.add(file);
    if (entry.kind === 'folder') {
      this.folders.set(file, entry);
      this.queue.set(entry, ALL);
      return this.noteFolder(entry, stats, now);
    }
    if (entry.isFresh) this.pending.addName(folder, name);
    if (stats.nlink > 1 && this.watcher && !isFirstLook) this.hardLinked.add(stats.ino);
  }

  private noteFolder(folder: FolderEntry, stats: fs.Stats | undefined, now: number): void {
    if (folder.isWatched && (folder.ino !== stats?.ino || folder.device !== stats.dev)) this.distrust(folder);
    folder.ino = stats?.ino ?? 0;
    folder.device = stats?.dev ?? 0;
    folder.ctimeMs = stats && !isWithinTick(stats, now) ? stats.ctimeMs : undefined;
  }

  private distrust(entry: Entry | undefined): void {
    if (entry?.kind !== 'folder') return;
    entry.isWatched = false;
    this.queue.set(entry, ALL);
    for (const child of entry.children.values()) this.distrust(child);
  }

  private remove(folder: FolderEntry, name: string): void {
    const entry = folder.children.get(name);
    if (!entry) return;
    const file = childOf(folder.path, name);
    if (entry.kind === 'folder') {
      for (const below of entry.children.keys()) this.remove(entry, below);
      this.folders.delete(file);
      this.foldersWithOddNames.delete(file);
      this.watcher?.remove(file);
    }
    folder.children.delete(name);
    this.count--;
    for (const follower of this.followers) follower.add(file);
  }

  private watch(folder: FolderEntry, at: string): boolean {
    const { watch, watchesFrom = platform.minWatchedEntries } = this.options;
    if (!this.watcher && this.count >= watchesFrom)
      this.watcher = watch?.({ changed: (...args) => this.onChange(...args), lost: (file) => this.onLoss(file) });
    if (this.watcher) this.idleTimer ??= setTimeout(() => void this.stopWatching(), IDLE_MS).unref();
    const isWatched = this.watcher?.add(folder.path, at, folder.device) ?? false;
    this.hasWatched ||= isWatched;
    return isWatched;
  }

  private onChange(file: string, name?: string): void {
    const folder = this.folders.get(file);
    if (!folder) return;
    if (name === undefined) this.pending.set(folder, ALL);
    else this.pending.addName(folder, name);
  }

  private onLoss(file: string): void {
    if (this.folders.has(file)) this.lost.add(file);
  }
}
