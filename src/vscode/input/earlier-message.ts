// A message that was sent or queued before, and what an edit leaves of its attachments.
import type { Attachment } from '../../protocol/events/attachments.js';
import type { QueuedMessage } from '../../protocol/events/events.js';
import type { MessageItem } from '../../protocol/transcript/items.js';
import type { Chat } from '../chat/chat.js';
import { mentionOf } from './chip.js';
import { hasMention } from './mention-syntax.js';

export interface EarlierMessage {
  text: string;
  attachments: Attachment[];
}

/** A message of the transcript, by its number in the log. */
export function messageAt(chat: Chat, seq: number): (EarlierMessage & Pick<MessageItem, 'as'>) | undefined {
  const item = chat.state.transcript.pages.flat().find((candidate) => 'seq' in candidate && candidate.seq === seq);
  return item?.kind === 'message' ? { as: item.as, text: item.text, attachments: chat.attachedTo(seq) } : undefined;
}

export function asEarlier({ message, attachments = [] }: QueuedMessage): EarlierMessage {
  return { text: message, attachments };
}

/** The attachments that a new text keeps, each with the id of its chip. An attachment goes when its mention does. */
export function keptIn(earlier: EarlierMessage, text: string): { id: string; attachment: Attachment }[] {
  return earlier.attachments.flatMap((attachment, at) => {
    const mention = mentionOf(attachment);
    return hasMention(text, mention) || !hasMention(earlier.text, mention) ? { id: String(at), attachment } : [];
  });
}

/**
 * What an unfinished edit has left: the attachments that stay, and the mentions in its text that are to attach nothing.
 * `removed` has the ids of the removed chips. The id of a chip that was typed during the edit is its mention.
 */
export function leftByEdit(
  earlier: EarlierMessage,
  text: string,
  removed: string[],
): { attachments: Attachment[]; removedMentions: string[] } {
  const kept = keptIn(earlier, text);
  const mentions = kept.flatMap(({ id, attachment }) => (removed.includes(id) ? mentionOf(attachment) : []));
  return {
    attachments: kept.flatMap(({ id, attachment }) => (removed.includes(id) ? [] : attachment)),
    removedMentions: [...mentions, ...removed].filter((mention) => hasMention(text, mention)),
  };
}
