import * as vscode from 'vscode';
import type { QueuedMessage } from '../../protocol/events/events.js';
import type { ShownChips } from '../../protocol/page/chips.js';
import type { HostMessage } from '../../protocol/page/messages.js';
import type { SessionKey } from '../../protocol/page/status.js';
import type { ChatStorage } from '../chat/chat-storage.js';
import type { ChatPlace } from '../chat/chat.js';
import { Disposables } from '../disposables.js';
import { asShown, type Chip, type FoundChips } from './chip.js';
import { Chips } from './chips.js';
import { asEarlier, leftByEdit } from './earlier-message.js';
import { ImpliedChips } from './implied-chips.js';
import { Outbox } from './outbox.js';

/** The host's side of the input box. Each chat has a text and chips of its own. */
export class InputBox extends Disposables {
  readonly chips: Chips;
  readonly implied = new ImpliedChips();
  readonly outbox: Outbox;
  /** The name of the built-in command that the text starts with. */
  command: string | undefined;
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;
  private readonly edited = this.own(new vscode.EventEmitter<void>());
  /** The text or the added chips have changed. */
  readonly onDidEdit = this.edited.event;
  private readonly lostPage = this.own(new vscode.EventEmitter<void>());
  /** The page is gone, or another has taken its place. */
  readonly onDidLosePage = this.lostPage.event;
  /** Set while there is a page to take text. */
  private deliver: ((message: HostMessage) => void) | undefined;
  /** The change of chat that the text follows, while one is under way. */
  private carrying: Promise<unknown> | undefined;
  private lastShown = '';

  constructor(
    private readonly memory: ChatStorage,
    chipFolder: string,
  ) {
    super();
    this.chips = this.own(new Chips(memory, chipFolder));
    this.chips.onDidChange(() => this.edited.fire());
    this.onDidEdit(() => this.changed.fire());
    this.onDidChange(() => (this.lastShown = this.shown));
    this.outbox = new Outbox(memory, this);
  }

  get text(): string {
    return this.memory.get('input', '');
  }

  get chat(): SessionKey {
    return this.memory.showing;
  }

  /** All that goes with the next message. */
  get shownChips(): ShownChips {
    return asShown(this.allChips);
  }

  findChip(id: string): Chip | undefined {
    return this.allChips.chips.find((chip) => chip.id === id);
  }

  removeChip(id: string): void {
    const chip = this.findChip(id);
    if (chip) this.implied.remove(chip, this.chat);
    this.chips.remove(id);
  }

  /** Tells the page of a change in the implied chips or the command, if there is one. */
  showImplied(): void {
    if (this.shown !== this.lastShown) this.changed.fire();
  }

  showHelp(): void {
    this.deliver?.({ type: 'help' });
  }

  hasContent(chat: SessionKey): boolean {
    return this.memory.get('input', '', chat).trim() !== '' || this.chips.of(chat).length > 0;
  }

  /** A new page starts with an empty box, and gets the text of the previous page. */
  connect(deliver: ((message: HostMessage) => void) | undefined): void {
    this.deliver = deliver;
    if (this.text) deliver?.({ type: 'give-back', text: this.text });
    this.lostPage.fire();
  }

  show(chat: SessionKey): void {
    if (chat === this.memory.showing) return;
    const carried = this.carrying ? this.text : undefined;
    if (carried !== undefined) this.memory.set('input', '');
    this.memory.showing = chat;
    const own = this.text;
    if (carried === undefined) return this.deliver?.({ type: 'input', text: own });
    this.memory.set('input', carried);
    if (own) this.giveBack(own);
  }

  /** What the user types while `change` brings another chat to the front stays in the box, and belongs to that chat. */
  async carryingText(change: () => Promise<unknown>): Promise<void> {
    this.carrying = change();
    await this.carrying.finally(() => (this.carrying = undefined));
  }

  /** The chat that the text in the box belongs to, once a change of chat that it follows is over. */
  async owner(): Promise<SessionKey> {
    if (this.carrying) await this.carrying.catch(() => undefined);
    return this.chat;
  }

  remember(text: string): void {
    this.memory.set('input', text);
    this.implied.afterTyping(text, this.chat);
    this.edited.fire();
  }

  /** Lets a message that the page has sent leave its box. */
  release(sendId: number | undefined): void {
    if (sendId !== undefined) this.deliver?.({ type: 'stored', sendId });
  }

  /** Puts a message that was not taken in front of whatever the user has typed since. */
  giveBack(text: string, chat = this.memory.showing, sendId?: number): void {
    this.memory.set('input', [text, this.memory.get('input', '', chat)].filter(Boolean).join('\n\n'), chat);
    if (chat === this.memory.showing) this.deliver?.({ type: 'give-back', text, sendId });
    this.edited.fire();
  }

  /** For messages that a run has ended without. One that is being edited comes back later, with its new words. */
  takeBack(messages: QueuedMessage[], chat: ChatPlace): void {
    const texts = messages.flatMap(({ id, message }) => (this.outbox.find(id) ? [] : message));
    if (texts.length > 0) this.giveBack(texts.join('\n\n'), chat.runId);
    for (const queued of messages) {
      const { text = queued.message, removed = [] } = this.outbox.find(queued.id) ?? {};
      this.restoreChips(queued, text, removed, chat);
    }
  }

  /** Gives the box the chips that a queued message has with this text, and without the `removed` chips. */
  restoreChips(queued: QueuedMessage, text: string, removed: string[], chat: ChatPlace): void {
    const { attachments, removedMentions } = leftByEdit(asEarlier(queued), text, removed);
    this.implied.removeMentions(removedMentions, chat.runId);
    this.chips.restore(attachments, chat);
  }

  private get shown(): string {
    return JSON.stringify([this.shownChips, this.command]);
  }

  private get allChips(): FoundChips {
    return this.implied.with(this.chips.list, this.text, this.chat);
  }
}
