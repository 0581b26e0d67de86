import { Refusal } from '../../base/errors.js';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import { diffAhead } from '../changes/diff/diff-ahead.js';
import { canDiff, type FileChange } from '../changes/file-change.js';
import { gitPatch } from '../changes/patch.js';
import { mergeInto } from '../changes/rebase.js';
import { findRenames } from '../changes/renames.js';
import { followUserMoves } from '../changes/user-moves.js';
import { isPlainPath } from '../files/paths.js';
import { rewrite } from '../files/text/editable-text.js';
import { summarise, type ChangeManager, type ReviewedFile, type Undecided } from './change-manager.js';
import type { Choice } from './choose-hunks.js';
import { dropHunks, writeHunks } from './decisions.js';
import { viewsOf, type FileView } from './file-view.js';
import { installsFor } from './installs.js';
import type { UndoStack } from './undo-stack.js';
import { undoLatest } from './undo.js';
import type { SettleDependencies, UnsavedWrites } from './unsaved-writes.js';

export interface ReviewDependencies extends SettleDependencies {
  undoStack: UndoStack;
  unsavedWrites: UnsavedWrites;
}

/** Runs the user's review actions on the ledger, one at a time. */
export function createChangeManager(deps: ReviewDependencies): ChangeManager {
  const { root, ledger, forms, undoStack, unsavedWrites, workspace, events } = deps;
  const locked = <T>(work: () => Promise<T>): Promise<T> => ledger.lock.runExclusive(work);
  /** Unsaved text that was discarded just now may bring hunks back. */
  const settled = <T>(work: () => Promise<T>): Promise<T> => locked(() => unsavedWrites.settle(deps).then(work));
  const drop = (choice: Choice): Promise<void> => settled(() => dropHunks(ledger, asStored(choice)));
  const write = (choice: Choice): Promise<{ conflicts: string[] }> =>
    settled(async () => {
      const { conflicts, written } = await writeHunks(ledger, asStored(choice));
      for (const { command } of installsFor(root, written)) events.record({ type: 'install-due', command });
      return { conflicts };
    });

  function undecided(layer: ChangeLayer): Undecided {
    const look = (paths?: string[]): Promise<FileChange[]> =>
      locked(async () =>
        (await ledger.refreshAll(layer, paths)).map((change) => (layer === 'trial' ? reversed(change) : change)),
      );
    return {
      list: async () => {
        await locked(() => unsavedWrites.settle(deps));
        const changes = await look();
        const renames = await findRenames(changes);
        return changes.map((change) => ({
          ...summarise(change),
          ...(renames.has(change.path) && { rename: renames.get(change.path) }),
        }));
      },
      review: async (path) => {
        const [change] = await look([path]);
        return change && { ...summarise(change), base: change.base, draft: change.draft };
      },
      reviewFiles: (paths) =>
        locked(async () => {
          if (!paths) await unsavedWrites.settle(deps);
          const views = await viewsOf(ledger, layer, await ledger.refreshAll(layer, paths));
          return views.map((view) => reviewedFile(view, layer)).sort((a, b) => (a.path < b.path ? -1 : 1));
        }),
    };
  }

  async function edit(path: string, from: string, to: string): Promise<void> {
    const current = isPlainPath(path) ? await ledger.refresh('draft', path) : undefined;
    if (!current?.draft || !canDiff(current.draft, current.draft))
      throw new Refusal(`The draft has no text of ${path} to edit.`);
    const { type, bytes } = current.draft;
    const encoding = await workspace.encodingOf(path);
    const seen = { type, bytes: (await rewrite(bytes, encoding, from)).bytes };
    const written = { type, bytes: (await rewrite(seen.bytes, encoding, to)).bytes };
    await diffAhead(current.base, written);
    await ledger.savePaced('draft', mergeInto(current, seen, written), current);
    ledger.editedByHand.add(path);
    events.record({ type: 'edited', path });
  }

  return {
    ...undecided('draft'),
    accept: (ids, options) => write({ ...options, layer: 'draft', decision: 'accept', ids }),
    reject: (ids, options) => drop({ ...options, layer: 'draft', decision: 'reject', ids }),
    tryOut: (ids) => write({ layer: 'draft', decision: 'try', ids }),
    trial: {
      ...undecided('trial'),
      keep: (ids, options) => drop({ ...options, layer: 'trial', decision: 'keep', ids }),
      takeBack: (ids, options) => write({ ...options, layer: 'trial', decision: 'take-back', ids }),
    },
    undo: () => locked(() => undoLatest(undoStack, ledger, forms)),
    undoable: () => {
      const records = undoStack.latest();
      return records[0] && { decision: records[0].decision, paths: records.map(({ path }) => path).sort() };
    },
    edit: (path, from, to) => locked(() => edit(path, from, to)),
    followMoves: (created) =>
      locked(async () => {
        for (const layer of ['draft', 'trial'] as const) await followUserMoves(root, ledger, layer, created);
      }),
    async patch(isIncluded = () => true) {
      const changes = await locked(() => ledger.refreshAll('draft'));
      return gitPatch(
        root,
        changes.filter(({ path }) => isIncluded(path)),
      );
    },
  };
}

/** Try It stores the reverse diff so that it can be reverted. The review shows the forward diff. */
function reversed<Change extends FileChange | ReviewedFile>(change: Change): Change {
  const hunks = change.hunks.map((hunk) => ({ ...hunk, base: hunk.draft, draft: hunk.base }));
  return { ...change, base: change.draft, draft: change.base, hunks };
}

function asStored(choice: Choice): Choice {
  const { layer, lines } = choice;
  if (layer === 'draft' || !lines) return choice;
  return { ...choice, lines: { ...lines, side: lines.side === 'base' ? 'draft' : 'base' } };
}

function reviewedFile({ path, from, base, draft, isCells, hunks }: FileView, layer: ChangeLayer): ReviewedFile {
  const file = { path, from, base, draft, isCells, hunks };
  if (layer === 'draft') return file;
  return reversed(from === undefined ? file : { ...file, path: from, from: path });
}
