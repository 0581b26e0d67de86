import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import type { DecisionRecord } from '../changes/change-serializer.js';
import { changeBetween } from '../changes/file-change.js';
import type { Ledger } from '../changes/ledger.js';
import { conflictsOf, keepLaterIdsAndConflicts, mergeInto, rebase } from '../changes/rebase.js';
import type { FileVersion } from '../changes/version.js';

/**
 * The record that reverses a decision, and keeps what the user and the agent have done to the file since.
 * Throws if that would mean overwriting an edit of the user's.
 */
export async function reversalOf(
  { batch, decision, path, steps, write }: DecisionRecord,
  ledger: Ledger,
): Promise<DecisionRecord> {
  const live = (await ledger.refresh('draft', path)).base;
  const restored = write ? unwrite(path, write, live) : live;

  const reversed: DecisionRecord['steps'] = [];
  for (const { layer, before, after } of steps) {
    const current = await ledger.refresh(layer, path);
    const hadNothingHappened = rebase(after, live).draft;
    const moved = rebase(before, restored);
    const merged = mergeInto(moved, hadNothingHappened, current.draft);
    reversed.push({ layer, before: current, after: keepLaterIdsAndConflicts(merged, current) });
  }
  const reverseWrite = write && { from: live, to: restored };
  return { batch, decision: 'undo', undone: decision, path, steps: reversed, write: reverseWrite };
}

/** Whether a decision rejected lines where the draft now has new lines, so that it cannot hold both. */
export async function isRewrittenSince(
  { decision, path, steps: [step] }: DecisionRecord,
  ledger: Ledger,
): Promise<boolean> {
  if (decision !== 'reject' || !step) return false;
  const { base, draft } = await ledger.refresh('draft', path);
  const since = changeBetween(path, rebase(step.after, base).draft, draft);
  return conflictsOf(rebase(since, rebase(step.before, base).draft)).size > 0;
}

function unwrite(
  path: string,
  { from, to }: NonNullable<DecisionRecord['write']>,
  live: FileVersion | undefined,
): FileVersion | undefined {
  const { draft, hunks } = rebase(changeBetween(path, to, from), live);
  if (hunks.some(({ conflict }) => conflict))
    throw new Refusal(l10n.t('Nothing was undone, because the same lines of {0} have been changed since.', path));
  return draft;
}
