// Works out the constant parts of code, so that a name, a sum or an encoding does not hide a value.
import { assignedName, expressionFrom, is, split, walk, wordOf } from './syntax.js';
import type { Token } from './tokens.js';
import { isLiteral, isValue, valuesIn } from './values.js';

/** A bound on a constant that is copied to where it is used, in characters. */
const MAX_CONSTANT = 2000;
/** A bound on all such copies of lists and records in one file, in characters. */
const MAX_COPIED = 50_000;
const MAX_REPEATS = 50;
/** Operators that bind tighter come first. */
const OPERATORS: Record<string, (a: number, b: number) => number>[] = [
  { '*': (a, b) => a * b, '/': (a, b) => a / b },
  { '+': (a, b) => a + b, '-': (a, b) => a - b },
  { '^': (a, b) => (a ^ b) >>> 0 },
];

export function folded(tokens: Token[]): Token[] {
  return withConstants(calculated(tokens));
}

function calculated(tokens: Token[]): Token[] {
  let list = tokens.map((token, index) => {
    if (token.kind !== 'group') return token;
    const inner = calculated(token.inner);
    const [only] = inner;
    const previous = tokens[index - 1];
    const isCall = previous !== undefined && previous.kind !== 'symbol' && !is(previous, 'return');
    const isBracketed =
      is(token, '(') && !isCall && !is(previous, '!') && inner.length === 1 && only?.kind === 'number';
    return isBracketed ? { ...token, kind: only.kind, text: only.text, inner: [] } : { ...token, inner };
  });
  for (const operators of OPERATORS) {
    const done: Token[] = [];
    list.forEach((right, index) => {
      const before = done.at(-3);
      const left = done.at(-2);
      const operator = done.at(-1);
      const apply = operator?.kind === 'symbol' ? operators[operator.text] : undefined;
      // In `a - 2 + 3` and `2 + 3 * a`, the two numbers do not belong together.
      const isApart = is(before, '-', '*', '/', '%') || (!operators['*'] && is(list[index + 1], '*', '/', '%'));
      const result = left && operator && apply && !isApart ? combined(left, operator.text, right, apply) : undefined;
      if (result) done.splice(-2, 2, { ...result, end: right.end });
      else done.push(right);
    });
    list = done;
  }
  return decoded(list);
}

/** `2 + 3`, `"a" + "b"` and `[21] * 3`. */
function combined(
  left: Token,
  operator: string,
  right: Token,
  apply: (a: number, b: number) => number,
): Token | undefined {
  if (left.kind === 'string' && right.kind === 'string' && operator === '+') {
    return { ...left, text: left.text + right.text };
  }
  if (right.kind !== 'number') return undefined;
  const number = Number(right.text);
  if (left.kind === 'number')
    return { ...left, text: String(Number(apply(Number(left.text), number).toPrecision(15))) };
  const isRepeated = is(left, '[') && operator === '*' && number <= MAX_REPEATS && left.inner.length === 1;
  if (!isRepeated || !left.inner.every(isValue)) return undefined;
  const comma: Token = { ...right, kind: 'symbol', text: ',' };
  return { ...left, inner: Array.from({ length: number }, () => [...left.inner, comma]).flat() };
}

/** Puts the text for the arguments of `atob("…")`, `Buffer.from("…", "hex")` and `fromCharCode(72, 105)`. */
function decoded(tokens: Token[]): Token[] {
  return tokens.map((token, index) => {
    const [first] = token.inner;
    if (!first || !is(token, '(') || !isLiteral([token])) return token;
    const values = valuesIn(token.inner).map(({ text }) => text);
    const how = `${wordOf(tokens[index - 1])} ${split(token.inner, ',')[1]?.[0]?.text ?? ''}`;
    const encoding = /atob|b64decode| base64$/.test(how) ? 'base64' : /fromhex|unhex| hex$/.test(how) ? 'hex' : '';
    const bytes = encoding ? Buffer.from(values[0] ?? '', encoding) : undefined;
    const text = (how.startsWith('fromCharCode') ? Buffer.from(values.map(Number)) : bytes)?.toString();
    return text ? { ...token, inner: [{ ...first, kind: 'string', text, inner: [] }] } : token;
  });
}

function withConstants(tokens: Token[]): Token[] {
  const constants = new Map<string, Token[] | undefined>();
  walk(tokens, (token, siblings, index) => {
    // A variable that is changed, or an object that is used, is no constant.
    if (is(siblings[index + 1], '++', '--', '+=', '-=', '*=', '/=', '|=', '[')) constants.set(wordOf(token), undefined);
    if (is(token, '++', '--')) constants.set(wordOf(siblings[index + 1]), undefined);
    const name = assignedName(siblings, index);
    if (!name) return;
    const value = expressionFrom(siblings, index + 1);
    const size = (value.at(-1)?.end ?? 0) - token.end;
    const isEmpty = value.some((part) => part.kind === 'group') && value.every((part) => part.inner.length === 0);
    const isConstant = !constants.has(name) && isLiteral(value) && !isEmpty && size <= MAX_CONSTANT;
    const isDeclared = siblings === tokens || is(siblings[index - 2], 'const', 'let') || /^[A-Z_\d]+$/.test(name);
    constants.set(name, isConstant && isDeclared ? value : undefined);
  });

  let copied = 0;
  const replace = (list: Token[]): Token[] =>
    list.flatMap((token, index) => {
      if (token.kind === 'group') return [{ ...token, inner: replace(token.inner) }];
      const value = constants.get(wordOf(token));
      if (!value || !isRead(list, index, value)) return [token];
      const size = value.reduce((sum, part) => sum + (part.kind === 'group' ? part.end - part.start : 0), 0);
      if (copied + size > MAX_COPIED) return [token];
      copied += size;
      const { line, start, end, indent } = token;
      return value.map((part, at) => ({ ...part, line, start, end, indent, startsLine: token.startsLine && at === 0 }));
    });
  return replace(tokens);
}

/** A table stays where it is, unless it is returned, compared or asked for a member. */
function isRead(tokens: Token[], index: number, value: Token[]): boolean {
  const previous = tokens[index - 1];
  const next = tokens[index + 1];
  if (is(previous, '.', '::', 'const', 'let', 'static', 'var') || is(next, '=', ':=', '(')) return false;
  if (is(next, '.')) return is(tokens[index + 2], 'includes', 'has', 'contains', 'to_string', 'to_vec', 'into');
  if (is(previous, 'return', '==', '===', '!=', '!==', '=>', '?', 'in', 'case')) return true;
  return value.length === 1 && value.every(isValue) && !(is(next, ':') && (!previous || is(previous, ',')));
}
