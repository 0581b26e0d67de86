import * as l10n from '@vscode/l10n';
import { Refusal } from '../../base/errors.js';
import type { ChangeLayer, StoredDecision } from '../../protocol/events/changes.js';
import { unlessDamaged } from '../../store/content-store.js';
import type { DecisionRecord } from '../changes/change-serializer.js';
import { canDiff, type FileChange } from '../changes/file-change.js';
import { gitPatch } from '../changes/patch.js';
import { mergeInto } from '../changes/rebase.js';
import { findRenames } from '../changes/renames.js';
import { isPlainPath } from '../files/paths.js';
import { TextFile } from '../files/text-file.js';
import { summarise, type ChangeManager, type Undecided, type WriteOptions } from './change-manager.js';
import { dropHunks, writeHunks, type Choice } from './decisions.js';
import { installsFor } from './installs.js';
import type { UndoStack } from './undo-stack.js';
import { isRewrittenSince, reversalOf } from './undo.js';
import type { SettleDependencies, UnsavedWrites } from './unsaved-writes.js';

export interface ReviewDependencies extends SettleDependencies {
  undoStack: UndoStack;
  unsavedWrites: UnsavedWrites;
}

/** Runs the user's review actions on the ledger, one at a time. */
export function createChangeManager(deps: ReviewDependencies): ChangeManager {
  const { root, ledger, forms, undoStack, unsavedWrites, workspace, events } = deps;
  const locked = <T>(work: () => Promise<T>): Promise<T> => ledger.lock.runExclusive(work);
  const drop = (choice: Choice): Promise<void> => locked(() => dropHunks(ledger, choice));
  const write = (choice: Choice, { overwrite = false }: WriteOptions = {}): Promise<{ conflicts: string[] }> =>
    locked(async () => {
      const { conflicts, written } = await writeHunks(ledger, choice, overwrite);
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
    };
  }

  async function undo(): Promise<void> {
    const records = undoStack.latest();
    if (records.length === 0) throw new Refusal(l10n.t('There is no decision to undo.'));
    const reversible: DecisionRecord[] = [];
    const reasons = new Map<StoredDecision, string>();
    for (const stored of records) {
      const { path, write } = stored;
      if (write) forms.repair((await ledger.refresh('draft', path)).base, [write.to]);
      const record = unlessDamaged(() => forms.loadDecision(stored));
      if (!record)
        reasons.set(stored, l10n.t('The decision on {0} stays, because its stored copy is damaged or missing.', path));
      else if (await isRewrittenSince(record, ledger))
        reasons.set(stored, l10n.t('What you rejected in {0} stays out, because the draft has new lines there.', path));
      else reversible.push(record);
    }
    // Every file is tried first, so that a refusal leaves all as they are.
    for (const record of reversible) await reversalOf(record, ledger);
    for (const record of reversible) await ledger.commit(await reversalOf(record, ledger));

    for (const stored of reasons.keys()) undoStack.passOver(stored);
    if (reasons.size > 0)
      throw new Refusal([...reasons.values(), l10n.t('The next Undo is for the decision before this one.')].join(' '));
  }

  async function edit(path: string, from: string, to: string): Promise<void> {
    const current = isPlainPath(path) ? await ledger.refresh('draft', path) : undefined;
    if (!current?.draft || !canDiff(current.draft, current.draft))
      throw new Refusal(`The draft has no text of ${path} to edit.`);
    const { type, bytes } = current.draft;
    const encoding = await workspace.encodingOf(path);
    const seen = new TextFile(bytes, encoding).withText(from);
    const written = new TextFile(seen, encoding).withText(to);
    ledger.save('draft', mergeInto(current, { type, bytes: seen }, { type, bytes: written }), current);
    ledger.editedByHand.add(path);
    events.record({ type: 'edited', path });
  }

  return {
    ...undecided('draft'),
    accept: (ids, options) => write({ layer: 'draft', decision: 'accept', ids }, options),
    reject: (ids, { comment } = {}) => drop({ layer: 'draft', decision: 'reject', ids, comment }),
    tryOut: (ids) => write({ layer: 'draft', decision: 'try', ids }),
    trial: {
      ...undecided('trial'),
      keep: (ids) => drop({ layer: 'trial', decision: 'keep', ids }),
      takeBack: (ids, options) => write({ layer: 'trial', decision: 'take-back', ids }, options),
    },
    undo: () => locked(undo),
    undoable: () => {
      const records = undoStack.latest();
      return records[0] && { decision: records[0].decision, paths: records.map(({ path }) => path).sort() };
    },
    edit: (path, from, to) => locked(() => edit(path, from, to)),
    patch: async () => gitPatch(root, await locked(() => ledger.refreshAll('draft'))),
  };
}

/** Try It stores the reverse diff so that it can be reverted. The review shows the forward diff. */
function reversed({ path, base, draft, hunks }: FileChange): FileChange {
  const swapped = hunks.map((hunk) => ({ ...hunk, base: hunk.draft, draft: hunk.base }));
  return { path, base: draft, draft: base, hunks: swapped };
}
