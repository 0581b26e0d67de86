import * as vscode from 'vscode';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';

/** Has a chat look at its changes again when unsaved text that holds one of its decisions is saved or discarded. */
export class SaveWatcher extends Disposables {
  constructor(chats: Chats) {
    super();
    const look = (document: vscode.TextDocument | vscode.NotebookDocument): void => {
      for (const { workspace, files } of chats.open.values())
        if (workspace.mayHaveSettled(document)) files.refreshSoon();
    };
    const { workspace } = vscode;
    this.own(workspace.onDidChangeTextDocument(({ document }) => look(document)));
    this.own(workspace.onDidChangeNotebookDocument(({ notebook }) => look(notebook)));
    for (const event of [workspace.onDidSaveTextDocument, workspace.onDidCloseTextDocument]) this.own(event(look));
  }
}
