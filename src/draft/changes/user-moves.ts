// Takes hunks along when the user moves or renames their file.
import type { ChangeLayer } from '../../protocol/events/changes.js';
import { isPlainPath } from '../files/paths.js';
import { changeBetween, newId, noChange, wholeFileChange, type FileChange } from './file-change.js';
import type { Ledger } from './ledger.js';
import { contentOf, withContent } from './moves.js';
import { rebase } from './rebase.js';
import { findRenames } from './renames.js';
import { fingerprint } from './version.js';

/** `created` are the files and folders that have just appeared in the workspace. The caller holds the ledger's lock. */
export async function followUserMoves(ledger: Ledger, layer: ChangeLayer, created: string[]): Promise<void> {
  await ledger.refreshAll(layer);
  const vanished = new Map(ledger.vanished[layer]);
  if (vanished.size === 0) return;

  const targets = new Map<string, FileChange>();
  for (const path of await candidatesFor([...vanished.keys()], created, ledger, layer)) {
    const target = await ledger.refresh(layer, path).catch(() => undefined);
    if (target?.base) targets.set(path, target);
  }
  const renames = await findRenames([
    ...[...vanished.values()].map(({ path, base }) => ({ path, base, draft: undefined })),
    ...[...targets.values()].map(({ path, base }) => ({ path, base: undefined, draft: base })),
  ]);
  for (const [to, { from }] of renames) {
    const change = vanished.get(from);
    const target = targets.get(to);
    if (change && target) await carry(ledger, layer, change, target);
  }
}

/** Each new file, and in each new folder the places that a vanished file would have there. */
async function candidatesFor(
  vanished: string[],
  created: string[],
  ledger: Ledger,
  layer: ChangeLayer,
): Promise<string[]> {
  const endings = new Set(vanished.flatMap((path) => path.split('/').map((_, at, names) => names.slice(at).join('/'))));
  const candidates: string[] = [];
  for (const path of created.filter(isPlainPath)) {
    const isFile = (await ledger.refresh(layer, path).catch(() => undefined))?.base !== undefined;
    candidates.push(...(isFile ? [path] : [...endings].map((ending) => `${path}/${ending}`)));
  }
  return candidates;
}

async function carry(ledger: Ledger, layer: ChangeLayer, change: FileChange, target: FileChange): Promise<void> {
  const { path, base: live } = target;
  if (target.hunks.length > 0) {
    // The draft makes the same move, so only its edits are left.
    const isSameMove = !change.draft && target.hunks[0]?.conflict === fingerprint(undefined);
    if (!isSameMove) return;
    ledger.save(layer, rebase(contentOf({ deleted: change, added: target }), live), target);
  } else if (change.draft) ledger.save(layer, rebase({ ...change, path }, live), target);
  else await carryDeletion(ledger, layer, change, target);
  ledger.save(layer, noChange(change.path, undefined), ledger.peek(layer).get(change.path) ?? change);
}

/** The draft deletes the file or moves it elsewhere, which is in conflict with the user's move. */
async function carryDeletion(
  ledger: Ledger,
  layer: ChangeLayer,
  change: FileChange,
  target: FileChange,
): Promise<void> {
  const { path, base: live } = target;
  const [destination = ''] = [...(await findRenames([change, ...ledger.peek(layer).values()]))]
    .filter(([, { from }]) => from === change.path)
    .map(([to]) => to);
  const added = ledger.peek(layer).get(destination);
  if (!added) {
    const conflict = fingerprint(undefined);
    return ledger.save(layer, wholeFileChange(path, live, undefined, { id: newId(), conflict }), target);
  }
  const content = rebase(contentOf({ deleted: change, added }), live);
  const move = withContent({ deleted: changeBetween(path, live, undefined), added }, content, true);
  ledger.save(layer, move.added, added, true);
  ledger.save(layer, move.deleted, target);
}
