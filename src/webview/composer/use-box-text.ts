import { useRef, useState } from 'preact/hooks';
import { post, useHostMessages } from '../host.js';
import { afterGivingBack, afterSending, afterTyping, EMPTY_BOX, sentIn, unsentIn, withoutSent } from './box-text.js';
import type { BoxText } from './box-text.js';

interface Box {
  text: string;
  canSend: boolean;
  /** The end of `text` that has not been sent, as it is at this moment. */
  unsent: () => string;
  type(text: string): void;
  /** Replaces the unsent text, and returns the whole. */
  typeUnsent(text: string): string;
  /** Sends the first `length` characters of the unsent text. False if there is nothing to send. */
  send(whileRunning: 'steer' | 'follow-up', focus: string | undefined, length: number): boolean;
}

let sends = 0;

/** The input box's text, kept in step with the host. */
export function useBoxText(): Box {
  // A second Enter can come before the next render, and must see the first.
  const box = useRef(EMPTY_BOX);
  const [, redraw] = useState({});
  const set = (next: BoxText): void => {
    box.current = next;
    redraw({});
  };
  useHostMessages((message) => {
    if (message.type === 'stored') set(withoutSent(box.current, message.sendId));
    if (message.type === 'give-back') set(afterGivingBack(box.current, message.text, message.sendId));
    if (message.type === 'input') set({ text: message.text, sending: [] });
  });
  const type = (text: string): void => {
    set(afterTyping(box.current, text));
    post({ type: 'typed', text: unsentIn(box.current) });
  };
  return {
    text: box.current.text,
    canSend: unsentIn(box.current).trim() !== '',
    unsent: () => unsentIn(box.current),
    type,
    typeUnsent(text) {
      type(sentIn(box.current) + text);
      return box.current.text;
    },
    send(whileRunning, focus, length) {
      const text = unsentIn(box.current).slice(0, length);
      if (text.trim() === '') return false;
      set(afterSending(box.current, ++sends, length));
      post({ type: 'send', sendId: sends, text, whileRunning, focus });
      if (unsentIn(box.current) !== '') post({ type: 'typed', text: unsentIn(box.current) });
      return true;
    },
  };
}
