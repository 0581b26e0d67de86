import { useEffect, useState } from 'preact/hooks';
import type { Completion } from '../../protocol/page/messages.js';
import { lookUp } from '../host.js';
import { isTypedInFull, preselected, wordBefore } from './completion-rules.js';

export interface CompletionState {
  /** The word that an option takes the place of. */
  word: string;
  /** They may still belong to an earlier word. */
  options: Completion[];
  /** An index into `options`, or -1 while no option is selected. */
  active: number;
  /** The option that a key takes. It is a promise if the word's options have not arrived. */
  optionFor(key: string): Completion | undefined | Promise<Completion | undefined>;
  move(step: number): void;
  dismiss(): void;
}

interface Found {
  word: string;
  /** The options without the symbols. */
  paths: Completion[];
  options: Completion[];
  active: number;
}

const NOTHING: Found = { word: '', paths: [], options: [], active: 0 };

/** What could complete the `@` or `/` word before the caret. Symbols come later than the rest, and so go last. */
export function useCompletion(text: string, caret: number): CompletionState | undefined {
  const word = wordBefore(text, caret);
  const [found, setFound] = useState(NOTHING);
  const [dismissed, setDismissed] = useState<string>();

  useEffect(() => {
    setDismissed(undefined);
    if (word === undefined) return setFound(NOTHING);
    const cancelled = new AbortController();
    void (async () => {
      const first = await find(word);
      if (cancelled.signal.aborted) return;
      setFound(first);
      const symbols = (word.startsWith('@') && (await lookUp('symbols', word.slice(1)))) || [];
      const options = [...first.paths, ...symbols];
      setFound((now) =>
        now.paths === first.paths
          ? { ...now, options, active: now.active < 0 ? preselected(options, word) : now.active }
          : now,
      );
    })();
    return () => cancelled.abort();
  }, [word]);

  const { options, active } = found;
  const isStale = found.word !== word;
  if (word === undefined || dismissed === word || (options.length === 0 && !isStale)) return undefined;
  return {
    word,
    options,
    active,
    optionFor: (key) => (isStale ? find(word).then((fresh) => optionIn(fresh, key, text)) : optionIn(found, key, text)),
    move: (step) =>
      setFound({ ...found, active: (Math.max(active + step, -1) + options.length) % options.length || 0 }),
    dismiss: () => setDismissed(word),
  };
}

async function find(word: string): Promise<Found> {
  const paths = (await lookUp(word.startsWith('@') ? 'mentions' : 'commands', word.slice(1))) ?? [];
  return { word, paths, options: paths, active: preselected(paths, word) };
}

function optionIn({ word, paths, options, active }: Found, key: string, text: string): Completion | undefined {
  if (key === 'Tab') return options[Math.max(0, active)];
  const option = options[active];
  return option && isTypedInFull(option, word, paths, text) ? undefined : option;
}
