import * as vscode from 'vscode';
import { z } from 'zod';
import { removeLesson } from '../../memory/lessons-file.js';
import type { InsightsReport, InsightsRequest } from '../../protocol/insights.js';
import { deleteInsights, readInsights } from '../../session/insights.js';
import { pickFolder, type Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import { EditorWorkspace } from '../editor/editor-workspace.js';
import { pageOf } from '../page/page.js';
import { reportError } from '../report-error.js';
import { openLessons, testVariant, withUndo } from './lessons.js';
import { tracksFocus } from './unseen-hunks.js';

const SETTLE_MS = 1000;

const request: z.ZodType<InsightsRequest> = z.discriminatedUnion('type', [
  z.object({ type: z.literal(['ready', 'delete', 'open-lessons', 'focus-setting']) }),
  z.object({
    type: z.literal(['test', 'remove']),
    variant: z.object({ kind: z.enum(['lesson', 'instructions']), text: z.string() }),
  }),
]);

/** The page of one folder's insights. It keeps up with the chats while it is in sight. */
export class InsightsPanel extends Disposables {
  private shown: { panel: vscode.WebviewPanel; folder: vscode.Uri } | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly chats: Chats,
    private readonly assets: vscode.Uri,
  ) {
    super();
    const { onDidSaveTextDocument, onDidChangeConfiguration } = vscode.workspace;
    for (const event of [chats.onDidChange, onDidSaveTextDocument, onDidChangeConfiguration])
      this.own(event(() => this.updateSoon()));
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  async show(): Promise<void> {
    const folder = await this.folder();
    if (!folder) return;
    if (this.shown?.folder.toString() === folder.toString()) return this.shown.panel.reveal();
    this.shown?.panel.dispose();
    const title = vscode.l10n.t('Tiller Insights');
    const panel = vscode.window.createWebviewPanel('tiller.insights', title, vscode.ViewColumn.Active, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      localResourceRoots: [this.assets],
    });
    this.shown = { panel, folder };
    panel.onDidDispose(() => (this.shown = undefined));
    panel.webview.onDidReceiveMessage((data: unknown) => this.receive(data, folder).catch(reportError));
    panel.webview.html = pageOf('insights', panel.webview, this.assets);
  }

  async delete(given?: vscode.Uri): Promise<void> {
    const folder = given ?? (await this.folder());
    if (!folder) return;
    const question = vscode.l10n.t('Delete the insights of {0}?', nameOf(folder));
    const detail = vscode.l10n.t(
      'Ratings and focus are deleted, and nothing that has happened so far counts again. Your chats, their audit logs and your lessons stay.',
    );
    if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, vscode.l10n.t('Delete')))) return;
    deleteInsights({ cwd: folder.fsPath, home: this.chats.home });
    for (const chat of this.chats.open.values()) chat.forgetRatings();
    await this.update();
  }

  private async folder(): Promise<vscode.Uri | undefined> {
    const folder = (await this.chats.find())?.workspace.folder ?? (await pickFolder());
    if (!vscode.workspace.workspaceFolders?.length)
      void vscode.window.showInformationMessage(vscode.l10n.t('Open a folder first.'));
    return folder;
  }

  private async receive(data: unknown, folder: vscode.Uri): Promise<void> {
    const message = request.parse(data);
    switch (message.type) {
      case 'ready':
        return this.update();
      case 'delete':
        return this.delete(folder);
      case 'open-lessons':
        return openLessons(folder);
      case 'focus-setting':
        return vscode.commands.executeCommand('workbench.action.openSettings', 'tiller.insights.focus');
      case 'remove': {
        const workspace = new EditorWorkspace(folder);
        await withUndo(
          workspace,
          () => removeLesson(message.variant.text, workspace),
          () => this.update(),
        );
        return this.update();
      }
      case 'test': {
        await this.chats.matchFolderOf(folder);
        const chat = await this.chats.ensure(folder);
        return chat && testVariant(chat, message.variant);
      }
    }
  }

  /** A page that is out of sight is made anew when it comes back. Folding a log that grows is left until its run is over. */
  private updateSoon(): void {
    if (!this.shown?.panel.visible || [...this.chats.open.values()].some(({ isRunning }) => isRunning)) return;
    this.timer ??= setTimeout(() => void this.update().catch(reportError), SETTLE_MS);
  }

  private async update(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { shown } = this;
    if (!shown) return;
    const { folder, panel } = shown;
    const insights = await readInsights({
      cwd: folder.fsPath,
      home: this.chats.home,
      workspace: new EditorWorkspace(folder),
    });
    const whole: InsightsReport = { ...insights, folder: nameOf(folder), tracksFocus: tracksFocus() };
    if (this.shown === shown) await panel.webview.postMessage(whole);
  }
}

function nameOf(folder: vscode.Uri): string {
  return vscode.workspace.getWorkspaceFolder(folder)?.name ?? folder.fsPath;
}
