import * as vscode from 'vscode';
import type { ChangeManager } from '../../draft/change-manager.js';
import type { Layer } from '../../store/events.js';
import type { Chat } from '../chat/chat.js';
import { report } from '../report.js';

/**
 * On trial, 'accept' keeps a hunk and 'reject' takes it back.
 * 'overwrite' writes a hunk in place of the user's own edit of the same lines.
 */
export type Choice = 'accept' | 'reject' | 'overwrite' | 'try';

/** Carries out a choice, and tells the user of any hunks that a conflict held back. Returns whether there were none. */
export async function decide(chat: Chat, layer: Layer, choice: Choice, ids: string[] | undefined): Promise<boolean> {
  try {
    const { conflicts = [] } = (await apply(chat.session.changes, layer, choice, ids)) ?? {};
    if (conflicts[0]) tellOfConflict(conflicts[0]).catch(report);
    return conflicts.length === 0;
  } finally {
    await chat.files.refresh();
  }
}

async function apply(
  changes: ChangeManager,
  layer: Layer,
  choice: Choice,
  ids: string[] | undefined,
): Promise<{ conflicts: string[] } | undefined> {
  const overwrite = choice === 'overwrite';
  if (layer === 'trial') {
    if (choice !== 'accept') return changes.trial.takeBack(ids, { overwrite });
    await changes.trial.keep(ids);
  } else if (choice === 'reject') await changes.reject(ids);
  else return choice === 'try' ? changes.tryOut(ids) : changes.accept(ids, { overwrite });
  return undefined;
}

async function tellOfConflict(id: string): Promise<void> {
  const message = vscode.l10n.t('Hunks that overlap your own edits were left as they are. Choose whose lines to keep.');
  if (await vscode.window.showWarningMessage(message, vscode.l10n.t('Show Conflict'))) {
    await vscode.commands.executeCommand('tiller.showHunk', id);
  }
}
