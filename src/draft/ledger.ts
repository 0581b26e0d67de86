import { Mutex } from 'async-mutex';
import { messageOf, Refusal } from '../store/errors.js';
import type { Events, Layer, RecordedEvent, StoredChange } from '../store/events.js';
import type { FileChange } from './file-change.js';
import { rebase } from './rebase.js';
import { isTorn, removeUnfinishedWrite } from './safe-write.js';
import type { Entry, StoredForms } from './stored-forms.js';
import { isSameVersion } from './version.js';
import type { Workspace } from './workspace.js';

export interface LedgerParts {
  root: string;
  workspace: Workspace;
  forms: StoredForms;
  events: Events;
  onStage: (path: string, content: Uint8Array | undefined) => void;
}

/**
 * A session's changes, kept in step with its log and with the live workspace. The `draft` layer holds what is pending.
 * The `trial` layer holds what is being tried out, as the changes that would take it back.
 * Callers hold `lock` across each whole operation.
 */
export class Ledger {
  readonly lock = new Mutex();
  private readonly layers: Record<Layer, Map<string, FileChange>> = { draft: new Map(), trial: new Map() };

  constructor(private readonly parts: LedgerParts) {}

  /** A layer's changes as last seen, without a look at the workspace. */
  peek(layer: Layer): ReadonlyMap<string, FileChange> {
    return this.layers[layer];
  }

  /** A change, carried over to what the workspace holds now. A path without a change gives one without hunks. */
  async refresh(layer: Layer, path: string): Promise<FileChange> {
    const live = await this.parts.workspace.read(path);
    const known = this.layers[layer].get(path);
    if (!known) return { path, base: live, draft: live, hunks: [] };
    const change = rebase(known, live);
    this.save(layer, change, known);
    return change;
  }

  /** A file that cannot be read just now keeps its change as it was, and does not hold up the others. */
  async refreshAll(layer: Layer, paths = [...this.layers[layer].keys()]): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    for (const path of paths.toSorted()) {
      const known = this.layers[layer].get(path);
      if (!known) continue;
      const change = rebase(known, await this.parts.workspace.read(path).catch(() => known.base));
      this.save(layer, change, known);
      if (change.hunks.length > 0) changes.push(change);
    }
    return changes;
  }

  save(layer: Layer, change: FileChange, earlier: FileChange): void {
    if (change === earlier) return;
    const { events, forms, onStage } = this.parts;
    events.record({ type: 'change', layer, ...forms.storeChange(change) });
    this.put(layer, change);
    if (layer === 'draft' && !isSameVersion(change.draft, earlier.draft)) onStage(change.path, change.draft?.bytes);
  }

  /** Carries out one entry of a decision. A write is logged before it starts, so that `recover` can finish it. */
  async commit(entry: Entry): Promise<void> {
    const { events, forms, workspace } = this.parts;
    const { path, write } = entry;
    if (write) {
      events.record({ type: 'writing', ...forms.storeEntry(entry) });
      await workspace.write(path, write.to, write.from).catch((cause: unknown) => {
        events.record({ type: 'not-written', path });
        throw new Refusal(`Cannot write ${path}, so it is as it was and nothing is lost. ${messageOf(cause)}`, {
          cause,
        });
      });
    }
    this.finish(entry);
  }

  /** Makes a layer what these events left it. */
  restore(layer: Layer, events: RecordedEvent[]): void {
    this.layers[layer].clear();
    for (const stored of latestChanges(layer, events)) this.put(layer, this.parts.forms.loadChange(stored));
  }

  /** The same for the draft, while the session is open: the host hears of each file that this changes. */
  rewind(events: RecordedEvent[]): void {
    const earlier = new Map(this.layers.draft);
    this.restore('draft', events);
    for (const path of new Set([...earlier.keys(), ...this.layers.draft.keys()])) {
      const [was, is] = [earlier.get(path), this.layers.draft.get(path)];
      const unchanged = { path, base: (was ?? is)?.base, draft: (was ?? is)?.base, hunks: [] };
      this.save('draft', is ?? unchanged, was ?? unchanged);
    }
  }

  /** Settles a write that a crash interrupted. The user had decided on it, so it is finished unless the file has moved on. */
  async recover(past: RecordedEvent[]): Promise<void> {
    const { root, events, forms, workspace } = this.parts;
    const last = past.findLast(({ type }) => type === 'writing' || type === 'decision' || type === 'not-written');
    if (last?.type !== 'writing') return;
    const entry = forms.loadEntry(last);
    const { path, write: { from, to } = {} } = entry;
    try {
      await removeUnfinishedWrite(root, path);
      const live = await workspace.read(path);
      if (isSameVersion(live, to)) return this.finish(entry);
      if (isSameVersion(live, from) || isTorn(live, from, to)) {
        await workspace.write(path, to, live);
        return this.finish(entry);
      }
    } catch (error) {
      process.emitWarning(`Cannot finish writing ${path}, so its hunks stay pending. ${messageOf(error)}`);
    }
    events.record({ type: 'not-written', path });
  }

  private finish(entry: Entry): void {
    this.parts.events.record({ type: 'decision', ...this.parts.forms.storeEntry(entry) });
    for (const { layer, before, after } of entry.steps) this.save(layer, after, before);
  }

  private put(layer: Layer, change: FileChange): void {
    if (change.hunks.length > 0) this.layers[layer].set(change.path, change);
    else this.layers[layer].delete(change.path);
  }
}

/** A decision holds its own results, so that a crash just after it loses none of them. */
function latestChanges(layer: Layer, events: RecordedEvent[]): StoredChange[] {
  const latest = new Map<string, StoredChange>();
  for (const event of events) {
    if (event.type === 'change' && event.layer === layer) latest.set(event.path, event);
    if (event.type !== 'decision') continue;
    for (const step of event.steps) if (step.layer === layer) latest.set(event.path, step.after);
  }
  return [...latest.values()].filter(({ hunks }) => hunks.length > 0);
}
