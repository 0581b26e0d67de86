import { sourceTest, type ChangeLayer, type Decision } from '../../protocol/events/changes.js';
import { idsOf, type FileChange } from '../changes/file-change.js';
import type { Ledger } from '../changes/ledger.js';
import type { LineSelection } from '../changes/select-lines.js';
import { StaleHunkError } from './change-manager.js';
import { viewsOf } from './file-view.js';

export interface Choice {
  layer: ChangeLayer;
  decision: Decision;
  /** Undefined means all hunks. */
  ids: string[] | undefined;
  /** Only these lines of the hunks, as they are stored. */
  lines?: LineSelection | undefined;
  /** Writes hunks in conflict too. */
  overwrite?: boolean | undefined;
  comment?: string | undefined;
}

export interface Chosen {
  /** The changes that the choice affects. */
  changes: FileChange[];
  /** The stored hunks that are decided whole. */
  ids: Set<string>;
  /** By path, the outcomes for a choice of some lines, of cells, or of hunks in a moved file. */
  outcomes: Map<string, { before: FileChange; after: FileChange }>;
  /** Which of those a conflict holds back. */
  conflicts: string[];
}

/** Finds what a choice names. Throws if one of its hunks is not pending. */
export async function chooseHunks(ledger: Ledger, choice: Choice, how: 'accept' | 'reject'): Promise<Chosen> {
  const { layer, ids, lines, overwrite } = choice;
  ledger.folder.requireInPlace();
  const isSource = sourceTest(ids ?? []);
  const holders = [...ledger.peek(layer).values()].filter(({ hunks }) => !ids || hunks.some(({ id }) => isSource(id)));
  const changes = await ledger.refreshAll(
    layer,
    holders.map(({ path }) => path),
  );
  const stored = idsOf(changes.flatMap(({ hunks }) => hunks));
  const whole = ids ? new Set(lines ? [] : ids.filter((id) => stored.has(id))) : stored;
  const others = new Set(ids?.filter((id) => !whole.has(id)));

  const outcomes: Chosen['outcomes'] = new Map();
  const conflicts: string[] = [];
  for (const view of others.size > 0 ? await viewsOf(ledger, layer, changes) : []) {
    const named = new Set<string>();
    for (const { id, conflict } of view.hunks) {
      if (!others.delete(id)) continue;
      if (conflict && how === 'accept' && !overwrite) conflicts.push(id);
      else named.add(id);
    }
    for (const outcome of named.size > 0 ? view.decide(how, named, lines) : [])
      outcomes.set(outcome.before.path, outcome);
  }
  const [stale] = others;
  if (stale !== undefined) throw new StaleHunkError(stale);

  const decidedWhole = changes.filter(
    ({ path, hunks }) => !outcomes.has(path) && hunks.some(({ id }) => whole.has(id)),
  );
  return {
    changes: [...decidedWhole, ...[...outcomes.values()].map(({ before }) => before)],
    ids: whole,
    outcomes,
    conflicts,
  };
}
