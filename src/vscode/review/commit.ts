import * as vscode from 'vscode';
import { Refusal } from '../../base/errors.js';
import { git } from '../../exec/git.js';
import type { LoggedEvent } from '../../protocol/events/events.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { ensureIdle } from '../goal/goals.js';
import { offerToSave, unsavedAmong } from './offer-to-save.js';

/** As much of the built-in git extension's API as is used here. */
interface GitExtension {
  enabled: boolean;
  getAPI(version: 1): { openRepository(root: vscode.Uri): Promise<{ inputBox: { value: string } } | null> };
}

/** Writes a message for what has been accepted into Source Control. Staging and committing stay with the user. */
export async function commitAccepted(chats: Chats): Promise<void> {
  const chat = await chats.find();
  const written = chat ? acceptedPaths(chat.session.events()).map((path) => ({ path })) : [];
  const reason = vscode.l10n.t('What you accepted is in your unsaved text, which git does not see.');
  if (chat && !(await offerToSave(chat, unsavedAmong(chat, written), reason))) return;
  const paths = chat ? await uncommitted(chat) : [];
  if (!chat || paths.length === 0)
    return void vscode.window.showInformationMessage(
      vscode.l10n.t('Nothing that you accepted in this chat is left to commit.'),
    );
  const extension = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  const repository = extension?.enabled && (await extension.getAPI(1).openRepository(chat.workspace.folder));
  if (!repository) throw new Refusal(vscode.l10n.t('Source Control has no git repository open for this folder.'));

  const { inputBox } = repository;
  const replace = vscode.l10n.t('Replace');
  const add = vscode.l10n.t('Add Below');
  const question = vscode.l10n.t('Source Control has a commit message already.');
  const earlier = inputBox.value;
  const choice = earlier.trim() ? await vscode.window.showWarningMessage(question, { modal: true }, add, replace) : add;
  if (!choice || !ensureIdle(chat)) return;
  await chat.check(async () => {
    const message = await chat.session.commitMessage(paths);
    const kept = choice === replace && inputBox.value === earlier ? '' : inputBox.value.trim();
    inputBox.value = [kept, message].filter(Boolean).join('\n\n');
    await vscode.commands.executeCommand('workbench.view.scm');
  });
}

async function uncommitted({ workspace: { root }, session }: Chat): Promise<string[]> {
  const prefix = await git(root, 'rev-parse', '--show-prefix');
  if (prefix === undefined) throw new Refusal(vscode.l10n.t('This folder is in no git repository.'));
  const status = await git(root, 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=all', '--', '.');
  const changed = new Set(status?.split('\0').map((line) => line.slice('XY '.length + prefix.length)));
  return acceptedPaths(session.events()).filter((path) => changed.has(path));
}

/** The files in which the user has accepted or kept changes, unless they undid that. */
function acceptedPaths(events: readonly LoggedEvent[]): string[] {
  const accepts = new Map<string, string>();
  for (const { decision, batch, path } of events.filter((event) => event.type === 'decision')) {
    if (decision === 'undo') accepts.delete(`${batch} ${path}`);
    else if (decision === 'accept' || decision === 'keep') accepts.set(`${batch} ${path}`, path);
  }
  return [...new Set(accepts.values())];
}
