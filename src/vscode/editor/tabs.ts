import * as vscode from 'vscode';

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** Leaves the focus where it is. A failure is ignored, since it only means that a tab is gone already. */
export async function closeIfOpen(tabs: vscode.Tab[]): Promise<void> {
  await vscode.window.tabGroups.close(tabs, true).then(undefined, () => undefined);
}

/**
 * Opens a diff, and waits until it is drawn or its tab has left the front. The editor's own command waits for the
 * comparison, and never ends if the user closes the tab before that.
 */
export async function openDiff(
  base: vscode.Uri,
  draft: vscode.Uri,
  title: string,
  options: vscode.TextDocumentShowOptions,
): Promise<void> {
  const isInFront = (): boolean => {
    const { input, label } = vscode.window.tabGroups.activeTabGroup.activeTab ?? {};
    const isDiff = input instanceof vscode.TabInputTextDiff || input instanceof vscode.TabInputNotebookDiff;
    // The stable API has no type for a diff of images.
    return isDiff ? input.modified.toString() === draft.toString() : label === title;
  };
  let wasInFront = isInFront();
  let listener: vscode.Disposable | undefined;
  const left = new Promise<void>((resolve) => {
    listener = vscode.window.tabGroups.onDidChangeTabs(() => {
      if (isInFront()) wasInFront = true;
      else if (wasInFront) resolve();
    });
  });
  try {
    await Promise.race([vscode.commands.executeCommand('vscode.diff', base, draft, title, options), left]);
  } finally {
    listener?.dispose();
  }
}
