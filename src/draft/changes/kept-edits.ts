import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import { acceptHunks, changeBetween, type FileChange } from './file-change.js';
import type { Ledger } from './ledger.js';
import { conflictsOf, mergeInto, rebase } from './rebase.js';
import type { DecisionRecord } from './stored-forms.js';

/**
 * When tried hunks that the user has edited are taken back, the edited lines exist nowhere else. This step makes them
 * pending in the draft. There is none if the user edited none of the hunks.
 */
export async function keptEdits(ledger: Ledger, trial: FileChange, ids: string[]): Promise<DecisionRecord['steps']> {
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
