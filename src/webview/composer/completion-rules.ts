// Which word is being completed, and which option a key takes.
import type { Completion } from '../../protocol/page/messages.js';

/** An `@` inside a word is an address or a version, though Chinese sets no space before one. */
const BEING_TYPED = /^\/[^\s/]*$|(?<![\w\p{Script=Latin}@./-])@\S*$/u;

/** The `@` or `/` word that ends at the caret. */
export function wordBefore(text: string, caret: number): string | undefined {
  return BEING_TYPED.exec(text.slice(0, caret))?.[0];
}

/**
 * The index of the option that Enter takes, or -1. "@tom" may be a person and "@Component" a decorator, so the option
 * must have a name, or a part of one, that starts with the word, in the same case if the word has a capital.
 */
export function preselected(options: Completion[], word: string): number {
  const exact = options.findIndex(({ insert }) => insert === word);
  if (exact >= 0) return exact;
  const query = word.slice(1);
  return options.findIndex(({ insert }) => {
    const name = query === query.toLowerCase() ? insert.toLowerCase() : insert;
    return ['@', '/', '.', '_', '-', ' '].some((before) => name.includes(before + query));
  });
}

/**
 * Whether the word stands for this option as it is, so that Enter sends. `paths` are the options without the symbols,
 * which only a pick attaches. A mention with no other words is the start of a message.
 */
export function isTypedInFull({ insert }: Completion, word: string, paths: Completion[], text: string): boolean {
  if (word.startsWith('/')) return insert === text;
  if (text.replace(/@\S*/g, '').trim() === '') return false;
  if (insert === word) return paths.some((path) => path.insert === word);
  const namesakes = paths.filter((path) => path.insert.endsWith(`/${word.slice(1)}`));
  return /\.\w+$|\/$/.test(word) && namesakes.length === 1 && namesakes[0]?.insert === insert;
}
