// A file's change as the user reviews it: a move is one file with hunks, and a notebook has a hunk for each cell.
import { getOrCreate } from '../../base/maps.js';
import { derivedId, type ChangeLayer } from '../../protocol/events/changes.js';
import { acceptHunks, NO_LINES, noChange, rejectHunks, type FileChange } from '../changes/file-change.js';
import type { Ledger } from '../changes/ledger.js';
import { rawLines } from '../changes/lines.js';
import { contentOf, isNameInConflict, withContent, type Move } from '../changes/moves.js';
import { conflictsOf } from '../changes/rebase.js';
import { decideLines } from '../changes/select-lines.js';
import { cellsAsText, cellView } from '../notebooks/cell-hunks.js';
import { isNotebookPath } from '../notebooks/notebook.js';
import { pendingHunk } from './change-manager.js';
import type { HunkView, ReviewHunk } from './hunk-view.js';

export interface FileView extends HunkView<{ before: FileChange; after: FileChange }[]> {
  path: string;
  /** The old path of a moved file. */
  from?: string;
}

const singleViews = new WeakMap<FileChange, FileView>();
const moveViews = new WeakMap<FileChange, WeakMap<FileChange, FileView>>();

/** The views of some of a layer's changes, which have just been refreshed. The caller holds the ledger's lock. */
export async function viewsOf(ledger: Ledger, layer: ChangeLayer, changes: FileChange[]): Promise<FileView[]> {
  // Reverting lines that the user has edited keeps their edit, and that works on stored hunks alone.
  const isShownAsStored = (change: FileChange): boolean => layer === 'trial' && conflictsOf(change).size > 0;
  const moves = new Map<string, Move>();
  const mayHaveMoved = changes.some(({ base, draft }) => !base || !draft);
  for (const [to, { from }] of mayHaveMoved ? await ledger.moves[layer].current() : []) {
    const [deleted, added] = [from, to].map((path) => ledger.peek(layer).get(path));
    if (deleted && added && !isShownAsStored(deleted)) moves.set(from, { deleted, added }).set(to, { deleted, added });
  }
  const shown = changes.map((change) => {
    if (isShownAsStored(change)) return singleView(change, lineView(change));
    const move = moves.get(change.path);
    if (!move) return getOrCreate(singleViews, change, () => singleView(change));
    const byAddition = getOrCreate(moveViews, move.deleted, () => new WeakMap());
    return getOrCreate(byAddition, move.added, () => moveView(move));
  });
  return [...new Set(shown)];
}

function singleView(change: FileChange, content = contentView(change)): FileView {
  const decide: FileView['decide'] = (...choice) => [{ before: change, after: content.decide(...choice) }];
  return { ...content, path: change.path, decide };
}

function moveView(move: Move): FileView {
  const { deleted, added } = move;
  const change = contentOf(move);
  const content = contentView(change);
  const sources = [...deleted.hunks, ...added.hunks].map(({ id }) => id);
  const id = derivedId('move', sources);
  const moveHunk: ReviewHunk = { id, scope: 'move', base: NO_LINES, draft: NO_LINES };

  const decide: FileView['decide'] = (how, ids, lines) => {
    const after = content.hunks.some((hunk) => ids.has(hunk.id)) ? content.decide(how, ids, lines) : change;
    const results = ids.has(id) ? settled(move, how, after) : withContent(move, after);
    // The half that keeps the content is logged first, so that a crash between the two loses neither it nor a conflict.
    return (ids.has(id) ? (['deleted', 'added'] as const) : (['added', 'deleted'] as const))
      .map((half) => ({ before: move[half], after: results[half] }))
      .filter(({ before, after: result }) => before !== result);
  };
  const hunks = [isNameInConflict(move) ? { ...moveHunk, conflict: true } : moveHunk, ...content.hunks];
  return { ...content, path: added.path, from: deleted.path, hunks, decide };
}

/** Once the move itself is decided, the file's other hunks are ordinary ones at the path where it stays. */
function settled({ deleted, added }: Move, how: 'accept' | 'reject', content: FileChange): Move {
  if (how === 'reject') return { deleted: { ...content, path: deleted.path }, added: noChange(added.path, undefined) };
  const base = content.base && { ...content.base, permissions: added.draft?.permissions };
  return { deleted: noChange(deleted.path, undefined), added: { ...content, base } };
}

function contentView(change: FileChange): HunkView<FileChange> {
  return cellView(change) ?? wholeNotebookView(change) ?? lineView(change);
}

function lineView(change: FileChange): HunkView<FileChange> {
  return {
    base: change.base,
    draft: change.draft,
    isCells: false,
    hunks: change.hunks.map(pendingHunk),
    decide: (how, ids, lines) =>
      lines ? decideLines(change, how, ids, lines) : (how === 'accept' ? acceptHunks : rejectHunks)(change, ids),
  };
}

/** A notebook that is added or deleted is one hunk, shown as cells. */
function wholeNotebookView(change: FileChange): HunkView<FileChange> | undefined {
  const only = change.base && change.draft ? undefined : (change.base ?? change.draft);
  const text = only && isNotebookPath(change.path) ? cellsAsText(only) : undefined;
  if (!text) return undefined;
  const side = change.base ? 'base' : 'draft';
  const view = lineView(change);
  const hunks = view.hunks.map((hunk) => ({ ...hunk, [side]: { start: 0, end: rawLines(text.bytes).length } }));
  return { ...view, [side]: text, isCells: true, hunks, decide: (how, ids) => view.decide(how, ids) };
}
