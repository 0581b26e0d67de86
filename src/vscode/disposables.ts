import type * as vscode from 'vscode';

/** A part of the extension that ends its subscriptions when it ends. */
export abstract class Disposables implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  dispose(): void {
    for (const disposable of this.owned.splice(0).reverse()) disposable.dispose();
  }

  protected own<T extends vscode.Disposable>(disposable: T): T {
    this.owned.push(disposable);
    return disposable;
  }
}
