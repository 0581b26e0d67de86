import * as vscode from 'vscode';
import type { Chats } from '../../chat/chats.js';
import { Disposables } from '../../disposables.js';
import { isSameFile } from '../review-file.js';
import { placeOf, SCHEMES, type ReviewPlace } from './review-uris.js';
import { TypingPauses } from './typing-pauses.js';

/** Takes what the user types on the draft's side of a diff into the draft. They never have to save it. */
export class DraftEditing extends Disposables {
  /** For each document, its text when it last agreed with the draft. What differs from that is the user's edit. */
  private readonly syncedTexts = new WeakMap<vscode.TextDocument, string>();
  /** The text that each document is being saved with. */
  private readonly saving = new WeakMap<vscode.TextDocument, string>();
  /** Documents that were typed in during their save. The editor calls those clean, though they are not. */
  private readonly editedDuringSave = new WeakSet<vscode.TextDocument>();
  /** For each document, its text after the user's latest keystroke, until that is in the draft. */
  private readonly typedTexts = new WeakMap<vscode.TextDocument, string>();
  /** Documents that are being saved with formatting, whose edits would turn the whole file into a hunk. */
  private readonly formatted = new WeakSet<vscode.TextDocument>();
  private emptied: vscode.TextDocument | undefined;
  private readonly pauses = this.own(new TypingPauses<vscode.TextDocument>());

  constructor(private readonly chats: Chats) {
    super();
    const onOpen = (document: vscode.TextDocument): void => {
      if (document.uri.scheme === SCHEMES.draft) this.syncedTexts.set(document, document.getText());
    };
    vscode.workspace.textDocuments.forEach(onOpen);
    this.own(vscode.workspace.onDidOpenTextDocument(onOpen));
    this.own(
      vscode.workspace.onDidSaveTextDocument((document) => {
        if ([undefined, document.getText()].includes(this.saving.get(document))) this.editedDuringSave.delete(document);
        else this.editedDuringSave.add(document);
        this.afterPause(document);
      }),
    );
    // The gutter's revert arrow edits the document without saving it, so saves alone would not do.
    this.own(vscode.workspace.onDidChangeTextDocument(({ document }) => this.afterPause(document)));
    this.own(vscode.workspace.onDidChangeTextDocument((event) => this.noteTyping(event)));
    // In a burst of keys, the cursor's moves arrive only after the edits.
    this.own(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor: { document }, kind }) => {
        if (kind === vscode.TextEditorSelectionChangeKind.Keyboard && this.syncedTexts.has(document))
          this.typedTexts.set(document, document.getText());
      }),
    );
    // The editor announces only a save that runs formatters.
    this.own(
      vscode.workspace.onWillSaveTextDocument(({ document, reason }) => {
        if (reason === vscode.TextDocumentSaveReason.Manual) this.formatted.add(document);
      }),
    );
    const { onDidChangeActiveTextEditor, tabGroups } = vscode.window;
    for (const event of [onDidChangeActiveTextEditor, tabGroups.onDidChangeTabs, tabGroups.onDidChangeTabGroups]) {
      this.own(
        event(() => {
          for (const document of vscode.workspace.textDocuments)
            if (this.isUnsaved(document) && isInFront(document)) this.afterPause(document);
        }),
      );
    }
  }

  /** Whether the user has typed away this file's last hunk and is still there. They may be halfway through an edit. */
  isHeldOpen(place: ReviewPlace): boolean {
    const { emptied } = this;
    const held = placeOf(emptied?.uri);
    return (
      emptied !== undefined &&
      isInFront(emptied) &&
      held?.runId === place.runId &&
      place.runId === this.chats.current?.session.runId &&
      isSameFile(held, place)
    );
  }

  /** Takes into the draft at once what was just typed in a file's diff. */
  async takeTyping(place: ReviewPlace): Promise<void> {
    for (const document of vscode.workspace.textDocuments) {
      if (!this.syncedTexts.has(document) || !isSameFile(placeOf(document.uri), place)) continue;
      if (this.isUnsaved(document)) await this.settle(document);
    }
  }

  isUnsaved(document: vscode.TextDocument): boolean {
    return document.isDirty || this.editedDuringSave.has(document);
  }

  /** The document's text is staged rather than these bytes, in which the editor has unified the line ends. */
  async save(document: vscode.TextDocument, bytes: Uint8Array): Promise<void> {
    this.saving.set(document, await vscode.workspace.decode(bytes, { encoding: document.encoding }));
    await this.stage(document);
  }

  private async stage(document: vscode.TextDocument): Promise<void> {
    const from = this.syncedTexts.get(document);
    const unformatted = this.formatted.has(document) ? (this.typedTexts.get(document) ?? from) : undefined;
    const to = unformatted ?? document.getText();
    const place = placeOf(document.uri);
    if (from === undefined || from === to || !place) return;
    this.syncedTexts.set(document, to);
    this.typedTexts.delete(document);
    try {
      const changes = (await this.chats.find(place.runId))?.session.changes;
      this.emptied = document;
      await changes?.edit(place.path, from, to);
      if (await changes?.review(place.path)) this.emptied = undefined;
    } catch (error) {
      this.syncedTexts.set(document, from);
      throw error;
    }
  }

  /** The user types at their cursors, and a formatter edits anywhere. */
  private noteTyping({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const editor = vscode.window.activeTextEditor;
    if (editor?.document !== document || contentChanges.length === 0 || !this.syncedTexts.has(document)) return;
    const isAtCursor = ({ range }: vscode.TextDocumentContentChangeEvent): boolean =>
      editor.selections.some((selection) => selection.intersection(range));
    if (reason !== undefined || contentChanges.every(isAtCursor)) this.typedTexts.set(document, document.getText());
  }

  private afterPause(document: vscode.TextDocument): void {
    if (this.syncedTexts.has(document)) this.pauses.after(document, () => this.settle(document));
  }

  /** An unsaved document does not follow the draft, so it is saved. Saving without formatting needs it in front. */
  private async settle(document: vscode.TextDocument): Promise<void> {
    if (!this.isUnsaved(document)) {
      this.syncedTexts.set(document, document.getText());
      this.typedTexts.delete(document);
      this.formatted.delete(document);
    } else if (!isInFront(document)) await this.stage(document);
    else await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
  }
}

/** The cursor may be on the other side of its diff, as it is after a click in the gutter. */
function isInFront(document: vscode.TextDocument): boolean {
  const input = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
  if (input instanceof vscode.TabInputTextDiff) return input.modified.toString() === document.uri.toString();
  return vscode.window.activeTextEditor?.document === document;
}
