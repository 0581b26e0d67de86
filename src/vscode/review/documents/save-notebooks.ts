import * as vscode from 'vscode';
import { placeOf, type ReviewPlace } from './review-uris.js';

/** Takes the latest edits of some notebooks into the draft at once. Returns the notebooks that had edits. */
export async function saveEditedNotebooks(isWanted: (place: ReviewPlace) => boolean): Promise<ReviewPlace[]> {
  const saved: ReviewPlace[] = [];
  for (const notebook of vscode.workspace.notebookDocuments) {
    const place = notebook.isDirty && placeOf(notebook.uri);
    if (!place || !isWanted(place)) continue;
    await saveUnformatted(notebook);
    saved.push(place);
  }
  return saved;
}

/** The only command that saves without formatting needs the notebook in front. */
export async function saveUnformatted(notebook: vscode.NotebookDocument): Promise<void> {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  const isInFront =
    input instanceof vscode.TabInputNotebookDiff && input.modified.toString() === notebook.uri.toString();
  await (isInFront ? vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting') : notebook.save());
}
