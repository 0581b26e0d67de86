// Reads from a condition the exact values that make it true.
import { flatten, is, split, wordOf, wordsIn } from './syntax.js';
import type { Token } from './tokens.js';
import { isLiteral, sidesOfDistance, valuesIn, type Value } from './values.js';

/** One way for a condition to be true. `a === 2 && b === 3` has the keys 2 and 3, and the subjects `a` and `b`. */
export interface Choice {
  keys: Value[];
  /** For each comparison, the words on its other side. */
  subjects: string[];
}

const MAX_CHOICES = 200;
/** A bound on the comparisons that are read of one choice. */
const MAX_COMPARISONS = 24;
const COMPARES = /equal|^eq$|^strn?cmp$|^starts_?with$|^ends_?with$|^Has(Prefix|Suffix)$/i;
const CONTAINS = /^(?:includes?|contains|has)$/i;
const NOTHING: Choice = { keys: [], subjects: [] };

export function choicesOf(condition: Token[]): Choice[] {
  return split(condition, '||', 'or').flatMap((alternative) =>
    split(alternative, '&&', 'and').slice(0, MAX_COMPARISONS).map(choicesOfClause).reduce(combine, [NOTHING]),
  );
}

/** Both conditions must hold. */
export function combine(outer: Choice[], inner: Choice[]): Choice[] {
  const needed = outer.slice(0, Math.ceil(MAX_CHOICES / inner.length));
  const pairs = needed.flatMap((first) =>
    inner.slice(0, MAX_CHOICES).map((second) => ({
      keys: [...first.keys, ...second.keys],
      subjects: [...first.subjects, ...second.subjects],
    })),
  );
  return pairs.slice(0, MAX_CHOICES);
}

/** The pattern of a `case` or of an arm of `match`, which may have a guard. */
export function choicesOfPattern(pattern: Token[], subject: Token[]): Choice[] {
  const guard = pattern.findIndex((token) => is(token, 'if', 'when'));
  const alternatives = split(guard < 0 ? pattern : pattern.slice(0, guard), '|', ',');
  const choices = alternatives.flatMap((alternative) => {
    const isFixed = isLiteral(alternative) || (alternative.length === 1 && alternative[0]?.kind === 'group');
    return isFixed ? [choice(alternative, subject)] : choicesOf(alternative);
  });
  return guard < 0 ? choices : combine(choices, choicesOf(pattern.slice(guard + 1)));
}

function choice(literal: Token[], subject: Token[]): Choice {
  const names = flatten(subject).filter(({ kind }) => kind === 'word' || kind === 'string');
  return { keys: valuesIn(literal), subjects: [names.map(({ text }) => text).join(' ')] };
}

/** One choice for each member of a list that is written out. */
function members(list: Token[], subject: Token[]): Choice[] {
  let items = list.findLast((token) => token.inner.length > 0)?.inner ?? [];
  if (items.length === 1 && is(items[0], '[')) items = items[0]?.inner ?? [];
  return split(items, ',').map((item) => choice(item, subject));
}

function choicesOfClause(clause: Token[]): Choice[] {
  const [first] = clause;
  if (first && clause.length === 1 && is(first, '(')) return choicesOf(first.inner);
  // To compare a remainder, a set or a sorted list is a rule about many inputs.
  if (clause.some((token) => is(token, '%', 'set', 'sort', 'sorted', 'toSorted'))) return [NOTHING];
  if (is(first, '!', 'not') || clause.some((token) => is(token, '!=', '!==', 'not'))) return [NOTHING];

  const call = clause.findIndex((token) => COMPARES.test(wordOf(token)) || CONTAINS.test(wordOf(token)));
  const list = clause.slice(call + 1).find((token) => is(token, '('));
  if (call >= 0 && list) {
    const receiver = clause.slice(0, Math.max(call - 1, 0));
    if (CONTAINS.test(wordOf(clause[call])) && isLiteral(receiver)) return members(receiver, list.inner);
    return [compared([receiver, ...split(list.inner, ',')])];
  }
  // A regular expression that is only a text.
  const text = first?.kind === 'template' ? /^\/\^?([\w ,-]+)\$?\/\w*$/.exec(first.text)?.[1] : undefined;
  if (text) return [{ keys: [{ kind: 'string', text }], subjects: [wordsIn(clause.slice(3)).join(' ')] }];
  if (is(first, 'matches')) {
    const [subject = [], pattern = []] = split(clause[2]?.inner ?? [], ',');
    return choicesOfPattern(pattern, subject);
  }
  const distance = sidesOfDistance(clause);
  if (distance.length > 0) return [compared(distance)];
  const [subject = [], collection = []] = split(clause, 'in');
  if (isLiteral(collection)) return members(collection, subject);
  const sides = split(clause, '==', '===', 'in');
  return sides.length === 2 ? [compared(sides)] : [NOTHING];
}

function compared(sides: Token[][]): Choice {
  const literal = sides.find(isLiteral);
  return literal ? choice(literal, sides.filter((side) => side !== literal).flat()) : NOTHING;
}
