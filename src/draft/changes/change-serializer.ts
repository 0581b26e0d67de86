import { sha256 } from '../../base/hash.js';
import { nextTurn } from '../../base/next-turn.js';
import type { ChangeLayer, StoredChange, StoredDecision, StoredVersion } from '../../protocol/events/changes.js';
import type { ContentStore } from '../../store/content-store.js';
import { pauseIfLarge } from './diff/diff-ahead.js';
import type { FileChange } from './file-change.js';
import { isLarge, type FileVersion } from './version.js';

/** What one decision does to one path, with the bytes loaded. The records of one decision share a `batch`. */
export interface DecisionRecord extends Omit<StoredDecision, 'steps' | 'write'> {
  steps: DecisionStep[];
  /** Set if the workspace changes. */
  write?: { from: FileVersion | undefined; to: FileVersion | undefined } | undefined;
}

export interface DecisionStep {
  layer: ChangeLayer;
  before: FileChange;
  after: FileChange;
}

/** Turns changes into the form in which they are logged, with their bytes in the content store, and back. */
export class ChangeSerializer {
  private readonly names = new WeakMap<Buffer, string>();
  /** The latest base and draft of each path. The next version is stored as a delta against them. */
  private readonly latest = new Map<string, WeakRef<Buffer>>();

  constructor(private readonly content: ContentStore) {}

  storeChange({ path, base, draft, hunks }: FileChange): StoredChange {
    return { path, base: this.store(base, `base ${path}`), draft: this.store(draft, `draft ${path}`), hunks };
  }

  /** Stores the large versions of a change in separate turns of the event loop, so that `storeChange` finds them. */
  async storeAhead({ path, base, draft }: FileChange): Promise<void> {
    for (const [side, version] of Object.entries({ base, draft })) {
      if (!isLarge(version) || this.names.has(version.bytes)) continue;
      await nextTurn();
      this.store(version, `${side} ${path}`);
    }
    await pauseIfLarge(base, draft);
  }

  loadChange({ path, base, draft, hunks }: StoredChange): FileChange {
    const change = { path, base: this.load(base), draft: this.load(draft), hunks };
    if (change.base) this.latest.set(`base ${path}`, new WeakRef(change.base.bytes));
    if (change.draft) this.latest.set(`draft ${path}`, new WeakRef(change.draft.bytes));
    return change;
  }

  storeDecision({ steps, write, ...rest }: DecisionRecord): StoredDecision {
    const series = `base ${rest.path}`;
    return {
      ...rest,
      steps: steps.map(({ layer, before, after }) => ({
        layer,
        before: this.storeChange(before),
        after: this.storeChange(after),
      })),
      write: write && { from: this.store(write.from, series), to: this.store(write.to, series) },
    };
  }

  loadDecision({ batch, decision, undone, path, patch, filledFolder, ...stored }: StoredDecision): DecisionRecord {
    const steps = stored.steps.map(({ layer, before, after }) => ({
      layer,
      before: this.loadChange(before),
      after: this.loadChange(after),
    }));
    const write = stored.write && { from: this.load(stored.write.from), to: this.load(stored.write.to) };
    return { batch, decision, undone, path, patch, filledFolder, steps, write };
  }

  /** Throws a `DamagedContentError` if the store has lost its bytes. It is not read if one of `held` is known to have them. */
  load(stored: StoredVersion | undefined, held: (FileVersion | undefined)[] = []): FileVersion | undefined {
    if (!stored) return undefined;
    const known = held.find((version) => version && this.names.get(version.bytes) === stored.content);
    const bytes = known?.bytes ?? this.content.get(stored.content);
    this.names.set(bytes, stored.content);
    return { type: stored.type, bytes, permissions: stored.permissions };
  }

  /** Repairs the store's copy of any of the `stored` versions that has the same bytes as `known`. */
  repair(known: FileVersion | undefined, stored: (StoredVersion | undefined)[]): void {
    const name = known && sha256(known.bytes);
    if (known && stored.some((version) => version?.content === name)) this.content.put(known.bytes, { name });
  }

  private store(version: FileVersion | undefined, series: string): StoredVersion | undefined {
    if (!version) return undefined;
    const { type, bytes, permissions } = version;
    const last = this.latest.get(series)?.deref();
    const lastName = last && this.names.get(last);
    const earlier = last && lastName ? { name: lastName, bytes: last } : undefined;
    const content = this.content.put(bytes, { name: this.names.get(bytes), earlier });
    this.names.set(bytes, content);
    this.latest.set(series, new WeakRef(bytes));
    return { type, content, permissions };
  }
}
