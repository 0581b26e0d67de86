import * as vscode from 'vscode';
import { canonicalHost, LOOPBACK } from '../../exec/network/destinations.js';
import type { PreviewRequest, PreviewState, PreviewUpdate } from '../../protocol/preview.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { pageOf, PREVIEW_TYPE } from '../page/page.js';
import { reportError } from '../report-error.js';

/** The tab with one chat's preview. Closing it ends the preview, and the end of the preview or the chat closes it. */
export class PreviewPanel extends Disposables {
  readonly panel: vscode.WebviewPanel;
  private sent: PreviewState | undefined;

  static async open(chat: Chat, { url }: PreviewState, title: string, assets: vscode.Uri): Promise<PreviewPanel> {
    const origin = await forwarded(new URL(url).origin);
    const { host, hostname } = new URL(origin);
    if (canonicalHost(hostname) !== LOOPBACK)
      await chat.session.dispatch({ type: 'open-preview', forwardedHost: host });
    return new PreviewPanel(chat, origin, title, assets);
  }

  private constructor(
    private readonly chat: Chat,
    private readonly origin: string,
    title: string,
    assets: vscode.Uri,
  ) {
    super();
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = {
      enableScripts: true,
      enableForms: true,
      retainContextWhenHidden: true,
      localResourceRoots: [assets],
    };
    this.panel = this.own(vscode.window.createWebviewPanel(PREVIEW_TYPE, title, place, options));
    const { webview } = this.panel;
    webview.html = pageOf('preview', webview, assets, { frameOrigin: new URL(origin).origin });
    webview.onDidReceiveMessage((request: PreviewRequest) => this.receive(request));
    this.own(chat.onDidChange(() => chat.state.preview !== this.sent && this.update()));
    this.panel.onDidDispose(() => {
      this.dispose();
      if (chat.state.preview) chat.session.dispatch({ type: 'close-preview' }).catch(reportError);
    });
    if (!chat.state.preview) this.dispose();
  }

  private get path(): string {
    const { pathname, search } = new URL(this.chat.state.preview?.url ?? this.origin);
    return pathname + search;
  }

  private receive({ type }: PreviewRequest): void {
    if (type === 'ready') this.update();
    else void vscode.env.openExternal(vscode.Uri.parse(this.origin + this.path));
  }

  private update(): void {
    this.sent = this.chat.state.preview;
    if (!this.sent) return this.dispose();
    const update: PreviewUpdate = { origin: this.origin, path: this.path, version: this.sent.version };
    void this.panel.webview.postMessage(update);
  }
}

/** The address at which the user's screen reaches a port of this machine. */
async function forwarded(origin: string): Promise<string> {
  const outside = new URL((await vscode.env.asExternalUri(vscode.Uri.parse(origin))).toString(true));
  // code-server forwards a port under a path, where an app's own links lead nowhere. On the same machine that is not needed.
  if (outside.pathname !== '/' && canonicalHost(outside.hostname) === LOOPBACK) return origin;
  return (outside.origin + outside.pathname).replace(/\/$/, '');
}
