import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import type { StoredDecision } from '../../protocol/events/changes.js';
import { unlessDamaged } from '../../store/content-store.js';
import type { ChangeSerializer, DecisionRecord } from '../changes/change-serializer.js';
import { changeBetween, wholeFileChange, type FileChange } from '../changes/file-change.js';
import type { Ledger } from '../changes/ledger.js';
import { conflictsOf, keepLaterIdsAndConflicts, mergeInto, rebase } from '../changes/rebase.js';
import { isSameVersion, type FileVersion } from '../changes/version.js';
import type { UndoStack } from './undo-stack.js';

/** The user has changed lines that a decision wrote. They can make the decision reversible again. */
class EditedSinceError extends Refusal {}

/** Undoes the latest decision. One that cannot be undone is refused once, and then makes way for earlier ones. */
export async function undoLatest(stack: UndoStack, ledger: Ledger, forms: ChangeSerializer): Promise<void> {
  let lastRefusal: Refusal | undefined;
  for (const records of stack.blocked()) {
    try {
      return await undoRecords(records, stack, ledger, forms);
    } catch (error) {
      if (!(error instanceof EditedSinceError)) throw error;
      lastRefusal ??= error;
    }
  }
  const records = stack.latest();
  if (records.length === 0) throw lastRefusal ?? new Refusal(l10n.t('There is no decision to undo.'));
  try {
    await undoRecords(records, stack, ledger, forms);
  } catch (error) {
    if (!(error instanceof EditedSinceError)) throw error;
    stack.block(records);
    throw stack.latest().length > 0 ? passedOver([error.message]) : error;
  }
}

async function undoRecords(
  records: StoredDecision[],
  stack: UndoStack,
  ledger: Ledger,
  forms: ChangeSerializer,
): Promise<void> {
  const reversible: DecisionRecord[] = [];
  const reasons = new Map<StoredDecision, string>();
  for (const stored of records) {
    const { path, write } = stored;
    if (write) forms.repair((await ledger.refresh('draft', path)).base, [write.to]);
    const record = unlessDamaged(() => forms.loadDecision(stored));
    if (!record)
      reasons.set(stored, l10n.t('The decision on {0} stays, because its stored copy is damaged or missing.', path));
    else if (await isRewrittenSince(record, ledger))
      reasons.set(stored, l10n.t('What you rejected in {0} stays out, because the draft has new lines there.', path));
    else reversible.push(record);
  }
  // Every file is tried first, so that a refusal leaves all as they are.
  for (const record of reversible) await reversalOf(record, ledger);
  for (const record of reversible) await ledger.commit(await reversalOf(record, ledger));

  for (const stored of reasons.keys()) stack.passOver(stored);
  if (reasons.size > 0) throw passedOver([...reasons.values()]);
}

function passedOver(reasons: string[]): Refusal {
  return new Refusal([...reasons, l10n.t('The next Undo is for the decision before this one.')].join(' '));
}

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
    const deletion =
      !before.draft &&
      isSameVersion(hadNothingHappened, current.draft) &&
      deletionAgain(before, current, write, restored);
    if (deletion) {
      reversed.push({ layer, before: current, after: deletion });
      continue;
    }
    const moved = rebase(before, restored);
    const merged = mergeInto(moved, hadNothingHappened, current.draft);
    reversed.push({ layer, before: current, after: keepLaterIdsAndConflicts(merged, current) });
  }
  const reverseWrite = write && { from: live, to: restored };
  return { batch, decision: 'undo', undone: decision, path, steps: reversed, write: reverseWrite };
}

/** A deletion may be half of a move, into whose other half the user's edits of the file merge without a conflict. */
function deletionAgain(
  before: FileChange,
  current: FileChange,
  write: DecisionRecord['write'],
  restored: FileVersion | undefined,
): FileChange | undefined {
  // It comes back over the file as that was, so that the ledger then finds the user's edits.
  if (!write) return before;
  // A hunk of the moved file was written at its old path, and the user's edits since are merged already.
  const [hunk] = current.hunks;
  const hasConflict = conflictsOf(before).size + conflictsOf(current).size > 0;
  return write.to && hunk && !hasConflict ? wholeFileChange(before.path, restored, undefined, hunk) : undefined;
}

/** Whether a decision rejected lines where the draft now has new lines, so that it cannot hold both. */
async function isRewrittenSince({ decision, path, steps: [step] }: DecisionRecord, ledger: Ledger): Promise<boolean> {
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
    throw new EditedSinceError(
      l10n.t('Nothing was undone, because the same lines of {0} have been changed since.', path),
    );
  return draft;
}
