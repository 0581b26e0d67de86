import type { MessageItem } from '../../protocol/transcript/items.js';

/** What the user would type to send this message again. */
export function asTyped({ as, text }: Pick<MessageItem, 'as' | 'text'>): string {
  return as === 'task' || as === 'steer' || as === 'follow-up' ? text : `/${as} ${text}`;
}
