import * as vscode from 'vscode';
import { Refusal } from '../../base/errors.js';
import type { PreviewState } from '../../protocol/preview.js';
import { NotApproved } from '../../tools/approvals.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import type { ChatView } from '../page/chat-view.js';
import { reportError } from '../report-error.js';
import type { Review } from '../review/review.js';
import { PreviewPanel } from './preview-panel.js';

interface Dependencies {
  chats: Chats;
  review: Review;
  view: ChatView;
  assets: vscode.Uri;
  /** Keeps the command that the user last gave, by folder. */
  memory: vscode.Memento;
}

/** The command Preview, and the tab of each chat that has one. */
export class Previews extends Disposables {
  private readonly panels = new Map<Chat, PreviewPanel>();
  private readonly opening = new Set<Chat>();
  private hasLockedGroup = false;
  private canPreview: boolean | undefined;

  constructor(private readonly deps: Dependencies) {
    super();
    this.own({ dispose: () => this.panels.forEach((panel) => panel.dispose()) });
    const { tabGroups } = vscode.window;
    for (const event of [tabGroups.onDidChangeTabs, tabGroups.onDidChangeTabGroups])
      this.own(event(() => void this.unlockLastGroup().catch(reportError)));
    this.own(
      deps.chats.onDidChange(() => {
        const canPreview = deps.chats.current?.canPreview;
        if (canPreview !== this.canPreview)
          void vscode.commands.executeCommand('setContext', 'tiller.canPreview', canPreview);
        this.canPreview = canPreview;
      }),
    );
  }

  /** With `asks`, the user says which command serves the app. */
  async open({ asks = false } = {}): Promise<void> {
    const { chats, review, assets } = this.deps;
    const chat = await chats.find();
    if (!chat) return void vscode.window.showInformationMessage(vscode.l10n.t('There is no draft to preview yet.'));
    if (this.opening.has(chat)) return;
    this.opening.add(chat);
    try {
      const preview = (asks ? undefined : await this.start(chat)) ?? (await this.startWithUsersCommand(chat));
      if (!preview) return;
      const known = this.panels.get(chat);
      if (known) return known.panel.reveal(undefined, true);
      if (!review.isInFront && chat === chats.current && chat.files.list.length > 0) await review.openFirst();
      const title = vscode.l10n.t('Preview (Draft)') + (chats.hasSeveral ? ` · ${chat.title}` : '');
      const opened = await PreviewPanel.open(chat, preview, title, assets);
      this.panels.set(chat, opened);
      this.hasLockedGroup = true;
      opened.panel.onDidDispose(() => this.panels.delete(chat));
    } catch (error) {
      if (error instanceof NotApproved || (error instanceof Error && error.name === 'AbortError')) return;
      if (!(error instanceof Refusal)) throw error;
      this.offerAnotherCommand(error.message).catch(reportError);
    } finally {
      this.opening.delete(chat);
    }
  }

  /** The editor closes a preview's locked group with its tab, but not its last group, in which nothing would then open. */
  private async unlockLastGroup(): Promise<void> {
    const { all } = vscode.window.tabGroups;
    if (!this.hasLockedGroup || all.length > 1 || all[0]?.tabs.length !== 0) return;
    this.hasLockedGroup = false;
    await vscode.commands.executeCommand('workbench.action.unlockEditorGroup');
  }

  /** A notification with a button shows all of its text. */
  private async offerAnotherCommand(failure: string): Promise<void> {
    if (await vscode.window.showErrorMessage(failure, vscode.l10n.t('Use Another Command…')))
      await this.open({ asks: true });
  }

  private async startWithUsersCommand(chat: Chat): Promise<PreviewState | undefined> {
    const { memory } = this.deps;
    const key = `preview command ${chat.workspace.root}`;
    const command = await vscode.window.showInputBox({
      title: vscode.l10n.t('Which command serves the app?'),
      placeHolder: vscode.l10n.t('Such as: flask run'),
      value: memory.get<string>(key) ?? (await chat.session.devServerCommand()),
      ignoreFocusOut: true,
    });
    if (!command?.trim()) return undefined;
    await memory.update(key, command);
    return this.start(chat, command);
  }

  private async start(chat: Chat, command?: string): Promise<PreviewState | undefined> {
    const { session } = chat;
    const title = vscode.l10n.t("Starting the draft's server…");
    // Without a sandbox the chat asks first, and it may be hidden.
    const stopWatching = session.subscribe(({ type }) => void (type === 'question' && this.deps.view.reveal()));
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    try {
      return await vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => session.dispatch({ type: 'close-preview' }));
        return session.dispatch({ type: 'open-preview', command });
      });
    } finally {
      stopWatching();
    }
  }
}
