// Turns files, selections, problems and diffs into attachments. Secret paths are never attached.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { Refusal, unlessMissing } from '../../base/errors.js';
import { newlineOf } from '../../draft/changes/lines.js';
import { pathWithin } from '../../draft/files/paths.js';
import { SecretPaths, isAlwaysSecret } from '../../draft/files/secret-paths.js';
import { listInThread } from '../../draft/thread/list-in-thread.js';
import { git } from '../../exec/git.js';
import { truncateAttachment, type Attachment } from '../../protocol/events/attachments.js';
import { abridged } from '../../text/abridge.js';
import type { Chat } from '../chat/chat.js';
import { selectionIn } from '../chat/editor-context.js';
import { isProblem, problemLine } from '../editor/code-actions.js';
import type { EditorWorkspace } from '../editor/editor-workspace.js';
import { editorsInUse } from '../editor/front-editor.js';
import { placeOf } from '../review/documents/review-uris.js';
import { linesLabel, type Chip } from './chip.js';
import { nameForModel } from './folder-paths.js';

const IMAGE_TYPES = new Map(Object.entries({ png: 'png', jpg: 'jpeg', jpeg: 'jpeg', gif: 'gif', webp: 'webp' }));
/** Some servers take no image over 5 MB as Base64. */
const MAX_MEGABYTES = 3.5;
const MAX_LISTED = 200;
const DIFF_OPTIONS = ['--relative', '--no-renames', '--no-ext-diff', '--no-textconv', '--no-color'];

function isImageName(name: string): boolean {
  return imageTypeOf(name) !== undefined;
}

/** Throws for a secret path, or a link to a secret path. */
export function requireNotSecret(uri: vscode.Uri, isFolder = false): void {
  const real = (file: string): string => unlessMissing(() => fs.realpathSync.native(file)) ?? file;
  const roots = (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri: { fsPath } }) => [fsPath, real(fsPath)]);
  const isSecret = (file: string): boolean =>
    (!isFolder && isAlwaysSecret(file)) ||
    roots.some((root) => new SecretPaths(root).has(pathWithin(root, file) ?? '', isFolder));
  if ([uri.fsPath, real(uri.fsPath)].some(isSecret)) throw secretRefusal(path.basename(uri.fsPath));
}

/** Throws for a secret path. */
export function pathChip(uri: vscode.Uri, isFolder: boolean): Omit<Chip, 'id'> {
  requireNotSecret(uri, isFolder);
  const isRoot = vscode.workspace.getWorkspaceFolder(uri)?.uri.path === uri.path;
  const name = isRoot ? path.posix.basename(uri.path) : vscode.workspace.asRelativePath(uri);
  const kind = isFolder ? 'folder' : isImageName(uri.path) ? 'image' : 'file';
  return { kind, label: isFolder ? `${name}/` : name, uri: uri.toString() };
}

export function problemsChip(): Omit<Chip, 'id'> {
  return { kind: 'problems', label: vscode.l10n.t('Problems') };
}

export function diffChip(origin?: 'draft'): Omit<Chip, 'id'> {
  return { kind: 'diff', label: origin ? vscode.l10n.t('Pending changes') : vscode.l10n.t('Git diff'), origin };
}

/** The editor whose selection `@selection` means. */
export function selectingEditor(): vscode.TextEditor | undefined {
  return editorsInUse().find(({ selection }) => !selection.isEmpty);
}

/** A text file of the chat's folder is taken from the draft. */
export async function fileAttachment(uri: vscode.Uri, { workspace, session }: Chat): Promise<Attachment> {
  const inside = workspace.pathOf(uri);
  if (inside !== undefined && !isImageName(inside))
    return session.attachmentOf(inside).catch((error: unknown) => {
      // The draft's refusals are worded for a model.
      if (!(error instanceof Refusal)) throw error;
      if (error.fault === 'denied') throw secretRefusal(inside);
      throw error.fault === 'path'
        ? new Refusal(vscode.l10n.t('{0} is not there any more. Remove its chip.', inside))
        : error;
    });
  const label = nameForModel(uri, workspace);
  requireNotSecret(uri);
  const { size, type } = await vscode.workspace.fs.stat(uri);
  if (type & vscode.FileType.Directory) return otherFolderAttachment(uri, label);
  requireSmall(label, size);
  return bytesAttachment(label, Buffer.from(await vscode.workspace.fs.readFile(uri)));
}

export async function bytesAttachment(label: string, bytes: Buffer): Promise<Attachment> {
  if (isAlwaysSecret(label)) throw secretRefusal(label);
  requireSmall(label, bytes.length);
  const type = imageTypeOf(label);
  if (type) return { kind: 'image', label, mediaType: `image/${type}`, base64: bytes.toString('base64') };
  if (!newlineOf(bytes))
    throw new Refusal(vscode.l10n.t('{0} is neither text nor a PNG, JPEG, GIF or WebP image.', label));
  return {
    kind: 'file',
    label,
    text: truncateAttachment((await vscode.workspace.decode(bytes)).replaceAll('\r\n', '\n')),
  };
}

/** `uri` is the user's own file, also for lines of its draft. */
export function linesAttachment(
  document: vscode.TextDocument,
  range: vscode.Range,
  chat: Chat | undefined,
): { attachment: Attachment; uri: vscode.Uri } {
  const place = placeOf(document.uri);
  const uri = place && chat ? vscode.Uri.joinPath(chat.workspace.folder, place.path) : document.uri;
  requireNotSecret(uri);
  const { firstLine, lastLine, text } = selectionIn(document, range);
  const name = vscode.workspace.asRelativePath(uri.scheme === 'git' ? uri.fsPath : uri);
  const label = linesLabel(name, firstLine, lastLine);
  return { attachment: { kind: 'lines', label, text: truncateAttachment(text) }, uri };
}

export function problemsOf(workspace: EditorWorkspace): Attachment {
  const secretPaths = new SecretPaths(workspace.root);
  const lines = vscode.languages
    .getDiagnostics()
    .flatMap(([uri, all]) => {
      const file = all.some(isProblem) && workspace.pathOf(uri);
      return file && !secretPaths.has(file) ? all.filter(isProblem).map((problem) => ({ file, problem })) : [];
    })
    .sort((a, b) => a.problem.severity - b.problem.severity)
    .map(({ file, problem }) => problemLine(file, problem));
  return {
    kind: 'problems',
    label: problemsChip().label,
    text: truncateAttachment(abridged(lines, MAX_LISTED).join('\n')),
  };
}

/** The uncommitted changes, staged or not. Untracked files are listed by name. */
export async function gitDiffOf({ root }: EditorWorkspace): Promise<Attachment> {
  const secretPaths = new SecretPaths(root);
  const namesIn = (output = ''): string[] => output.split('\0').filter(Boolean);
  const diff = ['-c', 'core.quotePath=false', 'diff', ...DIFF_OPTIONS];
  const base = (await git(root, 'rev-parse', '--verify', 'HEAD')) ?? '--cached';
  const untracked = await git(root, 'ls-files', '-z', '--others', '--exclude-standard');
  if (untracked === undefined)
    throw new Refusal(vscode.l10n.t('There is no git diff, since this folder is in no git repository.'));
  const leftOut = namesIn(await git(root, ...diff, '--name-only', '-z', base)).filter((file) => secretPaths.has(file));
  const patch = await git(root, ...diff, base, '--', '.', ...leftOut.map((file) => `:(exclude,literal)${file}`));
  const names = namesIn(untracked).filter((file) => !secretPaths.has(file));
  const lines = [...abridged(names, MAX_LISTED).map((file) => `?? ${file}`), patch ?? ''];
  return { kind: 'diff', label: diffChip().label, text: truncateAttachment(lines.join('\n')) };
}

/** The pending changes. Of a binary file, it says only that the file changes. */
export async function draftDiffOf({ session, workspace }: Chat): Promise<Attachment> {
  const secretPaths = new SecretPaths(workspace.root);
  const patch = (await session.changes.patch((file) => !secretPaths.has(file))).toString();
  const text = patch.replace(/^GIT binary patch\n[^]*?(?=^diff --git |(?![^]))/gm, 'Binary files differ\n');
  return { kind: 'diff', label: diffChip('draft').label, text: truncateAttachment(text) };
}

/** The list of the files below a path in another folder of the window. */
async function otherFolderAttachment(uri: vscode.Uri, label: string): Promise<Attachment> {
  const folder = vscode.workspace.getWorkspaceFolder(uri)?.uri;
  if (!folder) throw new Refusal(vscode.l10n.t('{0} is outside the folder that this chat works in.', label));
  requireNotSecret(uri, true);
  const root = fs.realpathSync.native(folder.fsPath);
  const from = pathWithin(folder.fsPath, uri.fsPath) ?? '';
  const { files } = await listInThread({ root, closedIn: root, from, withIgnored: false });
  const names = files.sort().map((file) => `${label}/${path.posix.relative(from, file)}`);
  return { kind: 'folder', label: `${label}/`, text: abridged(names, MAX_LISTED).join('\n') };
}

function imageTypeOf(name: string): string | undefined {
  return IMAGE_TYPES.get(path.extname(name).slice(1).toLowerCase());
}

export function requireSmall(label: string, bytes: number): void {
  if (bytes > MAX_MEGABYTES * 2 ** 20)
    throw new Refusal(vscode.l10n.t('{0} is over {1} MB, the limit for an attachment.', label, MAX_MEGABYTES));
}

function secretRefusal(name: string): Refusal {
  return new Refusal(vscode.l10n.t('{0} may hold secrets, so it is not sent to a model.', name));
}
