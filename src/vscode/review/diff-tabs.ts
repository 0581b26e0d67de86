import path from 'node:path';
import * as vscode from 'vscode';
import type { Chat } from '../chat/chat.js';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import { report } from '../report.js';
import { isShownAsText } from './review-documents.js';
import { placeOf, reviewUri } from './review-uris.js';

/** Opens diff editors on a chat's changes, and closes each when nothing in it is left to decide. */
export class DiffTabs extends Disposables {
  constructor(private readonly chats: Chats) {
    super();
    this.own(chats.onDidChangeFiles(() => this.closeDecided().catch(report)));
    // The editor brings tabs back after a reload, whether or not their changes are still pending.
    this.closeDecided().catch(report);
  }

  /** Returns the draft side's editor. */
  async open(chat: Chat, file: string): Promise<vscode.TextEditor | undefined> {
    const [base, draft] = await sidesOf(chat, file);
    const title = vscode.l10n.t('{0} (Draft)', path.posix.basename(file));
    await vscode.commands.executeCommand('vscode.diff', base, draft, title, { preview: true });
    return vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === draft.toString());
  }

  async openAll(chat: Chat): Promise<void> {
    const entries: vscode.Uri[][] = [];
    for (const { path: file } of chat.files.list) {
      entries.push([vscode.Uri.joinPath(chat.workspace.folder, file), ...(await sidesOf(chat, file))]);
    }
    await vscode.window.tabGroups.close(allTabs().filter(showsAllFiles));
    await vscode.commands.executeCommand('vscode.changes', allFilesTitle(), entries);
  }

  /** Whether the active tab is a diff of this file alone. */
  isActive(file: string): boolean {
    const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    return input instanceof vscode.TabInputTextDiff && placeOf(input.modified)?.path === file;
  }

  private async closeDecided(): Promise<void> {
    const chat = await this.chats.find();
    const pending = new Set(chat?.files.list.map((file) => file.path));
    const isDecided = (tab: vscode.Tab): boolean => {
      const place = tab.input instanceof vscode.TabInputTextDiff ? placeOf(tab.input.modified) : undefined;
      return place
        ? place.runId !== chat?.session.runId || !pending.has(place.path)
        : showsAllFiles(tab) && pending.size === 0;
    };
    // Closing fails only for a tab that is gone already.
    await vscode.window.tabGroups.close(allTabs().filter(isDecided), true).then(undefined, () => undefined);
  }
}

/** Both sides, opened in the encoding that the editor uses for the file itself. */
async function sidesOf(chat: Chat, file: string): Promise<[vscode.Uri, vscode.Uri]> {
  const [review, encoding] = await Promise.all([chat.session.changes.review(file), chat.workspace.encodingOf(file)]);
  const open = async (side: 'base' | 'draft'): Promise<vscode.Uri> => {
    const uri = reviewUri({ side, runId: chat.session.runId, path: file });
    const isUnicode = encoding.startsWith('utf');
    if (!isUnicode && isShownAsText(review?.[side])) await vscode.workspace.openTextDocument(uri, { encoding });
    return uri;
  };
  return Promise.all([open('base'), open('draft')]);
}

function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

function allFilesTitle(): string {
  return vscode.l10n.t("Tiller's Draft");
}

/** The stable API has no type for a tab of several diffs, so it is known by its title. */
function showsAllFiles(tab: vscode.Tab): boolean {
  return !(tab.input instanceof vscode.TabInputText) && tab.label.startsWith(allFilesTitle());
}
