import * as vscode from 'vscode';
import { statBelow } from '../../draft/files/disk.js';
import type { Chat } from '../chat/chat.js';
import { allTabs, closeIfOpen } from '../editor/tabs.js';
import type { ReviewFile } from './review-file.js';

/** Where one of these moves has been written, the user's tabs of the old path give way to tabs of the new one. */
export async function moveTabs({ workspace }: Chat, moves: ReviewFile[]): Promise<void> {
  const destinations = new Map(moves.map(({ from, path }) => [from, path]));
  for (const tab of moves.length > 0 ? allTabs() : []) {
    const from = tab.input instanceof vscode.TabInputText && !tab.isDirty ? workspace.pathOf(tab.input.uri) : undefined;
    const to = destinations.get(from);
    if (from === undefined || to === undefined || statBelow(workspace.root, from) || !statBelow(workspace.root, to))
      continue;
    const options = {
      viewColumn: tab.group.viewColumn,
      preview: false,
      preserveFocus: true,
      background: !tab.isActive,
    };
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.joinPath(workspace.folder, to), options);
    await closeIfOpen([tab]);
  }
}
