import * as l10n from '@vscode/l10n';
import type { TaskWork } from '../draft/task-work.js';
import { describeFinding } from '../goal/evidence.js';
import { isGap } from '../store/verdicts.js';
import type { Flags } from '../verify/flags.js';
import { isDocumentPath } from '../verify/honesty/paths.js';
import type { Verifier } from '../verify/verifier.js';

export interface UnattendedOptions {
  /** Tests that changed along with their code may be written too. */
  allowsNotes?: boolean | undefined;
}

/** Why the pending hunks may not be written with nobody looking. Empty if they may. */
export async function reasonsToHold(
  { allowsNotes }: UnattendedOptions,
  { flags, taskWork, verifier }: { flags: Flags; taskWork: TaskWork; verifier: Verifier },
): Promise<string[]> {
  const flagged = flags.open.filter(({ isNote }) => !(isNote && allowsNotes)).map(describeFinding);
  if (taskWork.isDue && !taskWork.paths.every(isDocumentPath) && (await verifier.hasWork()))
    return [l10n.t('The work has not been checked.'), ...flagged];

  const verdict = await verifier.latest();
  if (verdict?.outcome === 'failed' || verdict?.outcome === 'not-run') return [`${verdict.summary}.`, ...flagged];
  // Work that is still due here changes only documents, which need no check.
  const isOutdated = verdict?.stale && verdict.outcome !== 'unchecked' && !taskWork.isDue;
  return [
    ...(isOutdated ? [l10n.t('The files have changed since the check.')] : []),
    ...(taskWork.hasFailingLeftovers
      ? [l10n.t("The check failed on an earlier task's work, and has not passed since.")]
      : []),
    ...(verdict?.findings.filter(isGap).map(describeFinding) ?? []),
    ...flagged,
  ];
}
