import * as vscode from 'vscode';
import { ownPartOf } from '../../protocol/events/changes.js';
import type { Chat } from '../chat/chat.js';
import { userSetting } from '../model/model-settings.js';

export function tracksFocus(): boolean {
  return userSetting('insights.focus') === true;
}

/** Whether to go on with accepting these hunks. */
export async function confirmUnseen({ session, files }: Chat, ids: string[]): Promise<boolean> {
  if (!tracksFocus() || ids.length < 2) return true;
  const unseenIds = new Set(session.memory.unseen(ids.map(ownPartOf)));
  const unseen = files.list.flatMap(({ hunks }) => hunks).filter(({ id }) => unseenIds.has(ownPartOf(id)));
  if (unseen.length === 0) return true;
  const question =
    unseen.length === 1 ? vscode.l10n.t('1 hunk not yet seen') : vscode.l10n.t('{0} hunks not yet seen', unseen.length);
  const look = vscode.l10n.t('Show Me');
  const accept = vscode.l10n.t('Accept Anyway');
  const choice = await vscode.window.showWarningMessage(question, { modal: true }, look, accept);
  if (choice === look) await vscode.commands.executeCommand('tiller.showHunk', unseen[0]?.id);
  return choice === accept;
}
