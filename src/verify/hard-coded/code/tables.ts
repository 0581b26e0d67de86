// Finds the entries of tables that are written out in the code.
import type { Answer } from './branches.js';
import { assignedName, expressionFrom, is, split, wordOf } from './syntax.js';
import type { Token } from './tokens.js';
import { isLiteral, isValue, literalValues, valuesIn } from './values.js';

const ADDS_ENTRY = /^(?:set|put|insert|add)$/i;

/** `outerName` is what the enclosing literal is assigned to. */
export function entriesIn(tokens: Token[], outerName = ''): Answer[] {
  let name = outerName;
  let lastList: Token[][] = [];
  return tokens.flatMap((token, index) => {
    if (is(token, ';') || (token.startsLine && token.kind === 'word')) name = outerName;
    name = assignedName(tokens, index) || name;
    if (token.kind !== 'group') return [];
    const items = split(token.inner, ',');
    if (is(token, '(') && ADDS_ENTRY.test(wordOf(tokens[index - 1])) && items.length === 2) {
      const added = entry(items.slice(0, 1), items[1], wordOf(tokens[index - 3]));
      if (added.length > 0) return added;
    }
    if (is(token, '[') && is(tokens[index + 1], '=')) {
      return entry([token.inner], expressionFrom(tokens, index + 2), wordOf(tokens[index - 1]));
    }
    // Two lists of one length, one after the other, may be the keys and the values.
    if (is(token, '[') && is(tokens[index - 1], '=')) {
      const keys = lastList;
      lastList = items;
      const pairs = keys.length === items.length ? keys.flatMap((key, at) => entry([key], items[at], name)) : [];
      if (pairs.length > 1) return pairs;
    }
    const mayHoldRows = !is(token, '(') || (items.length > 1 && items.every(([first]) => is(first, '(')));
    if (!isLiteral([token]) && !items.some((item) => is(item[1], ':'))) return entriesIn(token.inner, name);
    return items.flatMap((item) => {
      const entries = [...pairIn(item, name, []), ...(mayHoldRows ? rowIn(item, name) : [])];
      return entries.length > 0 ? entries : entriesIn(item, name);
    });
  });
}

/** `key: value`. In a table of tables, as in `{ 2: { 3: 5 } }`, the keys add up. */
function pairIn(item: Token[], table: string, outerKeys: Token[][]): Answer[] {
  const [first] = item;
  const colon = item.findIndex((token) => is(token, ':'));
  if (!first || colon < 1) return [];
  // JavaScript needs no quotes around a key.
  const key: Token[] = colon === 1 && first.kind === 'word' ? [{ ...first, kind: 'string' }] : item.slice(0, colon);
  const value = item.slice(colon + 1);
  const inner = is(value[0], '{') ? split(value[0]?.inner ?? [], ',') : [];
  if (inner[0]?.[0]?.kind !== 'number' || !is(inner[0][1], ':')) return entry([...outerKeys, key], value, table);
  return inner.flatMap((nested) => pairIn(nested, table, [...outerKeys, key]));
}

/** `[2, 3, 5]` or `{ a: 2, b: 3, sum: 5 }` as an item of a list. The last cell is taken for the result. */
function rowIn([row, ...rest]: Token[], table: string): Answer[] {
  const cells = rest.length > 0 ? [] : split(row?.inner ?? [], ',');
  return entry(cells.slice(0, -1), cells.at(-1), table);
}

function entry(keys: Token[][], value: Token[] | undefined, table: string): Answer[] {
  const token = keys.flat().find((part) => isValue(part) || part.kind === 'group');
  const result = literalValues(value);
  const values = keys.every(isLiteral) ? keys.flatMap(valuesIn) : [];
  return token && result && values.length > 0 ? [{ keys: values, subjects: [], token, result, table }] : [];
}
