import { useEffect, useState } from 'preact/hooks';
import type { Completion } from '../../protocol/page/messages.js';
import { lookUp } from '../host.js';

export interface CompletionState {
  options: Completion[];
  /** An index into `options`, or -1 while no option is selected. */
  active: number;
  /** The part of the text that an option takes the place of. */
  start: number;
  end: number;
  /** Whether the options still belong to an earlier word. */
  isStale: boolean;
  move(step: number): void;
  dismiss(): void;
}

/** An `@` inside a word is an address or a version, though Chinese sets no space before one. */
const BEING_TYPED = /^\/[^\s/]*$|(?<![\w@./-])@\S*$/;

/** What could complete the `@` or `/` word before the caret. Symbols come later than the rest, and so go last. */
export function useCompletion(text: string, caret: number): CompletionState | undefined {
  const match = BEING_TYPED.exec(text.slice(0, caret));
  const word = match?.[0];
  const [found, setFound] = useState({ word: '', options: [] as Completion[], active: 0 });
  const [dismissed, setDismissed] = useState<string>();

  useEffect(() => {
    setDismissed(undefined);
    if (word === undefined) return setFound({ word: '', options: [], active: 0 });
    const cancelled = new AbortController();
    const isMention = word.startsWith('@');
    void (async () => {
      const options = (await lookUp(isMention ? 'mentions' : 'commands', word.slice(1))) ?? [];
      if (cancelled.signal.aborted) return;
      setFound({ word, options, active: preselected(options, word) });
      const symbols = (isMention && (await lookUp('symbols', word.slice(1)))) || [];
      const all = [...options, ...symbols];
      setFound((now) =>
        now.options === options
          ? { word, options: all, active: now.active < 0 ? preselected(all, word) : now.active }
          : now,
      );
    })();
    return () => cancelled.abort();
  }, [word]);

  const { options, active } = found;
  const isStale = found.word !== word;
  if (!match || dismissed === word || (options.length === 0 && !isStale)) return undefined;
  return {
    ...{ options, active, isStale, start: match.index, end: caret },
    move: (step) =>
      setFound({ ...found, active: (Math.max(active + step, -1) + options.length) % options.length || 0 }),
    dismiss: () => setDismissed(word),
  };
}

/** "@tom" may be a person, and Enter must not make a path of it that merely has those letters. */
function preselected(options: Completion[], word: string): number {
  return options.findIndex(({ insert }) => insert.toLowerCase().includes(word.slice(1).toLowerCase()));
}
