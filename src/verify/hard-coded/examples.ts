// Reads from test code what it puts in and what it expects.
import { assignedName, expressionFrom, flatten, is, split, walk, wordOf, wordsIn } from './code/syntax.js';
import type { Token } from './code/tokens.js';
import {
  FALSE,
  isLiteral,
  isSubscript,
  isValue,
  literalValues,
  sidesOfDistance,
  TRUE,
  valuesIn,
  type Value,
} from './code/values.js';

export interface Example {
  /** The test's title, or empty. */
  title: string;
  inputs: Value[];
  /** A row in a table of cases, and not an assertion. The title of its test is a guess. */
  isRow: boolean;
  /** Undefined if the test does not write the value out. */
  expected: Value[] | undefined;
  /** The names in the expression under test. For a row of cases, all names in its file. Undefined for a data file. */
  names: Set<string> | undefined;
  /** The `names` that are called with arguments. */
  called: Set<string> | undefined;
  /** The values that the test has given to mocks and to the environment so far, as one text. */
  mocked?: string;
}

/** The expression that each variable of a test file stands for. */
type Variables = Map<string, Token[]>;

interface Assertion {
  actual: Token[];
  expected: Value[] | undefined;
}

const FLUENT = /^(?:expect|assertThat)$/;
const EQUALS =
  /^(?:assert_?)?(?:(?:deep|strict|almost|list|dict|array|count|approx)_?)*(?:equals?|eq|same|is)$|^Are(?:Equal|Same)$|^assertIn$|^(?:test_|ck_)?(?:assert|expect)_(?:\w+_)?eq/i;
const HOLDS = /^(?:assert|refute|ok|notOk|(?:assert_?|is)?(?:true|false))$/i;
const FAILS = /^(?:throws|rejects|raises|assertRaises)$/;
const DENIES = /false|falsy|^not|^refute$/i;
const TITLE_LABEL = /^(?:desc(?:ription)?|name|title|label|msg|message|comments?|uuid|property)$/i;
const EXPECTED_LABEL = /^(?:exp|want|out|result|answer)/i;
const MOCKS = /mock|patch|stub|spy|fake|setenv|^env(?:iron)?$|SystemTime|^freeze/i;
/** In characters. */
const MAX_MOCKED = 500;
const ERROR_LABEL = /err|^ok$/i;
/** Bounds on what a variable stands for, since it is read again for each assertion that uses it. */
const MAX_VARIABLE_TOKENS = 400;
const MAX_VARIABLE_CHARACTERS = 4000;

export function examplesIn(tokens: Token[], path: string): Example[] {
  const examples: Example[] = [];
  const variables = new Map<string, Token[]>();
  const inFile = namesIn(tokens);
  let title = '';
  let mocked = '';
  let assertedUpTo = 0;
  walk(tokens, (token, siblings, index) => {
    const newTitle = titleAt(siblings, index);
    if (newTitle !== undefined) mocked = '';
    title = newTitle ?? title;
    if (token.start < assertedUpTo) return;
    if (MOCKS.test(wordOf(token))) {
      const texts = valuesIn(expressionFrom(siblings, index)).map(({ text }) => `${text} `);
      mocked = (mocked + texts.join('')).slice(-MAX_MOCKED);
    }
    noteVariable(siblings, index, variables);
    // A fixture stands for what it returns.
    if (is(token, 'return', 'yield') && /^(?!test)\w+$/i.test(title)) {
      const value = resolved(expressionFrom(siblings, index + 1), variables);
      if (isLiteral(value) && fitsInVariable(value)) variables.set(title, value);
    }
    const assertion =
      assertionAt(siblings, index, variables) ??
      failureAt(siblings, index) ??
      goCheckAt(siblings, index, variables, path);
    if (assertion) {
      const { actual, expected } = assertion;
      examples.push({ title, isRow: false, inputs: valuesIn(actual), expected, mocked, ...namesIn(actual) });
      if (!is(token, 'if')) assertedUpTo = expressionFrom(siblings, index).at(-1)?.end ?? 0;
    } else if (isExpectedAt(siblings, index)) {
      assertedUpTo = expressionFrom(siblings, index + 1, ',').at(-1)?.end ?? 0;
    } else if (token.kind === 'group') {
      const isListItem = index === 0 || is(siblings[index - 1], ',', 'param');
      for (const row of rowsOf(token, isListItem))
        examples.push({ ...row, isRow: true, title: row.title || title, ...inFile });
    }
  });
  // A file of cases without any test does not say what they are for.
  return title
    ? examples
    : examples.map((example) => (example.isRow ? { ...example, names: undefined, called: undefined } : example));
}

/** The list in `expected = [1, 2]` and in `want: []int{1, 2}` is one value, and not a case. */
function isExpectedAt(tokens: Token[], index: number): boolean {
  if (!is(tokens[index], '=', ':=', ':') || !/^(?:expected|want)/i.test(tokens[index - 1]?.text ?? '')) return false;
  const value = expressionFrom(tokens, index + 1, ',');
  return isLiteral(value) && !value.some(({ inner }) => inner.some((part) => is(part, ':')));
}

function namesIn(tokens: Token[]): Pick<Example, 'names' | 'called'> {
  const called = new Set<string>();
  walk(tokens, (token, siblings, index) => {
    const next = siblings[index + 1];
    if (is(next, '(') && next?.inner.length) called.add(wordOf(token));
  });
  return { names: new Set(wordsIn(tokens)), called };
}

function titleAt(tokens: Token[], index: number): string | undefined {
  const token = tokens[index];
  const next = tokens[index + 1];
  if (is(token, 'def', 'fn', 'func', 'void', 'function')) return wordOf(next) || undefined;
  if (!/^(?:x?it|x?test|specify|Run)$/.test(wordOf(token))) return undefined;
  const first = is(next, '(') ? next?.inner[0] : next;
  return first?.kind === 'string' ? first.text : undefined;
}

/** Remembers what a variable was given, and what was done to it since, as in `cart.add(3)`. */
function noteVariable(tokens: Token[], index: number, variables: Variables): void {
  const token = tokens[index];
  const isUse = token?.startsLine && variables.has(wordOf(token)) && is(tokens[index + 1], '.');
  const name = isUse ? wordOf(token) : assignedName(tokens, index);
  if (!name) return;
  const expression = expressionFrom(tokens, isUse ? index : index + 1);
  if (isUse && wordsIn(expression).some((word) => EQUALS.test(word) || word.startsWith('assert'))) return;
  const value = resolved(expression, variables);
  if (fitsInVariable(value) && !is(value[0], 'require', 'import')) variables.set(name, value);
  else variables.delete(name);
}

function fitsInVariable(value: Token[]): boolean {
  const tokens = flatten(value);
  const characters = tokens.reduce((sum, { text }) => sum + text.length, 0);
  return tokens.length <= MAX_VARIABLE_TOKENS && characters <= MAX_VARIABLE_CHARACTERS;
}

/** The expression with each known variable replaced by what it stands for. */
function resolved(tokens: Token[], variables: Variables): Token[] {
  return tokens.flatMap((token, index) => {
    if (is(token, '[') && isSubscript(tokens, index)) return [{ ...token, inner: [] }];
    if (token.kind === 'group') return [{ ...token, inner: resolved(token.inner, variables) }];
    const next = tokens[index + 1];
    const isMember = is(tokens[index - 1], '.') && !is(tokens[index - 2], 'self', 'this');
    const isVariable = !isMember && !is(next, ':', '=') && !(is(next, '(') && next?.inner.length);
    return (isVariable ? variables.get(wordOf(token)) : undefined) ?? [token];
  });
}

function assertionAt(tokens: Token[], index: number, variables: Variables): Assertion | undefined {
  const token = tokens[index];
  const name = token?.kind === 'constant' && is(tokens[index - 1], '.') ? token.text : wordOf(token);
  if (!FLUENT.test(name) && !EQUALS.test(name) && !HOLDS.test(name)) return undefined;
  const rest = expressionFrom(tokens, is(tokens[index + 1], '!') ? index + 2 : index + 1);
  const list = is(rest[0], '(') ? rest[0]?.inner : undefined;
  if (!list && (!name.startsWith('assert') || is(rest[0], '.', '::'))) return undefined;

  if (FLUENT.test(name)) {
    const matcher = rest.slice(1);
    const argument = resolved(matcher.findLast((part) => is(part, '('))?.inner ?? matcher.filter(isValue), variables);
    const actual = resolved(list ?? [], variables);
    if (argument.length > 0) return { actual, expected: literalValues(split(argument, ',')[0]) };
    const words = matcher.map(({ text }) => text).join(' ');
    return { actual, expected: /fals/i.test(words) ? [FALSE] : /tru/i.test(words) ? [TRUE] : undefined };
  }
  // Go's helpers take the test first.
  const operands = split(list && rest.length === 1 ? list : rest, ',').filter(
    (part) => part.length > 1 || !is(part[0], 't'),
  );
  const [first = [], second = []] = operands;
  if (EQUALS.test(name)) return compare(first, second, variables);
  return conditionHolds(first, !DENIES.test(name), variables);
}

/** `assert.throws(() => parse('x'))`, or Python's `with raises(ValueError):` and its block. */
function failureAt(tokens: Token[], index: number): Assertion | undefined {
  if (!FAILS.test(wordOf(tokens[index])) || !is(tokens[index + 1], '(')) return undefined;
  const [call = []] = split(tokens[index + 1]?.inner ?? [], ',');
  return { actual: is(tokens[index + 2], ':') ? expressionFrom(tokens, index + 3) : call, expected: undefined };
}

function conditionHolds(condition: Token[], holds: boolean, variables: Variables): Assertion {
  const distance = sidesOfDistance(condition);
  const [left = [], right] = distance.length > 0 ? distance : split(condition, '==', '===', '!=', 'is', 'in');
  if (right) return compare(left, right, variables);
  const isNegated = is(left[0], '!', 'not');
  return { actual: resolved(left, variables), expected: [holds === isNegated ? FALSE : TRUE] };
}

/** Go has no assertions: `if got := Add(2, 3); got != 5 { t.Error(…) }`. */
function goCheckAt(tokens: Token[], index: number, variables: Variables, path: string): Assertion | undefined {
  if (!path.endsWith('.go') || !is(tokens[index], 'if')) return undefined;
  let condition = expressionFrom(tokens, index + 1);
  const assignment = condition.findIndex((token) => is(token, ':='));
  if (assignment > 0) {
    variables.set(wordOf(condition[0]), resolved(condition.slice(assignment + 1), variables));
    condition = expressionFrom(tokens, index + condition.length + 2);
  }
  const clauses = split(split(condition, 'else')[0]?.slice(0, -1) ?? [], '||');
  const clause = clauses.find(([first]) => !is(first, 'err'));
  if (!clause) return undefined;
  if (!clause.some((token) => wordOf(token).includes('Equal'))) return conditionHolds(clause, false, variables);
  const [first = [], second = []] = split(clause.at(-1)?.inner ?? [], ',');
  return compare(first, second, variables);
}

/** Runners disagree on whether the expected value comes first. It is the side that calls nothing. */
function compare(left: Token[], right: Token[], variables: Variables): Assertion {
  const first = resolved(left, variables);
  const second = resolved(right, variables);
  const isReversed = isLiteral(first) && (!isLiteral(second) || first.length < second.length);
  if (isReversed) return { actual: second, expected: valuesIn(first) };
  const isApproximate = second.some((token) => is(token, 'approx'));
  return { actual: first, expected: isApproximate ? valuesIn(second).slice(0, 1) : literalValues(second) };
}

export type Row = Pick<Example, 'title' | 'inputs' | 'expected'>;
export interface Cell {
  label: string;
  values: Value[];
}

/**
 * A group of literals may be a case: `[2, 3, 5]`, `{ input: 'a', want: 'A' }` or `check("a", "A")`. In a list of cases,
 * an input may be built from literals too, as `Date(2013, 11, 10)` is.
 */
export function rowsOf(group: Token, isListItem = false): Row[] {
  const items = split(group.inner, ',');
  if (items.length < 2) return [];
  const cells: Cell[] = [];
  for (const item of items) {
    const isLabelled = is(item[1], ':', '=');
    const value = isLabelled ? item.slice(2) : item;
    const isBuilt = isListItem && item !== items.at(-1) && is(value.at(-1), '(') && valuesIn(value).length > 0;
    if (!isLabelled && !isLiteral(value) && !isBuilt) return [];
    cells.push({ label: isLabelled ? (item[0]?.text ?? '') : '', values: valuesIn(value) });
  }
  if (cells.some(({ label }) => EXPECTED_LABEL.test(label))) return rowsOfCells(cells);
  // In Go, a last cell often says whether there is an error.
  const endsInFlag = cells.length > 2 && items.at(-1)?.[0]?.kind === 'constant';
  if (!cells[0]?.label) return [...rowsOfCells(cells), ...(endsInFlag ? rowsOfCells(cells.slice(0, -1)) : [])];
  // A map from each input to its expected value.
  const pairs = items.filter(([key]) => key?.kind === 'string' || key?.kind === 'number');
  return pairs.map((item) => ({ title: '', inputs: item.slice(0, 1), expected: literalValues(item.slice(2)) }));
}

/** The expected value has a label that says so, or else comes last. A first cell without a label may be a title. */
export function rowsOfCells(all: Cell[]): Row[] {
  const named = all.find(({ label }) => TITLE_LABEL.test(label));
  const cells = all.filter(
    ({ label }) => !ERROR_LABEL.test(label) && !(TITLE_LABEL.test(label) && (all.length > 2 || /^desc/i.test(label))),
  );
  const expected = cells.find(({ label }) => EXPECTED_LABEL.test(label)) ?? cells.at(-1);
  const inputs = cells.filter((cell) => cell !== expected);
  const row = (title: Cell | undefined, from: Cell[]): Row => ({
    title: title?.values[0]?.text ?? '',
    inputs: from.flatMap(({ values }) => values),
    expected: expected?.values,
  });
  const [first, ...others] = inputs;
  const mayBeTitle = first && others.length > 0 && !first.label && first.values[0]?.kind === 'string';
  return mayBeTitle ? [row(named, inputs), row(first, others)] : [row(named, inputs)];
}
