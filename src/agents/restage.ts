// The edits that put another agent's work into the main draft, or take it out again.

import * as l10n from '@vscode/l10n';
import { Refusal } from '../base/errors.js';
import type { ChangeSerializer } from '../draft/changes/change-serializer.js';
import type { ChangeSet } from '../draft/changes/change-set.js';
import { changeBetween, rejectHunks } from '../draft/changes/file-change.js';
import { conflictsOf, mergeInto, rebase } from '../draft/changes/rebase.js';
import type { FileVersion } from '../draft/changes/version.js';
import type { AgentWork } from '../protocol/events/agents.js';
import type { LoggedEvent } from '../protocol/events/events.js';

export interface Rewrite {
  path: string;
  seen: FileVersion | undefined;
  written: FileVersion | undefined;
}

export function editsToStage({ changes }: AgentWork, forms: ChangeSerializer): Rewrite[] {
  return changes
    .map((change) => forms.loadChange(change))
    .map(({ path, base, draft }) => ({ path, seen: base, written: draft }));
}

/** What the user has rejected `since` is out already, and the lines in its place are theirs. */
export function editsToUnstage(work: AgentWork, since: LoggedEvent[], forms: ChangeSerializer): Rewrite[] {
  const decisions = since.filter((event) => event.type === 'decision');
  const undone = new Set(decisions.flatMap(({ undone: what, batch }) => (what === 'reject' ? batch : [])));
  const rejections = decisions
    .filter(({ decision, batch }) => decision === 'reject' && !undone.has(batch))
    .flatMap(({ steps }) => steps.flatMap(({ layer, after }) => (layer === 'draft' ? after : [])));

  return editsToStage(work, forms).map(({ path, seen, written }) => {
    let removal = changeBetween(path, written, seen);
    for (const after of rejections.filter((change) => change.path === path)) {
      removal = rebase(removal, forms.loadChange(after).draft);
      removal = rejectHunks(removal, conflictsOf(removal));
    }
    return { path, seen: removal.base, written: removal.draft };
  });
}

/** Pending lines exist nowhere but in the draft. Throws if these rewrites, one after the other, would replace any. */
export async function requireNoOverlap(rewrites: Rewrite[], changeSet: ChangeSet): Promise<void> {
  const drafts = new Map<string, FileVersion | undefined>();
  const clashes = new Set<string>();
  for (const { path, seen, written } of rewrites) {
    const draft = drafts.has(path) ? drafts.get(path) : await changeSet.read(path);
    const isOverlap = conflictsOf(rebase(changeBetween(path, seen, written), draft)).size > 0;
    if (isOverlap && changeSet.peek(path)) clashes.add(path);
    drafts.set(path, mergeInto(changeBetween(path, draft, draft), seen, written).draft);
  }
  if (clashes.size > 0)
    throw new Refusal(
      l10n.t(
        'That would replace later changes in the draft. Accept or reject them first: {0}',
        [...clashes].join(', '),
      ),
    );
  // The user's own lines in the draft are out of the way, so nothing need yield to them.
  changeSet.beginAfresh();
}
