import { randomUUID } from 'node:crypto';
import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { DecisionStep } from '../changes/change-serializer.js';
import { indexAhead, pauseIfLarge } from '../changes/diff/diff-ahead.js';
import {
  acceptHunks,
  canDiff,
  changeBetween,
  inheritConflicts,
  rejectHunks,
  type FileChange,
} from '../changes/file-change.js';
import type { Ledger } from '../changes/ledger.js';
import { conflictsOf, mergeInto, rebase } from '../changes/rebase.js';
import type { FileVersion } from '../changes/version.js';
import { ancestorsOf } from '../files/paths.js';
import { quoteLines } from '../files/text/editable-text.js';
import { createYielder } from '../files/walk.js';
import { chooseHunks, type Choice } from './choose-hunks.js';
import type { ChangedVersions } from './installs.js';

/** The model is shown the lines that were turned down in this many files of one decision, and the names of the rest. */
const MAX_FILES_QUOTED = 5;

/** Writes hunks of a layer to the workspace, file by file. Returns those that a conflict holds back, and what was written. */
export async function writeHunks(
  ledger: Ledger,
  choice: Choice,
): Promise<{ conflicts: string[]; written: ChangedVersions[] }> {
  const { layer, decision, overwrite } = choice;
  const { changes, ids: chosen, outcomes, conflicts } = await chooseHunks(ledger, choice, 'accept');
  const batch = randomUUID();
  const written: ChangedVersions[] = [];
  const heldBack = overwrite ? new Set() : await conflictedRenames(ledger, layer, changes);
  let failure: Refusal | undefined;
  for (const [index, path] of writingOrder(changes).entries()) {
    try {
      // Writing many files takes time, in which the user may have saved this one.
      const before = await ledger.refresh(layer, path);
      const ids: string[] = [];
      for (const { id, conflict } of before.hunks) {
        if (chosen.has(id)) (heldBack.has(path) || (conflict && !overwrite) ? conflicts : ids).push(id);
      }
      const outcome = outcomes.get(path);
      // After a failure nothing is deleted, since the file that failed may be where it was moved to.
      if ((ids.length === 0 && !outcome) || (failure && !before.draft)) continue;
      if (outcome && outcome.before !== before)
        throw new Refusal(l10n.t('{0} changed just now, so its hunks are still pending.', path));

      await indexAhead(before.base, before.draft);
      const after = outcome?.after ?? acceptHunks(before, new Set(ids));
      await pauseIfLarge(after.base);
      const steps: DecisionStep[] = [{ layer, before, after }];
      if (decision === 'try') steps.push(trialStep(await ledger.refresh('trial', path), after.base));
      else if (decision === 'take-back') steps.push(...(await keptEdits(ledger, before, ids)));
      else if (decision === 'accept' && ledger.peek('trial').has(path))
        steps.push(supersede(await ledger.refresh('trial', path), after.base));
      const patch =
        decision === 'take-back' && index < MAX_FILES_QUOTED ? await quote(after.base, before.base) : undefined;
      await ledger.commit({ batch, decision, path, steps, patch, write: { from: before.base, to: after.base } });
      written.push({ path, base: before.base, draft: after.base });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return { conflicts, written };
}

/** Takes hunks out of a layer, and leaves the workspace alone. */
export async function dropHunks(ledger: Ledger, choice: Choice): Promise<void> {
  const { layer, decision, comment } = choice;
  const { changes, ids, outcomes } = await chooseHunks(ledger, choice, 'reject');
  const batch = randomUUID();
  const yieldToEventLoop = createYielder();
  for (const [index, before] of changes.entries()) {
    await indexAhead(before.base, before.draft);
    const after = outcomes.get(before.path)?.after ?? rejectHunks(before, ids);
    const patch =
      decision === 'reject' && index < MAX_FILES_QUOTED ? await quote(after.draft, before.draft) : undefined;
    await ledger.commit({ batch, decision, path: before.path, patch, comment, steps: [{ layer, before, after }] });
    await yieldToEventLoop();
  }
}

/** Deletions go last, so that an interrupted move leaves both files rather than neither, unless they make room. */
function writingOrder(changes: FileChange[]): string[] {
  const written = changes.filter(({ draft }) => draft).map(({ path }) => path.toLowerCase());
  const files = new Set(written);
  const folders = new Set(written.flatMap(ancestorsOf));
  const makesRoom = (path: string): boolean =>
    folders.has(path) || [path, ...ancestorsOf(path)].some((other) => files.has(other));
  const rank = ({ path, draft }: FileChange): number => (draft ? 1 : makesRoom(path.toLowerCase()) ? 0 : 2);
  return changes.toSorted((a, b) => rank(a) - rank(b)).map(({ path }) => path);
}

/** Reverting restores the file as it was before the first try, however many tries have followed. */
function trialStep(before: FileChange, written: FileVersion | undefined): DecisionStep {
  const after = inheritConflicts(changeBetween(before.path, written, before.draft), before, 'draft');
  return { layer: 'trial', before, after };
}

/** Tried lines that an accept replaces can no longer be reverted. */
function supersede(before: FileChange, written: FileVersion | undefined): DecisionStep {
  const moved = rebase(before, written);
  const earlier = conflictsOf(before);
  const replaced = new Set([...conflictsOf(moved)].filter((id) => !earlier.has(id)));
  return { layer: 'trial', before, after: rejectHunks(moved, replaced) };
}

/**
 * When tried hunks that the user has edited are reverted, the edited lines exist nowhere else. This step makes them
 * pending in the draft. There is no step if the user edited none of the hunks.
 */
async function keptEdits(ledger: Ledger, trial: FileChange, ids: string[]): Promise<DecisionStep[]> {
  const edited = conflictsOf(trial);
  if (!ids.some((id) => edited.has(id))) return [];
  const restored = acceptHunks(trial, new Set(ids)).base;
  const withEdits = acceptHunks(trial, new Set(ids.filter((id) => !edited.has(id)))).base;
  const before = await ledger.refresh('draft', trial.path);
  const drafted = rebase(before, restored);
  if (conflictsOf(rebase(changeBetween(trial.path, restored, withEdits), drafted.draft)).size > 0)
    throw new Refusal(
      l10n.t('The draft has a newer change to the lines that you edited in {0}. Decide that first.', trial.path),
    );
  return [{ layer: 'draft', before, after: mergeInto(drafted, restored, withEdits) }];
}

/** Both paths of each rename that has a conflict at either, if both are among these changes. */
async function conflictedRenames(ledger: Ledger, layer: ChangeLayer, changes: FileChange[]): Promise<Set<string>> {
  const conflicted = new Set(changes.filter((change) => conflictsOf(change).size > 0).map(({ path }) => path));
  const paths = new Set(changes.map(({ path }) => path));
  const pairs =
    conflicted.size > 0 ? [...(await ledger.moves[layer].current())].map(([to, { from }]) => [from, to]) : [];
  return new Set(
    pairs.filter((pair) => pair.every((path) => paths.has(path)) && pair.some((path) => conflicted.has(path))).flat(),
  );
}

async function quote(from: FileVersion | undefined, to: FileVersion | undefined): Promise<string | undefined> {
  return from && to && canDiff(from, to) ? quoteLines(from.bytes, to.bytes) : undefined;
}
