import * as vscode from 'vscode';
import type { HostMessage } from '../../protocol/page/messages.js';
import type { SessionKey } from '../../protocol/page/status.js';
import type { ChatStorage } from '../chat/chat-storage.js';
import { Disposables } from '../disposables.js';
import { Chips } from './chips.js';
import { Outbox } from './outbox.js';

/** The host's side of the input box. Each chat has a text and chips of its own. */
export class InputBox extends Disposables {
  readonly chips: Chips;
  readonly outbox: Outbox;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  /** Set while there is a page to take text. */
  private deliver: ((message: HostMessage) => void) | undefined;
  private isCarryingText = false;

  constructor(
    private readonly memory: ChatStorage,
    chipFolder: string,
  ) {
    super();
    this.chips = new Chips(memory, chipFolder, () => this.changed.fire());
    this.outbox = new Outbox(memory, this);
  }

  get text(): string {
    return this.memory.get('input', '');
  }

  hasContent(chat: SessionKey): boolean {
    return this.memory.get('input', '', chat).trim() !== '' || this.chips.of(chat).length > 0;
  }

  /** A new page starts with an empty box, and gets the text of the previous page. */
  connect(deliver: ((message: HostMessage) => void) | undefined): void {
    this.deliver = deliver;
    if (this.text) deliver?.({ type: 'give-back', text: this.text });
  }

  show(chat: SessionKey): void {
    if (chat === this.memory.showing) return;
    const carried = this.isCarryingText ? this.text : undefined;
    if (carried !== undefined) this.memory.set('input', '');
    this.memory.showing = chat;
    const own = this.text;
    if (carried === undefined) return this.deliver?.({ type: 'input', text: own });
    this.memory.set('input', carried);
    if (own) this.giveBack(own);
  }

  /** What the user types while `change` brings another chat to the front stays in the box, and belongs to that chat. */
  async carryingText(change: () => Promise<unknown>): Promise<void> {
    this.isCarryingText = true;
    await change().finally(() => (this.isCarryingText = false));
  }

  remember(text: string): void {
    this.memory.set('input', text);
    this.changed.fire();
  }

  /** Lets a message that the page has sent leave its box. */
  release(sendId: number | undefined): void {
    if (sendId !== undefined) this.deliver?.({ type: 'stored', sendId });
  }

  /** Puts a message that was not taken in front of whatever the user has typed since. */
  giveBack(text: string, chat = this.memory.showing, sendId?: number): void {
    this.memory.set('input', [text, this.memory.get('input', '', chat)].filter(Boolean).join('\n\n'), chat);
    if (chat === this.memory.showing) this.deliver?.({ type: 'give-back', text, sendId });
    this.changed.fire();
  }
}
