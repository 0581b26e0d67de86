import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Disposables } from '../../disposables.js';
import { placeOf } from '../documents/review-uris.js';

/** The editor asks for no ranges while the user has switched commenting off. */
const ASK_TIMEOUT_MS = 5000;

/**
 * Tells the editor that the lines of a diff take comments, and for no longer than it must.
 *
 * While there is a provider of ranges, the editor opens every document that it loads for that provider. code-server
 * then opens the user's settings.json under a second URI and applies its changes twice. A formatter sees garbled text,
 * and its edits can break the real file. So in a browser there is a provider only while a comment is being written.
 */
export class CommentRanges extends Disposables {
  private readonly asked = this.own(new vscode.EventEmitter<vscode.Uri>());
  private readonly provider: vscode.CommentingRangeProvider = {
    provideCommentingRanges: ({ uri, lineCount }) => {
      this.asked.fire(uri);
      return placeOf(uri) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
    },
  };
  /** The editor does not report a box that the user cancels, so that one counts until no diff is shown. */
  private openBoxes = 0;

  constructor(private readonly controller: vscode.CommentController) {
    super();
    this.own(vscode.window.onDidChangeVisibleTextEditors(() => this.update()));
    this.update();
  }

  /** Resolves when a comment box can be opened in this document. */
  async beforeBox(uri: vscode.Uri): Promise<void> {
    const isOffered = this.controller.commentingRangeProvider !== undefined;
    this.openBoxes++;
    this.update();
    if (!isOffered) await this.answered(uri);
  }

  afterBox(): void {
    this.openBoxes = Math.max(0, this.openBoxes - 1);
    this.update();
  }

  private update(): void {
    const isShown = vscode.window.visibleTextEditors.some(({ document }) => placeOf(document.uri));
    if (!isShown) this.openBoxes = 0;
    const isOffered = vscode.env.uiKind === vscode.UIKind.Desktop ? isShown : this.openBoxes > 0;
    const provider = isOffered ? this.provider : undefined;
    if (this.controller.commentingRangeProvider !== provider) this.controller.commentingRangeProvider = provider;
  }

  private async answered(uri: vscode.Uri): Promise<void> {
    let listener: vscode.Disposable | undefined;
    const isAsked = new Promise<void>((resolve) => {
      listener = this.asked.event((other) => other.toString() === uri.toString() && resolve());
    });
    await Promise.race([isAsked, sleep(ASK_TIMEOUT_MS, undefined, { ref: false })]);
    listener?.dispose();
    // The answer is sent in this turn. The editor has taken it in when a later call has come back.
    await nextTurn();
    await vscode.commands.executeCommand('noop');
  }
}
