import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { Refusal } from '../../base/errors.js';
import { statBelow } from '../../draft/files/disk.js';
import { isPlainPath } from '../../draft/files/paths.js';
import { SecretPaths } from '../../draft/files/secret-paths.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { SessionKey } from '../../protocol/page/status.js';
import type { ChatStorage, Chip } from '../chat/chat-storage.js';
import type { Chat } from '../chat/chat.js';
import { reportError } from '../report-error.js';
import {
  gitDiffOf,
  isImageName,
  bytesAttachment,
  fileAttachment,
  problemsOf,
  requireNotSecret,
} from './attachments.js';
import { namedForModel, resolveTypedPath } from './folder-paths.js';

const MAX_CHIPS = 20;
const TYPED_PATH = /(?<![\w@./-])@(\S{1,200})/g;

export class Chips {
  private readonly dismissed = new Set<string | undefined>();

  constructor(
    private readonly memory: ChatStorage,
    /** The folder for stored attachments: selections and pasted files. */
    private readonly folder: string,
    private readonly onChange: () => void,
  ) {}

  get list(): Chip[] {
    return this.of(this.memory.showing);
  }

  of(chat: SessionKey): Chip[] {
    return this.memory.get<Chip[]>('chips', [], chat);
  }

  /** A file that cannot be added does not keep the others out. */
  async addAll(uris: vscode.Uri[]): Promise<void> {
    if (this.list.length + uris.length > MAX_CHIPS) throw tooMany();
    for (const uri of uris) await this.addPath(uri).catch(reportError);
  }

  /** The page knows the workspace's files by the addresses that they have in a remote window. */
  addDropped(addresses: string[]): Promise<void> {
    const uris = addresses.map((address) => vscode.Uri.parse(address));
    return this.addAll(
      uris.map((uri) => (uri.scheme === 'vscode-remote' ? uri.with({ scheme: 'file', authority: '' }) : uri)),
    );
  }

  async addPasted(name: string, bytes: Buffer): Promise<void> {
    this.keep(await bytesAttachment(name, bytes));
  }

  /** `isFolder` is for a path that may be in the draft alone. */
  async addPath(uri: vscode.Uri, isFolder?: boolean): Promise<void> {
    isFolder ??= ((await vscode.workspace.fs.stat(uri)).type & vscode.FileType.Directory) !== 0;
    requireNotSecret(uri, isFolder);
    const label = vscode.workspace.asRelativePath(uri) + (isFolder ? '/' : '');
    const kind = isFolder ? 'folder' : isImageName(uri.path) ? 'image' : 'file';
    this.add({ kind, label, uri: uri.toString() });
  }

  add(chip: Omit<Chip, 'id'>, chat = this.memory.showing, id = randomUUID()): void {
    const list = this.of(chat);
    const isSame = (other: Chip): boolean =>
      other.label === chip.label && other.uri === chip.uri && (!chip.isStored || chip.uri !== undefined);
    const others = list.filter((other) => !isSame(other));
    if (others.length >= MAX_CHIPS && !chip.isStored) throw tooMany();
    this.replace([...others, { ...chip, id }], chat);
  }

  /** Stores an attachment whose content has been read, and adds its chip. */
  keep(attachment: Attachment, { uri, chat }: { uri?: vscode.Uri | undefined; chat?: string } = {}): void {
    if (chat === undefined && this.list.length >= MAX_CHIPS) throw tooMany();
    const id = randomUUID();
    const { kind, label } = attachment;
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(this.fileOf(id), JSON.stringify(attachment), { mode: 0o600 });
    this.add({ kind, label, uri: uri?.toString(), isStored: true }, chat, id);
  }

  remove(id: string): void {
    this.dismissed.add(this.list.find((chip) => chip.id === id)?.uri);
    this.replace(this.list.filter((chip) => chip.id !== id));
  }

  /** Removes these chips from the input box for a message. The caller later puts them back or discards them. */
  takeOut(chips: Chip[], chat: SessionKey): Chip[] {
    this.dismissed.clear();
    const all = this.of(chat);
    const taken = all.filter(({ id }) => chips.some((chip) => chip.id === id));
    const rest = all.filter((chip) => !taken.includes(chip));
    this.show(rest, chat);
    return taken;
  }

  putBack(chips: Chip[], chat: SessionKey): void {
    const others = this.of(chat).filter(({ id }) => !chips.some((chip) => chip.id === id));
    this.show([...chips, ...others], chat);
  }

  discard(chips: Chip[]): void {
    for (const { id } of chips) fs.rmSync(this.fileOf(id), { force: true });
  }

  /** A chat's chips, and one for each file whose whole path the text has after an `@`, unless its chip was removed. */
  forMessage(text: string, { session, workspace }: Chat): Chip[] {
    const chips = [...this.of(session.runId)];
    for (const [, word = ''] of text.matchAll(TYPED_PATH)) {
      const label = word.replace(/[.,;:!?)]+$/, '');
      const place = isPlainPath(label) && resolveTypedPath(label, workspace).find(isAttachableFile);
      if (!place) continue;
      const uri = vscode.Uri.joinPath(place.folder, place.file).toString();
      if (!this.dismissed.has(uri) && !chips.some((chip) => chip.uri === uri) && chips.length < MAX_CHIPS)
        chips.push({ id: label, kind: 'file', label, uri });
    }
    return chips;
  }

  clear(chat: SessionKey): void {
    this.replace([], chat);
  }

  stored({ id }: Chip): Attachment {
    return JSON.parse(fs.readFileSync(this.fileOf(id), 'utf8')) as Attachment;
  }

  /** Throws if a chip cannot be read. */
  read(chips: Chip[], chat: Chat): Promise<Attachment[]> {
    return Promise.all(
      chips.map(async (chip) => {
        const uri = chip.uri === undefined ? undefined : vscode.Uri.parse(chip.uri);
        if (chip.isStored) return uri ? namedForModel(this.stored(chip), uri, chat.workspace) : this.stored(chip);
        if (uri) return fileAttachment(uri, chat);
        return chip.kind === 'diff' ? gitDiffOf(chat.workspace) : problemsOf(chat.workspace);
      }),
    );
  }

  private replace(chips: Chip[], chat = this.memory.showing): void {
    this.discard(this.of(chat).filter(({ id }) => !chips.some((chip) => chip.id === id)));
    this.show(chips, chat);
  }

  private show(chips: Chip[], chat: SessionKey): void {
    this.memory.set('chips', chips.length > 0 ? chips : undefined, chat);
    this.onChange();
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}

function isAttachableFile({ folder: { fsPath: root }, file }: { folder: vscode.Uri; file: string }): boolean {
  return statBelow(root, file)?.isFile() === true && !new SecretPaths(root).has(file);
}

function tooMany(): Refusal {
  return new Refusal(vscode.l10n.t('A message takes at most {0} attachments. Add their folder instead.', MAX_CHIPS));
}
