import * as vscode from 'vscode';
import { Disposables } from './disposables.js';

/** A read-only tab of plain text, which may hold whatever files and commands have said. */
export class TextView extends Disposables implements vscode.TextDocumentContentProvider {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.Uri>());
  readonly onDidChange = this.changed.event;
  private readonly uri: vscode.Uri;
  private text = '';

  constructor(scheme: string, name: string) {
    super();
    this.uri = vscode.Uri.from({ scheme, path: `/${name}` });
    this.own(vscode.workspace.registerTextDocumentContentProvider(scheme, this));
  }

  provideTextDocumentContent(): string {
    return this.text;
  }

  async show(text: string): Promise<void> {
    this.text = text;
    this.changed.fire(this.uri);
    await vscode.window.showTextDocument(this.uri);
  }
}
