// Reads lines of a file by their numbers.
import * as vscode from 'vscode';
import { Refusal } from '../../base/errors.js';
import { newlineOf } from '../../draft/changes/lines.js';
import { truncateAttachment, type Attachment } from '../../protocol/events/attachments.js';
import type { Chat } from '../chat/chat.js';
import { requireNotSecret, requireSmall } from './attachments.js';
import { LINE_NUMBERS, linesLabel } from './chip.js';

/** The lines that a label such as 'a.js:3-9' names, from the draft if that changes the file. Throws if they are not there. */
export async function readLines(uri: vscode.Uri, label: string, chat: Chat | undefined): Promise<Attachment> {
  requireNotSecret(uri);
  return linesOf((await draftText(uri, chat)) ?? (await usersText(uri)), label);
}

/** Lines that were sent before stay as they are while the file still has them, and are otherwise read again. */
export async function renewLines(uri: vscode.Uri, earlier: Attachment, chat: Chat): Promise<Attachment> {
  if (earlier.kind !== 'lines') return earlier;
  requireNotSecret(uri);
  const texts = [await usersText(uri), await draftText(uri, chat)].filter((text) => text !== undefined);
  // Without a file, they came from an editor that has none, such as an untitled one.
  const isCurrent = texts.length === 0 || texts.some((text) => text.includes(earlier.text));
  return isCurrent ? earlier : linesOf(texts[0], earlier.label);
}

function linesOf(text: string | undefined, label: string): Attachment {
  const name = label.replace(LINE_NUMBERS, '');
  if (text === undefined) throw new Refusal(vscode.l10n.t('{0} is not there any more. Remove its chip.', name));
  const [, from, to = from] = LINE_NUMBERS.exec(label) ?? [];
  const first = Number(from);
  const lines = text.replace(/\n$/, '').split('\n');
  if (first < 1 || first > lines.length) throw new Refusal(vscode.l10n.t('{0} has no line {1}.', name, first));
  const last = Math.min(Number(to), lines.length);
  const picked = lines.slice(first - 1, last).join('\n');
  return { kind: 'lines', label: linesLabel(name, first, last), text: truncateAttachment(picked) };
}

async function draftText(uri: vscode.Uri, chat: Chat | undefined): Promise<string | undefined> {
  const path = chat?.workspace.pathOf(uri);
  const review = path ? await chat?.session.changes.review(path) : undefined;
  return review?.draft && decode(review.draft.bytes, uri);
}

/** Unsaved text counts. Undefined if there is no such file. */
async function usersText(uri: vscode.Uri): Promise<string | undefined> {
  const unsaved = vscode.workspace.textDocuments.find((one) => one.isDirty && one.uri.toString() === uri.toString());
  if (unsaved) return unsaved.getText().replaceAll('\r\n', '\n');
  const stats = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
  if (!stats) return undefined;
  requireSmall(vscode.workspace.asRelativePath(uri), stats.size);
  return decode(Buffer.from(await vscode.workspace.fs.readFile(uri)), uri);
}

async function decode(bytes: Buffer, uri: vscode.Uri): Promise<string> {
  if (!newlineOf(bytes))
    throw new Refusal(vscode.l10n.t('{0} is not a text file.', vscode.workspace.asRelativePath(uri)));
  return (await vscode.workspace.decode(bytes, { uri })).replaceAll('\r\n', '\n');
}
