import * as vscode from 'vscode';
import { Disposables } from '../disposables.js';
import { placeOf } from './documents/review-uris.js';
import { isSameFile } from './review-file.js';

/** For this long after a move of the cursor, the page still shifts by itself. */
const SETTLE_MS = 700;

interface Page {
  readonly isActive: boolean;
  readonly fileCount: number;
  /** Where an editor's file stands on the page. */
  indexOf(editor: vscode.TextEditor | undefined): number;
}

/**
 * What is known to be on the screen.
 * 'file': the page has been scrolled to the cursor's file, so that editor's `visibleRanges` are true.
 * 'cursor': only the line that the user has clicked or typed on.
 */
export type InSight = 'file' | 'cursor' | 'nothing';

/**
 * Tells whether the page of all files has scrolled since the cursor was put in sight. The stable API has no event for
 * that, and an editor keeps its `visibleRanges` out of view. So this watches for other files that come into view.
 * A scroll that brings in no file goes unnoticed.
 */
export class PageScrolling extends Disposables {
  inSight: InSight = 'file';
  private isSettled = false;
  /** How many more files may come into view by themselves while the page settles. */
  private expectedFiles = 0;
  private cursorLine: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** The first visible line of each file that has an editor, by its path. */
  private tops = new Map<string, number | undefined>();
  private readonly nudged = new WeakMap<vscode.TextEditor, vscode.Selection>();

  constructor(private readonly page: Page) {
    super();
    const { window } = vscode;
    for (const event of [window.onDidChangeVisibleTextEditors, window.onDidChangeTextEditorVisibleRanges])
      this.own(event(() => this.compareTops()));
    this.own(window.onDidChangeTextEditorSelection((event) => this.noteSelection(event)));
    this.own(vscode.workspace.onDidChangeTextDocument(({ document }) => this.noteTyping(document)));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  /** Call this when the cursor has been put in sight. A decided hunk takes less room, which can bring in one file. */
  reset(inSight: InSight, expectedFiles = 1): void {
    this.inSight = inSight;
    this.expectedFiles = expectedFiles;
    this.cursorLine = vscode.window.activeTextEditor?.selection.active.line;
    this.isSettled = false;
    this.nudge(otherEditors().filter((editor) => this.isSignOfScrolling(editor)));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isSettled = true;
      this.nudge(otherEditors());
    }, SETTLE_MS);
  }

  /** While the page settles, files come into view from below by themselves. Near the last file, they come from above. */
  private isSignOfScrolling(cameIntoView: vscode.TextEditor): boolean {
    const { page } = this;
    if (this.isSettled) return true;
    const isAtEnd = rightSides().some((editor) => page.indexOf(editor) === page.fileCount - 1);
    return !isAtEnd && page.indexOf(cameIntoView) < page.indexOf(vscode.window.activeTextEditor);
  }

  /**
   * The page keeps a few editors that it has scrolled past, and shows them again without an event, except that it
   * restores their cursors. Moving those cursors a little turns that into an event.
   */
  private nudge(editors: vscode.TextEditor[]): void {
    for (const editor of this.page.isActive ? editors : []) {
      const position = nudgedPosition(editor);
      if (!position) continue;
      editor.selection = new vscode.Selection(position, position);
      this.nudged.set(editor, editor.selection);
    }
  }

  private noteSelection({ textEditor, selections: [selection], kind }: vscode.TextEditorSelectionChangeEvent): void {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    if (!this.page.isActive || !placeOf(textEditor.document.uri)) return;
    if (kind === Mouse) return this.reset('cursor');
    // A key scrolls the cursor's own editor, which does not bring that editor back onto the screen.
    const hasLeftSight = this.inSight === 'cursor' && selection?.active.line !== this.cursorLine;
    if (kind === Keyboard) return this.reset(hasLeftSight ? 'nothing' : this.inSight);
    const nudged = this.nudged.get(textEditor);
    const isRestored = nudged && selection && !nudged.isEqual(selection) && otherEditors().includes(textEditor);
    if (isRestored && this.isSignOfScrolling(textEditor)) this.inSight = 'nothing';
  }

  private noteTyping(document: vscode.TextDocument): void {
    const isTyping = document.isDirty && document === vscode.window.activeTextEditor?.document;
    if (isTyping && this.page.isActive && this.inSight === 'nothing') this.reset('cursor');
  }

  private compareTops(): void {
    const topOf = ({ visibleRanges }: vscode.TextEditor): number | undefined => visibleRanges[0]?.start.line;
    const hasCome = (editor: vscode.TextEditor): boolean => {
      const { path } = editor.document.uri;
      // Lines that are folded as a file arrives move its top once, from the first line.
      const mayBeFolding = !this.isSettled && !(this.tops.get(path) && topOf(editor));
      return !this.tops.has(path) || (!mayBeFolding && this.tops.get(path) !== topOf(editor));
    };
    const come = otherEditors().filter(hasCome);
    this.expectedFiles -= come.length;
    if (come.some((editor) => this.expectedFiles < 0 || this.isSignOfScrolling(editor))) this.inSight = 'nothing';
    this.tops = new Map(rightSides().map((editor) => [editor.document.uri.path, topOf(editor)]));
  }
}

/** Another place for the cursor, on a visible line. A cursor in folded lines would unfold them, and shift the page. */
function nudgedPosition({ document, selection, visibleRanges }: vscode.TextEditor): vscode.Position | undefined {
  for (const { start, end } of visibleRanges)
    for (let line = start.line; line <= Math.min(end.line, document.lineCount - 1); line++) {
      const { length } = document.lineAt(line).text;
      if (length > 0) return new vscode.Position(line, (selection.active.character + 1) % (length + 1));
    }
  return undefined;
}

function rightSides(): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(({ document }) => placeOf(document.uri)?.side === 'draft');
}

/** Those of other files than the cursor's. */
function otherEditors(): vscode.TextEditor[] {
  const cursor = placeOf(vscode.window.activeTextEditor?.document.uri);
  return rightSides().filter(({ document }) => !isSameFile(placeOf(document.uri), cursor));
}
