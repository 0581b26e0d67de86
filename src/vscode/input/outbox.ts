import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SessionKey } from '../../protocol/page/status.js';
import { holdsText } from '../../session/logged-messages.js';
import type { ChatStorage, Outgoing } from '../chat/chat-storage.js';
import type { Chat } from '../chat/chat.js';
import { reportError } from '../report-error.js';
import type { Chip } from './chip.js';
import type { Chips } from './chips.js';

/** How long the input box waits for the log. Logging can wait for a secret scan, or for a goal's check. */
const LOG_WAIT_MS = 250;

/** Moves a message to its chat, and takes these chips out of the input box to go with it. */
export type AssignChat = (chat: Chat, chips: Chip[]) => void;

/** What the outbox needs of the input box. */
interface Box {
  readonly chips: Chips;
  release(sendId: number | undefined): void;
  giveBack(text: string, chat: SessionKey, sendId?: number): void;
}

/** Keeps each message until it is logged. A message that is not logged returns to the input box. */
export class Outbox {
  constructor(
    private readonly memory: ChatStorage,
    private readonly input: Box,
  ) {}

  /** For words that were typed anywhere but in the input box. `deliver` tells whether the log has them. */
  send(chat: Chat, text: string, deliver: () => boolean | Promise<boolean>): Promise<boolean> {
    return this.sendFromBox({ chat: chat.session.runId, text }, deliver);
  }

  /** The page keeps the text in its box until `sendId` is released, once the text is logged or stored. */
  async sendFromBox(
    { chat, text, sendId }: Pick<Outgoing, 'chat' | 'text'> & { sendId?: number | undefined },
    deliver: (assignChat: AssignChat) => boolean | Promise<boolean>,
  ): Promise<boolean> {
    let message: Outgoing = { id: randomUUID(), at: new Date().toISOString(), chat, text, chips: [] };
    const isKept = Promise.all([this.put(message), sleep(LOG_WAIT_MS)]);
    // If the storage fails, the text stays in the box until the log has it.
    isKept.then(() => this.input.release(sendId)).catch(() => undefined);

    let isLogged = false;
    try {
      isLogged = await deliver(({ session: { runId } }, chips) => {
        message = { ...message, chat: runId, chips: this.input.chips.takeOut(chips, runId) };
        void this.put(message);
      });
    } catch (error) {
      reportError(error);
    }
    if (isLogged) this.input.release(sendId);
    // The empty chat may have become a session meanwhile.
    this.settle({ ...message, chat: message.chat ?? this.memory.showing }, isLogged, sendId);
    return isLogged;
  }

  /** Keeps the latest text of a queued message that is being edited. A reload puts it into the input box. */
  keep(id: string, chat: SessionKey, text: string, removed: string[]): void {
    void this.put({ id, at: new Date().toISOString(), chat, text, chips: [], removed });
  }

  find(id: string): Outgoing | undefined {
    return this.memory.outbox.find((message) => message.id === id);
  }

  drop(id: string): void {
    void this.memory.setOutbox(this.memory.outbox.filter((message) => message.id !== id));
  }

  /** After a reload, settles the messages that were still being sent when the previous window closed. */
  recover(chats: Chat[]): void {
    for (const message of this.memory.outbox.toReversed()) {
      const own = chats.find(({ session }) => session.runId === message.chat);
      const isLogged = chats.some(({ session }) => holdsText(session.events(), message.text, message.at));
      this.settle(own ? message : { ...message, chat: this.memory.showing }, isLogged);
    }
  }

  private put(message: Outgoing): Thenable<void> {
    const all = this.memory.outbox.map((other) => (other.id === message.id ? message : other));
    return this.memory.setOutbox(all.includes(message) ? all : [...all, message]);
  }

  private settle({ id, chat, text, chips }: Outgoing, isLogged: boolean, sendId?: number): void {
    if (isLogged) this.input.chips.discard(chips);
    else {
      this.input.giveBack(text, chat, sendId);
      this.input.chips.putBack(chips, chat);
    }
    this.drop(id);
  }
}
