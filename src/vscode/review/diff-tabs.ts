import path from 'node:path';
import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { reportError } from '../report-error.js';
import type { DraftEditing } from './draft-editing.js';
import type { NotebookEditing } from './notebook-editing.js';
import { isShownAsText } from './review-documents.js';
import { isSameFile, type ReviewFileKey } from './review-file.js';
import { placeOf, reviewUri, type ReviewPlace } from './review-uris.js';
import { saveEditedNotebooks } from './save-notebooks.js';

export type OpenOptions = Pick<vscode.TextDocumentShowOptions, 'preserveFocus'>;

/** The editor loads every file of such a diff at once. */
const MAX_FILES_AT_ONCE = 200;

/** Opens diff editors on the changes of the chat in front, and closes each when nothing of that chat's is left in it. */
export class DiffTabs extends Disposables {
  private shown: Chat | undefined;
  private lastOpened: { title: string; place: ReviewPlace | undefined } | undefined;
  private readonly reopening = new Mutex();

  constructor(
    private readonly chats: Chats,
    private readonly editing: DraftEditing,
    notebooks: NotebookEditing,
  ) {
    super();
    this.own(chats.onDidChangeFiles(() => this.closeDecided().catch(reportError)));
    this.own(
      notebooks.onDidReload((place) => this.reopening.runExclusive(() => this.reopen(place)).catch(reportError)),
    );
    // The editor brings tabs back after a reload, whether or not their changes are still pending.
    this.closeDecided().catch(reportError);
  }

  /**
   * Returns every editor of the right side's document. A closed Review All Files leaves some behind that still count
   * as visible, and nothing tells those from the one on the screen.
   */
  async open(
    chat: Chat,
    change: ReviewFileKey,
    line: number,
    { preserveFocus }: OpenOptions = {},
  ): Promise<vscode.TextEditor[]> {
    const [base, draft] = await sidesOf(chat, change);
    const basename = path.posix.basename(change.path);
    const isAmbiguous = chat.files.list.some(
      (other) => other.path !== change.path && path.posix.basename(other.path) === basename,
    );
    const name = isAmbiguous ? change.path : basename;
    const title =
      change.layer === 'trial' ? vscode.l10n.t('{0} (Applied Temporarily)', name) : vscode.l10n.t('{0} (Draft)', name);
    const whose = this.chats.hasSeveral ? ` · ${chat.title}` : '';
    this.lastOpened = { title: title + whose, place: placeOf(draft) };
    // Without a selection, the editor would go to the first change in its own time.
    const options = { preview: true, preserveFocus, selection: new vscode.Range(line, 0, line, 0) };
    await vscode.commands.executeCommand('vscode.diff', base, draft, title + whose, options);
    return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === draft.toString());
  }

  openInline(chat: Chat, change: ReviewFileKey): Thenable<vscode.TextEditor> {
    const uri = reviewUri({ ...change, side: 'inline', runId: chat.session.runId });
    return vscode.window.showTextDocument(uri, { preview: false });
  }

  async openAll(chat: Chat): Promise<void> {
    const files: vscode.Uri[][] = [];
    for (const change of chat.files.list.slice(0, MAX_FILES_AT_ONCE)) {
      files.push([vscode.Uri.joinPath(chat.workspace.folder, change.path), ...(await sidesOf(chat, change))]);
    }
    await vscode.window.tabGroups.close(allTabs().filter(showsAllFiles));
    await vscode.commands.executeCommand('vscode.changes', allFilesTitle(), files);
    if (chat.files.list.length <= MAX_FILES_AT_ONCE) return;
    void vscode.window.showInformationMessage(
      vscode.l10n.t('These are the first {0} of {1} files.', MAX_FILES_AT_ONCE, chat.files.list.length),
    );
  }

  /** The file of the active tab, if that is a diff of one file alone. */
  get active(): (ReviewPlace & { hasCursor: boolean }) | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    // The stable API has no type for a diff of images or the like, so it is known by its title.
    const isLastOpened = tab !== undefined && tab.input === undefined && tab.label === this.lastOpened?.title;
    const place = isLastOpened ? this.lastOpened?.place : placeIn(tab);
    return place && { ...place, hasCursor: !isLastOpened && !(tab?.input instanceof vscode.TabInputNotebookDiff) };
  }

  /** The editor compares a notebook's cells when its diff comes to the front, and never while it is there. */
  private async reopen(place: ReviewPlace): Promise<void> {
    for (const tab of allTabs()) {
      const { input, label, isPreview, group } = tab;
      if (!(input instanceof vscode.TabInputNotebookDiff) || !tab.isActive || !isSameFile(placeIn(tab), place))
        continue;
      const options = { preview: isPreview, preserveFocus: true, viewColumn: group.viewColumn };
      await vscode.window.tabGroups.close(tab, true);
      if (this.chats.current?.session.runId === place.runId && this.chats.current.files.find(place))
        await vscode.commands.executeCommand('vscode.diff', input.original, input.modified, label, options);
    }
  }

  private async closeDecided(): Promise<void> {
    const chat = await this.chats.find();
    const hasSwitched = this.shown !== undefined && this.shown !== chat;
    this.shown = chat;
    const isDecided = (place: ReviewPlace): boolean =>
      place.runId !== chat?.session.runId || !(chat.files.find(place) ?? this.editing.isHeldOpen(place));
    // What was typed there is in the draft already, and closing must not ask whether to save it.
    for (const document of vscode.workspace.textDocuments) {
      const place = this.editing.isUnsaved(document) && placeOf(document.uri);
      if (place && isDecided(place)) await document.save();
    }
    await saveEditedNotebooks(isDecided);
    const tabs = allTabs().filter((tab) => {
      const place = placeIn(tab);
      return place ? isDecided(place) : showsAllFiles(tab) && (hasSwitched || !chat?.files.list.length);
    });
    // Closing fails only for a tab that is gone already.
    await vscode.window.tabGroups.close(tabs, true).then(undefined, () => undefined);
  }
}

/** Both sides, opened in the encoding that the editor uses for the file itself. */
async function sidesOf(chat: Chat, { layer, path: file }: ReviewFileKey): Promise<[vscode.Uri, vscode.Uri]> {
  const change = await chat.files.open({ layer, path: file });
  const encoding = await chat.workspace.encodingOf(change?.from ?? file);
  const open = async (side: 'base' | 'draft'): Promise<vscode.Uri> => {
    const uri = reviewUri({ side, layer, runId: chat.session.runId, path: file });
    const isUnicode = encoding.startsWith('utf');
    if (!isUnicode && isShownAsText(change?.[side])) await vscode.workspace.openTextDocument(uri, { encoding });
    return uri;
  };
  return Promise.all([open('base'), open('draft')]);
}

function placeIn(tab: vscode.Tab | undefined): ReviewPlace | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff || tab?.input instanceof vscode.TabInputNotebookDiff)
    return placeOf(tab.input.modified);
  const place = tab?.input instanceof vscode.TabInputText ? placeOf(tab.input.uri) : undefined;
  return place?.side === 'inline' ? place : undefined;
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
