import { Refusal } from '../base/errors.js';
import type { ChangedFile } from '../draft/review/change-manager.js';
import type { Decision } from '../protocol/events/changes.js';
import type { AgentSession } from '../session/types.js';
import { isWarning } from '../verify/verdict.js';

export function hunkIdsIn(files: ChangedFile[]): string[] {
  return files.flatMap(({ hunks }) => hunks.map(({ id }) => id));
}

/** Undoes a session's latest decision, and returns that decision. */
export async function undoLatest({ changes }: AgentSession): Promise<{ decision: Decision; paths: string[] }> {
  const latest = changes.undoable();
  if (!latest) throw new Refusal('There is no decision to undo.');
  await changes.undo();
  return latest;
}

/** Throws if a hunk has a warning. `remedy` says how to accept it anyway. Notes do not block. */
export function requireNoWarning(session: AgentSession, ids: string[], remedy: string): void {
  const warnings = session.flags().filter((flag) => isWarning(flag) && flag.hunks?.some((id) => ids.includes(id)));
  if (warnings.length === 0) return;
  const lines = warnings.map(({ path = '', message }) => `  ${path}: ${message}`);
  throw new Refusal([`Nothing was accepted, since some of these hunks are flagged. ${remedy}`, ...lines].join('\n'));
}
