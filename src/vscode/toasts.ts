import * as vscode from 'vscode';

/** How long a notification stays, once the window has the focus. */
const SHOWN_MS = 15_000;

interface Toast {
  isWanted: () => boolean;
  close: () => void;
}

/** Notifications that Tiller can take back. The API can close only a progress notification, so each is a finished one. */
export class Toasts implements vscode.Disposable {
  private readonly shown = new Set<Toast>();

  /** `text` can hold links to commands. */
  show(text: string, isWanted: () => boolean): void {
    void vscode.window.withProgress({ location: vscode.ProgressLocation.Notification, title: text }, (progress) => {
      progress.report({ increment: 100 });
      return new Promise<void>((resolve) => {
        const timer = setInterval(() => vscode.window.state.focused && toast.close(), SHOWN_MS);
        const toast: Toast = {
          isWanted,
          close: () => {
            clearInterval(timer);
            this.shown.delete(toast);
            resolve();
          },
        };
        this.shown.add(toast);
      });
    });
  }

  closeOutdated(): void {
    for (const toast of this.shown) if (!toast.isWanted()) toast.close();
  }

  dispose(): void {
    for (const toast of this.shown) toast.close();
  }
}
