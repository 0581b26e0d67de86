// A request that reaches into another folder of the window goes on in a chat for that folder.
import fs from 'node:fs';
import * as vscode from 'vscode';
import { unlessMissing } from '../../base/errors.js';
import type { FolderOffer } from '../../protocol/page/status.js';
import { asTyped } from '../input/as-typed.js';
import { carriedOver, windowFoldersOf } from '../input/folder-paths.js';
import type { Sender } from '../input/sender.js';
import { ensureNotBlocked } from '../page/blockers.js';
import type { Chats } from './chats.js';
import type { Chat } from './chat.js';
import { mentionedFolders, latestRequest } from './folder-offers.js';

/** The other folders that the latest request is about, unless one of their open chats already has it. */
export function folderOffersOf(chats: Chats, chat: Chat): FolderOffer[] {
  const { messages, items } = latestRequest(chat.state.transcript.pages.flat());
  if (!messages[0]) return [];
  const request = firstParagraphOf(messages[0].text);
  const hasHadIt = ({ state }: Chat): boolean =>
    state.transcript.pages.flat().some((item) => item.kind === 'message' && firstParagraphOf(item.text) === request);
  return mentionedFolders(items, windowFoldersOf(chat.workspace)).filter(
    ({ path }) => ![...chats.open.values()].some((other) => other.workspace.root === path && hasHadIt(other)),
  );
}

/** Sends the chat's latest request, with its attachments, to a new chat in the folder that has this real path. */
export async function askInFolder(chats: Chats, sender: Sender, from: Chat, realPath: string): Promise<void> {
  const folder = vscode.workspace.workspaceFolders?.find(
    ({ uri }) => unlessMissing(() => fs.realpathSync.native(uri.fsPath)) === realPath,
  );
  const chat = folder && ensureNotBlocked() && (await chats.startBeside(from, folder.uri));
  if (!chat) return;
  // The two chats would else have the same title.
  chats.rename(chat.place, `${folder.name}: ${from.title}`);
  const { messages } = latestRequest(from.state.transcript.pages.flat());
  const attachments = messages.flatMap(({ seq }) => from.attachedTo(seq));
  await sender.sendAgain(
    chat,
    messages.map(asTyped).join('\n\n'),
    carriedOver(attachments, from.workspace, chat.workspace),
  );
}

/** A request that is carried over has its steers added as paragraphs. */
function firstParagraphOf(text: string): string | undefined {
  return text.split('\n\n', 1)[0];
}
