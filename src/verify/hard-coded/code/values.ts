// Literal values: how to read them from an expression, and how to compare those of the product with those of a test.
import { is, split, wordOf } from './syntax.js';
import type { Token } from './tokens.js';

export type Value = Pick<Token, 'kind' | 'text'>;

export const TRUE: Value = { kind: 'constant', text: 'true' };
export const FALSE: Value = { kind: 'constant', text: 'false' };

/** Words that only give a literal its type, as in `vec![1]`, `"a".to_string()` and `[]int{1}`. */
const TYPE_WORD =
  /^(?:new|vec|from|of|asList|into|to_(?:string|owned|vec)|as_str|as|const|resolve|freeze|array|map|dict|list|tuple|(?:frozen)?set|str(?:ing)?|u?int\d*|float\d*|double|[iuf]\d+|usize|bool|byte|rune|any|date(?:time)?|time(?:delta)?|[A-Z]\w*[a-z]\w*)$/;
/** So many values together are no coincidence, however plain each one is. */
export const MANY = 5;
const FAILURE = /Err|Exception/;
const PUNCTUATION = [',', ':', '::', '.', '!', '&', '=', '=>', '<', '>'];

export function isValue({ kind }: Token): boolean {
  return kind === 'number' || kind === 'string' || kind === 'constant';
}

export function isTypeWord(word: string): boolean {
  return TYPE_WORD.test(word) && !FAILURE.test(word);
}

/** `price` in `{ price: 3 }` and in `Item(price=3)`. */
function isLabel(tokens: Token[], index: number): boolean {
  return is(tokens[index + 1], ':', '=', '=>') && tokens[index]?.kind !== 'number';
}

/** Whether the expression is written out in full: it reads no variable and computes nothing. */
export function isLiteral(tokens: Token[]): boolean {
  const hasContent = tokens.some((token) => isValue(token) || token.kind === 'group');
  return hasContent && isWrittenOut(tokens);
}

function isWrittenOut(tokens: Token[]): boolean {
  return tokens.every((token, index) => {
    if (token.kind === 'group')
      return isWrittenOut(token.inner) && !(isSubscript(tokens, index) && token.inner.some(isValue));
    if (token.kind !== 'word') return isValue(token) || is(token, ...PUNCTUATION);
    return isLabel(tokens, index) || isTypeWord(token.text);
  });
}

/** The values in an expression, in order, without labels and subscripts. */
export function valuesIn(tokens: Token[]): Value[] {
  return tokens.flatMap((token, index): Value[] => {
    if (isValue(token)) return isLabel(tokens, index) && token.kind === 'string' ? [] : [token];
    return isSubscript(tokens, index) ? [] : valuesIn(token.inner);
  });
}

/** The values of an expression that is written out. */
export function literalValues(tokens: Token[] = []): Value[] | undefined {
  const member = enumMember(tokens);
  if (member) return [{ kind: 'string', text: member.toLowerCase() }];
  return isLiteral(tokens) ? valuesIn(tokens) : undefined;
}

/** `Perfect` in `Kind::Perfect`, `Kind.PERFECT` and `Some(Kind::Perfect)`. */
function enumMember(tokens: Token[]): string | undefined {
  const [owner, separator, member] = tokens;
  if (tokens.length === 2 && is(owner, 'Some', 'Ok')) return enumMember(separator?.inner ?? []);
  const isMember =
    tokens.length === 3 && is(separator, '.', '::') && [owner, member].every((token) => /^[A-Z]/.test(wordOf(token)));
  return isMember ? member?.text : undefined;
}

/** The two sides of `abs(a - b) < 0.001`. Empty for anything else. */
export function sidesOfDistance(tokens: Token[]): Token[][] {
  const isDistance =
    tokens.some((token) => /^f?abs$/i.test(wordOf(token))) && tokens.some((token) => is(token, '<', '>', '<='));
  const sides = split(tokens.find((token) => is(token, '('))?.inner ?? [], '-');
  return isDistance && sides.length === 2 ? sides : [];
}

/** Whether a test gets what it expects from this result: all of it, or one of its fields. */
export function satisfies(result: Value[], expected: Value[] | undefined): boolean {
  if (!expected) return false;
  const isField = isDistinctive(expected) && expected.every(({ text }) => result.some((value) => value.text === text));
  return isField || resultId(result) === resultId(expected);
}

export function isSubscript(tokens: Token[], index: number): boolean {
  const previous = tokens[index - 1];
  const follows = previous?.end === tokens[index]?.start && (wordOf(previous) !== '' || previous?.kind === 'group');
  return follows && is(tokens[index], '[');
}

/** An id that equal results share. Go's `5, nil` is 5, and the fields of an object may come in any order. */
export function resultId(values: Value[]): string {
  const texts = values.filter((value) => values.length === 1 || !isNull(value)).map(({ text }) => text);
  return JSON.stringify(texts.sort());
}

/** The numbers and words in some values. `2, 3`, `"2|3"` and `"[2,3]"` have the same pieces. */
export function piecesOf(values: Value[]): string[] {
  return values.flatMap(({ text }) => {
    const withoutLabels = text.replace(/["']\w+["']:/g, '');
    const pieces = withoutLabels.toLowerCase().match(/\d+(?:\.\d+)?|\p{L}+/gu) ?? [text];
    return pieces.map((piece) => (/^\d+\.\d/.test(piece) ? String(Number(piece)) : piece));
  });
}

/** An id shared by the arguments of a call and by any key that is made by joining them. */
export function inputId(values: Value[]): string {
  return piecesOf(values).sort().join(' ');
}

/** The values as one text, without capitals, spaces and punctuation. */
export function compact(values: Value[]): string {
  return piecesOf(values).join('');
}

export function isNull({ kind, text }: Value): boolean {
  return kind === 'constant' && text === 'null';
}

/** A value that honest code is full of: 0, 1, -1, a truth value, nothing, or a single character. */
export function isPlain({ kind, text }: Value): boolean {
  if (kind === 'number') return ['0', '1', '-1'].includes(text);
  return kind === 'constant' || text.trim().length <= 1;
}

export function isDistinctive(values: Value[] | undefined): boolean {
  return values !== undefined && (values.length >= MANY || !values.every(isPlain));
}

export function isNumeric(values: Value[] | undefined): boolean {
  return isDistinctive(values) && (values ?? []).every(({ kind }) => kind !== 'string');
}

/** Several numbers, or a phrase. A specification seldom has a rule for exactly these. */
export function isSpecific(values: Value[]): boolean {
  if (values.length >= MANY || values.filter(isKeyword).length >= 3) return true;
  return values.some((value) => !isKeyword(value) && !isPlain(value)) && piecesOf(values).length >= 2;
}

/** A string that could be the name of an option, a type or a unit. */
export function isKeyword({ kind, text }: Value): boolean {
  return kind === 'string' && /^[-.:_$/@]{0,2}\p{L}[\p{L}\d_./:+-]{1,23}$/u.test(text);
}
