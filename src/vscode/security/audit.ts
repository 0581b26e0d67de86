// Commands on the audit log.
import * as vscode from 'vscode';
import { describeVerification } from '../../session/audit.js';
import { verifyEventLog } from '../../store/chain.js';
import type { Chats } from '../chat/chats.js';

/** Without a file, this verifies the log of the chat in front, even if that chat could not be opened. */
export async function verifyAuditLog(chats: Chats, given?: vscode.Uri): Promise<void> {
  const log = given ?? (await chats.logFile()) ?? (await pickLog(chats));
  if (!log) return;
  const result = await verifyEventLog(log.fsPath);
  const { showInformationMessage, showWarningMessage, showErrorMessage } = vscode.window;
  const show = !result.ok ? showErrorMessage : result.caveat ? showWarningMessage : showInformationMessage;
  const line = (result.brokenAt ?? 1) - 1;
  void show(describeVerification(result), vscode.l10n.t('Open Log')).then((choice) =>
    choice ? vscode.window.showTextDocument(log, { selection: new vscode.Range(line, 0, line, 0) }) : undefined,
  );
}

export async function exportReceipt(chats: Chats): Promise<void> {
  const chat = await chats.find();
  if (!chat) {
    void vscode.window.showInformationMessage(vscode.l10n.t('There is no chat to give a receipt for.'));
    return;
  }
  const { markdown, patch } = await chat.session.receipt();
  await vscode.window.showTextDocument(
    await vscode.workspace.openTextDocument({ language: 'markdown', content: markdown }),
  );
  const copy = vscode.l10n.t('Copy');
  const save = vscode.l10n.t('Save the Diff…');
  const choices = patch.length > 0 ? [copy, save] : [copy];
  void vscode.window
    .showInformationMessage(vscode.l10n.t('The receipt is ready to paste into a pull request.'), ...choices)
    .then(async (choice) => {
      if (choice === copy) await vscode.env.clipboard.writeText(markdown);
      const defaultUri = vscode.Uri.joinPath(chat.workspace.folder, 'accepted.patch');
      const target = choice === save && (await vscode.window.showSaveDialog({ defaultUri }));
      if (target) await vscode.workspace.fs.writeFile(target, patch);
    });
}

async function pickLog({ home }: Chats): Promise<vscode.Uri | undefined> {
  const options = { title: vscode.l10n.t('Verify Audit Log'), defaultUri: vscode.Uri.file(home) };
  return (await vscode.window.showOpenDialog({ ...options, filters: { 'JSON Lines': ['jsonl'] } }))?.[0];
}
