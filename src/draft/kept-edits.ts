import { acceptHunks, type FileChange } from './file-change.js';
import type { Ledger } from './ledger.js';
import { conflictsOf, mergeInto, rebase } from './rebase.js';
import type { Entry } from './stored-forms.js';

/**
 * When tried hunks that the user has edited are taken back, the edited lines exist nowhere else. This step makes them
 * pending in the draft. There is none if the user edited none of the hunks.
 */
export async function keptEdits(ledger: Ledger, trial: FileChange, ids: string[]): Promise<Entry['steps']> {
  const edited = conflictsOf(trial);
  if (!ids.some((id) => edited.has(id))) return [];
  const restored = acceptHunks(trial, new Set(ids)).base;
  const withEdits = acceptHunks(trial, new Set(ids.filter((id) => !edited.has(id)))).base;
  const before = await ledger.refresh('draft', trial.path);
  return [{ layer: 'draft', before, after: mergeInto(rebase(before, restored), restored, withEdits) }];
}
