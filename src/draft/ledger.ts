import { posix } from 'node:path';
import * as l10n from '@vscode/l10n';
import { Mutex } from 'async-mutex';
import type { Layer, StoredChange } from '../store/changes.js';
import { messageOf, Refusal } from '../store/errors.js';
import type { Events, RecordedEvent } from '../store/events.js';
import { emptyFolderAbove, makeRoomFor } from './disk.js';
import { changeBetween, type FileChange } from './file-change.js';
import { ancestorsOf, childOf } from './paths.js';
import { rebase } from './rebase.js';
import { isTorn, removeUnfinishedWrite } from './safe-write.js';
import type { Entry, StoredForms } from './stored-forms.js';
import { savedVersionUnder } from './unsaved-writes.js';
import { isSameVersion, type FileVersion } from './version.js';
import { pace } from './walk.js';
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
  /** Paths whose draft the user has typed in. Those lines exist nowhere else, so a stale writer yields to them. */
  readonly editedByHand = new Set<string>();
  private readonly layers: Record<Layer, Map<string, FileChange>> = { draft: new Map(), trial: new Map() };
  /**
   * Changes as they were before the workspace took in some of their hunks, as another branch can.
   * They return if the file does.
   */
  private readonly dormant: Record<Layer, Map<string, FileChange>> = { draft: new Map(), trial: new Map() };
  /** The user's own empty folders that a decision has put a file into. */
  private readonly filledFolders = new Set<string>();

  constructor(private readonly parts: LedgerParts) {}

  /** A layer's changes as last seen, without a look at the workspace. */
  peek(layer: Layer): ReadonlyMap<string, FileChange> {
    return this.layers[layer];
  }

  /** A change, carried over to what the workspace holds now. A path without a change gives one without hunks. */
  async refresh(layer: Layer, path: string): Promise<FileChange> {
    return this.follow(layer, path, await this.parts.workspace.read(path));
  }

  /** A file that cannot be read just now keeps its change as it was, and does not hold up the others. */
  async refreshAll(layer: Layer, only?: string[]): Promise<FileChange[]> {
    const [known, dormant] = [this.layers[layer], this.dormant[layer]];
    const changes: FileChange[] = [];
    const breathe = pace();
    for (const path of [...new Set(only ?? [...known.keys(), ...dormant.keys()])].sort()) {
      if (!known.has(path) && !dormant.has(path)) continue;
      const live = await this.parts.workspace.read(path).catch(() => null);
      const change = live === null ? known.get(path) : this.follow(layer, path, live);
      if (change?.hunks.length) changes.push(change);
      await breathe();
    }
    return changes;
  }

  /** `followsWorkspace` says that nobody made this change: it is an earlier one, carried over. */
  save(layer: Layer, change: FileChange, earlier: FileChange, followsWorkspace?: true): void {
    if (change === earlier) return;
    const { events, forms, onStage } = this.parts;
    events.record({ type: 'change', layer, followsWorkspace, ...forms.storeChange(change) });
    track(this.layers[layer], this.dormant[layer], change, followsWorkspace);
    if (layer === 'draft' && !isSameVersion(change.draft, earlier.draft)) onStage(change.path, change.draft?.bytes);
  }

  /** Carries out one entry of a decision. A write is logged before it starts, so that `recover` can finish it. */
  async commit(given: Entry): Promise<void> {
    const { root, events, forms, workspace } = this.parts;
    const { path, write, decision } = given;
    const entry = { ...given, filledFolder: write?.to && !write.from ? emptyFolderAbove(root, path) : undefined };
    if (write) {
      events.record({ type: 'writing', ...forms.storeEntry(entry) });
      await workspace.write(path, write.to, write.from).catch((cause: unknown) => {
        events.record({ type: 'not-written', path });
        throw new Refusal(
          l10n.t('Cannot write {0}, so it is as it was and nothing is lost. {1}', path, messageOf(cause)),
          {
            cause,
          },
        );
      });
      // A deletion takes emptied folders with it, and one of them may have been there before the file.
      const isTakingBack = !write.to && (decision === 'undo' || decision === 'take-back');
      const folder = isTakingBack && ancestorsOf(path).findLast((ancestor) => this.filledFolders.has(ancestor));
      if (folder) await makeRoomFor(root, childOf(folder, posix.basename(path)));
    }
    this.finish({ ...entry, unsavedOver: await savedVersionUnder(entry, root, workspace) });
  }

  /** Makes a layer what these events left it. A decision holds its own results, so a crash just after it loses none. */
  restore(layer: Layer, events: RecordedEvent[]): void {
    const [changes, dormant] = [new Map<string, StoredChange>(), new Map<string, StoredChange>()];
    for (const event of events) {
      if (event.type === 'change' && event.layer === layer) track(changes, dormant, event, event.followsWorkspace);
      if (event.type !== 'decision') continue;
      if (event.filledFolder) this.filledFolders.add(event.filledFolder);
      for (const step of event.steps) if (step.layer === layer) track(changes, dormant, step.after);
    }
    const load = (stored: Map<string, StoredChange>): Map<string, FileChange> =>
      new Map([...stored].map(([path, change]) => [path, this.parts.forms.loadChange(change)]));
    [this.layers[layer], this.dormant[layer]] = [load(changes), load(dormant)];
  }

  /**
   * The same for the draft, while the session is open: the host hears of each file that this changes.
   * `skipped` are the events since the point that it goes back to.
   */
  rewind(events: RecordedEvent[], skipped: RecordedEvent[]): void {
    const earlier = this.layers.draft;
    this.restore('draft', events);
    const restored = new Map(this.layers.draft);
    // What had been accepted by then, and was undone since, is no longer in the file. It must be in the draft.
    const batches = new Set(events.flatMap((event) => (event.type === 'decision' ? event.batch : [])));
    for (const event of skipped) {
      if (
        event.type !== 'decision' ||
        (event.undone !== 'accept' && event.undone !== 'try') ||
        !batches.has(event.batch)
      )
        continue;
      const { path, write: { from, to } = {} } = this.parts.forms.loadEntry(event);
      const then = restored.get(path);
      restored.set(path, changeBetween(path, to, then ? rebase(then, from).draft : from));
    }

    for (const path of new Set([...earlier.keys(), ...restored.keys()])) {
      const [was, is] = [earlier.get(path), restored.get(path)];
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

  private follow(layer: Layer, path: string, live: FileVersion | undefined): FileChange {
    const known = this.layers[layer].get(path) ?? { path, base: live, draft: live, hunks: [] };
    const dormant = this.dormant[layer].get(path);
    if (dormant && isSameVersion(dormant.base, live)) {
      this.save(layer, dormant, known);
      return dormant;
    }
    const change = rebase(known, live);
    this.save(layer, change, known, true);
    return change;
  }

  /** Logs an entry whose write, if it has one, is in the workspace already. */
  finish(entry: Entry): void {
    this.parts.events.record({ type: 'decision', ...this.parts.forms.storeEntry(entry) });
    if (entry.filledFolder) this.filledFolders.add(entry.filledFolder);
    for (const { layer, before, after } of entry.steps) this.save(layer, after, before);
  }
}

/** Puts a change in place of its path's last, which turns dormant if the workspace has taken hunks from it. */
function track<T extends Pick<FileChange, 'path' | 'hunks'>>(
  changes: Map<string, T>,
  dormant: Map<string, T>,
  change: T,
  followsWorkspace = false,
): void {
  const { path, hunks } = change;
  const last = changes.get(path);
  if (!followsWorkspace) dormant.delete(path);
  else if (last && hunks.length < last.hunks.length && !dormant.has(path)) dormant.set(path, last);
  if (hunks.length > 0) changes.set(path, change);
  else changes.delete(path);
}
