// Commands on the draft as a whole.
import * as vscode from 'vscode';
import type { ChangeLayer } from '../../protocol/events/changes.js';
import type { Chats } from '../chat/chats.js';
import { decide, type Choice } from './decide.js';
import { idsOf } from './review-file.js';

const MAX_PATHS_NAMED = 15;

export async function decideAll(chats: Chats, layer: ChangeLayer, choice: Choice): Promise<void> {
  const chat = await chats.withChanges(layer);
  if (!chat) return;
  const files = chat.files.list.filter((change) => change.layer === layer);
  // The palette does not show the files, and a run may have added one since the user last looked.
  if (chat.isRunning && layer === 'draft' && choice !== 'reject') {
    const paths = files.map(({ path }) => path);
    const detail = [...paths.slice(0, MAX_PATHS_NAMED), ...(paths.length > MAX_PATHS_NAMED ? ['…'] : [])].join('\n');
    const question = vscode.l10n.t('Tiller is still working. Write its changes so far to these files?');
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('Write Them'))))
      return;
  }
  await decide(chat, layer, choice, idsOf(files));
}

export async function undo(chats: Chats): Promise<void> {
  const chat = await chats.find();
  if (!chat?.session.changes.undoable())
    void vscode.window.showInformationMessage(vscode.l10n.t('There is no decision to undo.'));
  else await chat.session.changes.undo().finally(() => chat.files.refresh());
}

/** Without a target, the user is asked for one. */
export async function exportPatch(chats: Chats, given?: vscode.Uri): Promise<void> {
  const chat = await chats.withChanges('draft');
  if (!chat) return;
  const defaultUri = vscode.Uri.joinPath(chat.workspace.folder, 'tiller.patch');
  const target =
    given ?? (await vscode.window.showSaveDialog({ defaultUri, title: vscode.l10n.t('Export Changes as a Patch') }));
  if (target) await vscode.workspace.fs.writeFile(target, await chat.session.changes.patch());
}
