import * as vscode from 'vscode';
import type { SessionKey } from '../../protocol/page/status.js';
import type { Chip } from '../input/chip.js';

const SLOTS = ['input', 'chips', 'mode', 'plan'] as const;
type Slot = (typeof SLOTS)[number];

/** A message that has been sent, and is in no log yet. */
export interface Outgoing {
  id: string;
  at: string;
  chat: SessionKey;
  text: string;
  chips: Chip[];
  /** For the edit of a queued message, the ids of the chips that the user has removed. */
  removed?: string[];
}

/** The unsent text and choices of each chat. They survive a reload of the window. */
export class ChatStorage {
  /** The chat in front. */
  showing: SessionKey = null;
  /** What was typed in the window that opened this folder. */
  readonly carriedText: string | undefined;
  private readonly store: vscode.Memento;

  constructor({ globalState, workspaceState }: vscode.ExtensionContext) {
    // Opening a folder starts a new window, so what was typed without one is kept where that window finds it.
    const hasFolder = Boolean(vscode.workspace.workspaceFolders?.length);
    this.store = hasFolder ? workspaceState : globalState;
    this.carriedText = hasFolder ? globalState.get<string>('input') : undefined;
    if (this.carriedText) void globalState.update('input', undefined);
  }

  /**
   * Two windows on one folder store their state in one place, each writing all of it. Writing it when this window gets
   * the focus lets a reload find this window's chats and text, and not the other's.
   */
  claim(): void {
    void this.store.update('claimedAt', Date.now());
  }

  get outbox(): Outgoing[] {
    return this.store.get('outbox', []);
  }

  /** Resolves once the editor has stored the messages. */
  setOutbox(messages: Outgoing[]): Thenable<void> {
    return this.store.update('outbox', messages.length > 0 ? messages : undefined);
  }

  get<T>(slot: Slot, otherwise: T, chat = this.showing): T {
    return this.store.get(keyOf(slot, chat), otherwise);
  }

  set(slot: Slot, value: unknown, chat = this.showing): void {
    void this.store.update(keyOf(slot, chat), value === '' ? undefined : value);
  }

  /** The empty chat has become a session. */
  adopt(runId: string): void {
    for (const slot of SLOTS) this.set(slot, this.get(slot, undefined, null), runId);
    this.forget(null);
    this.showing = runId;
  }

  forget(chat: SessionKey): void {
    for (const slot of SLOTS) this.set(slot, undefined, chat);
  }
}

function keyOf(slot: Slot, chat: SessionKey): string {
  return chat === null ? slot : `${slot} ${chat}`;
}
