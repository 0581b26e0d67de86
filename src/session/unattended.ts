import * as l10n from '@vscode/l10n';
import type { ChangeSet } from '../draft/changes/change-set.js';
import { TILLERIGNORE } from '../draft/files/secret-paths.js';
import type { TaskWork } from '../draft/work/task-work.js';
import { describeFinding } from '../goal/evidence.js';
import { WORKSPACE_POLICY } from '../guard/policy-file.js';
import { isDoubt } from '../protocol/events/verdicts.js';
import type { AgentContext } from '../runtime/agent-context.js';
import { earlierWorkFindings } from '../verify/earlier-work.js';
import { isDocumentPath } from '../verify/honesty/paths.js';
import type { Verifier } from '../verify/verifier.js';

export interface UnattendedOptions {
  /** Tests that changed along with their code may be written too. */
  allowsNotes?: boolean | undefined;
}

/** Why the pending hunks may not be written with nobody looking. Empty if they may. */
export async function reasonsToHold(
  { allowsNotes }: UnattendedOptions,
  { draft: { changeSet }, flags, taskWork, verifier }: AgentContext,
): Promise<string[]> {
  const reasons = await doubtsOnWork(changeSet, taskWork, verifier);
  // Looking at the work stages what background processes have written, which can raise a flag.
  const flagged = flags.open.filter(({ isNote }) => !(isNote && allowsNotes));
  const policies = changeSet.all().filter(({ path }) => isPolicyFile(path));
  const loosened = policies.map(({ path }) => l10n.t('{0} decides what the model may do.', path));
  return [...reasons, ...flagged.map(describeFinding), ...loosened];
}

function isPolicyFile(file: string): boolean {
  return [WORKSPACE_POLICY, TILLERIGNORE].some((name) => `/${file}`.toLowerCase().endsWith(`/${name}`));
}

async function doubtsOnWork(changeSet: ChangeSet, taskWork: TaskWork, verifier: Verifier): Promise<string[]> {
  if (taskWork.isDue && !taskWork.paths.every(isDocumentPath) && (await verifier.hasWork()))
    return [l10n.t('The work has not been checked.')];

  const earlier = earlierWorkFindings(taskWork).map(describeFinding);
  const onlyDocumentsPend = changeSet.all().every(({ path }) => isDocumentPath(path));
  if (taskWork.isDue && !taskWork.hasVerdict && onlyDocumentsPend) return earlier;

  const verdict = await verifier.latest();
  if (verdict?.outcome === 'failed' || verdict?.outcome === 'not-run') return [`${verdict.summary}.`];
  // Work that is still due here changes only documents, which need no check.
  const isOutdated = verdict?.stale && verdict.outcome !== 'unchecked' && !taskWork.isDue;
  const doubts = verdict?.findings.filter((finding) => isDoubt(finding) && finding.kind !== 'earlier-work') ?? [];
  return [
    ...(isOutdated ? [l10n.t('The files have changed since the check.')] : []),
    ...earlier,
    ...doubts.map(describeFinding),
  ];
}
