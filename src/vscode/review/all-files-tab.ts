import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { allTabs } from '../editor/tabs.js';
import { eventually } from './documents/eventually.js';
import { PageScrolling, type InSight } from './page-scrolling.js';
import { isSameFile, type ReviewFile } from './review-file.js';
import { placeOf, reviewUri, type ReviewPlace } from './documents/review-uris.js';
import { formOf, sideUris } from './documents/sides.js';

/** Stepping further than this takes longer than opening the page again. */
const MAX_STEPS = 40;
const RETRY_MS = 50;

/** Review All Files: one page of all diffs. The stable API can neither scroll it nor tell what of it is in sight. */
export class AllFilesTab extends Disposables {
  /** The right sides, in the page's order. */
  private places: ReviewPlace[] = [];
  private isNew = false;
  private readonly scrolling = this.own(new PageScrolling(this));

  get isActive(): boolean {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return tab !== undefined && showsAllFiles(tab);
  }

  get fileCount(): number {
    return this.places.length;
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
    const rows: vscode.Uri[][] = [];
    for (const file of [...list.slice(start), ...list.slice(0, start)]) {
      const sides = await sideUris(chat, file, formOf(file, { isAmongAll: true }));
      rows.push([vscode.Uri.joinPath(chat.workspace.folder, file.path), ...sides]);
    }
    this.places = rows.flatMap((row) => placeOf(row[2]) ?? []);
    this.isNew = true;
    const earlier = allTabs().filter(showsAllFiles);
    await vscode.window.tabGroups.close(earlier);
    await vscode.commands.executeCommand('vscode.changes', title(), rows);
    return eventually(() => (this.indexOfCursor() === 0 ? vscode.window.activeTextEditor : undefined));
  }

  /** Brings a file into sight, and returns its editor with the cursor. */
  async goTo(chat: Chat, file: ReviewFile): Promise<vscode.TextEditor | undefined> {
    const form = formOf(file, { isAmongAll: true });
    const isFile = (place: ReviewPlace | undefined): boolean => isSameFile(place, file) && place?.form === form;
    const editorIfThere = (): vscode.TextEditor | undefined =>
      isFile(placeOf(vscode.window.activeTextEditor?.document.uri)) ? vscode.window.activeTextEditor : undefined;
    if (editorIfThere() && this.inSight === 'file') return editorIfThere();

    const target = this.places.findIndex(isFile);
    if (target < 0 || !(await this.stepOutOf(target))) return this.open(chat, file);
    await this.stepTo(chat, target);
    return editorIfThere() ?? this.open(chat, file);
  }

  indexOf(editor: vscode.TextEditor | undefined): number {
    const place = placeOf(editor?.document.uri);
    return this.places.findIndex((other) => isSameFile(other, place));
  }

  private indexOfCursor(): number {
    return this.indexOf(vscode.window.activeTextEditor);
  }

  /** Only a move into a file scrolls the page to it, so the cursor must leave first. False if that is too far. */
  private async stepOutOf(target: number): Promise<boolean> {
    for (let steps = 0; steps < MAX_STEPS && this.indexOfCursor() === target; steps++)
      await vscode.commands.executeCommand('multiDiffEditor.goToPreviousChange');
    return this.indexOfCursor() !== target;
  }

  private async stepTo(chat: Chat, target: number): Promise<void> {
    const left = placeOf(vscode.window.activeTextEditor?.document.uri);
    // Both sides of a file that is done are emptied, which would shift the page after the step.
    if (left && !chat.files.find(left)) {
      const uris = (['base', 'draft'] as const).map((side) => reviewUri({ ...left, side }).toString());
      const sides = vscode.workspace.textDocuments.filter(({ uri }) => uris.includes(uri.toString()));
      await eventually(() => sides.every((side) => side.getText() === ''));
    }
    const count = this.places.length;
    const ahead = (target - this.indexOfCursor() + count) % count;
    const command = ahead <= count / 2 ? 'multiDiffEditor.goToNextChange' : 'multiDiffEditor.goToPreviousChange';
    if (Math.min(ahead, count - ahead) > MAX_STEPS) return;
    for (let steps = 0; steps < MAX_STEPS && this.indexOfCursor() !== target; steps++) {
      const from = this.indexOfCursor();
      await vscode.commands.executeCommand(command);
      // The editor steps through a done file's old changes until it has compared the file again.
      if (this.indexOfCursor() === from && !chat.files.find(this.places[from])) await sleep(RETRY_MS);
    }
  }
}

function title(): string {
  return vscode.l10n.t("Tiller's Draft");
}

/** The stable API has no type for a tab of several diffs, so it is known by its title. */
export function showsAllFiles(tab: vscode.Tab): boolean {
  return !(tab.input instanceof vscode.TabInputText) && tab.label.startsWith(title());
}
