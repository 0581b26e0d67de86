import { Mutex } from 'async-mutex';
import type { ContentStore } from '../store/content-store.js';
import { messageOf, Refusal } from '../store/errors.js';
import type { Events, RecordedEvent, StoredVersion } from '../store/events.js';
import { StaleHunkError, summarise, type ChangedFile, type ChangeManager, type FileReview } from './change-manager.js';
import { acceptHunks, changeBetween, inheritConflicts, redraft, rejectHunks, type FileChange } from './file-change.js';
import { rebase } from './rebase.js';
import { isSameVersion, type FileVersion } from './version.js';
import type { Workspace } from './workspace.js';

/** What the draft holds in place of the disk. Undefined stands for a deleted file. */
export type Overlay = ReadonlyMap<string, FileVersion | undefined>;

export interface ChangeSetParts {
  workspace: Workspace;
  content: ContentStore;
  events: Events;
  onStage?: ((path: string, content: Uint8Array | undefined) => void) | undefined;
}

/** One session's pending changes. Each is carried over to the live workspace whenever it is looked at. */
export class ChangeSet implements ChangeManager {
  private readonly changes = new Map<string, FileChange>();
  private readonly lock = new Mutex();

  constructor(private readonly parts: ChangeSetParts) {}

  /** Takes up the changes that an earlier process logged. */
  restore(events: RecordedEvent[]): void {
    const load = (stored?: StoredVersion): FileVersion | undefined =>
      stored && { type: stored.type, bytes: this.parts.content.get(stored.content) };
    const latest = new Map(events.filter((event) => event.type === 'change').map((event) => [event.path, event]));
    for (const { path, base, draft, hunks } of latest.values()) {
      if (hunks.length > 0) this.changes.set(path, { path, base: load(base), draft: load(draft), hunks });
    }
  }

  /** The change of a path as last seen, without a look at the workspace. */
  peek(path: string): FileChange | undefined {
    return this.changes.get(path);
  }

  /** What the draft holds at a path. */
  read(path: string): Promise<FileVersion | undefined> {
    return this.lock.runExclusive(async () => (await this.refresh(path)).draft);
  }

  /** The changes, and the user's unsaved text where there is no change. */
  overlay(): Promise<Overlay> {
    return this.lock.runExclusive(async () => {
      const overlay = new Map<string, FileVersion | undefined>();
      for (const path of this.parts.workspace.unsavedPaths()) overlay.set(path, await this.parts.workspace.read(path));
      for (const { path, draft } of await this.refreshAll()) overlay.set(path, draft);
      return overlay;
    });
  }

  /**
   * Stages the work of a writer who read `seen` and made `written` of it. Whatever the user typed or decided in
   * between is merged rather than reverted.
   */
  stage(path: string, seen: FileVersion | undefined, written: FileVersion | undefined): Promise<void> {
    return this.lock.runExclusive(async () => {
      const current = await this.refresh(path);
      if (isSameVersion(seen, current.draft)) return this.save(redraft(current, written), current);
      const merged = rebase(changeBetween(path, seen, written), current.draft);
      this.save(inheritConflicts(redraft(current, merged.draft), merged, 'draft'), current);
    });
  }

  list(): Promise<ChangedFile[]> {
    return this.lock.runExclusive(async () => (await this.refreshAll()).map(summarise));
  }

  review(path: string): Promise<FileReview | undefined> {
    return this.lock.runExclusive(async () => {
      const change = this.changes.has(path) ? await this.refresh(path) : undefined;
      return change?.hunks.length ? { ...summarise(change), base: change.base, draft: change.draft } : undefined;
    });
  }

  accept(ids?: string[], { overwrite = false } = {}): Promise<{ conflicts: string[] }> {
    return this.lock.runExclusive(async () => {
      const { changes, chosen } = await this.choose(ids);
      const conflicts: string[] = [];
      // Deletions go first: an added file may need the place of a deleted folder.
      for (const { path } of changes.sort((a, b) => Number(!b.draft) - Number(!a.draft))) {
        // Writing many files takes time, in which the user may have saved this one.
        const change = await this.refresh(path);
        const hunks: string[] = [];
        for (const { id, conflict } of change.hunks)
          if (chosen.has(id)) (conflict && !overwrite ? conflicts : hunks).push(id);
        if (hunks.length === 0) continue;

        const next = acceptHunks(change, new Set(hunks));
        await this.parts.workspace.write(path, next.base, change.base).catch((cause: unknown) => {
          throw new Refusal(`Cannot write ${path}, so its hunks stay pending. ${messageOf(cause)}`, { cause });
        });
        this.parts.events.record({ type: 'decision', decision: 'accept', path, hunks });
        this.save(next, change);
      }
      return { conflicts };
    });
  }

  reject(ids?: string[]): Promise<void> {
    return this.lock.runExclusive(async () => {
      const { changes, chosen } = await this.choose(ids);
      for (const change of changes) {
        const hunks = change.hunks.map(({ id }) => id).filter((id) => chosen.has(id));
        this.parts.events.record({ type: 'decision', decision: 'reject', path: change.path, hunks });
        this.save(rejectHunks(change, chosen), change);
      }
    });
  }

  private async choose(ids: string[] | undefined): Promise<{ changes: FileChange[]; chosen: Set<string> }> {
    const all = await this.refreshAll();
    const pending = new Set(all.flatMap((change) => change.hunks.map(({ id }) => id)));
    const stale = ids?.find((id) => !pending.has(id));
    if (stale !== undefined) throw new StaleHunkError(stale);
    const chosen = new Set(ids ?? pending);
    return { chosen, changes: all.filter((change) => change.hunks.some(({ id }) => chosen.has(id))) };
  }

  private async refreshAll(): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    for (const path of [...this.changes.keys()].sort()) changes.push(await this.refresh(path));
    return changes.filter((change) => change.hunks.length > 0);
  }

  /** A path without a pending change gives one without hunks. */
  private async refresh(path: string): Promise<FileChange> {
    const live = await this.parts.workspace.read(path);
    const known = this.changes.get(path);
    if (!known) return { path, base: live, draft: live, hunks: [] };
    const change = rebase(known, live);
    this.save(change, known);
    return change;
  }

  private save(change: FileChange, earlier: FileChange): void {
    if (change === earlier) return;
    const { path, base, draft, hunks } = change;
    const store = (version: FileVersion | undefined): StoredVersion | undefined =>
      version && { type: version.type, content: this.parts.content.put(version.bytes) };
    const event = { type: 'change', path, base: store(base), draft: store(draft), hunks } as const;
    if (hunks.length > 0) this.changes.set(path, change);
    else this.changes.delete(path);
    this.parts.events.record(event);
    if (!isSameVersion(draft, earlier.draft)) this.parts.onStage?.(path, draft?.bytes);
  }
}
