import type { PageMessage } from '../../webview/protocol.js';
import { perform } from '../actions.js';
import { askForGoal } from '../goals.js';
import { requireClearWay } from '../obstacles.js';
import { decide } from '../review/deciding.js';
import type { Review } from '../review/review.js';
import type { Chat } from './chat.js';
import type { Chats } from './chats.js';
import type { InputBox } from './input-box.js';

const GOAL_COMMAND = /^\/goal(?:\s+|$)/;

/** Does what the user asks for in the chat. */
export class PageHandler {
  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly review: Review,
  ) {}

  async handle(message: PageMessage): Promise<void> {
    if (message.type === 'typed') return this.input.remember(message.text);
    if (message.type === 'send') return this.send(message);
    if (message.type === 'act') return perform(message.action);

    // A click on a chat that has been replaced since must not act on the new one.
    const chat = message.session === null ? undefined : await this.chats.find(message.session);
    if (!chat) return;
    switch (message.type) {
      case 'answer': {
        const isClear = !message.acceptFirst || (await decide(chat, 'draft', 'accept', message.acceptFirst));
        return isClear ? chat.answer(message.item, message.answer) : undefined;
      }
      case 'open':
        return this.review.open(chat, message);
      case 'decide':
        await decide(chat, message.layer, message.choice, message.hunks);
        return;
      case 'change-queued':
        return this.changeQueued(chat, message.id, message.text);
      case 'rewind':
        return this.rewind(chat, message.seq);
      case 'stop-process':
        return chat.session.stopProcess(message.id);
      case 'install':
        return chat.settleInstall(message.command, message.runs);
      default:
        return;
    }
  }

  /** An edit that comes too late goes to the input box, to be sent as a message of its own. */
  private async changeQueued({ session }: Chat, id: string, text: string | undefined): Promise<void> {
    if (text === undefined) await session.withdraw(id);
    else if (!(await session.editQueued(id, text))) this.input.giveBack(text);
  }

  /** The message that is taken out of the chat returns to the input box, to be sent again or changed. */
  private async rewind(chat: Chat, seq: number): Promise<void> {
    const item = chat.transcript.items.find((candidate) => 'seq' in candidate && candidate.seq === seq);
    await chat.rewind(seq);
    if (item?.kind === 'message') this.input.giveBack(item.as === 'goal' ? `/goal ${item.text}` : item.text);
  }

  /** Whatever keeps a message from being taken, it goes back to the input box. */
  private async send(message: PageMessage & { type: 'send' }): Promise<void> {
    this.input.remember('');
    let isTaken = false;
    try {
      isTaken = await this.take({ ...message, text: message.text.trim() });
    } finally {
      if (!isTaken) this.input.giveBack(message.text);
    }
  }

  private async take({ text, whileRunning, focus }: PageMessage & { type: 'send' }): Promise<boolean> {
    const chat = text !== '' && requireClearWay() && (await this.chats.ensure());
    if (!chat) return false;
    if (!GOAL_COMMAND.test(text)) {
      chat.say(text, whileRunning, focus);
      return true;
    }

    const goal = await askForGoal(chat, text.replace(GOAL_COMMAND, ''));
    if (goal) void chat.pursue(goal.text, goal.options);
    return goal !== undefined;
  }
}
