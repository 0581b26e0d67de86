// Finds the words after an `@` in a message.

export interface TypedMention {
  /** The word without the punctuation of its sentence. It starts with the `@`. */
  word: string;
  /** What the user may mean, the longest first, since a name can itself end in punctuation. */
  spellings: string[];
}

export interface TypedPlace {
  path: string;
  lines?: { first: number; last: number };
}

/** An `@` inside a word is an address or a version, though Chinese sets no space before one. */
const MENTION = /(?<![\w\p{Script=Latin}@./-])@(?!@)(?:[^\s@,;，。、；：！？（）“”]|(?<!\p{Script=Han})@){1,300}/gu;
const CODE = /```[^]*?(?:```|$)|`[^`\n]*`/g;
const ENDING = /(?:['’]s)?[.:!?)\]}>"'’*]*$/;
const CHINESE_AFTER_NAME = /(?<=\w)\p{Script=Han}[^/]*$|(?<=\/)\p{Script=Han}[^/.]*$/u;
const PLACE = /^@(.+?)(?:(?::|#L?)(\d+)(?:-L?(\d+)|:\d+)?)?$/;

/** Each mention once. Code in backticks has none, and `known` mentions are left out, even ones with spaces. */
export function mentionsIn(text: string, known: readonly string[] = []): TypedMention[] {
  const mentions = new Map<string, TypedMention>();
  for (const { mention, at } of occurrencesIn(text))
    if (!known.some((word) => isAt(word, mention, text, at))) mentions.set(mention.word, mention);
  return [...mentions.values()];
}

export function hasMention(text: string, word: string): boolean {
  return occurrencesIn(text).some(({ mention, at }) => isAt(word, mention, text, at));
}

/** Reads `@a.js`, `@a.js:3`, `@a.js:3-9`, a compiler's `@a.js:3:14` and a link's `@a.js#L3-L9`. */
export function placeIn(word: string): TypedPlace {
  const [, path = '', from, to = from] = PLACE.exec(word) ?? [];
  if (from === undefined) return { path };
  const numbers = [Number(from), Number(to)];
  return { path, lines: { first: Math.min(...numbers), last: Math.max(...numbers) } };
}

function occurrencesIn(text: string): { mention: TypedMention; at: number }[] {
  const prose = text.replace(CODE, (code) => ' '.repeat(code.length));
  return [...prose.matchAll(MENTION)].flatMap(({ 0: whole, index: at }) => {
    const trimmed = whole.replace(ENDING, '');
    const name = trimmed.replace(CHINESE_AFTER_NAME, '');
    // A decorator's arguments are no part of its name.
    const word = name.replace(/(?<=^@[\w.]+)\(.*/, '');
    const spellings = [...new Set([whole, trimmed, name])];
    return /[\p{L}\d]/u.test(word) ? { mention: { word, spellings }, at } : [];
  });
}

function isAt(word: string, { spellings: [whole = '', ...shorter] }: TypedMention, text: string, at: number): boolean {
  return shorter.includes(word) || (word.length >= whole.length && text.startsWith(word, at));
}
