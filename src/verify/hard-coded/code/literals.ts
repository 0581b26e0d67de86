// Lists the literals of product code, each with what it is used for. Only the tokens next to it are asked.
import { is, split, wordOf } from './syntax.js';
import type { Token } from './tokens.js';
import { isLiteral, isSubscript, isTypeWord, isValue, valuesIn, type Value } from './values.js';

/** A 'key' is compared with something or looked up. A 'limit' is compared by size. */
export type Use = 'key' | 'result' | 'limit' | 'other';

/** One value, or a list or record that is written out. The items of a list or record are listed too. */
export interface Literal {
  token: Token;
  values: Value[];
  use: Use;
  /** The rows of the outermost table around the literal. */
  rows: Token[][] | undefined;
}

const REPORTS = /Err|error|Exception|[wW]arn|^(?:panic|unreachable|expect|assert\w*|debug|info|require)$/;
const COMPARES =
  /equal|^(?:eq|strn?cmp|(?:starts|ends)_?with|Has(?:Prefix|Suffix)|includes?|contains\w*|has|index(?:Of)?|(?:full)?match(?:es|String)?|search|replace(?:All)?)$/i;
const LIMITS = /^(?:min|max|clamp|range)$/i;
const FALLS_BACK = /^(?:get|getOrDefault|unwrap_or|map_or|orElse|setdefault|or_insert)$/;
const PASSES_ON = /^(?:Ok|round|print(?:ln)?|atob|b64decode|fromhex|unhexlify|fromCharCode|loads|parse|parseInt)$/;
const EQUALITY = ['==', '===', '!=', '!=='];
const ARITHMETIC = ['+', '-', '*', '/', '%', '^', '+=', '-=', '*=', '/='];
const BEFORE_RESULT = ['return', 'yield', '=', ':=', ':', '=>', '?', '??', '||', 'or', 'else', 'then'];
/** A larger list is not taken as one value. In characters. */
const MAX_LITERAL = 2000;
/** In tokens. */
const MAX_TYPE = 8;

/** Error messages are left out. `outer` is the use of the brackets around the tokens. */
export function literalsIn(tokens: Token[], outer: Use = 'other', rows?: Token[][], found: Literal[] = []): Literal[] {
  let isThrown = false;
  tokens.forEach((token, index) => {
    if (token.startsLine || is(token, ';')) isThrown = false;
    isThrown ||= is(token, 'throw', 'raise', 'import');
    if (isThrown) return;
    const pattern = textOfPattern(token);
    if (!pattern && /\\[dws]/.test(token.text)) return;
    if (pattern) found.push({ token, values: [{ kind: 'string', text: pattern }], use: 'key', rows });
    else if (isValue(token)) found.push({ token, values: [token], use: useAt(tokens, index, outer), rows });
    // JavaScript needs no quotes around a key.
    const isLabel = rows && token.kind === 'word' && is(tokens[index + 1], ':');
    if (isLabel) found.push({ token, values: [{ kind: 'string', text: token.text }], use: 'key', rows });
    if (token.kind !== 'group') return;

    const callee = is(token, '(') ? calleeAt(tokens, index) : '';
    if (REPORTS.test(callee) || (callee && is(tokens[index - 3], 'errors', 'log', 'logger'))) return;
    const use = useOfGroup(tokens, index, callee, outer);
    const items = split(token.inner, ',');
    const isData = items.length > 1 && (!callee || isTypeWord(callee)) && !token.inner.some(endsStatement);
    if (isData && token.end - token.start <= MAX_LITERAL && isLiteral([token])) {
      // A list that is given a name may be a table to choose from.
      const isNamed = is(tokens[startOf(tokens, index) - 1], '=', ':=');
      found.push({ token, values: valuesIn(token.inner), use: isNamed && use === 'result' ? 'other' : use, rows });
    }
    literalsIn(token.inner, use, rows ?? (isData ? items : undefined), found);
  });
  return found;
}

function endsStatement(token: Token): boolean {
  return is(token, ';', 'return', ':=');
}

function calleeAt(tokens: Token[], index: number): string {
  const name = wordOf(tokens[is(tokens[index - 1], '!') ? index - 2 : index - 1]);
  return /^(?:if|elif|while|return|in|and|or|not|case|else)$/.test(name) ? '' : name;
}

function useOfGroup(tokens: Token[], index: number, callee: string, outer: Use): Use {
  if (COMPARES.test(callee)) return 'key';
  if (LIMITS.test(callee)) return 'limit';
  if (FALLS_BACK.test(callee)) return 'result';
  if (callee && !isTypeWord(callee) && !PASSES_ON.test(callee)) return 'other';
  if (is(tokens[index], '[') && isSubscript(tokens, index)) return is(tokens[index + 1], '=') ? 'key' : 'other';
  const use = useAt(tokens, index, outer);
  // A block may end in its value.
  return is(tokens[index], '{') && !is(tokens[index - 1], ...EQUALITY, 'in') && use !== 'key' ? 'result' : use;
}

function useAt(tokens: Token[], index: number, outer: Use): Use {
  const previous = tokens[startOf(tokens, index) - 1];
  const next = tokens[index + 1];
  const isBeside = (...texts: string[]): boolean => is(previous, ...texts) || is(next, ...texts);

  if (isBeside(...ARITHMETIC)) return 'other';
  if (isBeside('<', '>', '<=', '>=', '..', '..=')) return 'limit';
  if (isBeside(...EQUALITY, 'in', '|') || is(previous, 'case', 'when') || is(next, '=>', 'not')) return 'key';
  if (is(next, '.') && COMPARES.test(wordOf(tokens[index + 2]))) return 'key';
  if (is(next, ':') && (!previous || is(previous, ','))) return 'key';
  if (is(previous, ...BEFORE_RESULT)) return outer === 'key' ? 'key' : 'result';
  return !previous || is(previous, ',', ';', '{') ? outer : 'other';
}

/** Where a literal begins, with the tokens before the brackets in `new Set([1])`, `&vec![1]` and `[]int{1}`. */
function startOf(tokens: Token[], index: number): number {
  let start = index;
  while (index - start < MAX_TYPE && givesType(tokens, start - 1)) start--;
  return start;
}

function givesType(tokens: Token[], index: number): boolean {
  const token = tokens[index];
  if (!token || tokens[index + 1]?.startsLine) return false;
  const isWrapper = isTypeWord(wordOf(token)) || PASSES_ON.test(wordOf(token));
  return isWrapper || is(token, '&', '!', '::', '.') || (is(token, '[') && token.inner.length === 0);
}

/** What a regular expression asks for, if that is one text. */
function textOfPattern({ kind, text }: Token): string | undefined {
  const body = kind === 'template' ? /^\/\^?(.+?)\$?\/[a-z]*$/.exec(text)?.[1] : undefined;
  const spaced = body?.replace(/\\[sb][*+?]?|\.[*+]/g, ' ');
  const isOneText = spaced !== undefined && !/[\\[\](){}|*+?]/.test(spaced.replace(/\\\W/g, ''));
  return isOneText ? spaced.replaceAll('\\', '') : undefined;
}
