import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { allTabs } from '../editor/tabs.js';
import { textsOf } from '../review/documents/sides.js';

const SCHEME = 'tiller-work';
const KEPT = 10;

/** Shows an attempt or a monitor's fix as diffs that can only be read. Its hunks are decided once it is in the draft. */
export class WorkDiffs extends Disposables implements vscode.TextDocumentContentProvider {
  /** The texts by URI, for each recent call of `show`. */
  private readonly shown: Map<string, string>[] = [];

  constructor() {
    super();
    this.own(vscode.workspace.registerTextDocumentContentProvider(SCHEME, this));
    // The editor brings tabs back after a reload, but their texts are gone.
    void vscode.window.tabGroups.close(allTabs().filter(showsWork));
  }

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.shown.find((texts) => texts.has(uri.toString()))?.get(uri.toString());
  }

  async show(chat: Chat, id: string, whose: string): Promise<void> {
    const texts = new Map<string, string>();
    const authority = randomUUID();
    const files: [label: vscode.Uri, base: vscode.Uri, draft: vscode.Uri][] = [];
    for (const change of chat.session.agents.changesOf(id)) {
      const side = (query: string, text: string): vscode.Uri => {
        const uri = vscode.Uri.from({ scheme: SCHEME, authority, path: `/${change.path}`, query });
        texts.set(uri.toString(), text);
        return uri;
      };
      const [base, draft] = await textsOf(chat, change);
      files.push([vscode.Uri.joinPath(chat.workspace.folder, change.path), side('base', base), side('draft', draft)]);
    }
    this.shown.unshift(texts);
    this.shown.splice(KEPT);

    const [only] = files;
    if (!only || files.length > 1) return vscode.commands.executeCommand('vscode.changes', whose, files);
    const [{ path: file }, base, draft] = only;
    await vscode.commands.executeCommand('vscode.diff', base, draft, `${path.posix.basename(file)} (${whose})`);
  }
}

/** The stable API has no type for a tab of several diffs. */
function showsWork({ input }: vscode.Tab): boolean {
  const diffs = (input as { textDiffs?: unknown[] } | undefined)?.textDiffs ?? [input];
  return diffs.some((diff) => diff instanceof vscode.TabInputTextDiff && diff.modified.scheme === SCHEME);
}
