import type { StoredDecision } from '../../protocol/events/changes.js';
import type { Events, RecordedEvent } from '../../protocol/events/events.js';
import { unlessDamaged } from '../../store/content-store.js';
import type { ChangeSerializer, DecisionRecord } from '../changes/change-serializer.js';
import { changeBetween } from '../changes/file-change.js';
import type { Ledger } from '../changes/ledger.js';
import { conflictsOf, mergeInto, rebase } from '../changes/rebase.js';
import { fingerprint, isSameVersion, type FileVersion } from '../changes/version.js';
import { readVersion } from '../files/disk.js';
import type { Workspace } from '../files/workspace.js';
import { reversalOf } from './undo.js';

export interface SettleDependencies {
  root: string;
  workspace: Workspace;
  ledger: Ledger;
  forms: ChangeSerializer;
  events: Events;
}

/**
 * The decisions whose writes went into an editor's unsaved text, as a fold over the event log. If that text is
 * discarded, they are undone, so that their hunks wait for a decision again.
 */
export class UnsavedWrites {
  private readonly byPath = new Map<string, StoredDecision[]>();

  apply(event: RecordedEvent): void {
    if (event.type === 'saved') this.byPath.delete(event.path);
    if (event.type !== 'decision') return;
    const { path, batch, decision, unsavedOver } = event;
    const records = (this.byPath.get(path) ?? []).filter((record) => record.batch !== batch);
    const keepsUnsaved = decision === 'keep' && records.some((record) => record.decision === 'try');
    if (decision !== 'undo' && (unsavedOver !== undefined || keepsUnsaved)) records.push(event);
    if (records.length > 0) this.byPath.set(path, records);
    else this.byPath.delete(path);
  }

  /** Finds out what became of the unsaved text. The caller holds the ledger's lock. */
  async settle({ root, workspace, ledger, forms, events }: SettleDependencies): Promise<void> {
    for (const [path, stored] of [...this.byPath]) {
      // A host without editors cannot tell, and leaves the question to the editor that has the text.
      if ((await workspace.holdsUnsavedWrite?.(path)) !== false) continue;
      const saved = await readVersion(root, path).catch(() => null);
      // Nothing can be brought back from content that the store has lost.
      if (saved === null || !unlessDamaged(() => stored.map((record) => forms.loadDecision(record)))) continue;

      const first = stored.findIndex((record) => isLost(forms.loadDecision(record), record.unsavedOver, saved));
      for (const record of first < 0 ? [] : stored.slice(first).reverse()) {
        const decided = forms.loadDecision(record);
        ledger.finish(await afterDiscard(decided, ledger));
        await restoreInMove(decided, ledger);
      }
      if (this.byPath.has(path)) events.record({ type: 'saved', path });
    }
  }
}

/** The record that undoes a decision whose write the user has discarded. */
async function afterDiscard({ write, ...decided }: DecisionRecord, ledger: Ledger): Promise<DecisionRecord> {
  const reversal = await reversalOf(decided, ledger);
  const taken = decided.decision === 'take-back' ? undefined : decided.steps.find(({ layer }) => layer === 'draft');
  const steps = reversal.steps.map((step) => {
    if (!taken || step.layer !== 'draft') return step;
    // Later work on the accepted lines is in conflict with the saved file only while those lines are missing.
    const later = rebase(step.before, taken.after.base).draft;
    const whole = rebase(mergeInto(taken.before, taken.after.draft, later), step.before.base);
    if (conflictsOf(whole).size > 0 || !isSameVersion(whole.draft, step.after.draft)) return step;
    const hunks = step.after.hunks.map((hunk) => ({ ...hunk, conflict: undefined }));
    return { ...step, after: { ...step.after, hunks } };
  });
  return { ...reversal, steps, write: write && { from: write.to, to: write.from }, isDiscarded: true };
}

/** A moved file follows its old path, so discarding a hunk that was accepted there has taken it out of the draft. */
async function restoreInMove({ path, write, steps: [step] }: DecisionRecord, ledger: Ledger): Promise<void> {
  if (!write?.to || step?.layer !== 'draft' || step.after.draft) return;
  const added = await ledger.moves.draft.destinationOf(path);
  if (added) ledger.save('draft', mergeInto(added, write.from, write.to), added, {});
}

/** A write is lost if the file was never saved after it, or if the file has changed and holds no trace of it. */
function isLost(
  { path, write }: DecisionRecord,
  unsavedOver: string | undefined,
  saved: FileVersion | undefined,
): boolean {
  if (!write) return false;
  const written = changeBetween(path, write.from, write.to);
  const missing = rebase(written, saved).hunks;
  if (missing.length === 0) return false;
  return (
    fingerprint(saved) === unsavedOver || missing.filter(({ conflict }) => !conflict).length === written.hunks.length
  );
}
