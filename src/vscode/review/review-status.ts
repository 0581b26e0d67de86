import * as vscode from 'vscode';
import type { Chats } from '../chat/chats.js';
import { Disposables } from '../disposables.js';
import { plainText } from '../plain-text.js';
import { reportError } from '../report-error.js';
import { nearest } from './hunk-lines.js';
import { describeDecision, positionText } from './hunk-words.js';
import { placeOf } from './documents/review-uris.js';
import type { Review } from './review.js';

/** The status bar's position in a review and its Undo, and the context keys that the review's keys and menus use. */
export class ReviewStatus extends Disposables {
  private readonly position = this.item(
    'position',
    vscode.l10n.t('Tiller: Position in the Review'),
    'tiller.nextHunk',
    -1,
  );
  private readonly undo = this.item('undo', vscode.l10n.t('Tiller: Undo'), 'tiller.undo', -2);
  private readonly keys = new Map<string, boolean>();
  private looks = 0;

  constructor(
    private readonly chats: Chats,
    private readonly review: Review,
  ) {
    super();
    const { window } = vscode;
    const update = (): void => {
      this.showUndo();
      this.showPosition().catch(reportError);
    };
    for (const event of [
      chats.onDidChangeFiles,
      window.onDidChangeActiveTextEditor,
      window.tabGroups.onDidChangeTabs,
      window.tabGroups.onDidChangeTabGroups,
    ])
      this.own(event(update));
    this.own(window.onDidChangeTextEditorSelection(({ textEditor }) => placeOf(textEditor.document.uri) && update()));
    this.own(chats.onDidChange(() => this.setKey('hasJustDecided', chats.current?.state.pendingWork.hasJustDecided)));
    update();
  }

  private item(id: string, name: string, command: string, priority: number): vscode.StatusBarItem {
    const item = this.own(vscode.window.createStatusBarItem(`tiller.${id}`, vscode.StatusBarAlignment.Left, priority));
    return Object.assign(item, { name, command });
  }

  private showUndo(): void {
    const decision = this.chats.current && describeDecision(this.chats.current);
    this.setKey('canUndo', decision !== undefined);
    if (decision === undefined) return this.undo.hide();
    this.undo.text = `$(discard) ${vscode.l10n.t('Undo')}`;
    this.undo.tooltip = `Tiller: ${plainText(decision)}`;
    this.undo.show();
  }

  private async showPosition(): Promise<void> {
    const look = ++this.looks;
    const { isInFront } = this.review;
    this.setKey('inReview', isInFront);
    const editor = isInFront ? vscode.window.activeTextEditor : undefined;
    const shown = editor && (await this.review.documents.settledIn(editor.document));
    if (look !== this.looks) return;
    const hunk = shown && nearest(shown.hunks, editor.selection.active.line);
    const position = hunk && shown.chat.files.progress.of(shown.file, hunk.id);
    if (!position) return this.position.hide();
    this.position.text = `$(diff) ${positionText(position)}`;
    this.position.tooltip = vscode.l10n.t('Go to the next hunk');
    this.position.show();
  }

  private setKey(name: string, value = false): void {
    if (this.keys.get(name) !== value) void vscode.commands.executeCommand('setContext', `tiller.${name}`, value);
    this.keys.set(name, value);
  }
}
