// From a chip to its attachment, and back.
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { unlessMissing } from '../../base/errors.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { Chat } from '../chat/chat.js';
import { errorsAttachment, openFileAttachment } from '../chat/editor-context.js';
import { draftDiffOf, fileAttachment, gitDiffOf, problemsOf } from './attachments.js';
import { LINE_NUMBERS, type Chip } from './chip.js';
import { readLines, renewLines } from './file-lines.js';
import { namedForModel } from './folder-paths.js';

/** Throws if the chip cannot be read. A stored chip must come with its content. */
export async function readChip(chip: Chip, chat: Chat): Promise<Attachment> {
  const { origin, mention } = chip;
  return { ...(await contentOf(chip, chat)), ...(origin && { origin }), ...(mention && { mention }) };
}

/** The chip for what an earlier message of a chat in this folder had. What has a source is read from it again. */
export function chipFor(attachment: Attachment, folder: vscode.Uri): Omit<Chip, 'id'> {
  const { kind, label, origin, mention } = attachment;
  const chip = { kind, label, origin, mention };
  if (origin === 'pasted') return { ...chip, content: attachment };
  if (kind === 'problems' || kind === 'diff') return chip;
  const uri = uriOf(kind === 'lines' ? label.replace(LINE_NUMBERS, '') : label, folder);
  if (kind === 'image' && !fs.existsSync(uri.fsPath)) return { ...chip, content: attachment };
  const hasTypedNumbers = mention !== undefined && /[:#]L?\d/.test(mention);
  const lines = kind === 'lines' && !hasTypedNumbers && ({ content: attachment, mayBeOutdated: true } as const);
  return { ...chip, uri: uri.toString(), ...lines };
}

async function contentOf(chip: Chip, chat: Chat): Promise<Attachment> {
  const { kind, origin, content } = chip;
  const { workspace } = chat;
  if (chip.uri === undefined) {
    if (content) return content;
    if (kind === 'diff') return origin === 'draft' ? draftDiffOf(chat) : gitDiffOf(workspace);
    return origin === 'editor' ? errorsAttachment(workspace) : problemsOf(workspace);
  }
  const uri = vscode.Uri.parse(chip.uri);
  if (content && chip.mayBeOutdated) return renewLines(uri, content, chat);
  if (content) return namedForModel(content, uri, workspace);
  if (kind === 'open-file') return namedForModel(openFileAttachment(chip.label), uri, workspace);
  return kind === 'lines'
    ? namedForModel(await readLines(uri, chip.label, chat), uri, workspace)
    : fileAttachment(uri, chat);
}

/** The inverse of `nameForModel`. */
function uriOf(name: string, folder: vscode.Uri): vscode.Uri {
  const isInside = !name.startsWith('../') && !path.isAbsolute(name);
  const root = isInside ? folder.fsPath : unlessMissing(() => fs.realpathSync.native(folder.fsPath));
  return vscode.Uri.file(path.resolve(root ?? folder.fsPath, name));
}
