import * as vscode from 'vscode';
import type { LineSelection } from '../../draft/changes/select-lines.js';
import { isNotebookPath } from '../../draft/notebooks/notebook.js';
import type { ChangeManager } from '../../draft/review/change-manager.js';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { Chat } from '../chat/chat.js';
import { confirmUnseen } from '../learning/unseen-hunks.js';
import { reportError } from '../report-error.js';
import { moveTabs } from './move-tabs.js';
import { offerToSave, unsavedAmong } from './offer-to-save.js';
import { idsOf, isSameFile } from './review-file.js';
import { saveEditedNotebooks } from './documents/save-notebooks.js';

/**
 * For a hunk that is applied temporarily, 'accept' keeps it and 'reject' reverts it.
 * 'overwrite' replaces the user's own edit of the same lines. For a temporary hunk, that edit moves to the draft.
 */
export type Choice = 'accept' | 'reject' | 'overwrite' | 'try';

export interface DecideOptions {
  /** The user is looking at the hunks. */
  isVisible?: boolean | undefined;
  /** Only these lines of the hunks. */
  lines?: LineSelection | undefined;
  /** Why the user rejects the hunks. */
  comment?: string | undefined;
}

const MAX_FLAGS_NAMED = 8;

/**
 * Carries out a choice, and tells the user of any hunks that a conflict held back. Returns whether all went through.
 * Flagged hunks are written only after a question, unless the user is looking at the flag.
 */
export async function decide(
  chat: Chat,
  layer: ChangeLayer,
  choice: Choice,
  shownIds: string[] | undefined,
  { isVisible, ...options }: DecideOptions = {},
): Promise<boolean> {
  const ids = layer === 'draft' ? await withNotebookEdits(chat, shownIds) : shownIds;
  if (layer === 'draft' && choice !== 'reject' && !isVisible) {
    const chosen = ids ?? chat.pendingHunks;
    if (!(await confirmFlags(chat.verdicts.warningsOn(chosen)))) return false;
    if (choice === 'accept' && !(await confirmUnseen(chat, chosen))) return false;
  }
  if (!(await saveWhatIsInTheWay(chat, layer, choice, ids))) return false;
  const moves = chat.files.list.filter((file) => file.layer === layer && file.from !== undefined);
  try {
    const { conflicts = [] } = (await apply(chat.session.changes, layer, choice, ids, options)) ?? {};
    if (conflicts[0]) tellOfConflict(conflicts[0]).catch(reportError);
    return conflicts.length === 0;
  } finally {
    await chat.files.refresh();
    if (layer === 'draft') await moveTabs(chat, moves);
  }
}

/** Trying and moving write to the disk, and no hunk can be written into a notebook's unsaved cells. */
async function saveWhatIsInTheWay(
  chat: Chat,
  layer: ChangeLayer,
  choice: Choice,
  ids: string[] | undefined,
): Promise<boolean> {
  const chosen = new Set(ids);
  const files = chat.files.list.filter(
    (file) => file.layer === layer && (!ids || file.hunks.some(({ id }) => chosen.has(id))),
  );
  const unsaved = unsavedAmong(chat, files);
  if (choice === 'try')
    return offerToSave(
      chat,
      unsaved,
      vscode.l10n.t('The changes would go into your unsaved text, and not to the disk.'),
    );
  const writes = choice !== (layer === 'draft' ? 'reject' : 'accept');
  if (!writes) return true;
  const moved = files.filter(({ hunks: [first] }) => first?.scope === 'move' && (!ids || chosen.has(first.id)));
  return (
    (await offerToSave(
      chat,
      unsaved.filter(isNotebookPath),
      vscode.l10n.t('Tiller can change a notebook only when it is saved.'),
    )) &&
    offerToSave(chat, unsavedAmong(chat, moved), vscode.l10n.t('Moving the file writes your unsaved text to the disk.'))
  );
}

/** Saves edited notebooks first, so that a choice of all of a notebook's hunks includes the user's latest typing. */
async function withNotebookEdits(chat: Chat, ids: string[] | undefined): Promise<string[] | undefined> {
  const shown = chat.files.list;
  const saved = await saveEditedNotebooks(({ runId }) => runId === chat.session.runId);
  if (saved.length === 0) return ids;
  await chat.files.refresh();
  const whole = shown.filter(
    (change) => saved.some((place) => isSameFile(place, change)) && idsOf([change]).every((id) => ids?.includes(id)),
  );
  const outdated = new Set(idsOf(whole));
  const now = idsOf(whole.flatMap((change) => chat.files.find(change) ?? []));
  return ids && [...ids.filter((id) => !outdated.has(id)), ...now];
}

async function apply(
  changes: ChangeManager,
  layer: ChangeLayer,
  choice: Choice,
  ids: string[] | undefined,
  { comment, lines }: DecideOptions,
): Promise<{ conflicts: string[] } | undefined> {
  const overwrite = choice === 'overwrite';
  if (layer === 'trial') {
    if (choice !== 'accept') return changes.trial.takeBack(ids, { overwrite, lines });
    await changes.trial.keep(ids, { lines });
  } else if (choice === 'reject') await changes.reject(ids, { comment, lines });
  else return choice === 'try' ? changes.tryOut(ids) : changes.accept(ids, { overwrite, lines });
  return undefined;
}

async function confirmFlags(flags: Finding[]): Promise<boolean> {
  if (flags.length === 0) return true;
  const lines = new Set(flags.map(({ path = '', message }) => `${path}: ${message}`));
  const detail = [...lines].slice(0, MAX_FLAGS_NAMED).join('\n');
  const look = vscode.l10n.t('Show Me');
  const write = vscode.l10n.t('Write Them Anyway');
  const question = vscode.l10n.t('Some of these hunks are flagged.');
  const choice = await vscode.window.showWarningMessage(question, { modal: true, detail }, look, write);
  if (choice === look) await vscode.commands.executeCommand('tiller.showHunk', flags[0]?.hunks?.[0]);
  return choice === write;
}

async function tellOfConflict(id: string): Promise<void> {
  const message = vscode.l10n.t('Hunks that overlap your own edits were left as they are. Choose whose lines to keep.');
  if (await vscode.window.showWarningMessage(message, vscode.l10n.t('Show Conflict'))) {
    await vscode.commands.executeCommand('tiller.showHunk', id);
  }
}
