// What is left of a change when the content store has lost some of its bytes.
import * as l10n from '@vscode/l10n';
import type { ChangeLayer, StoredChange } from '../../protocol/events/changes.js';
import { unlessDamaged } from '../../store/content-store.js';
import type { ChangeSerializer } from './change-serializer.js';
import { changeBetween, noChange, type FileChange } from './file-change.js';
import type { FileVersion } from './version.js';

/** `loss` tells the user what the damage costs. It is absent if the user's file holds the missing bytes. */
export function recoverDamaged(
  layer: ChangeLayer,
  stored: StoredChange,
  live: FileVersion | undefined,
  forms: ChangeSerializer,
): { change: FileChange; loss?: string } {
  const { path } = stored;
  forms.repair(live, [stored.base, stored.draft]);
  const healed = unlessDamaged(() => forms.loadChange(stored));
  if (healed) return { change: healed };

  // Without the base, nothing tells the user's later edits from the draft's.
  const remains = unlessDamaged(() => changeBetween(path, live, forms.load(stored.draft)));
  if (remains) {
    return {
      change: { ...remains, hunks: remains.hunks.map((hunk) => ({ ...hunk, conflict: stored.base?.content })) },
      loss: l10n.t(
        'The stored copy of {0} is damaged, and your file has changed since. Its hunks are marked as conflicts, because they may revert edits of yours.',
        path,
      ),
    };
  }
  const loss =
    layer === 'draft'
      ? l10n.t('The stored draft of {0} is damaged or missing, so its hunks are lost. Your file is untouched.', path)
      : l10n.t('The stored earlier version of {0} is damaged or missing, so the changes tried in it stay.', path);
  return { change: noChange(path, live), loss };
}
