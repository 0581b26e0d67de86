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
import type { Lookup } from './lookup.js';
import type { PageHandler } from './page-handler.js';
import { VIEW_ID } from './page.js';
import { statusOf } from './status.js';

/** Updates are batched, so that a fast stream costs the page no more than a slow one. */
const FRAME_MS = 60;
const LOAD_LIMIT_MS = 15_000;

/** The sidebar. The host holds all the state, so a page can be thrown away and made again at any time. */
export class ChatView extends Disposables {
  private view: vscode.WebviewView | undefined;
  /** What was last sent to the page. Undefined until the page is ready. */
  private sent: { session: SessionKey; items: readonly Item[] } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private wantsFocus = false;

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly handler: PageHandler,
    private readonly lookup: Lookup,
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
    return this.view?.visible ?? false;
  }

  set badge(badge: vscode.ViewBadge) {
    if (this.view) this.view.badge = badge;
  }

  attach(view: vscode.WebviewView, showPage: () => void): void {
    this.view = view;
    // A page can fail to load while the editor is still starting, and would then stay blank.
    const retry = setInterval(() => view.visible && showPage(), LOAD_LIMIT_MS);
    view.webview.onDidReceiveMessage((data: unknown) => {
      clearInterval(retry);
      return this.receive(data).catch(reportError);
    });
    view.onDidDispose(() => {
      clearInterval(retry);
      this.view = this.sent = undefined;
      this.input.connect(undefined);
    });
  }

  /** Shows the chat, with the cursor in its input box. */
  async reveal(): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`);
    this.wantsFocus = !this.sent;
    this.post({ type: 'focus' });
  }

  private async receive(data: unknown): Promise<void> {
    const message = pageMessage.parse(data);
    if (message.type === 'look-up') {
      const value = await this.lookup.find(message.what, message.texts).catch((error: unknown) => {
        log.error(messageOf(error));
        return undefined;
      });
      return this.post({ type: 'found', id: message.id, value });
    }
    if (message.type !== 'ready') return this.handler.handle(message);
    await this.chats.find();
    this.sent = { session: null, items: [] };
    this.update();
    this.input.connect((update) => this.post(update));
    if (this.wantsFocus) this.post({ type: 'focus' });
  }

  private update(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const chat = this.chats.current ?? this.chats.preview;
    if (!this.sent || !this.view) return;
    if (this.view.description !== chat?.title) this.view.description = chat?.title;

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

  private post(message: HostMessage): void {
    void this.view?.webview.postMessage(message);
  }
}
