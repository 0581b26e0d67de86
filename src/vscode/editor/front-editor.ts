// The text editor that the user means. While the chat's tab has the focus, VS Code names no editor as active.
import * as vscode from 'vscode';
import { isChatTab } from '../page/chat-tab.js';

let lastActive: vscode.TextEditor | undefined;

export function rememberActiveEditor(): vscode.Disposable {
  lastActive = vscode.window.activeTextEditor;
  return vscode.window.onDidChangeActiveTextEditor((editor) => (lastActive = editor ?? lastActive));
}

/** The active editor, or else the last that was active, if that is visible or only the chat's tab hides it. */
export function frontEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  if (activeTextEditor || !lastActive) return activeTextEditor;
  const { document } = lastActive;
  if (visibleTextEditors.includes(lastActive)) return lastActive;
  const shownAgain = visibleTextEditors.find((editor) => editor.document === document);
  return shownAgain ?? (isBehindChat(document) ? lastActive : undefined);
}

/** The editor in front, and then the others that are visible. */
export function editorsInUse(): vscode.TextEditor[] {
  return [...new Set([frontEditor() ?? [], vscode.window.visibleTextEditors].flat())];
}

function isBehindChat({ uri, isClosed }: vscode.TextDocument): boolean {
  const isOwn = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
  return (
    !isClosed &&
    vscode.window.tabGroups.all.some(({ activeTab, tabs }) => activeTab && isChatTab(activeTab) && tabs.some(isOwn))
  );
}
