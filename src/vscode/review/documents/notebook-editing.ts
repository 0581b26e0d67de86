import * as vscode from 'vscode';
import { isNotebookPath } from '../../../draft/notebooks/notebook.js';
import { withLineFeeds } from '../../../text/line-ends.js';
import type { Chats } from '../../chat/chats.js';
import { Disposables } from '../../disposables.js';
import { hasCellsOf, withNotebookEdits } from './notebook-text.js';
import { placeOf, type ReviewPlace } from './review-uris.js';
import { saveUnformatted } from './save-notebooks.js';
import { TypingPauses } from './typing-pauses.js';

/**
 * Takes what the user edits or reverts in a notebook's diff into the draft, so they never have to save it, and tells
 * their edits from the editor's loading a new text.
 */
export class NotebookEditing extends Disposables {
  private readonly reloaded = this.own(new vscode.EventEmitter<ReviewPlace>());
  /** A side of a notebook's diff has taken on a text that the user did not type there. */
  readonly onDidReload = this.reloaded.event;
  /** By URI, the text last given to the editor, which loads it only if the notebook has no unsaved change. */
  private readonly served = new Map<string, string>();
  /** For each notebook, its text before the user's latest edits. */
  private readonly loaded = new WeakMap<vscode.NotebookDocument, string>();
  /** The notebooks that have loaded a new text, for which `onDidReload` has not fired yet. */
  private readonly renewed = new WeakSet<vscode.NotebookDocument>();
  private readonly lagging = new WeakSet<vscode.NotebookDocument>();
  private readonly pauses = this.own(new TypingPauses<vscode.NotebookDocument>());

  constructor(private readonly chats: Chats) {
    super();
    const { workspace } = vscode;
    this.own(workspace.onDidOpenNotebookDocument((notebook) => this.follow(notebook)));
    this.own(workspace.onDidChangeNotebookDocument(({ notebook }) => this.follow(notebook)));
  }

  noteRead(uri: vscode.Uri, bytes: Uint8Array): void {
    if (isNotebookPath(uri.path)) this.served.set(uri.toString(), textIn(bytes));
  }

  /** Whether, at its last save, the draft had changes that came while the notebook was unsaved. */
  lagsBehindDraft(notebook: vscode.NotebookDocument): boolean {
    return this.lagging.has(notebook);
  }

  async save(notebook: vscode.NotebookDocument, bytes: Uint8Array): Promise<void> {
    const place = placeOf(notebook.uri);
    const changes = place && (await this.chats.find(place.runId))?.session.changes;
    if (!place || !changes) return;
    const draftNow = async (): Promise<string> => textIn((await changes.review(place.path))?.draft?.bytes);
    const loaded = this.loaded.get(notebook) ?? (await draftNow());
    const base = textIn((await changes.review(place.path))?.base?.bytes);
    const edited = withNotebookEdits({ loaded, saved: textIn(bytes), base });
    if (edited !== loaded) await changes.edit(place.path, loaded, edited);
    this.loaded.set(notebook, edited);
    this.served.delete(notebook.uri.toString());
    if ((await draftNow()) === edited) this.lagging.delete(notebook);
    else this.lagging.add(notebook);
  }

  private follow(notebook: vscode.NotebookDocument): void {
    const place = placeOf(notebook.uri);
    if (!place) return;
    const served = this.served.get(notebook.uri.toString());
    // The editor fills an empty file with a blank cell.
    if (served === '' || (served !== undefined && hasCellsOf(served, notebook.getCells()))) {
      if (served !== (this.loaded.get(notebook) ?? served)) this.renewed.add(notebook);
      this.loaded.set(notebook, served);
      this.served.delete(notebook.uri.toString());
    }
    this.pauses.after(notebook, () => this.settle(notebook, place));
  }

  private async settle(notebook: vscode.NotebookDocument, place: ReviewPlace): Promise<void> {
    if (notebook.isClosed) return;
    if (notebook.isDirty) await saveUnformatted(notebook);
    if (!this.pauses.isWaitingFor(notebook) && this.renewed.delete(notebook)) this.reloaded.fire(place);
  }
}

function textIn(bytes: Uint8Array | undefined): string {
  return withLineFeeds(new TextDecoder().decode(bytes));
}
