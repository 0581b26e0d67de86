import * as vscode from 'vscode';
import type { HostMessage, Item, PageMessage, SessionKey } from '../../webview/protocol.js';
import { Disposables } from '../disposables.js';
import { report } from '../report.js';
import type { Chats } from './chats.js';
import type { InputBox } from './input-box.js';
import { pageMessage } from './page-messages.js';
import { chatPage } from './page.js';
import { statusOf } from './status.js';

const VIEW_ID = 'tiller.chat';
/** Updates are batched, so that a fast stream costs the page no more than a slow one. */
const FRAME_MS = 30;
const LOAD_LIMIT_MS = 15_000;

/** The sidebar. The host holds all the state, so a page can be thrown away and made again at any time. */
export class ChatView extends Disposables implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  /** What the page has been sent. Undefined until it says that it is ready. */
  private sent: { session: SessionKey; items: Item[] } | undefined;
  private timer: NodeJS.Timeout | undefined;
  private wasAsking = false;

  constructor(
    private readonly assets: vscode.Uri,
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly handle: (message: PageMessage) => Promise<void>,
  ) {
    super();
    this.own(
      vscode.window.registerWebviewViewProvider(VIEW_ID, this, { webviewOptions: { retainContextWhenHidden: true } }),
    );
    const { onDidChangeConfiguration, onDidChangeWorkspaceFolders, onDidGrantWorkspaceTrust } = vscode.workspace;
    for (const event of [
      chats.onDidChange,
      onDidChangeConfiguration,
      onDidChangeWorkspaceFolders,
      onDidGrantWorkspaceTrust,
    ]) {
      this.own(event(() => (this.timer ??= setTimeout(() => this.update(), FRAME_MS))));
    }
    this.own({ dispose: () => clearTimeout(this.timer) });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.assets] };
    view.webview.html = chatPage(view.webview, this.assets);
    view.webview.onDidReceiveMessage((data: unknown) => this.receive(data).catch(report));
    // A page can fail to load while the editor is still starting, and would then stay blank.
    const retry = setInterval(() => {
      if (this.sent) clearInterval(retry);
      else if (view.visible) view.webview.html = chatPage(view.webview, this.assets);
    }, LOAD_LIMIT_MS);
    view.onDidDispose(() => {
      clearInterval(retry);
      this.view = this.sent = undefined;
      this.input.connect(undefined);
    });
  }

  /** Shows the chat, with the cursor in its input box. */
  async reveal(): Promise<void> {
    await vscode.commands.executeCommand(`${VIEW_ID}.focus`);
    this.post({ type: 'focus' });
  }

  private async receive(data: unknown): Promise<void> {
    const message = pageMessage.parse(data);
    if (message.type !== 'ready') return this.handle(message);
    await this.chats.find();
    this.sent = { session: null, items: [] };
    this.update();
    this.input.connect((text) => this.post({ type: 'give-back', text }));
  }

  private update(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const chat = this.chats.current;
    this.callIfAsking(chat?.isAsking ?? false);
    if (!this.sent) return;

    const session = chat?.session.runId ?? null;
    const items = [...(chat?.transcript.items ?? [])];
    let from = 0;
    while (from < items.length && items[from] === this.sent.items[from]) from++;
    this.sent = { session, items };
    this.post({
      type: 'update',
      session,
      from,
      items: items.slice(from),
      status: statusOf(chat, this.chats.trySwitch.isOn),
    });
  }

  /** A run that waits for an approval behind another view would seem to hang. */
  private callIfAsking(isAsking: boolean): void {
    if (isAsking && !this.wasAsking && !this.view?.visible) {
      void vscode.window
        .showInformationMessage(vscode.l10n.t('Tiller is waiting for your approval.'), vscode.l10n.t('Show Chat'))
        .then((choice) => (choice ? this.reveal() : undefined));
    }
    this.wasAsking = isAsking;
  }

  private post(message: HostMessage): void {
    void this.view?.webview.postMessage(message);
  }
}
