import { useRef, useState } from 'preact/hooks';
import { post, useHostMessages } from '../host.js';
import { afterGivingBack, afterSending, afterTyping, EMPTY_BOX, unsentIn, withoutSent } from './box-text.js';
import type { BoxText } from './box-text.js';

interface Box {
  text: string;
  canSend: boolean;
  type(text: string): void;
  /** False if there is nothing to send. */
  send(whileRunning: 'steer' | 'follow-up', focus: string | undefined): boolean;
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
  return {
    text: box.current.text,
    canSend: unsentIn(box.current).trim() !== '',
    type(text) {
      set(afterTyping(box.current, text));
      post({ type: 'typed', text: unsentIn(box.current) });
    },
    send(whileRunning, focus) {
      const text = unsentIn(box.current);
      if (text.trim() === '') return false;
      set(afterSending(box.current, ++sends));
      post({ type: 'send', sendId: sends, text, whileRunning, focus });
      return true;
    },
  };
}
