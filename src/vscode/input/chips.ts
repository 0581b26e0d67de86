import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { Refusal } from '../../base/errors.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { SessionKey } from '../../protocol/page/status.js';
import type { ChatStorage } from '../chat/chat-storage.js';
import type { Chat, ChatPlace } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { reportError } from '../report-error.js';
import { bytesAttachment, pathChip } from './attachments.js';
import { covers, MAX_CHIPS, type Chip } from './chip.js';
import { chipFor, readChip } from './read-chip.js';

/** The chips that have been added to each chat's input box. They survive a reload. */
export class Chips extends Disposables {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(
    private readonly memory: ChatStorage,
    /** The folder for stored attachments: selections and pasted files. */
    private readonly folder: string,
  ) {
    super();
  }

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
    const content = await bytesAttachment(name, bytes);
    this.add({ kind: content.kind, label: name, origin: 'pasted', content });
  }

  /** Adds lines as they are now. */
  addLines(content: Attachment, uri: vscode.Uri | undefined, mention?: string): void {
    this.add({ kind: 'lines', label: content.label, uri: uri?.toString(), mention, content });
  }

  add(chip: Omit<Chip, 'id'>): void {
    if (this.list.filter((other) => !covers(chip, other)).length >= MAX_CHIPS) throw tooMany();
    this.put(chip, this.memory.showing);
  }

  /** Gives a chat's box the chips for the attachments of an earlier message. */
  restore(attachments: Attachment[], { runId, folder }: ChatPlace): void {
    for (const attachment of attachments) this.put(chipFor(attachment, folder), runId);
  }

  /** Unlike `add`, this has no limit, so that nothing is lost. */
  put({ content, ...chip }: Omit<Chip, 'id'>, chat: SessionKey): void {
    const id = randomUUID();
    if (content) {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      fs.writeFileSync(this.fileOf(id), JSON.stringify(content), { mode: 0o600 });
    }
    const others = this.of(chat).filter((other) => !covers(chip, other));
    this.replace([...others, { ...chip, id, ...(content && { isStored: true }) }], chat);
  }

  remove(id: string): void {
    this.replace(this.list.filter((chip) => chip.id !== id));
  }

  /** Removes these chips from the input box for a message. The caller later puts them back or discards them. */
  takeOut(chips: Chip[], chat: SessionKey): Chip[] {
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

  clear(chat: SessionKey): void {
    this.replace([], chat);
  }

  /** Undefined for a chip that is read when its message is sent. */
  contentOf({ id, isStored, content }: Chip): Attachment | undefined {
    return isStored ? (JSON.parse(fs.readFileSync(this.fileOf(id), 'utf8')) as Attachment) : content;
  }

  /** Throws if a chip cannot be read. */
  read(chips: Chip[], chat: Chat): Promise<Attachment[]> {
    return Promise.all(chips.map(async (chip) => readChip({ ...chip, content: this.contentOf(chip) }, chat)));
  }

  private async addPath(uri: vscode.Uri): Promise<void> {
    const { type } = await vscode.workspace.fs.stat(uri);
    this.add(pathChip(uri, (type & vscode.FileType.Directory) !== 0));
  }

  private replace(chips: Chip[], chat = this.memory.showing): void {
    this.discard(this.of(chat).filter(({ id }) => !chips.some((chip) => chip.id === id)));
    this.show(chips, chat);
  }

  private show(chips: Chip[], chat: SessionKey): void {
    this.memory.set('chips', chips.length > 0 ? chips : undefined, chat);
    this.changed.fire();
  }

  private fileOf(id: string): string {
    return path.join(this.folder, `${id}.json`);
  }
}

function tooMany(): Refusal {
  return new Refusal(vscode.l10n.t('A message takes at most {0} attachments. Add their folder instead.', MAX_CHIPS));
}
