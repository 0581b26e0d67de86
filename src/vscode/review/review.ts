import * as vscode from 'vscode';
import { sourceTest } from '../../protocol/events/changes.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { AllFilesTab } from './all-files-tab.js';
import { DiffTabs, type OpenOptions } from './diff-tabs.js';
import { DoneLabels } from './documents/done-labels.js';
import { DraftEditing } from './documents/draft-editing.js';
import { HunkLenses } from './hunk-lenses.js';
import { distance, isOnScreen, lineOf, toEditorLines } from './hunk-lines.js';
import { InlineColours } from './documents/inline-colours.js';
import { NotebookEditing } from './documents/notebook-editing.js';
import { ReviewDocuments, type Shown, type ShownHunk } from './documents/review-documents.js';
import type { ReviewFileSystem } from './documents/review-file-system.js';
import { isSameFile, type ReviewFile, type ReviewFileKey } from './review-file.js';
import { placeOf } from './documents/review-uris.js';
import { SaveWatcher } from './save-watcher.js';
import { textsOf } from './documents/sides.js';

export interface InView extends Shown {
  editor: vscode.TextEditor;
}

/** The user's way through the diffs. */
export class Review extends Disposables {
  readonly documents: ReviewDocuments;
  readonly tabs: DiffTabs;
  private readonly allFiles = this.own(new AllFilesTab());
  private readonly editing: DraftEditing;

  constructor(
    private readonly chats: Chats,
    files: ReviewFileSystem,
  ) {
    super();
    this.editing = this.own(new DraftEditing(chats));
    const notebooks = this.own(new NotebookEditing(chats));
    this.documents = this.own(new ReviewDocuments(chats, this.editing, notebooks, files));
    this.own(new SaveWatcher(chats));
    this.own(new DoneLabels(chats));
    this.own(new InlineColours(this.documents));
    this.tabs = this.own(new DiffTabs(chats, this.editing, notebooks));
    this.own(new HunkLenses(chats, this.documents, this.allFiles));
  }

  /** Whether the tab in front is a diff of Tiller's. */
  get isInFront(): boolean {
    return this.tabs.active !== undefined || this.allFiles.isActive;
  }

  /** Opens a file's own diff at one of its hunks, by default the first. A negative index counts from the end. */
  async open(chat: Chat, change: ReviewFileKey, index = 0, options: OpenOptions = {}): Promise<void> {
    const file = await chat.files.open(change);
    const range = file?.hunks.at(index)?.draft;
    if (!file || !range) return;
    const [, text] = await textsOf(chat, file);
    await this.moveToHunk(await this.tabs.open(chat, file, toEditorLines(text)(range).start, options), index);
  }

  /** Like `open`, but stays in the tab in front if that can show the hunk. */
  async show(chat: Chat, file: ReviewFile, index: number): Promise<void> {
    const { activeTextEditor } = vscode.window;
    if (this.allFiles.isActive) {
      const editor = await this.allFiles.goTo(chat, file);
      if (editor) await this.moveToHunk([editor], index);
      return this.allFiles.noteMove();
    }
    const isThere = isSameFile(this.tabs.active, file) && isSameFile(placeOf(activeTextEditor?.document.uri), file);
    await (isThere && activeTextEditor ? this.moveToHunk([activeTextEditor], index) : this.open(chat, file, index));
  }

  /** Whether the tab in front is this file's own diff, with this hunk on the screen if one is named. */
  async shows(change: ReviewFileKey, id: string | undefined): Promise<boolean> {
    const { active } = this.tabs;
    if (!active || !isSameFile(active, change)) return false;
    // Nothing tells which hunks a diff without a cursor shows.
    if (!active.hasCursor) return id === undefined || this.chats.current?.files.find(change)?.hunks.length === 1;
    const view = await this.inView();
    const hunk = view?.hunks.find((other) => id === undefined || other.id === id);
    return view !== undefined && hunk !== undefined && (id === undefined || isOnScreen(view.editor, hunk));
  }

  isInSight({ editor }: InView, hunk: ShownHunk): boolean {
    const inSight = this.allFiles.isActive ? this.allFiles.inSight : 'file';
    const hasCursor = distance(hunk.lines, editor.selection.active.line) === 0;
    return isOnScreen(editor, hunk) && (inSight === 'file' || (inSight === 'cursor' && hasCursor));
  }

  /** Opens an inline diff at the hunk nearest to a line. A change that is not a plain edit opens as a normal diff. */
  async openInline(chat: Chat, change: ReviewFile, line: number): Promise<void> {
    if (change.layer !== 'draft' || change.hunks.some(({ scope }) => scope !== 'lines')) return this.open(chat, change);
    const editor = await this.tabs.openInline(chat, change);
    const hunks = (await this.documents.settledIn(editor.document))?.hunks ?? [];
    const hunk = hunks.find(({ base }) => base.end >= line) ?? hunks[0];
    if (hunk) moveTo(editor, hunk);
  }

  async openFirst(): Promise<void> {
    const chat = await this.chats.withChanges();
    if (chat?.files.list[0]) await this.open(chat, chat.files.list[0]);
  }

  async openAll(): Promise<void> {
    const chat = await this.chats.withChanges();
    const first = chat?.files.list[0];
    if (!first) return;
    const editor = await this.allFiles.open(chat, first);
    if (editor) await this.moveToHunk([editor], 0);
    this.allFiles.noteMove();
  }

  /** `id` may also be that of a stored hunk, as a finding names it. */
  async openHunk(id: string, options?: OpenOptions): Promise<void> {
    const chat = await this.chats.find();
    const found = chat && findHunk(chat, id);
    if (found) await this.open(chat, found.file, found.index, options);
  }

  async openNotebook(uri = vscode.window.activeTextEditor?.document.uri): Promise<void> {
    const place = placeOf(uri);
    const chat = place && (await this.chats.find(place.runId));
    const file = chat?.files.find(place);
    if (chat && file) await this.tabs.open(chat, file, 0, { asNotebook: true });
  }

  /** Opens a finding at its hunk if that is pending, else at its line in the draft or in the user's own file. */
  async openFinding(chat: Chat, finding: Finding | undefined): Promise<void> {
    const { path, line, hunks = [] } = finding ?? {};
    const id = hunks.find((one) => findHunk(chat, one));
    if (id !== undefined) return this.openHunk(id);
    if (path !== undefined) await this.openPlace(chat, path, line);
  }

  /** The model speaks of the draft, so a file with pending changes opens as its diff. */
  async openPlace(chat: Chat, path: string, line: number | undefined): Promise<void> {
    const change = chat.files.find({ layer: 'draft', path });
    if (change && (line === undefined || change.isCells)) return this.open(chat, change);
    const uri = vscode.Uri.joinPath(chat.workspace.folder, path);
    if (line === undefined) return vscode.commands.executeCommand('vscode.open', uri);
    const start = Math.max(0, line - 1);
    const editors = change ? await this.tabs.open(chat, change, start) : [await vscode.window.showTextDocument(uri)];
    for (const editor of editors) moveTo(editor, { lines: { start, end: line } });
  }

  /** Moves to the next or previous hunk, in this file or another, and from the last around to the first. */
  async step(direction: 1 | -1, uri?: vscode.Uri): Promise<void> {
    const view = await this.inView(uri);
    if (!view) return this.showNext();
    const { editor, chat, file, hunks } = view;
    const { line } = editor.selection.active;
    const index =
      direction === 1
        ? hunks.findIndex((hunk) => lineOf(editor, hunk) > line)
        : hunks.findLastIndex((hunk) => lineOf(editor, hunk) < line && distance(hunk.lines, line) > 0);
    if (index >= 0) return this.show(chat, file, index);

    const { list } = chat.files;
    const next = list.at((list.findIndex((other) => isSameFile(other, file)) + direction) % list.length);
    if (next) await this.show(chat, next, direction === 1 ? 0 : -1);
  }

  /** Shows the first hunk after a file, by default the one with the cursor. Trying or keeping is a review of its own. */
  async showNext(
    after: ReviewFileKey | undefined = placeOf(vscode.window.activeTextEditor?.document.uri),
  ): Promise<void> {
    const chat = this.chats.current;
    if (!chat || !after) return this.openFirst();
    const rest = chat.files.list.filter(({ layer }) => layer === after.layer);
    const next = rest.find(({ path }) => path > after.path) ?? rest[0];
    if (next) await this.show(chat, next, 0);
  }

  /**
   * The editor with the cursor, on either side of a diff, once what was typed there is in the draft.
   * A title button's `uri` must belong to the same diff.
   */
  async inView(uri?: vscode.Uri): Promise<InView | undefined> {
    const editor = vscode.window.activeTextEditor;
    const place = placeOf(editor?.document.uri);
    if (!editor || !place || !isSameFile(place, placeOf(uri) ?? place)) return undefined;
    await this.editing.takeTyping(place);
    const shown = await this.documents.settledIn(editor.document);
    return shown && { ...shown, editor };
  }

  /** A document that was open already may have to catch up with the draft first. */
  private async moveToHunk(editors: vscode.TextEditor[], index: number): Promise<void> {
    const hunk = editors[0] && (await this.documents.settledIn(editors[0].document))?.hunks.at(index);
    if (!hunk) return;
    for (const editor of editors) {
      // Among all files, the file's own lens stands just above its first hunk.
      if (index === 0 && this.allFiles.isActive)
        editor.revealRange(new vscode.Range(0, 0, 0, 0), vscode.TextEditorRevealType.AtTop);
      moveTo(editor, hunk);
    }
  }
}

/** The hunk that has this id, or else the first that was cut from that hunk. */
function findHunk({ files }: Chat, id: string): { file: ReviewFile; index: number } | undefined {
  for (const matches of [(other: string) => other === id, (other: string) => sourceTest([other])(id)]) {
    for (const file of files.list) {
      const index = file.hunks.findIndex((hunk) => matches(hunk.id));
      if (index >= 0) return { file, index };
    }
  }
  return undefined;
}

function moveTo(editor: vscode.TextEditor, hunk: Pick<ShownHunk, 'lines'>): void {
  const first = lineOf(editor, hunk);
  editor.selection = new vscode.Selection(first, 0, first, 0);
  // The lens above the hunk, and the start of a long hunk, come into sight too.
  const range = new vscode.Range(Math.max(0, first - 2), 0, Math.min(Math.max(first, hunk.lines.end), first + 10), 0);
  editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
