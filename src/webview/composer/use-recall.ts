import { useRef } from 'preact/hooks';
import { lookUp, useHostMessages } from '../host.js';

interface Recall {
  /** Handles an arrow key in the box. Returns whether the key was used. */
  step(key: string, box: HTMLTextAreaElement): boolean;
  /** Called after a send. Restores the text that was being typed before the recall. */
  end(): void;
}

/** Recalls sent messages, like a shell's history. The text being typed is kept as the newest entry. */
export function useRecall(put: (text: string) => void): Recall {
  const history = useRef<{ texts: string[]; at: number; loaded: Promise<unknown> } | undefined>(undefined);
  useHostMessages(({ type }) => type === 'input' && (history.current = undefined));
  return {
    step(key, { value, selectionStart: start, selectionEnd: end }) {
      const { texts = [value], at = 0 } = history.current ?? {};
      const isAtEnd = at > 0 && end === value.length;
      if (start !== end || !(key === 'ArrowUp' ? start === 0 || (isAtEnd && texts[at] === value) : isAtEnd))
        return false;
      texts[at] = value;
      const mine = (history.current ??= { texts, at, loaded: lookUp('sent').then((sent = []) => texts.push(...sent)) });
      void mine.loaded.then(() => {
        if (history.current !== mine) return;
        mine.at = Math.max(0, Math.min(mine.at + (key === 'ArrowUp' ? 1 : -1), texts.length - 1));
        put(texts[mine.at] ?? value);
      });
      return true;
    },
    end() {
      const { texts: [typed] = [], at = 0 } = history.current ?? {};
      history.current = undefined;
      if (at > 0 && typed) put(typed);
    },
  };
}
