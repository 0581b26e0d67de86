import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { sha256 } from '../../base/hash.js';
import { canDiff } from '../../draft/changes/file-change.js';
import { fingerprint, type FileVersion } from '../../draft/changes/version.js';
import type { LineRange } from '../../protocol/events/changes.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { withEditorLineEnds } from '../editor/editor-text.js';
import type { DraftEditing } from './draft-editing.js';
import { toEditorLines } from './hunk-lines.js';
import { inlineText, withInlineRanges } from './inline-text.js';
import type { NotebookEditing } from './notebook-editing.js';
import { refuse, type ReviewFileSystem, type ReviewSource } from './review-file-system.js';
import type { OpenReviewFile, ReviewHunk } from './review-file.js';
import { placeOf, type ReviewPlace } from './review-uris.js';

/** A hunk with its lines in one document. */
export type ShownHunk = ReviewHunk & { lines: LineRange };

export interface Shown {
  chat: Chat;
  file: OpenReviewFile;
  hunks: ShownHunk[];
}

const CATCH_UP_MS = 2000;
const LOOK_EVERY_MS = 25;

/** The two sides of each diff, served to the editor as files. */
export class ReviewDocuments extends Disposables implements ReviewSource {
  /** The editor reads a file again only if its time has moved on. */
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
      const open = [...textDocuments, ...notebookDocuments].filter(({ uri }) => placeOf(uri));
      files.changed.fire(open.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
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
    if (!place || !chat || !file) return undefined;

    const bytes = presented(await sideOf(chat, file, place));
    const text = await vscode.workspace.decode(bytes, { encoding: document.encoding });
    if (withEditorLineEnds(text) !== withEditorLineEnds(document.getText())) return undefined;
    const linesOf = toEditorLines(text);
    const hunks = withInlineRanges(file.hunks).map((hunk) => ({ ...hunk, lines: linesOf(hunk[place.side]) }));
    return { chat, file, hunks };
  }

  /** Like `shownIn`, but gives a document that has just changed a moment to catch up. */
  async settledIn(document: vscode.TextDocument): Promise<Shown | undefined> {
    const isPending = (): boolean => this.chats.current?.files.find(placeOf(document.uri)) !== undefined;
    for (let waited = 0; waited < CATCH_UP_MS && isPending(); waited += LOOK_EVERY_MS) {
      const shown = await this.shownIn(document);
      if (shown) return shown;
      await sleep(LOOK_EVERY_MS);
    }
    return undefined;
  }

  async stat(uri: vscode.Uri): Promise<vscode.FileStat> {
    const version = await this.versionAt(uri);
    const hash = fingerprint(version);
    const known = this.stamps.get(uri.toString());
    const mtime = known?.hash === hash ? known.mtime : Math.max(Date.now(), (known?.mtime ?? 0) + 1);
    this.stamps.set(uri.toString(), { hash, mtime });
    const isLocked = version ? !isShownAsText(version) : this.chats.current?.files.find(placeOf(uri)) !== undefined;
    const permissions = isLocked ? vscode.FilePermission.Readonly : undefined;
    // The editor refuses to save over a file whose size has changed. Here edits are merged, so the size never does.
    return { type: vscode.FileType.File, ctime: 0, mtime, size: 1, permissions };
  }

  /** A file with nothing pending is empty on both sides, until its diff closes. */
  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const bytes = presented(await this.versionAt(uri));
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

  private async versionAt(uri: vscode.Uri): Promise<FileVersion | undefined> {
    const place = placeOf(uri);
    const chat = place && (await this.chats.find(place.runId));
    const change = place && (await chat?.files.open(place));
    if (place && !change && this.editing.isHeldOpen(place)) return chat?.workspace.read(place.path);
    return place && chat && change && sideOf(chat, change, place);
  }
}

async function sideOf(chat: Chat, file: OpenReviewFile, { side }: ReviewPlace): Promise<FileVersion | undefined> {
  if (side !== 'inline') return file[side];
  const [base, draft] = await textsOf(chat, file);
  return { type: 'file', bytes: withByteOrderMark(inlineText(base, draft, file.hunks)) };
}

/** The texts of the base and of the draft. */
export async function textsOf(
  { workspace }: Chat,
  { path, from, base, draft }: Pick<OpenReviewFile, 'path' | 'from' | 'base' | 'draft'>,
): Promise<[string, string]> {
  const encoding = await workspace.encodingOf(from ?? path);
  const textOf = (version: FileVersion | undefined): Thenable<string> =>
    vscode.workspace.decode(presented(version), { encoding });
  return Promise.all([textOf(base), textOf(draft)]);
}

export function isShownAsText(version: FileVersion | undefined): boolean {
  return !version || canDiff(version, version);
}

/** A side always has text, if only a line about the file, so that there is a place for Accept and Reject. */
function presented(version: FileVersion | undefined): Uint8Array {
  if (!version || isShownAsText(version)) return version?.bytes ?? new Uint8Array();
  const { type, bytes } = version;
  if (type === 'link') return withByteOrderMark(`${vscode.l10n.t('A link to {0}', bytes.toString())}\n`);
  const hash = sha256(bytes).slice(0, 12);
  const line = vscode.l10n.t('A binary or very large file of {0} bytes (SHA-256 {1})', bytes.length, hash);
  return withByteOrderMark(`${line}\n`);
}

/** The byte order mark outranks whichever encoding is configured. */
function withByteOrderMark(text: string): Buffer {
  return Buffer.from(`\ufeff${text}`);
}
