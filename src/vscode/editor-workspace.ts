import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { readVersion, statBelow, typeOf } from '../draft/disk.js';
import { editsBetween } from '../draft/line-diff.js';
import { splitLines } from '../draft/lines.js';
import { pathWithin } from '../draft/paths.js';
import { writeSafely } from '../draft/safe-write.js';
import { MAX_TEXT_BYTES, type FileVersion } from '../draft/version.js';
import type { Workspace } from '../draft/workspace.js';
import { Refusal, unlessMissing } from '../store/errors.js';

/** The user's files as the editor has them: where there is unsaved text, that is the file. */
export class EditorWorkspace implements Workspace {
  /** The folder's real path. */
  readonly root: string;

  constructor(readonly folder: vscode.Uri) {
    this.root = fs.realpathSync.native(folder.fsPath);
  }

  async read(file: string): Promise<FileVersion | undefined> {
    const document = this.unsaved(file);
    if (!document) return readVersion(this.root, file);
    const stats = statBelow(this.root, file);
    const bytes = await vscode.workspace.encode(document.getText(), { encoding: document.encoding });
    return { type: (stats && typeOf(stats)) ?? 'file', bytes: Buffer.from(bytes) };
  }

  /** A saved file gets bytes, since an edit in the editor would unify its line ends and run format-on-save. */
  async write(file: string, version: FileVersion | undefined, replaced: FileVersion | undefined): Promise<void> {
    if (vscode.workspace.notebookDocuments.some(({ uri, isDirty }) => isDirty && this.pathOf(uri) === file)) {
      throw new Refusal(vscode.l10n.t('The notebook has unsaved changes. Save it first.'));
    }
    const document = this.unsaved(file);
    if (!document) return writeSafely(this.root, file, version);

    const [before, after] = await Promise.all([textOf(replaced, document), textOf(version, document)]);
    const edit = new vscode.WorkspaceEdit();
    if (version && version.type !== 'link') edit.set(document.uri, textEdits(document.getText(), after));
    else edit.deleteFile(document.uri, { ignoreIfNotExists: true });
    const isUnchanged = withEditorLineEnds(document.getText()) === withEditorLineEnds(before);
    if (!isUnchanged || !(await vscode.workspace.applyEdit(edit))) {
      throw new Refusal(vscode.l10n.t('It changed just now, or holds unsaved text that its encoding cannot store.'));
    }

    if (!version || version.type === replaced?.type) return;
    const saved = version.type === 'link' ? version : await readVersion(this.root, file);
    if (saved) await writeSafely(this.root, file, { type: version.type, bytes: saved.bytes });
  }

  unsavedPaths(): string[] {
    return vscode.workspace.textDocuments.flatMap((document) => (document.isDirty && this.pathOf(document.uri)) || []);
  }

  async encodingOf(file: string): Promise<string> {
    const uri = vscode.Uri.joinPath(this.folder, file);
    // The editor cannot open a file that is only in the draft, and would be slow to open a huge one.
    const canOpen = (statBelow(this.root, file)?.size ?? Infinity) <= MAX_TEXT_BYTES;
    const document =
      this.unsaved(file) ??
      (canOpen ? await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined) : undefined);
    return document?.encoding ?? vscode.workspace.getConfiguration('files', uri).get('encoding', 'utf8');
  }

  /** The draft's path for a file of the editor's, which may have been opened through a link. */
  pathOf(uri: vscode.Uri): string | undefined {
    if (uri.scheme !== this.folder.scheme) return undefined;
    const real = unlessMissing(() => fs.realpathSync.native(uri.fsPath));
    return real ? pathWithin(this.root, real) : pathWithin(this.folder.fsPath, path.resolve(uri.fsPath));
  }

  private unsaved(file: string): vscode.TextDocument | undefined {
    return vscode.workspace.textDocuments.find((document) => document.isDirty && this.pathOf(document.uri) === file);
  }
}

/** The editor takes CR, LF and CRLF alike for a line end. */
export function withEditorLineEnds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

async function textOf(version: FileVersion | undefined, { encoding }: vscode.TextDocument): Promise<string> {
  return version ? vscode.workspace.decode(version.bytes, { encoding }) : '';
}

function textEdits(from: string, to: string): vscode.TextEdit[] {
  const edits = editsBetween(splitLines(withEditorLineEnds(from)), splitLines(withEditorLineEnds(to)));
  return edits.map(({ start, end, lines }) =>
    vscode.TextEdit.replace(new vscode.Range(start, 0, end, 0), lines.join('')),
  );
}
