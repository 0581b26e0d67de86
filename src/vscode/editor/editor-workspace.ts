import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { Refusal, unlessMissing } from '../../base/errors.js';
import { canDiff } from '../../draft/changes/file-change.js';
import { MAX_TEXT_BYTES, type FileVersion } from '../../draft/changes/version.js';
import { declaredEncoding } from '../../draft/files/attributes.js';
import { readVersion, statBelow, typeOf } from '../../draft/files/disk.js';
import { pathWithin } from '../../draft/files/paths.js';
import type { Workspace } from '../../draft/files/workspace.js';
import { withUnsavedCells, type OpenCell } from '../../draft/notebooks/unsaved-cells.js';
import { writeSafely } from '../../draft/review/safe-write.js';
import { withLineFeeds } from '../../text/line-ends.js';
import { textEdits, textOf } from './editor-text.js';
import { LaggingCopy } from './lagging-copy.js';

/** The user's files as the editor has them: where there is unsaved text, that is the file. */
export class EditorWorkspace implements Workspace {
  /** The folder's real path. */
  readonly root: string;
  /** By path, the open files whose editors have not yet loaded what was written. */
  private readonly lagging = new Map<string, LaggingCopy>();
  private readonly written = new Set<string>();
  /** The paths for which `holdsUnsavedWrite` last said yes. */
  private readonly unsettled = new Set<string>();

  constructor(readonly folder: vscode.Uri) {
    this.root = fs.realpathSync.native(folder.fsPath);
  }

  async read(file: string): Promise<FileVersion | undefined> {
    await this.lagging.get(file)?.whenIdle();
    const document = this.unsaved(file);
    if (!document) {
      const saved = await readVersion(this.root, file);
      const notebook = this.unsavedNotebook(file);
      return saved && notebook ? withUnsavedCells(saved, notebook.getCells().map(openCell)) : saved;
    }
    const stats = statBelow(this.root, file);
    const bytes = await vscode.workspace.encode(document.getText(), { encoding: document.encoding });
    return { type: (stats && typeOf(stats)) ?? 'file', bytes: Buffer.from(bytes) };
  }

  /** A saved file gets bytes, since an edit in the editor would unify its line ends and run format-on-save. */
  async write(file: string, version: FileVersion | undefined, replaced: FileVersion | undefined): Promise<void> {
    await this.lagging.get(file)?.whenIdle();
    if (this.unsavedNotebook(file))
      throw new Refusal(vscode.l10n.t('The notebook has unsaved changes. Save it first.'));
    this.written.add(file);
    const document = this.unsaved(file);
    if (!document) return this.writeSaved(file, version, replaced);

    this.lagging.delete(file);
    const [before, after] = await Promise.all([textOf(replaced, document), textOf(version, document)]);
    const edit = new vscode.WorkspaceEdit();
    if (version && version.type !== 'link') edit.set(document.uri, textEdits(document.getText(), after));
    else edit.deleteFile(document.uri, { ignoreIfNotExists: true });
    const isUnchanged = withLineFeeds(document.getText()) === withLineFeeds(before);
    if (!isUnchanged || !(await vscode.workspace.applyEdit(edit))) {
      throw new Refusal(vscode.l10n.t('It changed just now, or holds unsaved text that its encoding cannot store.'));
    }

    if (!version || version.type === replaced?.type) return;
    const saved = version.type === 'link' ? version : await readVersion(this.root, file);
    if (saved) await writeSafely(this.root, file, { type: version.type, bytes: saved.bytes });
  }

  unsavedPaths(): string[] {
    return [...new Set(unsavedDocuments().flatMap(({ uri }) => this.pathOf(uri) ?? []))];
  }

  /** Saves these files as the user would. Returns whether all were saved. */
  async save(files: string[]): Promise<boolean> {
    const documents = unsavedDocuments().filter(({ uri }) => files.includes(this.pathOf(uri) ?? ''));
    return (await Promise.all(documents.map(async (document) => document.save()))).every(Boolean);
  }

  /** A write that the editor has yet to load counts too, since a keystroke can still move it into unsaved text. */
  async holdsUnsavedWrite(file: string): Promise<boolean> {
    const copy = this.lagging.get(file);
    await copy?.whenIdle();
    if (copy?.state === 'loaded' || copy?.state === 'merged') this.lagging.delete(file);
    // After a reload, unsaved text comes back from its backup only when the file is opened.
    if (!this.written.has(file) && !this.unsaved(file)) await this.open(file);
    const holds = copy?.state === 'behind' || (copy?.state !== 'withdrawn' && this.unsaved(file) !== undefined);
    if (holds) this.unsettled.add(file);
    else this.unsettled.delete(file);
    return holds;
  }

  /** Whether `holdsUnsavedWrite` may have a new answer, now that something has happened to this document. */
  mayHaveSettled({ uri, isDirty, isClosed }: vscode.TextDocument | vscode.NotebookDocument): boolean {
    const file = this.unsettled.size > 0 ? this.pathOf(uri) : undefined;
    return file !== undefined && this.unsettled.has(file) && (!isDirty || isClosed || this.lagging.has(file));
  }

  async encodingOf(file: string): Promise<string> {
    const uri = vscode.Uri.joinPath(this.folder, file);
    const document = this.unsaved(file) ?? (await this.open(file));
    return (
      document?.encoding ??
      (await declaredEncoding(this.root, file)) ??
      vscode.workspace.getConfiguration('files', uri).get('encoding', 'utf8')
    );
  }

  /** The draft's path for a file of the editor's, which may have been opened through a link. */
  pathOf(uri: vscode.Uri): string | undefined {
    if (uri.scheme !== this.folder.scheme) return undefined;
    const real = unlessMissing(() => fs.realpathSync.native(uri.fsPath));
    return real ? pathWithin(this.root, real) : pathWithin(this.folder.fsPath, path.resolve(uri.fsPath));
  }

  private async writeSaved(
    file: string,
    version: FileVersion | undefined,
    replaced: FileVersion | undefined,
  ): Promise<void> {
    const { notebookDocuments, textDocuments } = vscode.workspace;
    const open = [...notebookDocuments, ...textDocuments].find(({ uri }) => this.pathOf(uri) === file);
    const known = this.lagging.get(file);
    this.lagging.delete(file);
    // The editor lists a binary file that it was asked to open, though nobody can type in it.
    if (!open || !version || !replaced || ![version, replaced].every((one) => canDiff(one, one)))
      return writeSafely(this.root, file, version);
    const copy = known?.state === 'behind' ? known : new LaggingCopy(this.root, file, open);
    this.lagging.set(file, copy);
    await copy.write(version, replaced);
    await copy.whenIdle();
    if (copy.state === 'withdrawn') throw new Refusal(vscode.l10n.t('It changed just now.'));
  }

  private async open(file: string): Promise<vscode.TextDocument | undefined> {
    // The editor cannot open a file that is only in the draft, and would be slow to open a huge one.
    if ((statBelow(this.root, file)?.size ?? Infinity) > MAX_TEXT_BYTES) return undefined;
    return vscode.workspace.openTextDocument(vscode.Uri.joinPath(this.folder, file)).then(undefined, () => undefined);
  }

  private unsaved(file: string): vscode.TextDocument | undefined {
    return vscode.workspace.textDocuments.find((document) => document.isDirty && this.pathOf(document.uri) === file);
  }

  private unsavedNotebook(file: string): vscode.NotebookDocument | undefined {
    return vscode.workspace.notebookDocuments.find(({ uri, isDirty }) => isDirty && this.pathOf(uri) === file);
  }
}

function unsavedDocuments(): (vscode.TextDocument | vscode.NotebookDocument)[] {
  return [...vscode.workspace.textDocuments, ...vscode.workspace.notebookDocuments].filter(({ isDirty }) => isDirty);
}

function openCell({ kind, document, metadata }: vscode.NotebookCell): OpenCell {
  const type = kind === vscode.NotebookCellKind.Markup ? 'markdown' : 'code';
  return { type, source: document.getText(), id: typeof metadata.id === 'string' ? metadata.id : undefined };
}
