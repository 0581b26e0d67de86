import * as vscode from 'vscode';
import type { PageMessage } from '../../protocol/page/requests.js';
import { ANSWER_EVENTS } from '../../session/logged-messages.js';
import type { AgentHandler } from '../agents/agent-handler.js';
import { askInFolder } from '../chat/ask-in-folder.js';
import { closeChat, forkChat } from '../chat/chat-commands.js';
import type { Chats } from '../chat/chats.js';
import type { Chat } from '../chat/chat.js';
import type { AttachmentView } from '../input/attachment-view.js';
import type { InputBox } from '../input/input-box.js';
import type { Mentions } from '../input/mentions.js';
import type { QueuedEdits } from '../input/queued-edits.js';
import type { Sender } from '../input/sender.js';
import type { ModelPicker } from '../model/model-picker.js';
import { decide } from '../review/decide.js';
import type { Review } from '../review/review.js';
import { reviewTrust } from '../security/permissions.js';
import { perform } from './actions.js';
import type { Lookup } from './lookup.js';

interface Dependencies {
  chats: Chats;
  input: InputBox;
  review: Review;
  sender: Sender;
  edits: QueuedEdits;
  lookup: Lookup;
  mentions: Mentions;
  attachments: AttachmentView;
  models: ModelPicker;
  agents: AgentHandler;
}

/** Does what the user asks for in the chat. */
export class PageHandler {
  constructor(private readonly deps: Dependencies) {}

  async handle(message: PageMessage): Promise<void> {
    const { chats, input, sender, mentions, attachments, models } = this.deps;
    switch (message.type) {
      case 'typed':
        return input.remember(message.text);
      case 'send':
        return sender.send(message);
      case 'edit-queued':
        return this.deps.edits.take(message, chats.open.get(message.session ?? ''));
      case 'pick-mode':
        return chats.modes.pick(message.pick);
      case 'act':
        return perform(message.action);
      case 'mention':
        return mentions.take(message.mention);
      case 'drop':
        return input.chips.addDropped(message.uris);
      case 'paste':
        return input.chips.addPasted(message.name, Buffer.from(message.base64, 'base64'));
      case 'remove-chip':
        return input.removeChip(message.id);
      case 'show-chip':
        return attachments.showChip(input, message.id);
      case 'copy':
        return vscode.env.clipboard.writeText(message.text);
      case 'take-offer':
        return models.takeOffer(message.offer);
      case 'show-chat':
        return this.showChat(message.chat ?? undefined);
      case 'close-chat':
        return closeChat(chats, message.chat ?? undefined);
      case 'take-over':
        return message.session === null ? undefined : chats.takeOver(message.session);
      default: {
        // A click acts on the chat that it was made in, whichever is in front by now.
        const chat = message.session === null ? undefined : await chats.find(message.session);
        if (chat) return this.handleIn(chat, message);
        const words = wordsIn(message);
        if (words) input.giveBack(words, message.session);
      }
    }
  }

  private async handleIn(chat: Chat, message: PageMessage): Promise<void> {
    const { chats, input, review, sender, lookup, attachments } = this.deps;
    switch (message.type) {
      case 'answer': {
        const words = wordsIn(message);
        if (words) await input.outbox.send(chat, words, () => answerInWords(chat, message.id, words));
        else if (!message.acceptFirst || (await decide(chat, 'draft', 'accept', message.acceptFirst)))
          chat.session.dispatch({ type: 'answer', id: message.id, answer: message.answer });
        return;
      }
      case 'edit-plan':
        return chat.planEdits.set(message.id, message.edit);
      case 'open':
        return review.open(chat, message);
      case 'show-file': {
        const path = await lookup.locate(chat, message.path);
        if (path !== undefined) return review.openPlace(chat, path, message.line);
        return void vscode.window.showInformationMessage(vscode.l10n.t('That file is not there any more.'));
      }
      case 'show-finding':
        return review.openFinding(chat, chat.verdicts.findings[message.index]);
      case 'show-attached':
        return attachments.show(chat.attachedTo(message.seq)[message.index]);
      case 'show-image': {
        const image = chat.imagesOf(message.callId)[message.index];
        return attachments.show(image && { kind: 'image', label: image.mediaType.replace('/', '.'), ...image });
      }
      case 'decide':
        await decide(chat, message.layer, message.choice, message.hunks);
        return;
      case 'withdraw-queued':
        return this.deps.edits.withdraw(message.id, chat);
      case 'rewind':
        return sender.rewind(chat, message.seq, message.text, message.removed);
      case 'fork': {
        const fork = await forkChat(chats, chat.place);
        return fork && sender.rewind(fork, message.seq);
      }
      case 'ask-in-folder':
        return askInFolder(chats, sender, chat, message.path);
      case 'stop-process':
        return chat.session.dispatch({ type: 'stop-process', id: message.id });
      case 'install':
        return chat.settleInstall(message.command, message.runs);
      case 'review-trust':
        return reviewTrust(chat, message.name);
      case 'steer-agent':
      case 'stop-agent':
      case 'watch-again':
      case 'show-work':
      case 'take-work':
      case 'dismiss-work':
      case 'answer-suggestion':
      case 'start-proposal':
      case 'rate':
      case 'answer-lesson':
      case 'remove-lesson':
        return this.deps.agents.handle(chat, message);
      default:
        return;
    }
  }

  private async showChat(runId: string | undefined): Promise<void> {
    const { chats } = this.deps;
    if (runId === undefined || chats.open.has(runId)) return chats.show(runId);
    const readOnly = chats.readOnlyChats.get(runId);
    await chats.switchTo(readOnly?.place ?? (await chats.stored()).find((stored) => stored.runId === runId), {
      keepsOpen: readOnly !== undefined,
    });
  }
}

/** What the user typed into a card or an earlier message, which the page no longer shows. */
function wordsIn(message: PageMessage): string | undefined {
  if (message.type === 'answer')
    return typeof message.answer === 'object' && 'text' in message.answer ? message.answer.text : undefined;
  return message.type === 'rewind' || message.type === 'steer-agent' ? message.text : undefined;
}

/** Resolves to whether the log has the answer. */
async function answerInWords({ session }: Chat, id: string, text: string): Promise<boolean> {
  return session.dispatch({ type: 'answer', id, answer: { text } }) && session.whenLogged(ANSWER_EVENTS);
}
