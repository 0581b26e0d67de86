import * as vscode from 'vscode';

const KEY = 'input';

/** The host's side of the chat's input box. Its text outlives the page, and the window too. */
export class InputBox {
  /** Set while there is a page to take text. */
  private deliver: ((text: string) => void) | undefined;
  private readonly store: vscode.Memento;

  constructor({ globalState, workspaceState }: vscode.ExtensionContext) {
    // Opening a folder starts a new window, so what was typed without one is kept where that window finds it.
    const hasFolder = Boolean(vscode.workspace.workspaceFolders?.length);
    this.store = hasFolder ? workspaceState : globalState;
    const carried = hasFolder && globalState.get<string>(KEY);
    if (!carried) return;
    this.giveBack(carried);
    void globalState.update(KEY, undefined);
  }

  /** A new page starts with an empty box, and gets what was in the last one. */
  connect(deliver: ((text: string) => void) | undefined): void {
    this.deliver = deliver;
    if (this.text) deliver?.(this.text);
  }

  remember(text: string): void {
    void this.store.update(KEY, text);
  }

  /** Puts a message that was not taken in front of whatever the user has typed since. */
  giveBack(text: string): void {
    this.remember([text, this.text].filter(Boolean).join('\n\n'));
    this.deliver?.(text);
  }

  private get text(): string {
    return this.store.get(KEY, '');
  }
}
