import * as vscode from 'vscode';
import { Disposables } from '../../disposables.js';
import { reportError } from '../../report-error.js';
import type { ReviewDocuments } from './review-documents.js';
import { placeOf } from './review-uris.js';

/** Colours the lines of an inline diff. The editor's own diff can be made inline only by a setting for all diffs. */
export class InlineColours extends Disposables {
  private readonly kept = this.own(vscode.window.createTextEditorDecorationType({ before: sign('\u00a0') }));
  private readonly removed = this.own(lineDecoration('−', 'diffEditor.removedLineBackground'));
  private readonly added = this.own(lineDecoration('+', 'diffEditor.insertedLineBackground'));

  constructor(private readonly documents: ReviewDocuments) {
    super();
    const paintAll = (): void => {
      for (const editor of vscode.window.visibleTextEditors)
        if (placeOf(editor.document.uri)?.side === 'inline') this.paint(editor).catch(reportError);
    };
    this.own(vscode.window.onDidChangeVisibleTextEditors(paintAll));
    this.own(vscode.workspace.onDidChangeTextDocument(({ document }) => placeOf(document.uri) && paintAll()));
    paintAll();
  }

  private async paint(editor: vscode.TextEditor): Promise<void> {
    const decorations = Array.from({ length: editor.document.lineCount }, () => this.kept);
    for (const { lines, base } of (await this.documents.settledIn(editor.document))?.hunks ?? [])
      decorations
        .fill(this.added, lines.start, lines.end)
        .fill(this.removed, lines.start, lines.start + base.end - base.start);
    for (const type of [this.kept, this.removed, this.added]) {
      const ranges = decorations.flatMap((decoration, line) =>
        decoration === type ? new vscode.Range(line, 0, line, 0) : [],
      );
      editor.setDecorations(type, ranges);
    }
  }
}

function lineDecoration(text: string, colour: string): vscode.TextEditorDecorationType {
  const backgroundColor = new vscode.ThemeColor(colour);
  return vscode.window.createTextEditorDecorationType({ isWholeLine: true, backgroundColor, before: sign(text) });
}

function sign(contentText: string): vscode.ThemableDecorationAttachmentRenderOptions {
  return { contentText, width: '2ch', color: new vscode.ThemeColor('editorLineNumber.activeForeground') };
}
