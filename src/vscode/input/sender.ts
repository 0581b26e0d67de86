import { Mutex } from 'async-mutex';
import * as vscode from 'vscode';
import type { Attachment } from '../../protocol/events/attachments.js';
import type { PageMessage } from '../../protocol/page/requests.js';
import type { ModePick, SessionKey } from '../../protocol/page/status.js';
import { agentCommandIn, startAgents } from '../agents/start-agents.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import { splitModeCommand } from '../chat/mode-choice.js';
import { askForGoal, GOAL_COMMAND } from '../goal/goals.js';
import { ensureNotBlocked } from '../page/blockers.js';
import { asTyped } from './as-typed.js';
import type { InputBox } from './input-box.js';
import type { AssignChat } from './outbox.js';
import type { SlashCommands } from './slash-commands.js';

type Sent = Pick<PageMessage & { type: 'send' }, 'text' | 'whileRunning' | 'focus'>;
/** A message has been passed on, and the next may follow. The promise tells whether the log gets it. */
type Delivery = { isLogged: Promise<boolean> } | undefined;

/** Routes a message from the input box. A message that is not logged returns to the box. */
export class Sender {
  /** Keeps messages in order, so that each chip goes with only one message. */
  private readonly lock = new Mutex();

  constructor(
    private readonly chats: Chats,
    private readonly input: InputBox,
    private readonly slash: SlashCommands,
  ) {}

  async send({ session, sendId, ...sent }: PageMessage & { type: 'send' }): Promise<void> {
    if (sendId !== undefined) this.input.remember('');
    const { command, words } = this.slash.commandIn(sent.text.trim()) ?? {};
    const { pick, text } = splitModeCommand(sent.text.trim());
    if (command ?? (pick && text === '')) this.input.release(sendId);
    // The command would also focus the chat again, and keys that are pressed in that moment go nowhere.
    if (command === 'tiller.newChat') return this.input.carryingText(() => this.chats.switchTo());
    if (command) return vscode.commands.executeCommand(command, words || undefined);
    if (pick && text === '') return this.pickMode(pick);

    await this.input.outbox.sendFromBox({ chat: session, text: sent.text, sendId }, async (assignChat) => {
      const delivery = await this.lock.runExclusive(() => this.deliverWithChips(session, sent, assignChat));
      return delivery?.isLogged ?? false;
    });
  }

  /** Rewinds to before a message. Sends `text` instead of the message, or else returns it to the input box. */
  async rewind(chat: Chat, seq: number, text?: string): Promise<void> {
    const item = chat.state.transcript.pages.flat().find((candidate) => 'seq' in candidate && candidate.seq === seq);
    const attachments = chat.attachedTo(seq);
    if (item?.kind !== 'message') return chat.rewind(seq);
    const words = asTyped({ as: item.as, text: text ?? item.text });
    if (text !== undefined) return this.sendAgain(chat, words, attachments, () => chat.rewind(seq));
    await chat.rewind(seq);
    this.input.giveBack(words, chat.session.runId);
    this.keepAsChips(chat, attachments);
  }

  /** Sends a message whose attachments have been read already. */
  async sendAgain(chat: Chat, text: string, attachments: Attachment[], before?: () => Promise<void>): Promise<void> {
    const isLogged = await this.input.outbox.send(chat, text, async () => {
      if (!ensureNotBlocked()) return false;
      await before?.();
      return (await this.deliver(chat, { text, whileRunning: 'steer' }, attachments))?.isLogged ?? false;
    });
    if (!isLogged) this.keepAsChips(chat, attachments);
  }

  private async deliverWithChips(session: SessionKey, sent: Sent, assignChat: AssignChat): Promise<Delivery> {
    const chat = ensureNotBlocked() ? await this.chatFor(session) : undefined;
    if (!chat) return undefined;
    const chips = this.input.chips.forMessage(sent.text, chat);
    assignChat(chat, chips);
    return this.deliver(chat, sent, await this.input.chips.read(chips, chat));
  }

  /** A new chat works in the folder of what is attached. */
  private async chatFor(session: SessionKey): Promise<Chat | undefined> {
    if (session !== null) return this.chats.findToWrite(session);
    const first = this.input.chips.list.find(({ uri }) => uri !== undefined)?.uri;
    return this.chats.ensure(
      first === undefined ? undefined : vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(first))?.uri,
    );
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
    const forAgents = agentCommandIn(text);
    if (forAgents) {
      const since = chat.state.lastSeq;
      if (!(await startAgents(chat, forAgents, attachments))) return undefined;
      const isWatch = forAgents.name === 'watch';
      return { isLogged: isWatch ? Promise.resolve(true) : chat.session.whenLogged(['task'], { since, attachments }) };
    }
    if (!GOAL_COMMAND.test(text)) {
      const options = { whileRunning, focus, mode: pick === 'auto' ? undefined : pick, attachments };
      return { isLogged: chat.send(await this.slash.expand(text), options) };
    }
    const goal = await askForGoal(chat, text.replace(GOAL_COMMAND, ''), attachments.length > 0);
    if (!goal) return undefined;
    void chat.start({ type: 'goal', text: goal.text, ...goal.options, attachments });
    // A goal for which no check is agreed on never starts.
    return { isLogged: chat.session.whenLogged(['goal-start'], { attachments }) };
  }

  private keepAsChips({ session: { runId } }: Chat, attachments: Attachment[]): void {
    for (const attachment of attachments) this.input.chips.keep(attachment, { chat: runId });
  }
}
