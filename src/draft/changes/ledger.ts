import { posix } from 'node:path';
import { Mutex } from 'async-mutex';
import * as l10n from '@vscode/l10n';
import { messageOf, Refusal } from '../../base/errors.js';
import type { ChangeLayer, StoredChange, WorkspaceFollowing } from '../../protocol/events/changes.js';
import type { Events, RecordedEvent } from '../../protocol/events/events.js';
import type { Timeline } from '../../protocol/timeline.js';
import { unlessDamaged } from '../../store/content-store.js';
import { OpenFolder } from '../../store/folder-identity.js';
import { emptyFolderAbove, makeRoomFor, readVersion } from '../files/disk.js';
import { ancestorsOf, childOf } from '../files/paths.js';
import { createYielder } from '../files/walk.js';
import type { Workspace } from '../files/workspace.js';
import { isTorn, removeUnfinishedWrite } from '../review/safe-write.js';
import type { ChangeSerializer, DecisionRecord } from './change-serializer.js';
import { diffAhead, indexAhead } from './diff/diff-ahead.js';
import { noChange, type FileChange } from './file-change.js';
import { MoveIndex } from './move-index.js';
import { contentOf, isNameInConflict, withContent } from './moves.js';
import { rebase } from './rebase.js';
import { recoverDamaged } from './recover-damaged.js';
import { revive } from './revive.js';
import { EarlierDraft } from './rewind.js';
import { emptyLayer, storedLayer, track, type LayerState } from './stored-layer.js';
import { carryVanished } from './user-moves.js';
import { fingerprint, isSameVersion, type FileVersion } from './version.js';

export interface LedgerDependencies {
  root: string;
  workspace: Workspace;
  forms: ChangeSerializer;
  events: Events;
  onStage: (path: string, content: Uint8Array | undefined) => void;
}

/**
 * A session's changes, kept in step with its log and with the live workspace. The `draft` layer holds what is pending.
 * The `trial` layer holds what is applied temporarily, as the changes that would revert it.
 * Callers hold `lock` across each whole operation.
 */
export class Ledger {
  readonly lock = new Mutex();
  /** Paths whose draft the user has typed in. Those lines exist nowhere else, so a stale writer yields to them. */
  readonly editedByHand = new Set<string>();
  private readonly layers: Record<ChangeLayer, LayerState<FileChange>> = { draft: emptyLayer(), trial: emptyLayer() };
  readonly moves: Record<ChangeLayer, MoveIndex> = {
    draft: new MoveIndex(() => this.peek('draft')),
    trial: new MoveIndex(() => this.peek('trial')),
  };
  /** The changes of files that are gone from the workspace, as they last were. The user may have moved those files. */
  readonly vanished: Record<ChangeLayer, Map<string, FileChange>> = { draft: new Map(), trial: new Map() };
  /** For each dormant change, the fingerprint of the file that it was last compared with. */
  private readonly lastCompared = new WeakMap<FileChange, string>();
  /** The user's own empty folders that a decision has put a file into. */
  private readonly filledFolders = new Set<string>();

  readonly folder: OpenFolder;

  constructor(private readonly deps: LedgerDependencies) {
    this.folder = new OpenFolder(deps.root);
  }

  /** A layer's changes as last seen, without a look at the workspace. */
  peek(layer: ChangeLayer): ReadonlyMap<string, FileChange> {
    return this.layers[layer].changes;
  }

  dormantAt(layer: ChangeLayer, path: string): FileChange | undefined {
    return this.layers[layer].dormant.get(path);
  }

  otherPathsOf(layer: ChangeLayer, path: string): string[] {
    return this.layers[layer].allPaths.get(path)?.filter((other) => other !== path) ?? [];
  }

  /** A change, carried over to what the workspace holds now. A path without a change gives one without hunks. */
  async refresh(layer: ChangeLayer, path: string): Promise<FileChange> {
    await this.followOrigin(layer, path);
    return this.follow(layer, path, await this.read(path));
  }

  /** A file that cannot be read just now keeps its change as it was, and does not hold up the others. */
  async refreshAll(layer: ChangeLayer, only?: string[]): Promise<FileChange[]> {
    const { changes: known, dormant } = this.layers[layer];
    const paths = [...new Set(only ?? [...known.keys(), ...dormant.keys()])].sort();
    const yieldToEventLoop = createYielder();
    for (const path of paths) {
      if (!known.has(path) && !dormant.has(path)) continue;
      if (only) await this.followOrigin(layer, path);
      const live = await this.read(path).catch(() => null);
      if (live !== null) await this.follow(layer, path, live);
      await yieldToEventLoop();
    }
    if (!only) await this.followReturns(layer);
    return paths.flatMap((path) => known.get(path) ?? []);
  }

  /** `following` marks a change that was only rebased on the workspace, and that nobody wrote. */
  save(layer: ChangeLayer, change: FileChange, earlier: FileChange, following?: WorkspaceFollowing): void {
    if (change === earlier) return;
    const followsWorkspace = following && !following.isReturn ? true : undefined;
    const { events, forms, onStage } = this.deps;
    events.record({ type: 'change', layer, followsWorkspace, ...following, ...forms.storeChange(change) });
    track(this.layers[layer], change, change.hunks.length > 0, following);
    const isWholeFile = ({ base, draft }: FileChange): boolean => !base || !draft;
    if (isWholeFile(change) || isWholeFile(earlier)) this.moves[layer].outdate();
    if (followsWorkspace && earlier.base && !change.base) this.vanished[layer].set(change.path, earlier);
    else this.vanished[layer].delete(change.path);
    if (layer === 'draft' && !isSameVersion(change.draft, earlier.draft)) onStage(change.path, change.draft?.bytes);
  }

  /** Like `save`, but a large file does not hold up the host. */
  async savePaced(
    layer: ChangeLayer,
    change: FileChange,
    earlier: FileChange,
    following?: WorkspaceFollowing,
  ): Promise<void> {
    if (change !== earlier) await this.deps.forms.storeAhead(change);
    this.save(layer, change, earlier, following);
  }

  /** Carries out a decision for one path. A write is logged before it starts, so that `recover` can finish it. */
  async commit(given: DecisionRecord): Promise<void> {
    const { root, events, forms, workspace } = this.deps;
    const { path, write, decision } = given;
    const decided = { ...given, filledFolder: write?.to && !write.from ? emptyFolderAbove(root, path) : undefined };
    if (write) {
      this.folder.requireInPlace();
      events.record({ type: 'writing', ...forms.storeDecision(decided) });
      await workspace.write(path, write.to, write.from).catch((cause: unknown) => {
        events.record({ type: 'not-written', path });
        const message = l10n.t('Cannot write {0}, so it is as it was and nothing is lost. {1}', path, messageOf(cause));
        throw new Refusal(message, { cause });
      });
      // A deletion removes emptied folders, so a folder that the user had before the file is made again.
      const isTakingBack = !write.to && (decision === 'undo' || decision === 'take-back');
      const folder = isTakingBack && ancestorsOf(path).findLast((ancestor) => this.filledFolders.has(ancestor));
      if (folder) await makeRoomFor(root, childOf(folder, posix.basename(path)));
    }
    this.finish({ ...decided, unsavedOver: await this.savedVersionUnder(decided) });
  }

  /** Makes a layer what these events left it. Returns a sentence for each file whose stored content is damaged. */
  async restore(layer: ChangeLayer, events: RecordedEvent[]): Promise<string[]> {
    const { forms } = this.deps;
    for (const event of events)
      if (event.type === 'decision' && event.filledFolder) this.filledFolders.add(event.filledFolder);
    const { changes, dormant, allPaths } = storedLayer(layer, events);
    const state = { changes: this.loadUndamaged(changes), dormant: this.loadUndamaged(dormant), allPaths };
    this.layers[layer] = state;
    this.moves[layer].outdate();

    const losses: string[] = [];
    for (const [path, stored] of [...changes].filter(([path]) => !state.changes.has(path))) {
      const live = await this.read(path).catch(() => undefined);
      const { change, loss } = recoverDamaged(layer, stored, live, forms);
      if (loss === undefined) state.changes.set(path, change);
      else {
        // In the log the damaged change turns dormant, so it returns if its content does.
        this.save(layer, change, noChange(path, live), {});
        losses.push(loss);
      }
    }
    return losses;
  }

  /**
   * Gives the draft what a logged rewind makes of it, in the files for which the log does not say so yet.
   * Returns a sentence for each file that cannot go back.
   */
  rewind({ seq, to }: { seq: number; to: number }, timeline: Timeline): string[] {
    const logged = timeline.since(1);
    const draft = new EarlierDraft(to - 1, timeline, this.deps.forms);
    const done = new Set(logged.slice(seq).flatMap((event) => (event.type === 'change' ? event.path : [])));
    const wasPending = storedLayer('draft', logged.slice(0, seq)).changes;
    const { changes } = this.layers.draft;
    const dormant = this.loadUndamaged(storedLayer('draft', timeline.inForce()).dormant);
    this.layers.draft.dormant = dormant;

    const losses: string[] = [];
    for (const path of new Set([...wasPending.keys(), ...draft.paths])) {
      if (done.has(path)) continue;
      const was = changes.get(path);
      const restored = unlessDamaged(() => draft.changeOf(path));
      const is = restored ?? was;
      const base = was ? was.base : is?.base;
      const unchanged = noChange(path, base);
      if (!restored)
        losses.push(l10n.t('The stored earlier draft of {0} is damaged or missing, so it was not rewound.', path));
      changes.delete(path);
      const keepsDormant = dormant.has(path) && !draft.isWrittenSince(path);
      this.save('draft', { ...(is?.hunks.length ? is : unchanged) }, was ?? unchanged, keepsDormant ? {} : undefined);
    }
    return losses;
  }

  /** Stores again whatever the content store has lost of the changes that are held here. */
  repairStore(): void {
    for (const { changes, dormant } of Object.values(this.layers))
      for (const change of [...changes.values(), ...dormant.values()]) this.deps.forms.storeChange(change);
  }

  /** Finishes a write that a crash interrupted, since the user had decided on it, unless the file has changed since. */
  async recover(past: RecordedEvent[]): Promise<void> {
    const { root, events, forms, workspace } = this.deps;
    const last = past.findLast(({ type }) => type === 'writing' || type === 'decision' || type === 'not-written');
    if (last?.type !== 'writing') return;
    const { path } = last;
    try {
      await removeUnfinishedWrite(root, path);
      const live = await this.read(path);
      forms.repair(live, [last.write?.from, last.write?.to]);
      const decided = forms.loadDecision(last);
      const { from, to } = decided.write ?? {};
      if (isSameVersion(live, to)) return this.finish(decided);
      if (isSameVersion(live, from) || isTorn(live, from, to)) {
        await workspace.write(path, to, live);
        return this.finish(decided);
      }
    } catch (error) {
      process.emitWarning(`Cannot finish writing ${path}, so its hunks stay pending. ${messageOf(error)}`);
    }
    events.record({ type: 'not-written', path });
  }

  private async read(path: string): Promise<FileVersion | undefined> {
    this.folder.requireInPlace();
    return this.deps.workspace.read(path);
  }

  /** For a write that has just gone into an editor's copy of a file: the fingerprint of the saved file without it. */
  private async savedVersionUnder({ path, write }: DecisionRecord): Promise<string | undefined> {
    if (!write || !(await this.deps.workspace.holdsUnsavedWrite?.(path))) return undefined;
    const saved = await readVersion(this.deps.root, path).catch(() => undefined);
    return fingerprint(isSameVersion(saved, write.to) ? write.from : saved);
  }

  private loadUndamaged(stored: Map<string, StoredChange>): Map<string, FileChange> {
    const changes = [...stored.values()].flatMap(
      (change) => unlessDamaged(() => this.deps.forms.loadChange(change)) ?? [],
    );
    return new Map(changes.map((change) => [change.path, change]));
  }

  /** Looks for vanished files at their other paths. The editor, which reports moves, may have been closed. */
  private async followReturns(layer: ChangeLayer): Promise<void> {
    const candidates = [...this.vanished[layer].keys()].flatMap((path) => this.otherPathsOf(layer, path));
    if (candidates.length > 0) await carryVanished(this, layer, candidates);
  }

  /** The user's edits of a moved file are at its old path. */
  private async followOrigin(layer: ChangeLayer, path: string): Promise<void> {
    const origin = this.moves[layer].lastOriginOf(path);
    if (origin === undefined || !this.peek(layer).has(origin)) return;
    const live = await this.read(origin).catch(() => null);
    if (live !== null) await this.follow(layer, origin, live);
  }

  /** Undefined unless the user has edited a file that this change deletes and another adds elsewhere. */
  private async followMove(
    layer: ChangeLayer,
    deleted: FileChange,
    live: FileVersion,
  ): Promise<FileChange | undefined> {
    if (!deleted.base || deleted.draft || isSameVersion(deleted.base, live)) return undefined;
    const added = await this.moves[layer].destinationOf(deleted.path);
    if (!added) return undefined;
    const { dormant } = this.layers[layer];
    const deletion = dormant.get(deleted.path);
    const addition = dormant.get(added.path);
    // While the user has the file under another name, the dormant addition belongs to its first path.
    const isAtFirstPath = !isNameInConflict({ deleted });
    const earlier = isAtFirstPath && deletion && addition ? { deleted: deletion, added: addition } : undefined;
    if (earlier && isSameVersion(earlier.deleted.base, live)) {
      this.save(layer, earlier.added, added);
      this.save(layer, earlier.deleted, deleted, { isReturn: true });
      return earlier.deleted;
    }
    const content = rebase(contentOf({ deleted, added }), live);
    const merged = withContent({ deleted, added }, earlier ? revive(content, contentOf(earlier)) : content);
    const hasFewerHunks = contentOf(merged).hunks.length < contentOf({ deleted, added }).hunks.length;
    const isAbsorbed = (isAtFirstPath && !earlier && hasFewerHunks) || undefined;
    // The new path goes first: after a crash between the two, the same merge finds nothing left to do.
    this.save(layer, isAbsorbed ? { ...merged.added } : merged.added, added, { isAbsorbed });
    this.save(layer, merged.deleted, deleted, { isAbsorbed });
    return merged.deleted;
  }

  private async follow(layer: ChangeLayer, path: string, live: FileVersion | undefined): Promise<FileChange> {
    const known = this.layers[layer].changes.get(path) ?? noChange(path, live);
    const moved = live && (await this.followMove(layer, known, live));
    if (moved) return moved;
    const dormant = this.layers[layer].dormant.get(path);
    if (dormant && isSameVersion(dormant.base, live) && !areHalvesOfMove(dormant, known)) {
      this.lastCompared.delete(dormant);
      this.save(layer, dormant, known, { isReturn: true });
      return dormant;
    }
    if (known.hunks.length > 0 && !isSameVersion(known.base, live)) {
      await indexAhead(known.draft);
      await diffAhead(known.base, live);
    }
    const rebased = rebase(known, live);
    const change = dormant && !areHalvesOfMove(dormant, known) ? await this.revive(rebased, dormant) : rebased;
    await this.savePaced(layer, change, known, {});
    return change;
  }

  private async revive(change: FileChange, dormant: FileChange): Promise<FileChange> {
    const live = fingerprint(change.base);
    if (this.lastCompared.get(dormant) === live) return change;
    this.lastCompared.set(dormant, live);
    await diffAhead(dormant.base, change.base);
    return revive(change, dormant);
  }

  /** Logs a decision whose write, if it has one, is in the workspace already. */
  finish(decided: DecisionRecord): void {
    this.deps.events.record({ type: 'decision', ...this.deps.forms.storeDecision(decided) });
    if (decided.filledFolder) this.filledFolders.add(decided.filledFolder);
    for (const { layer, before, after } of decided.steps) this.save(layer, after, before);
  }
}

/** Whether both are additions, or both deletions. Such a dormant change returns only along with its other half. */
function areHalvesOfMove(dormant: FileChange, known: FileChange): boolean {
  return known.hunks.length > 0 && (['base', 'draft'] as const).some((side) => !dormant[side] && !known[side]);
}
