// Commands on the draft as a whole.
import * as vscode from 'vscode';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { Chats } from '../chat/chats.js';
import { decide, type Choice } from './decide.js';
import { listOfPaths, offerToSave, unsavedAmong } from './offer-to-save.js';
import { idsOf } from './review-file.js';

export async function decideAll(chats: Chats, layer: ChangeLayer, choice: Choice): Promise<void> {
  const chat = await chats.withChanges(layer);
  if (!chat) return;
  const files = chat.files.list.filter((change) => change.layer === layer);
  // The palette does not show the files, and a run may have added one since the user last looked.
  if (chat.isRunning && layer === 'draft' && choice !== 'reject') {
    const detail = listOfPaths(files.map(({ path }) => path)).join('\n');
    const question = vscode.l10n.t('Tiller is still working. Write its changes so far to these files?');
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('Write Them'))))
      return;
  }
  await decide(chat, layer, choice, idsOf(files));
}

/** Without a target, the user is asked for one. */
export async function exportPatch(chats: Chats, given?: vscode.Uri): Promise<void> {
  const chat = await chats.withChanges('draft');
  if (!chat) return;
  const pending = chat.files.list.filter(({ layer }) => layer === 'draft');
  const reason = vscode.l10n.t('The patch builds on your unsaved text, so it fits only the saved file.');
  if (!(await offerToSave(chat, unsavedAmong(chat, pending), reason))) return;
  const defaultUri = vscode.Uri.joinPath(chat.workspace.folder, 'tiller.patch');
  const target =
    given ?? (await vscode.window.showSaveDialog({ defaultUri, title: vscode.l10n.t('Export Changes as a Patch') }));
  if (target) await vscode.workspace.fs.writeFile(target, await chat.session.changes.patch());
}
