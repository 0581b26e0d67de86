// Takes hunks along when the user moves or renames their file.
import fs from 'node:fs';
import path from 'node:path';
import { groupBy } from '../../base/group-by.js';
import type { ChangeLayer, WorkspaceFollowing } from '../../protocol/events/changes.js';
import { statBelow } from '../files/disk.js';
import { isPlainPath } from '../files/paths.js';
import { changeBetween, idsOf, newId, noChange, wholeFileChange, type FileChange } from './file-change.js';
import { contentOf, isNameInConflict, withContent, type Move } from './moves.js';
import { rebase } from './rebase.js';
import { findRenames } from './renames.js';
import { withHunksOf } from './revive.js';
import { fingerprint, isSameVersion } from './version.js';

/** What this file needs of the ledger, which calls it too. */
interface Ledger {
  vanished: Record<ChangeLayer, Map<string, FileChange>>;
  peek(layer: ChangeLayer): ReadonlyMap<string, FileChange>;
  dormantAt(layer: ChangeLayer, path: string): FileChange | undefined;
  otherPathsOf(layer: ChangeLayer, path: string): string[];
  refresh(layer: ChangeLayer, path: string): Promise<FileChange>;
  refreshAll(layer: ChangeLayer): Promise<unknown>;
  save(layer: ChangeLayer, change: FileChange, earlier: FileChange, following?: WorkspaceFollowing): void;
}

/** The conflict of a hunk that was written where there was no file. */
const WAS_ABSENT = fingerprint(undefined);

/** `created` are the files and folders that have just appeared in the workspace. The caller holds the ledger's lock. */
export async function followUserMoves(
  root: string,
  ledger: Ledger,
  layer: ChangeLayer,
  created: string[],
): Promise<void> {
  await ledger.refreshAll(layer);
  const vanished = [...ledger.vanished[layer].keys()];
  if (vanished.length > 0) await carryVanished(ledger, layer, candidatesFor(root, vanished, created));
}

/** Takes the changes of vanished files to those of the `candidates` that resemble them. */
export async function carryVanished(ledger: Ledger, layer: ChangeLayer, candidates: string[]): Promise<void> {
  const vanished = new Map(ledger.vanished[layer]);
  const targets = new Map<string, FileChange>();
  for (const file of candidates) {
    const target = await ledger.refresh(layer, file).catch(() => undefined);
    if (target?.base) targets.set(file, target);
  }
  const usersMoves = await findRenames([
    ...[...vanished.values()].map((change) => ({ ...change, draft: undefined })),
    ...[...targets.values()].map((target) => ({ ...target, base: undefined, draft: target.base })),
  ]);
  if (usersMoves.size === 0) return;
  const pending = [...ledger.peek(layer).values()].filter(
    ({ path: file, draft }) => !vanished.has(file) && (draft ?? !usersMoves.has(file)),
  );
  const draftsMoves = await findRenames([...vanished.values(), ...pending]);
  const destinations = new Map([...draftsMoves].map(([to, { from }]) => [from, to]));

  for (const [to, { from, isAmbiguous }] of usersMoves) {
    const [change, target] = [vanished.get(from), targets.get(to)];
    if (!change || !target || isAmbiguous) continue;
    const added = ledger.peek(layer).get(destinations.get(from) ?? '');
    const back = added && moveBefore(ledger, layer, target, added);
    const carried = change.draft
      ? carryEdits(change, target, ledger.otherPathsOf(layer, from).includes(to))
      : carryDeletion(change, target, added, back);
    if (!carried) continue;
    // Both halves of the draft's move are dormant while the file is away from where the draft deleted it.
    const isAbsorbed = (carried.added && added && turnsDormant(ledger, layer, { deleted: change, added })) || undefined;
    if (added && carried.added)
      ledger.save(layer, { ...carried.added }, added, back?.deleted === target ? undefined : { isAbsorbed });
    ledger.save(layer, { ...carried.change }, target, { movedFrom: from });
    // At the old path the change turns dormant, for when the file is back there, as after a switch of branches.
    const gone = noChange(from, undefined);
    ledger.save(layer, change, gone, {});
    ledger.save(layer, gone, change, { isAbsorbed });
    ledger.vanished[layer].delete(from);
  }
}

/** Each new file, and in each new folder the places that a vanished file would have there. */
function candidatesFor(root: string, vanished: string[], created: string[]): string[] {
  const endings = new Set(vanished.flatMap((file) => file.split('/').map((_, at, names) => names.slice(at).join('/'))));
  const byFirstName = groupBy(endings, (ending) => ending.split('/')[0]);
  return created.filter(isPlainPath).flatMap((entry) => {
    if (!statBelow(root, entry)?.isDirectory()) return [entry];
    const names = fs.readdirSync(path.join(root, entry));
    return names.flatMap((name) => byFirstName.get(name) ?? []).map((ending) => `${entry}/${ending}`);
  });
}

interface Carried {
  /** For the file's new path. */
  change: FileChange;
  /** For the path to which the draft moves it. */
  added?: FileChange;
}

interface EarlierMove {
  deleted: FileChange;
  /** Undefined if the added file has been written since. */
  added: FileChange | undefined;
}

function carryEdits(change: FileChange, target: FileChange, isBack: boolean): Carried | undefined {
  const carried = rebase({ ...change, path: target.path }, target.base);
  if (target.hunks.length === 0) return { change: carried };
  if (!isBack) return undefined;
  // The target's hunks may be the file's own, which have returned, or other work that leaves no room for them.
  const merged = withHunksOf(target, carried);
  const kept = idsOf(merged.hunks);
  return carried.hunks.every(({ id }) => kept.has(id)) ? { change: merged } : undefined;
}

/** Whether the file leaves the path at which the draft deleted it, and no older version of this move is dormant. */
function turnsDormant(ledger: Ledger, layer: ChangeLayer, move: Move): boolean {
  const deletion = ledger.dormantAt(layer, move.deleted.path);
  const hasOlder = deletion && !isSameVersion(deletion.base, move.deleted.base);
  return !isNameInConflict(move) && !(hasOlder && ledger.dormantAt(layer, move.added.path));
}

/** For a file that is back where the draft first deleted it: the draft's move as it was there, as far as that is known. */
function moveBefore(
  ledger: Ledger,
  layer: ChangeLayer,
  target: FileChange,
  added: FileChange,
): EarlierMove | undefined {
  const deleted = target.hunks.length > 0 ? target : ledger.dormantAt(layer, target.path);
  if (!deleted || deleted.draft || isNameInConflict({ deleted })) return undefined;
  return { deleted, added: ledger.dormantAt(layer, added.path) };
}

/** The draft deletes the file, or moves it to where it has `added` it. */
function carryDeletion(
  deleted: FileChange,
  target: FileChange,
  added: FileChange | undefined,
  back: EarlierMove | undefined,
): Carried | undefined {
  const { path: file, base: live, draft, hunks } = target;
  if (hunks.length > 0 && draft) {
    const draftMovesItThereToo = hunks[0]?.conflict === WAS_ABSENT;
    return draftMovesItThereToo ? { change: rebase(contentOf({ deleted, added: target }), live) } : undefined;
  }
  const deletion = hunks.length > 0 ? target : undefined;
  if (!added)
    return { change: deletion ?? wholeFileChange(file, live, undefined, { id: newId(), conflict: WAS_ABSENT }) };
  const content = rebase(
    contentOf(back?.added ? { deleted: back.deleted, added: back.added } : { deleted, added }),
    live,
  );
  const move = withContent({ deleted: deletion ?? changeBetween(file, live, undefined), added }, content, !back);
  return { change: move.deleted, added: move.added };
}
