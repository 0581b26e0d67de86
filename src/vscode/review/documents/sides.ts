// What each side of a diff shows.
import { isUtf8 } from 'node:buffer';
import * as vscode from 'vscode';
import { sha256 } from '../../../base/hash.js';
import { canDiff } from '../../../draft/changes/file-change.js';
import { isSameVersion, type FileVersion } from '../../../draft/changes/version.js';
import type { Chat } from '../../chat/chat.js';
import { inlineText } from './inline-text.js';
import type { ReviewFile } from '../review-file.js';
import { reviewUri, type Form, type ReviewPlace } from './review-uris.js';

type Sides = Pick<ReviewFile, 'path' | 'from' | 'base' | 'draft'>;

/** The names that the editor's own image preview opens. */
const IMAGE_NAME = /\.(png|jpe?g?|gif|webp|bmp|ico|avif)$/i;

/** One transparent pixel, for the side of an image that is added or deleted. */
export const NO_IMAGE = Buffer.from('R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==', 'base64');

/** Among all files, unchanged lines are folded away. A change that has no other lines would have no place for a lens. */
export function formOf(file: ReviewFile, { isAmongAll = false } = {}): Form | undefined {
  const { isCells, hunks } = file;
  const hasNoLines = isImage(file) || hunks.every(({ scope }) => scope === 'move' || scope === 'mode');
  if (isAmongAll && hasNoLines) return 'summary';
  return isCells ? 'cells' : undefined;
}

/** The URIs of both sides, opened in the encoding that the editor uses for the file itself. */
export async function sideUris(
  chat: Chat,
  file: ReviewFile,
  form: Form | undefined,
): Promise<[vscode.Uri, vscode.Uri]> {
  const { layer, path } = file;
  const encoding = form ? 'utf8' : await encodingOf(chat, file);
  const open = async (side: 'base' | 'draft'): Promise<vscode.Uri> => {
    const uri = reviewUri({ side, layer, runId: chat.session.runId, path, form });
    const isUnicode = encoding.startsWith('utf');
    if (!isUnicode && isShownAsText(file[side])) await vscode.workspace.openTextDocument(uri, { encoding });
    return uri;
  };
  return Promise.all([open('base'), open('draft')]);
}

export async function sideOf(chat: Chat, file: ReviewFile, place: ReviewPlace): Promise<FileVersion | undefined> {
  const { side, form, layer, path } = place;
  if (side === 'inline') return textVersion(inlineText(...(await textsOf(chat, file)), file.hunks));
  if (form === 'summary' && isImage(file) && !isSameVersion(file.base, file.draft)) {
    const version = file[side];
    const hash = version && sha256(version.bytes).slice(0, 12);
    return (
      version && textVersion(vscode.l10n.t('An image of {0} bytes (SHA-256 {1})', version.bytes.length, hash ?? ''))
    );
  }
  if (form === 'summary') {
    const name = side === 'base' ? (file.from ?? path) : path;
    return textVersion(file[side]?.type === 'executable' ? vscode.l10n.t('{0} (executable)', name) : name);
  }
  if (!file.isCells || form === 'cells') return file[side];
  // The editor's own diff of a notebook needs its JSON.
  const { changes } = chat.session;
  const stored = await (layer === 'trial' ? changes.trial : changes).review(
    side === 'base' ? (file.from ?? path) : path,
  );
  return stored?.[side];
}

/** The texts of the base and of the draft. */
export async function textsOf(chat: Chat, file: Sides): Promise<[string, string]> {
  const encoding = await encodingOf(chat, file);
  const textOf = (version: FileVersion | undefined): Thenable<string> =>
    vscode.workspace.decode(presented(version), { encoding });
  return Promise.all([textOf(file.base), textOf(file.draft)]);
}

/** Whether the editor shows the file's own diff as two pictures, before and after. */
export function isImage({ path, base, draft }: Sides): boolean {
  return IMAGE_NAME.test(path) && [base, draft].every((side) => side?.type !== 'link');
}

export function isShownAsText(version: FileVersion | undefined): boolean {
  return !version || canDiff(version, version);
}

/** A side always has text, if only a line about the file, so that there is a place for Accept and Reject. */
export function presented(version: FileVersion | undefined): Uint8Array {
  if (!version || isShownAsText(version)) return version?.bytes ?? new Uint8Array();
  const { type, bytes } = version;
  if (type === 'link') return textVersion(`${vscode.l10n.t('A link to {0}', bytes.toString())}\n`).bytes;
  const hash = sha256(bytes).slice(0, 12);
  const line = vscode.l10n.t('A binary or very large file of {0} bytes (SHA-256 {1})', bytes.length, hash);
  return textVersion(`${line}\n`).bytes;
}

/** The byte order mark outranks whichever encoding is configured. */
function textVersion(text: string): FileVersion {
  return { type: 'file', bytes: Buffer.from(`\ufeff${text}`) };
}

/** Asking the workspace opens the user's file, which is too slow for hundreds of files that are plainly UTF-8. */
async function encodingOf({ workspace }: Chat, { path, from, base, draft }: Sides): Promise<string> {
  const isDefault = vscode.workspace.getConfiguration('files', workspace.folder).get('encoding') === 'utf8';
  const isPlain = isDefault && [base, draft].every((side) => !side || (isUtf8(side.bytes) && !side.bytes.includes(0)));
  return isPlain ? 'utf8' : workspace.encodingOf(from ?? path);
}
