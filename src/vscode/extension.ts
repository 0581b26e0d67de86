import * as vscode from 'vscode';
import { ChatView } from './chat/chat-view.js';
import { Chats } from './chat/chats.js';
import { InputBox } from './chat/input-box.js';
import { PageHandler } from './chat/page-handler.js';
import { registerCommands } from './commands.js';
import { Keys } from './model/keys.js';
import { Providers } from './model/providers.js';
import { PromptView } from './prompt-view.js';
import { Review } from './review/review.js';

let chats: Chats | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const keys = new Keys(context.secrets);
  const input = new InputBox(context);
  const [providers, prompt] = [new Providers(keys), new PromptView()];
  chats = new Chats(context, providers.router, input);
  const review = new Review(chats, input);
  const handler = new PageHandler(chats, input, review);
  const assets = vscode.Uri.joinPath(context.extensionUri, 'dist', 'webview');
  const view = new ChatView(assets, chats, input, (message) => handler.handle(message));
  context.subscriptions.push(
    providers,
    prompt,
    chats,
    review,
    view,
    registerCommands({ chats, input, view, review, keys, prompt }),
  );
}

/** The editor waits for this, so that no command outlives the window. */
export async function deactivate(): Promise<void> {
  await chats?.current?.close();
}
