import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { getOrCreate } from '../../base/maps.js';
import { isSameStored, type StoredChange, type StoredHunk } from '../../protocol/events/changes.js';
import { beginsTask, type RecordedEvent } from '../../protocol/events/events.js';
import type { RemovedWork } from '../../protocol/events/removed-work.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { ChangeSerializer } from '../changes/change-serializer.js';
import { idsOf, type FileChange } from '../changes/file-change.js';
import { flagPieces } from '../changes/pieces.js';
import { effectsOf, hunksRemoving } from './removed-lines.js';

interface Removal {
  work: RemovedWork;
  /** Includes decided hunks, since an undo makes them pending again. */
  hunks: Set<string>;
  /** The effects of the file's hunks before the command. A hunk with one of these effects is the model's own edit. */
  earlierEffects: Set<string>;
  isOfEarlierTask?: true;
}

/** Work that was lost after a move. It is back when the file that it was moved to has this draft again. */
interface LostMove {
  removal: Removal;
  draft: StoredChange['draft'];
}

/** The warnings on hunks that take away uncommitted work. A warning ends when the work is back, and never by a check. */
export class RemovalFlags {
  private readonly removals = new Map<string, Removal[]>();
  /** By the file that the work was moved to. */
  private readonly lostMoves = new Map<string, LostMove[]>();
  /** Removals that are logged, but whose change has not been logged yet. */
  private readonly announced = new Map<string, RemovedWork[]>();

  constructor(private readonly forms: ChangeSerializer) {}

  /** One finding for each file. `pending` gives its line. */
  on(ids: ReadonlySet<string>, pending: ReadonlyMap<string, StoredChange>, { ofThisTask = false } = {}): Finding[] {
    const message = l10n.t('A command took away uncommitted work here. Accepting this loses it.');
    return [...this.removals].flatMap(([path, all]): Finding[] => {
      const removals = all.filter(({ isOfEarlierTask }) => !(ofThisTask && isOfEarlierTask));
      const flagged = new Set(removals.flatMap(({ hunks }) => [...hunks]).filter((id) => ids.has(id)));
      if (flagged.size === 0) return [];
      const first = pending.get(path)?.hunks.find(({ id }) => flagged.has(id));
      const line = first?.scope === 'lines' ? first.draft.start + 1 : undefined;
      return [{ kind: 'removed-work', path, ...(line && { line }), message, hunks: [...flagged] }];
    });
  }

  workIn(ids: ReadonlySet<string>): RemovedWork[] {
    const removals = [...this.removals.values()].flat();
    return removals.filter(({ hunks }) => [...hunks].some((id) => ids.has(id))).map(({ work }) => work);
  }

  apply(event: RecordedEvent): void {
    if (beginsTask(event)) for (const removal of [...this.removals.values()].flat()) removal.isOfEarlierTask = true;
    if (event.type === 'session') this.announced.clear();
    if (event.type !== 'work-removed') return;
    const { path, removed, restored, includesMode, movedTo } = event;
    getOrCreate(this.announced, movedTo ?? path, () => []).push({ path, removed, restored, includesMode });
  }

  /** Follows a file's draft to its next change. `pending` does not have that change yet. */
  follow(next: StoredChange & { followsWorkspace?: true }, pending: ReadonlyMap<string, StoredChange>): void {
    const { path, followsWorkspace } = next;
    const earlier = pending.get(path);
    if (earlier) for (const removal of this.removals.get(path) ?? []) this.carryOver(removal, earlier, next);
    for (const { hunks } of [...this.removals.values()].flat()) flagPieces(hunks, earlier, next);
    for (const { removal, draft } of this.lostMoves.get(path) ?? [])
      if (isSameStored(draft, next.draft)) removal.hunks.clear();
    const announced = this.announced.get(path);
    if (!announced || followsWorkspace) return;
    this.announced.delete(path);
    const before = earlier && this.load(earlier);
    for (const work of announced) {
      const isMoved = work.path !== path;
      const earlierEffects = new Set(before && !isMoved ? effectsOf(before).values() : []);
      const change = isMoved ? pending.get(work.path) : next;
      if (!change) continue;
      const removal = { work, earlierEffects, hunks: this.removing({ work, earlierEffects }, change) };
      getOrCreate(this.removals, work.path, () => []).push(removal);
      if (isMoved && earlier) getOrCreate(this.lostMoves, path, () => []).push({ removal, draft: earlier.draft });
    }
  }

  reset(): void {
    this.removals.clear();
    this.lostMoves.clear();
    this.announced.clear();
  }

  /** Flags the hunks that replace flagged hunks. Any edit changes a hunk's id, and the user's also changes its lines. */
  private carryOver(removal: Removal, earlier: StoredChange, next: StoredChange & { followsWorkspace?: true }): void {
    const { hunks } = next;
    const after = idsOf(hunks);
    const gone = earlier.hunks.filter(({ id }) => removal.hunks.has(id) && !after.has(id));
    if (gone.length === 0) return;
    const before = idsOf(earlier.hunks);
    const removing = this.removing(removal, next);
    const isEditedByUser = (hunk: StoredHunk): boolean =>
      (next.followsWorkspace ?? hunk.conflict !== undefined) && gone.some((other) => touchInBase(hunk, other));
    for (const hunk of hunks)
      if (!before.has(hunk.id) && (removing.has(hunk.id) || isEditedByUser(hunk))) removal.hunks.add(hunk.id);
  }

  private removing({ work, earlierEffects }: Omit<Removal, 'hunks'>, stored: StoredChange): Set<string> {
    const change = this.load(stored);
    if (!change) return idsOf(stored.hunks);
    const effects = effectsOf(change);
    const ids = hunksRemoving(work, change).map(({ id }) => id);
    return new Set(ids.filter((id) => !earlierEffects.has(effects.get(id) ?? '')));
  }

  /** Undefined if its stored content is damaged. */
  private load(stored: StoredChange): FileChange | undefined {
    try {
      return this.forms.loadChange(stored);
    } catch (error) {
      if (error instanceof Refusal) return undefined;
      throw error;
    }
  }
}

export function touchInBase(a: StoredHunk, b: StoredHunk): boolean {
  return a.scope === 'file' || b.scope === 'file' || (a.base.start <= b.base.end && b.base.start <= a.base.end);
}
