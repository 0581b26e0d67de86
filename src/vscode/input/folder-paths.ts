// How files are named in a window that has several folders.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { unlessMissing } from '../../base/errors.js';
import { WindowFolders, type WindowFolder } from '../../draft/files/window-folders.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { EditorWorkspace } from '../editor/editor-workspace.js';
import { LINE_NUMBERS } from './chip.js';

export function listWindowFolders(): WindowFolder[] {
  const onDisk = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  return onDisk.map(({ name, uri }) => ({ name, path: uri.fsPath }));
}

export function windowFoldersOf({ root }: EditorWorkspace): WindowFolders {
  return new WindowFolders(root, listWindowFolders);
}

/** The model takes a name for a path in its own folder, so a file of another is named as in `../backend/a.js`. */
export function nameForModel(uri: vscode.Uri, workspace: EditorWorkspace): string {
  const file = uri.scheme === 'git' ? vscode.Uri.file(uri.fsPath) : uri;
  const inside = workspace.pathOf(file);
  if (inside !== undefined) return inside;
  if (!vscode.workspace.getWorkspaceFolder(file)) return vscode.workspace.asRelativePath(file);
  const real = unlessMissing(() => fs.realpathSync.native(file.fsPath)) ?? file.fsPath;
  return path.relative(workspace.root, real).split(path.sep).join('/');
}

/** An attachment of the file `uri`, for a chat in this workspace. */
export function namedForModel(attachment: Attachment, uri: vscode.Uri, workspace: EditorWorkspace): Attachment {
  const lines = attachment.kind === 'lines' ? (LINE_NUMBERS.exec(attachment.label)?.[0] ?? '') : '';
  const ending = attachment.kind === 'folder' ? '/' : lines;
  return { ...attachment, label: (nameForModel(uri, workspace) || '.') + ending };
}

/** Converts attachments for a chat in another folder. Problems, diffs and the open file's name are left out. */
export function carriedOver(attachments: Attachment[], from: EditorWorkspace, to: EditorWorkspace): Attachment[] {
  return attachments.flatMap((attachment) => {
    const { kind, label } = attachment;
    if (kind === 'problems' || kind === 'diff' || kind === 'open-file') return [];
    const file = path.resolve(from.root, kind === 'lines' ? label.replace(LINE_NUMBERS, '') : label);
    // A pasted attachment has a name, but no path.
    if (!label.includes('/') && !fs.existsSync(file)) return attachment;
    const renamed = namedForModel(attachment, vscode.Uri.file(file), to);
    if (renamed.kind !== 'folder') return renamed;
    const names = renamed.text.split('\n').map((line) => {
      const isPath = label === './' || line.startsWith(label);
      return isPath ? nameForModel(vscode.Uri.file(path.resolve(from.root, line)), to) : line;
    });
    return { ...renamed, text: names.join('\n') };
  });
}

/** The absolute paths that a typed path can mean: in the window's folder that it starts with, or in `own`. */
export function resolveTypedPath(typed: string, own: vscode.Uri): string[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const named = folders.filter(({ name }) => folders.length > 1 && typed.startsWith(`${name}/`));
  return [
    ...named.map(({ name, uri }) => path.resolve(uri.fsPath, typed.slice(name.length + 1))),
    path.resolve(own.fsPath, typed),
  ];
}
