import * as vscode from 'vscode';
import { Disposables } from '../disposables.js';
import { allTabs } from '../editor/tabs.js';
import { reportError } from '../report-error.js';
import { TAB_TYPE } from './page.js';

/** The chat's editor tab, if it has one. While it does, the sidebar shows a way to the tab in place of the chat. */
export class ChatTab extends Disposables {
  private panel: vscode.WebviewPanel | undefined;
  private wasOpen = false;
  /** The column of the active group, while the tab is in front there. */
  private activeColumn: vscode.ViewColumn | undefined;
  private readonly lockedColumns = new Set<vscode.ViewColumn>();

  constructor(private readonly onPanel: (panel: vscode.WebviewPanel) => void) {
    super();
    const { onDidChangeTabs, onDidChangeTabGroups } = vscode.window.tabGroups;
    for (const event of [onDidChangeTabs, onDidChangeTabGroups]) this.own(event(() => this.refresh()));
    this.refresh();
  }

  /** After a reload, a tab behind others has no panel until it comes to the front. */
  get isOpen(): boolean {
    return this.panel !== undefined || chatTabs().length > 0;
  }

  /** Brings the tab to the front. A new tab gets a group of its own, after the others. */
  async show(): Promise<void> {
    if (this.panel) return this.panel.reveal();
    const restored = chatTabs();
    const column = restored[0]?.group.viewColumn ?? freeColumn();
    this.adopt(vscode.window.createWebviewPanel(TAB_TYPE, 'Tiller', column, { retainContextWhenHidden: true }));
    // The API cannot reveal a tab that has no panel, so the new tab takes its place.
    await vscode.window.tabGroups.close(restored, true);
  }

  /** Takes a new panel, or one that the editor has restored. */
  adopt(panel: vscode.WebviewPanel): void {
    const earlier = this.panel;
    this.panel = panel;
    panel.onDidDispose(() => {
      if (this.panel === panel) this.panel = undefined;
      this.refresh();
    });
    this.onPanel(panel);
    earlier?.dispose();
    this.refresh();
  }

  async close(): Promise<void> {
    await vscode.window.tabGroups.close(chatTabs());
    await this.tellSidebar();
  }

  private refresh(): void {
    if (this.isOpen !== this.wasOpen) this.tellSidebar().catch(reportError);
    this.lockWhileInFront().catch(reportError);
  }

  private async tellSidebar(): Promise<void> {
    this.wasOpen = this.isOpen;
    await vscode.commands.executeCommand('setContext', 'tiller.isChatInTab', this.wasOpen);
  }

  /** The editor opens no diff or file in a locked group. Only the active group can be locked or unlocked. */
  private async lockWhileInFront(): Promise<void> {
    const { activeTab, viewColumn } = vscode.window.tabGroups.activeTabGroup;
    const isInFront = activeTab !== undefined && isChatTab(activeTab);
    const wasInFront = this.activeColumn === viewColumn;
    this.activeColumn = isInFront ? viewColumn : undefined;
    if (isInFront && !wasInFront) {
      this.lockedColumns.add(viewColumn);
      await vscode.commands.executeCommand('workbench.action.lockEditorGroup');
    } else if (!isInFront && this.lockedColumns.delete(viewColumn))
      await vscode.commands.executeCommand('workbench.action.unlockEditorGroup');
  }
}

function chatTabs(): vscode.Tab[] {
  return allTabs().filter(isChatTab);
}

/** The editor puts a prefix before a panel's type. */
export function isChatTab({ input }: vscode.Tab): boolean {
  return input instanceof vscode.TabInputWebview && input.viewType.endsWith(TAB_TYPE);
}

function freeColumn(): vscode.ViewColumn {
  const { all } = vscode.window.tabGroups;
  // oxlint-disable-next-line typescript/no-unsafe-enum-assignment -- a column is its number
  return all.find(({ tabs }) => tabs.length === 0)?.viewColumn ?? all.length + 1;
}
