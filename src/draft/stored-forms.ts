import type { ContentStore } from '../store/content-store.js';
import type { Decision, Layer, StoredChange, StoredEntry, StoredVersion } from '../store/changes.js';
import type { FileChange } from './file-change.js';
import type { FileVersion } from './version.js';

/** What one decision does to one path. The entries of a decision share a `batch`. */
export interface Entry {
  batch: string;
  decision: Decision;
  undone?: Decision | undefined;
  path: string;
  steps: { layer: Layer; before: FileChange; after: FileChange }[];
  /** Set if the workspace changes. */
  write?: { from: FileVersion | undefined; to: FileVersion | undefined } | undefined;
  patch?: string | undefined;
  comment?: string | undefined;
  filledFolder?: string | undefined;
  unsavedOver?: string | undefined;
  isDiscarded?: true | undefined;
}

/** Turns changes into the form in which they are logged, with their bytes in the content store, and back. */
export class StoredForms {
  private readonly names = new WeakMap<Buffer, string>();

  constructor(private readonly content: ContentStore) {}

  storeChange({ path, base, draft, hunks }: FileChange): StoredChange {
    return { path, base: this.store(base), draft: this.store(draft), hunks };
  }

  loadChange({ path, base, draft, hunks }: StoredChange): FileChange {
    return { path, base: this.load(base), draft: this.load(draft), hunks };
  }

  storeEntry({ steps, write, ...rest }: Entry): StoredEntry {
    return {
      ...rest,
      steps: steps.map(({ layer, before, after }) => ({
        layer,
        before: this.storeChange(before),
        after: this.storeChange(after),
      })),
      write: write && { from: this.store(write.from), to: this.store(write.to) },
    };
  }

  loadEntry({ batch, decision, undone, path, patch, filledFolder, steps, write }: StoredEntry): Entry {
    return {
      batch,
      decision,
      undone,
      path,
      patch,
      filledFolder,
      steps: steps.map(({ layer, before, after }) => ({
        layer,
        before: this.loadChange(before),
        after: this.loadChange(after),
      })),
      write: write && { from: this.load(write.from), to: this.load(write.to) },
    };
  }

  private store(version: FileVersion | undefined): StoredVersion | undefined {
    if (!version) return undefined;
    const content = this.names.get(version.bytes) ?? this.content.put(version.bytes);
    this.names.set(version.bytes, content);
    return { type: version.type, content, permissions: version.permissions };
  }

  load(stored: StoredVersion | undefined): FileVersion | undefined {
    return stored && { type: stored.type, bytes: this.content.get(stored.content), permissions: stored.permissions };
  }
}
