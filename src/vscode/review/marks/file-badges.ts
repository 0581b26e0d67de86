import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats.js';
import { Disposables } from '../../disposables.js';
import { hunksToReview } from '../hunk-count.js';

/** Marks the files in the explorer that the chat in front has changes for. A new file marks the folders above it. */
export class FileBadges extends Disposables implements vscode.FileDecorationProvider {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.Uri[]>());
  readonly onDidChangeFileDecorations = this.changed.event;
  private badges = new Map<string, vscode.FileDecoration>();

  constructor(private readonly chats: Chats) {
    super();
    this.own(vscode.window.registerFileDecorationProvider(this));
    this.own(chats.onDidChangeFiles(() => this.refresh()));
  }

  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    return this.badges.get(uri.toString());
  }

  private refresh(): void {
    const earlier = this.badges;
    const chat = this.chats.current;
    const color = new vscode.ThemeColor('tiller.pendingForeground');
    this.badges = new Map(
      chat?.files.list.map(({ path, from, hunks }) => [
        vscode.Uri.joinPath(chat.workspace.folder, from ?? path).toString(),
        Object.assign(new vscode.FileDecoration('T', `Tiller: ${hunksToReview(hunks.length)}`, color), {
          propagate: true,
        }),
      ]),
    );
    this.changed.fire([...new Set([...earlier.keys(), ...this.badges.keys()])].map((uri) => vscode.Uri.parse(uri)));
  }
}
