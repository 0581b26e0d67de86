import * as vscode from 'vscode';
import { Disposables } from '../disposables.js';
import { placeOf } from './documents/review-uris.js';
import { isSameFile } from './review-file.js';

/** For this long after a move of the cursor, the page still shifts by itself. */
const SETTLE_MS = 700;

/**
 * Tells whether the page of all files has scrolled since the cursor was put in sight. The stable API has no event for
 * that, and an editor keeps its `visibleRanges` out of view. So this watches for other files that come into view.
 */
export class PageScrolling extends Disposables {
  hasScrolled = false;
  private isSettled = false;
  private timer: NodeJS.Timeout | undefined;
  /** Each file that has an editor, with its first visible line. */
  private tops = new Set<string>();
  private readonly nudged = new WeakMap<vscode.TextEditor, vscode.Selection>();

  constructor(private readonly isInFront: () => boolean) {
    super();
    const { window } = vscode;
    for (const event of [window.onDidChangeVisibleTextEditors, window.onDidChangeTextEditorVisibleRanges])
      this.own(event(() => this.compareTops()));
    this.own(window.onDidChangeTextEditorSelection((event) => this.noteSelection(event)));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  /** Call this when the cursor has been put in sight. */
  reset(): void {
    this.hasScrolled = this.isSettled = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.settle(), SETTLE_MS);
  }

  /**
   * The page keeps a few editors that it has scrolled past, and shows them again without an event, except that it
   * restores their cursors. Moving those cursors a little turns that into an event.
   */
  private settle(): void {
    this.isSettled = true;
    for (const editor of this.isInFront() ? otherEditors() : []) {
      const position = nudgedPosition(editor);
      if (!position) continue;
      editor.selection = new vscode.Selection(position, position);
      this.nudged.set(editor, editor.selection);
    }
  }

  private noteSelection({ textEditor, selections: [selection], kind }: vscode.TextEditorSelectionChangeEvent): void {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    if (!this.isInFront()) return;
    if (kind === Keyboard || kind === Mouse) return this.reset();
    const nudged = this.nudged.get(textEditor);
    const isRestored = nudged && selection && !nudged.isEqual(selection) && otherEditors().includes(textEditor);
    if (isRestored && this.isSettled) this.hasScrolled = true;
  }

  private compareTops(): void {
    const topOf = ({ document, visibleRanges }: vscode.TextEditor): string =>
      `${document.uri.path} ${visibleRanges[0]?.start.line}`;
    if (this.isSettled && otherEditors().some((editor) => !this.tops.has(topOf(editor)))) this.hasScrolled = true;
    this.tops = new Set(rightSides().map(topOf));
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
