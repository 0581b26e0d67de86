import { Refusal } from '../base/errors.js';
import type { ChangedFile } from '../draft/review/change-manager.js';
import type { Decision } from '../protocol/events/changes.js';
import type { AgentSession } from '../session/types.js';

export function hunkIdsIn(files: ChangedFile[]): string[] {
  return files.flatMap(({ hunks }) => hunks.map(({ id }) => id));
}

/** Takes back a session's latest decision, and says which that was. */
export async function undoLatest({ changes }: AgentSession): Promise<{ decision: Decision; paths: string[] }> {
  const latest = changes.undoable();
  if (!latest) throw new Refusal('There is no decision to undo.');
  await changes.undo();
  return latest;
}
