import assert from 'node:assert/strict';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { Refusal } from '../../base/errors.js';
import type { ReadOnlyReason } from '../../protocol/page/status.js';
import { Home } from '../../store/home.js';
import { VIEW_ID } from '../page/page.js';
import { ChatLock } from './chat-lock.js';
import type { Chat, ChatPlace } from './chat.js';

interface Dependencies {
  home: string;
  /** Creates a chat, or with a `runId` opens a stored chat. */
  start(folder: vscode.Uri, runId?: string): Promise<Chat>;
  /** This window must give the chat up. */
  onLost(chat: Chat, cause: ReadOnlyReason['cause']): void;
}

/** A window whose page is gone may never finish closing a chat. The log refuses it once another window has written. */
const HAND_OVER_MS = 8000;

/** Opens and closes chats, each under its lock, so that a chat is open in one window at a time. */
export class ChatOpener {
  private readonly locks = new Map<Chat, ChatLock>();
  /** The locks of chats that are still closing. */
  private readonly releasing = new Set<ChatLock>();

  constructor(private readonly deps: Dependencies) {}

  /** The folder of a chat's log. */
  folderOf({ folder, runId }: ChatPlace): string {
    return new Home(folder.fsPath, this.deps.home).session(runId);
  }

  async create(folder: vscode.Uri): Promise<Chat> {
    const chat = await this.deps.start(folder);
    const lock = ChatLock.tryTake(this.folderOf(chat.place));
    assert(lock, 'No other window knows of a new chat.');
    return this.keep(chat, lock);
  }

  /** Undefined if another window holds the chat. `prepare` runs under the lock, before the log is read. */
  async resume(place: ChatPlace, prepare?: () => Promise<void>): Promise<Chat | undefined> {
    const lock = await ChatLock.take(this.storedFolderOf(place));
    return lock && this.resumeUnder(lock, place, prepare);
  }

  /** Like `resume`, but first asks the window that holds the chat to close it. */
  async takeOver(place: ChatPlace, prepare: () => Promise<void>): Promise<Chat> {
    const folder = this.storedFolderOf(place);
    const lock = await vscode.window.withProgress({ location: { viewId: VIEW_ID } }, () => ChatLock.takeOver(folder));
    if (!lock)
      throw new Refusal(vscode.l10n.t('The window or command that has this chat does not answer. Close it first.'));
    return this.resumeUnder(lock, place, prepare);
  }

  /** Throws if another window holds the chat. */
  requireFree(place: ChatPlace): void {
    const lock = ChatLock.tryTake(this.storedFolderOf(place));
    if (!lock) throw new Refusal(vscode.l10n.t('This chat is open in another window. Close it there first.'));
    lock.release();
  }

  close(chat: Chat): Promise<void> {
    return this.releaseAfter(chat, chat.close());
  }

  /** Closes a chat that another window waits for. */
  handOver(chat: Chat): Promise<void> {
    return this.releaseAfter(chat, Promise.race([chat.close(), sleep(HAND_OVER_MS, undefined, { ref: false })]));
  }

  /** Called when the window closes. */
  async closeAll(): Promise<void> {
    const closings = [...this.locks.keys()].map(async (chat) => this.close(chat));
    for (const lock of this.releasing) lock.announceRelease();
    await Promise.allSettled(closings);
  }

  private storedFolderOf(place: ChatPlace): string {
    const folder = this.folderOf(place);
    if (!fs.existsSync(folder)) throw new Refusal(vscode.l10n.t('This chat has been deleted.'));
    return folder;
  }

  private async resumeUnder(
    lock: ChatLock,
    { folder, runId }: ChatPlace,
    prepare?: () => Promise<void>,
  ): Promise<Chat> {
    try {
      await prepare?.();
      return this.keep(await this.deps.start(folder, runId), lock);
    } catch (error) {
      lock.release();
      throw error;
    }
  }

  private keep(chat: Chat, lock: ChatLock): Chat {
    const leave = (cause: ReadOnlyReason['cause']) => (): void => {
      if (this.locks.has(chat)) this.deps.onLost(chat, cause);
    };
    lock.onWanted(leave('moved'));
    chat.onDidLoseLog(leave('changed'));
    this.locks.set(chat, lock);
    return chat;
  }

  private releaseAfter(chat: Chat, closed: Promise<void>): Promise<void> {
    const lock = this.locks.get(chat);
    this.locks.delete(chat);
    if (!lock) return closed;
    this.releasing.add(lock);
    return closed.finally(() => {
      this.releasing.delete(lock);
      lock.release();
    });
  }
}
