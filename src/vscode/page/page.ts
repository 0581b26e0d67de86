import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

export const VIEW_ID = 'tiller.chat';
export const TAB_TYPE = 'tiller.chatTab';
export const PREVIEW_TYPE = 'tiller.preview';

/** Loads a new chat page, in the sidebar or in the tab. */
export function loadChatPage(webview: vscode.Webview, extension: vscode.Uri): void {
  const assets = vscode.Uri.joinPath(extension, 'dist', 'webview');
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [assets] };
  webview.html = pageOf('main', webview, assets);
}

/** The HTML of one of Tiller's pages. Its policy allows one script, the extension's styles and font, and inline images. */
export function pageOf(
  entry: 'main' | 'insights' | 'preview',
  webview: vscode.Webview,
  assets: vscode.Uri,
  { frameOrigin }: { frameOrigin?: string } = {},
): string {
  const nonce = randomUUID();
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    'img-src data:',
    ...(frameOrigin ? [`frame-src ${frameOrigin}`] : []),
  ];
  return `<!doctype html>
<html lang="${encodeURIComponent(vscode.env.language)}">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Tiller</title>
    <link rel="stylesheet" href="${asset(`${entry}.css`)}">
  </head>
  <body data-translations="${encodeURIComponent(JSON.stringify(vscode.l10n.bundle ?? {}))}">
    <script nonce="${nonce}" src="${asset(`${entry}.js`)}"></script>
  </body>
</html>`;
}
