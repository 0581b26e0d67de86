/** What the input box shows. A message that was sent stays at its start until the host says that it is stored. */
export interface BoxText {
  text: string;
  /** Oldest first. Joined, they are the start of `text`. */
  sending: { id: number; text: string }[];
}

export const EMPTY_BOX: BoxText = { text: '', sending: [] };

/** The part that the next Enter sends, so that no message is sent twice. */
export function unsentIn(box: BoxText): string {
  return box.text.slice(sentIn(box).length);
}

export function afterTyping(box: BoxText, text: string): BoxText {
  return { text, sending: text.startsWith(sentIn(box)) ? box.sending : [] };
}

/** With a `length`, what was typed after that much stays unsent. */
export function afterSending(box: BoxText, id: number, length?: number): BoxText {
  return { ...box, sending: [...box.sending, { id, text: unsentIn(box).slice(0, length) }] };
}

export function withoutSent(box: BoxText, id: number | undefined): BoxText {
  const rest = { ...box, sending: box.sending.filter((message) => message.id !== id) };
  return { ...rest, text: sentIn(rest) + unsentIn(box) };
}

/** `id` is the message's send id, if this page sent the message. */
export function afterGivingBack(box: BoxText, text: string, id: number | undefined): BoxText {
  const rest = withoutSent(box, id);
  return { ...rest, text: sentIn(rest) + [text, unsentIn(rest)].filter(Boolean).join('\n\n') };
}

export function sentIn({ sending }: BoxText): string {
  return sending.map(({ text }) => text).join('');
}
