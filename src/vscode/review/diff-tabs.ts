import path from 'node:path';
import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { allTabs, closeIfOpen, openDiff } from '../editor/tabs.js';
import { reportError } from '../report-error.js';
import { showsAllFiles } from './all-files-tab.js';
import type { DraftEditing } from './documents/draft-editing.js';
import type { NotebookEditing } from './documents/notebook-editing.js';
import { isSameFile, type ReviewFile, type ReviewFileKey } from './review-file.js';
import { placeOf, reviewUri, type ReviewPlace } from './documents/review-uris.js';
import { saveEditedNotebooks } from './documents/save-notebooks.js';
import { formOf, sideUris } from './documents/sides.js';

export interface OpenOptions extends Pick<vscode.TextDocumentShowOptions, 'preserveFocus'> {
  /** Opens the editor's own diff of a notebook, which shows its outputs and can be edited. */
  asNotebook?: boolean;
}

/** Opens diff editors on the changes of the chat in front, and closes each when nothing of that chat's is left in it. */
export class DiffTabs extends Disposables {
  private shown: Chat | undefined;
  /** The stable API has no type for a diff of images or the like, so such a tab is known by its title. */
  private readonly placesByTitle = new Map<string, ReviewPlace | undefined>();
  private movesUnderWay = 0;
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
    change: ReviewFile,
    line: number,
    { preserveFocus, asNotebook }: OpenOptions = {},
  ): Promise<vscode.TextEditor[]> {
    const [base, draft] = await sideUris(chat, change, asNotebook ? undefined : formOf(change));
    const basename = path.posix.basename(change.path);
    const isAmbiguous = chat.files.list.some(
      (other) => other.path !== change.path && path.posix.basename(other.path) === basename,
    );
    const name = isAmbiguous ? change.path : basename;
    const title =
      change.layer === 'trial' ? vscode.l10n.t('{0} (Applied Temporarily)', name) : vscode.l10n.t('{0} (Draft)', name);
    const whose = this.chats.hasSeveral ? ` · ${chat.title}` : '';
    this.placesByTitle.set(title + whose, placeOf(draft));
    // Without a selection, the editor would go to the first change in its own time.
    const options = { preview: true, preserveFocus, selection: new vscode.Range(line, 0, line, 0) };
    await openDiff(base, draft, title + whose, options);
    return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === draft.toString());
  }

  openInline(chat: Chat, { layer, path: file }: ReviewFileKey): Thenable<vscode.TextEditor> {
    const uri = reviewUri({ layer, path: file, side: 'inline', runId: chat.session.runId });
    return vscode.window.showTextDocument(uri, { preview: false });
  }

  /** Keeps decided diffs open during some work, so that the next diff takes a tab's place and its keyboard focus. */
  async whileMovingOn(work: () => Promise<void>): Promise<void> {
    this.movesUnderWay++;
    try {
      await work();
    } finally {
      this.movesUnderWay--;
      await this.closeDecided();
    }
  }

  /** The file of the active tab, if that is a diff of one file alone. */
  get active(): (ReviewPlace & { hasCursor: boolean }) | undefined {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    const place = tab && this.placeOfDiff(tab);
    const hasCursor = tab?.input !== undefined && !(tab.input instanceof vscode.TabInputNotebookDiff);
    return place && { ...place, hasCursor };
  }

  private placeOfDiff(tab: vscode.Tab): ReviewPlace | undefined {
    return tab.input === undefined ? this.placesByTitle.get(tab.label) : placeIn(tab);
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
        await openDiff(input.original, input.modified, label, options);
    }
  }

  private async closeDecided(): Promise<void> {
    const chat = await this.chats.find();
    if (this.movesUnderWay > 0) return;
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
      // Typing among all files makes the editor open that side in a tab of its own.
      const place = tab.input instanceof vscode.TabInputText ? placeOf(tab.input.uri) : this.placeOfDiff(tab);
      return place ? isDecided(place) : showsAllFiles(tab) && (hasSwitched || !chat?.files.list.length);
    });
    await closeIfOpen(tabs);
  }
}

function placeIn(tab: vscode.Tab | undefined): ReviewPlace | undefined {
  if (tab?.input instanceof vscode.TabInputTextDiff || tab?.input instanceof vscode.TabInputNotebookDiff)
    return placeOf(tab.input.modified);
  const place = tab?.input instanceof vscode.TabInputText ? placeOf(tab.input.uri) : undefined;
  return place?.side === 'inline' ? place : undefined;
}
