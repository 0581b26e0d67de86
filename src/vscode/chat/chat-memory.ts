import * as vscode from 'vscode';
import type { SessionKey } from '../../webview/protocol.js';

const SLOTS = ['input', 'chips', 'mode', 'plan'] as const;
type Slot = (typeof SLOTS)[number];

/** What the user has typed or picked in each chat and not yet sent. It outlives the window. */
export class ChatMemory {
  /** The chat in front. */
  showing: SessionKey = null;
  /** What was typed in the window that opened this folder, or was on its way when the last window closed. */
  readonly carried: string[];
  private readonly store: vscode.Memento;

  constructor({ globalState, workspaceState }: vscode.ExtensionContext) {
    // Opening a folder starts a new window, so what was typed without one is kept where that window finds it.
    const hasFolder = Boolean(vscode.workspace.workspaceFolders?.length);
    this.store = hasFolder ? workspaceState : globalState;
    const texts = [hasFolder ? globalState.get<string>('input') : undefined, this.store.get<string>('sending')];
    this.carried = texts.flatMap((text) => text || []);
    if (texts[0]) void globalState.update('input', undefined);
    if (texts[1]) this.sending = undefined;
  }

  /** A message that has left the input box, and is in no log yet. */
  set sending(text: string | undefined) {
    void this.store.update('sending', text);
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
