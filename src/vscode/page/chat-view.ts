import * as vscode from 'vscode';
import { messageOf } from '../../base/errors.js';
import type { HostMessage } from '../../protocol/page/messages.js';
import { pageMessage } from '../../protocol/page/requests.js';
import type { SessionKey } from '../../protocol/page/status.js';
import type { Item } from '../../protocol/transcript/items.js';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import type { InputBox } from '../input/input-box.js';
import { log } from '../log.js';
import { reportError } from '../report-error.js';
import { ChatTab } from './chat-tab.js';
import type { Lookup } from './lookup.js';
import type { PageHandler } from './page-handler.js';
import { loadChatPage, VIEW_ID } from './page.js';
import { statusOf } from './status.js';

/** Updates are batched, so that a fast stream costs the page no more than a slow one. */
const FRAME_MS = 60;
const LOAD_LIMIT_MS = 15_000;

type Page = vscode.WebviewView | vscode.WebviewPanel;

/**
 * The chat's page, which is in the sidebar or in an editor tab and never in both. The host holds all the state, so a page
 * can be thrown away and made again at any time.
 */
export class ChatView extends Disposables {
  readonly tab = this.own(new ChatTab((panel) => this.attachTab(panel)));
  private readonly visibilityChanged = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeVisibility = this.visibilityChanged.event;
  private sidebar: vscode.WebviewView | undefined;
  private panel: vscode.WebviewPanel | undefined;
  /** What is typed into the page's cards. Unlike the input box, a new page cannot show it where it was. */
  private unsent: { session: SessionKey; text: string } | undefined;
  /** What was last sent to the page. Undefined until the page is ready. */
  private sent: { session: SessionKey; items: readonly Item[] } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private wantsFocus = false;

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly handler: PageHandler,
    private readonly lookup: Lookup,
    private readonly extension: vscode.Uri,
  ) {
    super();
    const { onDidChangeConfiguration, onDidChangeWorkspaceFolders, onDidGrantWorkspaceTrust } = vscode.workspace;
    for (const event of [
      chats.onDidChange,
      input.onDidChange,
      onDidChangeConfiguration,
      onDidChangeWorkspaceFolders,
      onDidGrantWorkspaceTrust,
    ]) {
      this.own(event(() => (this.timer ??= setTimeout(() => this.update(), FRAME_MS))));
    }
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  get isVisible(): boolean {
    return this.page?.visible ?? false;
  }

  set badge(badge: vscode.ViewBadge) {
    if (this.sidebar) this.sidebar.badge = badge;
  }

  private get page(): Page | undefined {
    return this.panel ?? this.sidebar;
  }

  /** Takes the sidebar's view, whose page is loading already. */
  attachSidebar(view: vscode.WebviewView): void {
    this.sidebar = view;
    view.onDidChangeVisibility(() => this.visibilityChanged.fire());
    this.listenTo(view, () => {
      if (this.sidebar === view) this.sidebar = undefined;
    });
  }

  /** Shows the chat where it is, with the cursor in its input box. */
  async reveal(): Promise<void> {
    await (this.tab.isOpen ? this.tab.show() : vscode.commands.executeCommand(`${VIEW_ID}.focus`));
    this.wantsFocus = !this.sent;
    this.post({ type: 'focus' });
  }

  async moveTo(place: 'tab' | 'sidebar'): Promise<void> {
    await (place === 'tab' ? this.tab.show() : this.tab.close());
    await this.reveal();
  }

  private attachTab(panel: vscode.WebviewPanel): void {
    const icon = (theme: string): vscode.Uri => vscode.Uri.joinPath(this.extension, 'media', `tiller-${theme}.svg`);
    panel.iconPath = { light: icon('light'), dark: icon('dark') };
    this.leavePage();
    this.panel = panel;
    panel.onDidChangeViewState(() => this.visibilityChanged.fire());
    this.listenTo(panel, () => {
      if (this.panel !== panel) return;
      this.panel = undefined;
      // The editor usually drops the sidebar's view while there is a tab. A view that it has kept is out of date.
      if (this.sidebar) loadChatPage(this.sidebar.webview, this.extension);
    });
    loadChatPage(panel.webview, this.extension);
  }

  private listenTo(page: Page, onClosed: () => void): void {
    // A page can fail to load while the editor is still starting, and would then stay blank.
    const retry = setInterval(() => page.visible && loadChatPage(page.webview, this.extension), LOAD_LIMIT_MS);
    page.webview.onDidReceiveMessage((data: unknown) => {
      clearInterval(retry);
      return this.receive(data, page).catch(reportError);
    });
    page.onDidDispose(() => {
      clearInterval(retry);
      if (page === this.page) this.leavePage();
      onClosed();
    });
    this.visibilityChanged.fire();
  }

  private leavePage(): void {
    this.sent = undefined;
    this.input.connect(undefined);
    if (this.unsent?.text) this.input.giveBack(this.unsent.text, this.unsent.session);
    this.unsent = undefined;
  }

  private async receive(data: unknown, page: Page): Promise<void> {
    const message = pageMessage.parse(data);
    // The last words of a page that was just left still count, but it gets no answers.
    if (page !== this.page && ['look-up', 'ready', 'typed-elsewhere'].includes(message.type)) return;
    if (message.type === 'typed-elsewhere') return void (this.unsent = message);
    if (message.type === 'look-up') {
      const value = await this.lookup.find(message.what, message.texts).catch((error: unknown) => {
        log.error(messageOf(error));
        return undefined;
      });
      return this.post({ type: 'found', id: message.id, value });
    }
    if (message.type !== 'ready') return this.handler.handle(message);
    await this.chats.find();
    if (page !== this.page) return;
    // The editor loads a page anew when its tab moves to another window.
    this.leavePage();
    this.sent = { session: null, items: [] };
    this.update();
    this.input.connect((update) => this.post(update));
    if (this.wantsFocus) this.post({ type: 'focus' });
    this.wantsFocus = false;
  }

  private update(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const chat = this.chats.current ?? this.chats.readOnly;
    if (!this.sent) return;
    this.showTitle(chat?.title);

    const session = chat?.place.runId ?? null;
    const items = chat?.state.transcript.pages.flat() ?? [];
    let from = 0;
    while (from < items.length && items[from] === this.sent.items[from]) from++;
    this.sent = { session, items };
    this.post({
      type: 'update',
      session,
      from,
      items: items.slice(from),
      status: statusOf(this.chats, this.input),
    });
  }

  private showTitle(title: string | undefined): void {
    const { panel, sidebar } = this;
    const onTab = title ? `Tiller: ${title}` : 'Tiller';
    if (panel && panel.title !== onTab) panel.title = onTab;
    if (sidebar && sidebar.description !== title) sidebar.description = title;
  }

  private post(message: HostMessage): void {
    void this.page?.webview.postMessage(message);
  }
}
