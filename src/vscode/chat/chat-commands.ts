// What the user can do with a chat as a whole.
import * as vscode from 'vscode';
import { chatRecordOf } from '../../session/chat-record.js';
import { ensureIdle } from '../goal/goals.js';
import { plainText } from '../plain-text.js';
import { readOnlyError } from './read-only-chat.js';
import type { Chats, StoredChat } from './chats.js';
import type { Chat, ChatPlace } from './chat.js';

type ChatInfo = ChatPlace & Pick<StoredChat, 'title' | 'undecided'>;
export type ChatCommand = (chats: Chats, chat: ChatInfo) => Promise<unknown>;

export async function onChatInFront(chats: Chats, command: ChatCommand): Promise<void> {
  const chat = await chats.find();
  if (chat) await command(chats, { ...chat.place, title: chat.title, undecided: chat.files.list.length });
  else if (chats.readOnly) throw readOnlyError();
  else void vscode.window.showInformationMessage(vscode.l10n.t('Nothing has been said in this chat yet.'));
}

export async function renameChat(chats: Chats, chat: ChatInfo, given?: string): Promise<void> {
  const name =
    given ??
    (await vscode.window.showInputBox({
      title: vscode.l10n.t('Rename Chat'),
      value: chat.title,
      placeHolder: vscode.l10n.t('A name, or nothing to use the first message'),
    }));
  if (name !== undefined) chats.rename(chat, name);
}

export async function deleteChat(chats: Chats, chat: ChatInfo): Promise<void> {
  const detail =
    chat.undecided > 0
      ? vscode.l10n.t(
          'Its pending changes and its audit log go with it. What is accepted or applied temporarily stays in your files.',
        )
      : vscode.l10n.t('Its audit log goes with it. Your files stay as they are.');
  const question = vscode.l10n.t('Delete "{0}" for good?', plainText(chat.title));
  if (await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('Delete')))
    await chats.remove(chat);
}

/** Opens a copy beside the original. */
export async function forkChat(chats: Chats, { runId, folder }: ChatPlace): Promise<Chat | undefined> {
  const original = await chats.find(runId);
  if (original && !ensureIdle(original)) return undefined;
  const place = { runId: await chats.catalogOf(folder).fork(runId), folder };
  const fork = await chats.switchTo(place, { keepsOpen: true });
  if (fork) chats.rename(place, vscode.l10n.t('Fork of {0}', fork.title));
  return fork;
}

export async function exportChat(chats: Chats, { runId, folder, title }: ChatInfo): Promise<void> {
  // Its Markdown parser would add to the time that the chat takes to open.
  const { chatMarkdown } = await import('./export/chat-markdown.js');
  const content = chatMarkdown(title, chatRecordOf(await chats.catalogOf(folder).events(runId)));
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
}

/** Closing the empty chat goes back to the last open one. */
export async function closeChat(chats: Chats, runId: string | undefined): Promise<void> {
  if (runId !== undefined && chats.readOnlyChats.has(runId)) return chats.close(runId);
  const chat = runId === undefined ? undefined : await chats.find(runId);
  if (!chat) return chats.show([...chats.open.keys()].at(-1));
  const title = plainText(chat.title);
  const holdsCommits = await chat.session.holdsCommits();
  const question = chat.isRunning
    ? vscode.l10n.t('Stop and close "{0}"?', title)
    : vscode.l10n.t('Close "{0}"?', title);
  const detail = holdsCommits
    ? vscode.l10n.t(
        'The commits, branches and stashes that it made in its copy of your repository will be lost. It stays in the history, with its pending changes.',
      )
    : vscode.l10n.t('It stays in the history, with its pending changes.');
  if (
    !(chat.isRunning || holdsCommits) ||
    (await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('Close Chat')))
  )
    await chats.close(chat.session.runId);
}
