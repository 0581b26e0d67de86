import path from 'node:path';
import * as vscode from 'vscode';
import { messageOf, Refusal } from '../../base/errors.js';
import { statBelow } from '../../draft/files/disk.js';
import { isBelow, isPlainPath, pathWithin } from '../../draft/files/paths.js';
import { mayBeInRepository } from '../../exec/git.js';
import type { Chat } from '../chat/chat.js';
import { diffChip, linesAttachment, pathChip, problemsChip, selectingEditor } from './attachments.js';
import { linesLabel, MAX_CHIPS, mentionOf, type Chip, type FoundChips } from './chip.js';
import type { FileIndex } from './file-index.js';
import { readLines } from './file-lines.js';
import { resolveTypedPath } from './folder-paths.js';
import { mentionsIn, placeIn, type TypedMention } from './mention-syntax.js';

/** Where typed paths are looked for. A new chat has no session yet, and in a window of several folders no folder. */
export interface Scope {
  chat: Chat | undefined;
  folders: vscode.Uri[];
}

type Found = Omit<Chip, 'id'>;
type Entry = { uri: vscode.Uri; isFolder: boolean };

/** Pasted code can have any number of them. */
const MAX_MENTIONS = 100;
const FILE_OR_FOLDER = /\.\w+$|\/$/;

/** Turns the mentions in a text into chips. A chip's id is its mention. */
export class TypedMentions {
  constructor(private readonly index: FileIndex) {}

  /** The mentions of the `attached` chips and the `removed` mentions are passed over. */
  async resolve(text: string, scope: Scope, attached: Chip[], removed: string[] = []): Promise<FoundChips> {
    const found: FoundChips = { chips: [], unknown: [] };
    const mentions = mentionsIn(text, [...attached.map(mentionOf), ...removed]);
    for (const [at, mention] of mentions.entries()) {
      try {
        if (at >= MAX_MENTIONS || attached.length + found.chips.length >= MAX_CHIPS)
          throw new Refusal(vscode.l10n.t('too many attachments'));
        found.chips.push(await this.chipFor(mention, scope));
      } catch (error) {
        found.unknown.push({ word: mention.word, reason: messageOf(error) });
      }
    }
    return found;
  }

  /** Throws with the reason why there is none. */
  private async chipFor({ spellings }: TypedMention, scope: Scope): Promise<Chip> {
    for (const mention of spellings) {
      const chip = namedChip(mention, scope) ?? (await this.placeChip(mention, scope));
      if (chip) return { ...chip, id: mention, mention };
    }
    throw new Refusal(vscode.l10n.t('not found'));
  }

  private async placeChip(mention: string, scope: Scope): Promise<Found | undefined> {
    const { path: typed, lines } = placeIn(mention);
    const entry = entryAt(typed, scope) ?? (await this.entryEndingIn(typed, scope));
    if (!entry || (lines && entry.isFolder)) return undefined;
    const chip = pathChip(entry.uri, entry.isFolder);
    if (!lines) return chip;
    const { label } = await readLines(entry.uri, linesLabel(chip.label, lines.first, lines.last), scope.chat);
    return { ...chip, kind: 'lines', label };
  }

  /** A bare word is more likely a person, a package or a decorator than the end of a path. */
  private async entryEndingIn(typed: string, { chat, folders }: Scope): Promise<Entry | undefined> {
    if (!FILE_OR_FOLDER.test(typed)) return undefined;
    const isFolder = typed.endsWith('/');
    const ending = `/${typed.replace(/\/$/, '')}`;
    const uris: vscode.Uri[] = [];
    for (const folder of folders) {
      const listing = await this.index.of(folder, typed);
      const paths = isFolder ? listing.folders : [...listing.files, ...draftedIn(chat)];
      for (const match of new Set(paths.filter((one) => one.endsWith(ending))))
        uris.push(vscode.Uri.joinPath(folder, match));
    }
    return theOnly(uris.map((uri) => ({ uri, isFolder })));
  }
}

function namedChip(mention: string, { chat, folders }: Scope): Found | undefined {
  switch (mention) {
    case '@problems':
      return problemsChip();
    case '@diff':
      if (folders.some(({ fsPath }) => mayBeInRepository(fsPath))) return diffChip();
      throw new Refusal(vscode.l10n.t('no git repository'));
    case '@draft':
      if (chat?.pendingHunks.length) return diffChip('draft');
      throw new Refusal(vscode.l10n.t('no pending changes'));
    case '@selection': {
      const editor = selectingEditor();
      if (!editor) throw new Refusal(vscode.l10n.t('nothing is selected'));
      const { attachment, uri } = linesAttachment(editor.document, editor.selection, chat);
      return { kind: 'lines', label: attachment.label, uri: uri.toString(), content: attachment };
    }
    default:
      return undefined;
  }
}

/** The file or folder with this whole path, on the disk or in the draft alone. */
function entryAt(typed: string, { chat, folders }: Scope): Entry | undefined {
  const entries = folders.flatMap((own) => {
    for (const absolute of resolveTypedPath(typed, own)) {
      const folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(absolute))?.uri;
      const file = folder && pathWithin(folder.fsPath, absolute);
      if (!folder || file === undefined || (file !== '' && !isPlainPath(file))) continue;
      const uri = vscode.Uri.joinPath(folder, file);
      const drafted = folder.fsPath === own.fsPath ? draftedIn(chat) : [];
      const stats = file === '' ? undefined : statBelow(folder.fsPath, file);
      if (stats?.isFile() || drafted.includes(file)) return { uri, isFolder: false };
      if (file === '' || stats?.isDirectory() || drafted.some((one) => isBelow(file, one)))
        return { uri, isFolder: true };
    }
    return [];
  });
  return theOnly([...new Map(entries.map((entry) => [path.resolve(entry.uri.fsPath), entry])).values()]);
}

function theOnly(entries: Entry[]): Entry | undefined {
  if (entries.length > 1) throw new Refusal(vscode.l10n.t('{0} paths match', entries.length));
  return entries[0];
}

function draftedIn(chat: Chat | undefined): string[] {
  return chat?.files.list.flatMap(({ kind, path: file }) => (kind === 'deleted' ? [] : file)) ?? [];
}
