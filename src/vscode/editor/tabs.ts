import * as vscode from 'vscode';

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap((group) => group.tabs);
}

/** Leaves the focus where it is. A failure is ignored, since it only means that a tab is gone already. */
export async function closeIfOpen(tabs: vscode.Tab[]): Promise<void> {
  await vscode.window.tabGroups.close(tabs, true).then(undefined, () => undefined);
}
