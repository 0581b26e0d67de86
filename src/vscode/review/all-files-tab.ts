import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { allTabs } from '../editor/tabs.js';
import { eventually } from './documents/eventually.js';
import { PageScrolling, type InSight } from './page-scrolling.js';
import { isSameFile, type ReviewFile } from './review-file.js';
import { placeOf, type ReviewPlace } from './documents/review-uris.js';
import { formOf, sideUris } from './documents/sides.js';

interface Row {
  place: ReviewPlace | undefined;
  originalUri: vscode.Uri;
  modifiedUri: vscode.Uri;
  /** Where the file's first hunk was when the page opened. */
  firstLine: number;
}

/** Review All Files: one page of all diffs. The editor does not tell what of it is in sight. */
export class AllFilesTab extends Disposables {
  private rows: Row[] = [];
  /** The editor knows the page by this. */
  private source: vscode.Uri | undefined;
  private isNew = false;
  private readonly scrolling = this.own(new PageScrolling(this));

  get isActive(): boolean {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return tab !== undefined && showsAllFiles(tab);
  }

  get fileCount(): number {
    return this.rows.length;
  }

  get inSight(): InSight {
    return this.fileCount === 1 ? 'file' : this.scrolling.inSight;
  }

  /** Call this when `open` or `goTo` has brought a file into sight, and the cursor is in its place. */
  noteMove(): void {
    // A new page shrinks as the editor folds the unchanged lines of each file.
    this.scrolling.reset('file', this.isNew ? Infinity : undefined);
    this.isNew = false;
  }

  /** The page starts with `first`, whose editor is returned. The files before that one come last. */
  async open(chat: Chat, first: ReviewFile): Promise<vscode.TextEditor | undefined> {
    const { list } = chat.files;
    const start = Math.max(
      0,
      list.findIndex((file) => isSameFile(file, first)),
    );
    const rows: Row[] = [];
    for (const file of [...list.slice(start), ...list.slice(0, start)]) {
      const [originalUri, modifiedUri] = await sideUris(chat, file, formOf(file, { isAmongAll: true }));
      rows.push({ place: placeOf(modifiedUri), originalUri, modifiedUri, firstLine: file.hunks[0]?.draft.start ?? 0 });
    }
    this.rows = rows;
    this.source = vscode.Uri.from({ scheme: 'multi-diff-editor', path: randomUUID() });
    this.isNew = true;
    await vscode.window.tabGroups.close(allTabs().filter(showsAllFiles));
    await this.show(rows);
    // In VS Code 1.105, a new page has no active file until one is revealed.
    if (this.indexOf(vscode.window.activeTextEditor) !== 0) await this.show(rows.slice(0, 1), rows[0]);
    return this.editorOf(0);
  }

  /** Scrolls a file to the top of the page, wherever the user has left that. Returns its editor with the cursor. */
  async goTo(chat: Chat, file: ReviewFile): Promise<vscode.TextEditor | undefined> {
    const form = formOf(file, { isAmongAll: true });
    const target = this.rows.findIndex(({ place }) => isSameFile(place, file) && place?.form === form);
    const row = this.rows[target];
    if (!row) return this.open(chat, file);
    const { activeTextEditor: current } = vscode.window;
    if (current && this.indexOf(current) === target && fillsPage(current, row, file)) return current;
    await this.letDoneFileShrink(chat);
    await this.show([row], row);
    const editor = await this.editorOf(target);
    // A new page has no collapsed file.
    return editor && !isCollapsed(editor) ? editor : this.open(chat, file);
  }

  indexOf(editor: vscode.TextEditor | undefined): number {
    const place = placeOf(editor?.document.uri);
    return this.rows.findIndex((row) => isSameFile(row.place, place));
  }

  /** `vscode.changes` cannot scroll its page. This internal command, which the editor's Git extension also uses, can. */
  private async show(resources: Row[], reveal?: Row): Promise<void> {
    const options = { title: title(), multiDiffSourceUri: this.source, resources, reveal };
    await vscode.commands.executeCommand('_workbench.openMultiDiffEditor', options);
  }

  private editorOf(index: number): Promise<vscode.TextEditor | undefined> {
    const { window } = vscode;
    return eventually(() => (this.indexOf(window.activeTextEditor) === index ? window.activeTextEditor : undefined));
  }

  /** Both sides of a file that is done are emptied, which would shift the page after it has been scrolled. */
  private async letDoneFileShrink(chat: Chat): Promise<void> {
    const row = this.rows[this.indexOf(vscode.window.activeTextEditor)];
    if (!row || chat.files.find(row.place)) return;
    const uris = [row.originalUri, row.modifiedUri].map(String);
    const sides = vscode.workspace.textDocuments.filter(({ uri }) => uris.includes(uri.toString()));
    await eventually(() => sides.every((side) => side.getText() === ''));
  }
}

/** An editor with hunks both above and below its view is taller than the page, which is then scrolled to it. */
function fillsPage(editor: vscode.TextEditor, { firstLine }: Row, { hunks }: ReviewFile): boolean {
  const [top = 0, bottom = Infinity] = [editor.visibleRanges[0]?.start.line, editor.visibleRanges.at(-1)?.end.line];
  return top > firstLine && bottom < (hunks.at(-1)?.draft.start ?? 0) && !isCollapsed(editor);
}

function isCollapsed({ document, visibleRanges }: vscode.TextEditor): boolean {
  return (
    document.lineCount > 1 && visibleRanges.length === 1 && visibleRanges.every(({ isSingleLine }) => isSingleLine)
  );
}

function title(): string {
  return vscode.l10n.t("Tiller's Draft");
}

/** The stable API has no type for a tab of several diffs, so it is known by its title. */
export function showsAllFiles(tab: vscode.Tab): boolean {
  return !(tab.input instanceof vscode.TabInputText) && tab.label.startsWith(title());
}
