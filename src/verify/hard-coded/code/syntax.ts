// Small questions about lists of tokens: where an expression ends, what it is split by, what a name is given.
import type { Token } from './tokens.js';

/** Bounds on the work for one expression and one block, in tokens of one level. */
const MAX_EXPRESSION = 200;
const MAX_BLOCK = 3000;
const CONTINUES = /^(?:\.|\?\.?|\?\?|:|&&|\|\||\+|\||===?)$/;
const MAY_END_LINE = /^(?:\+\+|--|[>!*:])$/;

/** Whether the token is one of these words, symbols or brackets. A string that reads the same is not. */
export function is(token: Token | undefined, ...texts: string[]): boolean {
  return token !== undefined && token.kind !== 'string' && texts.includes(token.text);
}

/** The token's text if it is a word, else nothing. */
export function wordOf(token: Token | undefined): string {
  return token?.kind === 'word' ? token.text : '';
}

/** Every token, with those inside brackets. */
export function flatten(tokens: Token[], all: Token[] = []): Token[] {
  for (const token of tokens) {
    all.push(token);
    flatten(token.inner, all);
  }
  return all;
}

export function wordsIn(tokens: Token[]): string[] {
  return flatten(tokens).map(wordOf).filter(Boolean);
}

/** Visits tokens in the order of the source. `visit` returns 'skip' to stay out of a group. */
export function walk(tokens: Token[], visit: (token: Token, siblings: Token[], index: number) => unknown): void {
  tokens.forEach((token, index) => {
    if (visit(token, tokens, index) !== 'skip') walk(token.inner, visit);
  });
}

/** The parts between separators, without empty ones. */
export function split(tokens: Token[], ...separators: string[]): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (is(token, ...separators)) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts.filter((part) => part.length > 0);
}

function beginsStatement(tokens: Token[], index: number): boolean {
  const token = tokens[index];
  const previous = tokens[index - 1];
  if (!token?.startsLine || (token.kind === 'symbol' && CONTINUES.test(token.text))) return false;
  return previous?.kind !== 'symbol' || MAY_END_LINE.test(previous.text);
}

/** From `start` to the end of its statement, or to one of `stops`. */
export function expressionFrom(tokens: Token[], start: number, ...stops: string[]): Token[] {
  let end = start;
  while (end < tokens.length && end - start < MAX_EXPRESSION && !is(tokens[end], ';', ...stops)) {
    if (end > start && beginsStatement(tokens, end)) break;
    end++;
  }
  return tokens.slice(start, end);
}

/** What comes before `end` in its statement, back to one of `stops`. */
export function expressionBefore(tokens: Token[], end: number, ...stops: string[]): Token[] {
  let start = end;
  while (start > 0 && end - start < MAX_EXPRESSION && !is(tokens[start - 1], ';', ...stops)) {
    if (beginsStatement(tokens, --start)) break;
  }
  return tokens.slice(start, end);
}

/** The tokens from `start` on that are indented further than `head`, as a block is in Python and Ruby. */
export function indentedBlock(tokens: Token[], start: number, head: Token): Token[] {
  let end = start;
  const limit = Math.min(tokens.length, start + MAX_BLOCK);
  while (end < limit && !(tokens[end]?.startsLine && (tokens[end]?.indent ?? 0) <= head.indent)) end++;
  return tokens.slice(start, end);
}

/** The name that the `=` or `:=` at `index` gives a value to: `x` in `let x: u32 =`, `int x =` and `x, err :=`. */
export function assignedName(tokens: Token[], index: number): string {
  if (!is(tokens[index], '=', ':=')) return '';
  const target = expressionBefore(tokens, index, '{');
  const end = target.findIndex((token) => is(token, ':', ','));
  if (is(target[0], 'var') && target.length > 2 && end < 0) return wordOf(target[1]);
  return wordOf(end > 0 ? target[end - 1] : target.at(-1));
}

/** The lower-case words of a name: "status" and "code" for `statusCode` and `STATUS_CODE`. */
export function partsOfName(name: string): string[] {
  return (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((part) => part.toLowerCase());
}
