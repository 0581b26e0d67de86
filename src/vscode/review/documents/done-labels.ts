import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats.js';
import { Disposables } from '../../disposables.js';
import { placeOf } from './review-uris.js';

/** Writes "Done" on both sides of a decided file. Those are empty, since a language server would find errors in words. */
export class DoneLabels extends Disposables {
  constructor(chats: Chats) {
    super();
    const { window, workspace } = vscode;
    const after = { contentText: `✓ ${vscode.l10n.t('Done')}`, color: new vscode.ThemeColor('descriptionForeground') };
    const label = this.own(window.createTextEditorDecorationType({ after }));
    const paint = (): void => {
      for (const editor of window.visibleTextEditors) {
        const place = placeOf(editor.document.uri);
        if (!place) continue;
        const isDone = !chats.current?.files.find(place) && editor.document.getText() === '';
        editor.setDecorations(label, isDone ? [new vscode.Range(0, 0, 0, 0)] : []);
      }
    };
    for (const event of [window.onDidChangeVisibleTextEditors, chats.onDidChangeFiles]) this.own(event(paint));
    this.own(workspace.onDidChangeTextDocument(({ document }) => placeOf(document.uri) && paint()));
  }
}
