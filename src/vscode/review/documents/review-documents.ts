import * as vscode from 'vscode';
import { fingerprint, type FileVersion } from '../../../draft/changes/version.js';
import { isNotebookPath } from '../../../draft/notebooks/notebook.js';
import type { ReviewHunk } from '../../../draft/review/hunk-view.js';
import type { LineRange } from '../../../protocol/events/changes.js';
import { withLineFeeds } from '../../../text/line-ends.js';
import type { Chats } from '../../chat/chats.js';
import type { Chat } from '../../chat/chat.js';
import { Disposables } from '../../disposables.js';
import type { DraftEditing } from './draft-editing.js';
import { eventually } from './eventually.js';
import { toEditorLines } from '../hunk-lines.js';
import { withInlineRanges } from './inline-text.js';
import type { NotebookEditing } from './notebook-editing.js';
import { refuse, type ReviewFileSystem, type ReviewSource } from './review-file-system.js';
import type { ReviewFile } from '../review-file.js';
import { placeOf, type ReviewPlace } from './review-uris.js';
import { formOf, isImage, isShownAsText, NO_IMAGE, presented, sideOf } from './sides.js';

/** A hunk with its lines in one document. */
export type ShownHunk = ReviewHunk & { lines: LineRange };

export interface Shown {
  chat: Chat;
  file: ReviewFile;
  place: ReviewPlace;
  hunks: ShownHunk[];
}

/** The two sides of each diff, served to the editor as files. */
export class ReviewDocuments extends Disposables implements ReviewSource {
  /** By URI. The editor reads a file again only if its time has moved on. */
  private readonly stamps = new Map<string, { hash: string; mtime: number }>();

  constructor(
    private readonly chats: Chats,
    private readonly editing: DraftEditing,
    private readonly notebooks: NotebookEditing,
    files: ReviewFileSystem,
  ) {
    super();
    const reload = (): void => {
      const { textDocuments, notebookDocuments } = vscode.workspace;
      const pictures = [...this.stamps.keys()].map((key) => vscode.Uri.parse(key)).filter((uri) => this.isPicture(uri));
      const open = [...[...textDocuments, ...notebookDocuments].map(({ uri }) => uri), ...pictures];
      const outdated = open.filter((uri) => this.mayBeOutdated(uri));
      files.changed.fire(outdated.map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
    };
    this.own(chats.onDidChangeFiles(reload));
    // While a document was unsaved it missed what the agent did. Its stamp is dropped, so that it is read again.
    this.own(
      vscode.workspace.onDidSaveTextDocument(({ uri }) => {
        if (this.stamps.delete(uri.toString())) reload();
      }),
    );
    this.own(
      vscode.workspace.onDidSaveNotebookDocument((notebook) => {
        if (notebooks.lagsBehindDraft(notebook) && this.stamps.delete(notebook.uri.toString())) reload();
      }),
    );
  }

  /** The hunks in a document. Undefined while its text lags behind the draft, so that nothing unseen is decided. */
  async shownIn(document: vscode.TextDocument): Promise<Shown | undefined> {
    const place = placeOf(document.uri);
    const chat = place && (await this.chats.find(place.runId));
    const file = place && (await chat?.files.open(place));
    if (!place || !chat || !file || place.form !== formOf(file, { isAmongAll: place.form === 'summary' }))
      return undefined;

    const bytes = presented(await sideOf(chat, file, place));
    const text = await vscode.workspace.decode(bytes, { encoding: document.encoding });
    if (withLineFeeds(text) !== withLineFeeds(document.getText())) return undefined;
    const linesOf = toEditorLines(text);
    const hunks = withInlineRanges(file.hunks).map((hunk) => ({ ...hunk, lines: linesOf(hunk[place.side]) }));
    return { chat, file, place, hunks };
  }

  /** Like `shownIn`, but gives a document that has just changed a moment to catch up. */
  async settledIn(document: vscode.TextDocument): Promise<Shown | undefined> {
    const isPending = (): boolean => this.chats.current?.files.find(placeOf(document.uri)) !== undefined;
    return eventually(() => this.shownIn(document), isPending);
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const { version, isWritable } = await this.contentAt(uri);
    const hash = fingerprint(version);
    const known = this.stamps.get(uri.toString());
    const mtime = known?.hash === hash ? known.mtime : Math.max(Date.now(), (known?.mtime ?? 0) + 1);
    this.stamps.set(uri.toString(), { hash, mtime });
    const permissions = isWritable ? undefined : vscode.FilePermission.Readonly;
    // The editor refuses to save over a file whose size has changed. Here edits are merged, so the size never does.
    return { type: vscode.FileType.File, ctime: 0, mtime, size: 1, permissions };
  }

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { version } = await this.contentAt(uri);
    if (this.isPicture(uri)) return version?.bytes ?? NO_IMAGE;
    const bytes = presented(version);
    this.notebooks.noteRead(uri, bytes);
    return bytes;
  }

  async writeFile(uri: vscode.Uri, bytes: Uint8Array): Promise<void> {
    const isIt = (open: { uri: vscode.Uri }): boolean => open.uri.toString() === uri.toString();
    const document = vscode.workspace.textDocuments.find(isIt);
    const notebook = vscode.workspace.notebookDocuments.find(isIt);
    if (notebook && !(document && this.editing.isUnsaved(document))) await this.notebooks.save(notebook, bytes);
    else await this.editing.save(document ?? refuse(uri), bytes);
  }

  private isPicture(uri: vscode.Uri): boolean {
    const place = placeOf(uri);
    const file = place && !place.form ? this.chats.open.get(place.runId)?.files.find(place) : undefined;
    return file !== undefined && isImage(file);
  }

  /** Review All Files keeps hundreds of documents open, and a decision changes few of them. */
  private mayBeOutdated(uri: vscode.Uri): boolean {
    const place = placeOf(uri);
    if (!place) return false;
    const file = this.chats.open.get(place.runId)?.files.find(place);
    if (file && (place.side === 'inline' || place.form !== formOf(file))) return true;
    const version = file && place.side !== 'inline' ? file[place.side] : undefined;
    return this.stamps.get(uri.toString())?.hash !== fingerprint(version);
  }

  private async contentAt(uri: vscode.Uri): Promise<{ version: FileVersion | undefined; isWritable: boolean }> {
    const place = placeOf(uri);
    const chat = place && (await this.chats.find(place.runId));
    const file = place && (await chat?.files.open(place));
    if (!place || !chat || !file) {
      if (place && this.editing.isHeldOpen(place))
        return { version: await chat?.workspace.read(place.path), isWritable: true };
      // A file that is done is empty. A notebook may still have to be saved before its diff closes.
      return { version: undefined, isWritable: isNotebookPath(uri.path) };
    }
    const version = await sideOf(chat, file, place);
    return { version, isWritable: !place.form && version !== undefined && isShownAsText(version) };
  }
}
