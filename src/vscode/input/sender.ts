import { Mutex } from 'async-mutex';
import { Refusal } from '../../base/errors.js';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { PageMessage } from '../../protocol/page/requests.js';
import type { ModePick, SessionKey } from '../../protocol/page/status.js';
import { agentCommandIn, startAgents } from '../agents/start-agents.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { splitModeCommand } from '../chat/mode-choice.js';
import { askForGoal, ensureIdle, GOAL_COMMAND } from '../goal/goals.js';
import { ensureNotBlocked } from '../page/blockers.js';
import { reportError } from '../report-error.js';
import { asTyped } from './as-typed.js';
import { initTask, isBuiltInPrompt, reviewTask } from './built-in-prompts.js';
import type { ChipFinder } from './chip-finder.js';
import type { Chip } from './chip.js';
import { messageAt } from './earlier-message.js';
import type { Implied } from './implied-chips.js';
import type { InputBox } from './input-box.js';
import type { AssignChat } from './outbox.js';
import type { SlashCommands } from './slash-commands.js';

type Sent = Pick<PageMessage & { type: 'send' }, 'text' | 'whileRunning' | 'focus'>;
/** A message has been passed on, and the next may follow. The promise tells whether the log gets it. */
type Delivery = { isLogged: Promise<boolean> } | undefined;

/** The chips stay in the box for the next message. */
const TAKE_NO_CHIPS = ['compact', 'watch'];

/** Routes a message from the input box. A message that is not logged returns to the box. */
export class Sender {
  /** Keeps messages in order, so that each chip goes with only one message. */
  private readonly lock = new Mutex();

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly slash: SlashCommands,
    private readonly finder: ChipFinder,
  ) {}

  async send({ session, sendId, ...sent }: PageMessage & { type: 'send' }): Promise<void> {
    const { input } = this;
    const implied = input.implied.of(input.chat);
    // Just after /new or /fork, the page still names the chat that it is leaving.
    const owner = sendId === undefined ? session : input.owner();
    if (sendId !== undefined) input.remember('');
    const action = this.slash.actionOf(sent.text);
    const { pick, text } = splitModeCommand(sent.text.trim());
    if (action ?? (pick && text === '')) input.release(sendId);
    if (action) {
      await action();
      return;
    }
    if (pick && text === '') return this.pickMode(pick);

    await input.outbox.sendFromBox({ chat: session, text: sent.text, sendId }, async (assignChat) => {
      const delivery = await this.lock.runExclusive(async () =>
        this.deliverFromBox(await owner, sent, implied, assignChat),
      );
      return delivery?.isLogged ?? false;
    });
  }

  /** Rewinds to before a message. Sends `text` instead of the message, or else returns it to the input box. */
  async rewind(chat: Chat, seq: number, text?: string, removed?: string[]): Promise<void> {
    const earlier = messageAt(chat, seq);
    if (!earlier) return chat.rewind(seq);
    const words = asTyped({ as: earlier.as, text: text ?? earlier.text });
    if (text === undefined) {
      await chat.rewind(seq);
      this.input.giveBack(words, chat.session.runId);
      return this.input.chips.restore(earlier.attachments, chat.place);
    }
    let chips: Chip[] = [];
    const isLogged = await this.input.outbox.send(chat, words, async () => {
      ({ chips } = await this.finder.forEdit(earlier, text, chat, removed));
      if (!ensureNotBlocked()) return false;
      await chat.rewind(seq);
      // Read after the rewind, since that changes the draft.
      return this.deliverRead(chat, words, await this.input.chips.read(chips, chat));
    });
    if (!isLogged) for (const chip of chips) this.input.chips.put(chip, chat.session.runId);
  }

  /** Sends a message whose attachments have been read already. */
  async sendAgain(chat: Chat, text: string, attachments: Attachment[]): Promise<void> {
    const deliver = async (): Promise<boolean> => ensureNotBlocked() && this.deliverRead(chat, text, attachments);
    if (!(await this.input.outbox.send(chat, text, deliver))) this.input.chips.restore(attachments, chat.place);
  }

  private async deliverRead(chat: Chat, text: string, attachments: Attachment[]): Promise<boolean> {
    return (await this.deliver(chat, { text, whileRunning: 'steer' }, attachments))?.isLogged ?? false;
  }

  private async deliverFromBox(
    session: SessionKey,
    sent: Sent,
    implied: Implied,
    assignChat: AssignChat,
  ): Promise<Delivery> {
    const chat = ensureNotBlocked() ? await this.chatFor(session, sent.text, implied) : undefined;
    if (!chat) return undefined;
    const { runId } = chat.session;
    const { name = '' } = (await this.slash.builtInOf(sent.text)) ?? {};
    if (TAKE_NO_CHIPS.includes(name)) {
      assignChat(chat, []);
      return this.deliver(chat, sent, []);
    }
    const chips = await this.finder.forMessage(sent.text, chat, implied);
    assignChat(chat, chips);
    const fromEditor = implied.fromEditor.filter(({ id }) => !implied.dismissed.includes(id));
    this.input.implied.markSent(fromEditor, runId);
    const delivery = this.input.chips.read(chips, chat).then((attachments) => this.deliver(chat, sent, attachments));
    // The editor's chips return to the box with their message.
    void delivery
      .then((passed) => passed?.isLogged)
      .catch(() => false)
      .then((isLogged) => isLogged || this.input.implied.allow(fromEditor, runId));
    return delivery;
  }

  /** A new chat works in the folder of what is attached. */
  private async chatFor(session: SessionKey, text: string, implied: Implied): Promise<Chat | undefined> {
    if (session !== null) return this.chats.findToWrite(session);
    const chat = await this.chats.ensure(await this.finder.folderFor(text, implied));
    if (chat) this.input.implied.adopt(chat.session.runId);
    return chat;
  }

  private pickMode(pick: ModePick): void {
    this.chats.modes.pick(pick);
    this.chats.current?.abandonGoal();
  }

  /** A prompt file's text is never read as a command: a cloned project could else name the user's own check. */
  private async deliver(chat: Chat, sent: Sent, attachments: Attachment[]): Promise<Delivery> {
    const { whileRunning, focus } = sent;
    const { pick, text } = splitModeCommand(sent.text.trim());
    if (pick) this.pickMode(pick);
    const { name, words = '' } = (await this.slash.builtInOf(text)) ?? {};
    if (name === 'compact') return compact(chat, words);
    if (isBuiltInPrompt(name)) {
      if (!ensureIdle(chat)) return undefined;
      return startTask(chat, name === 'init' ? initTask(words) : reviewTask(words, attachments), attachments);
    }
    const forAgents = agentCommandIn(text);
    if (forAgents) {
      const since = chat.state.lastSeq;
      if (!(await startAgents(chat, forAgents, attachments))) return undefined;
      const isWatch = forAgents.name === 'watch';
      return { isLogged: isWatch ? Promise.resolve(true) : chat.session.whenLogged(['task'], { since, attachments }) };
    }
    if (!GOAL_COMMAND.test(text)) {
      const message = await this.slash.expand(text, attachments);
      const options = { whileRunning, focus, mode: pick === 'auto' ? undefined : pick };
      return { isLogged: chat.send(message.text, { ...options, attachments: message.attachments }) };
    }
    const hasMentions = attachments.some(({ mention }) => mention !== undefined);
    const goal = await askForGoal(chat, text.replace(GOAL_COMMAND, ''), hasMentions);
    if (!goal) return undefined;
    void chat.start({ type: 'goal', text: goal.text, ...goal.options, attachments });
    // A goal for which no check is agreed on never starts.
    return { isLogged: chat.session.whenLogged(['goal-start'], { attachments }) };
  }
}

/** A built-in prompt needs no plan, whatever the chat's mode. */
function startTask(chat: Chat, text: string, attachments: Attachment[]): Delivery {
  const since = chat.state.lastSeq;
  void chat.runTask(text, { mode: 'quick', attachments });
  return { isLogged: chat.session.whenLogged(['task'], { since, attachments }) };
}

function compact(chat: Chat, focus: string): Delivery {
  if (!ensureIdle(chat)) return undefined;
  chat.session.dispatch({ type: 'compact', focus: focus || undefined }).then(({ reason }) => {
    if (reason !== undefined) reportError(new Refusal(reason));
  }, reportError);
  return { isLogged: Promise.resolve(true) };
}
