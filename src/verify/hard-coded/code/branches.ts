// Finds the branches that map exact values to a result: `if`, `? :`, `switch` and `match`.
import { choicesOf, choicesOfPattern, combine, type Choice } from './conditions.js';
import { bodyAfterArrow, statementsOf } from './functions.js';
import { expressionBefore, expressionFrom, indentedBlock, is, split, walk } from './syntax.js';
import type { Token } from './tokens.js';
import { literalValues, TRUE, type Value } from './values.js';

/** A branch, or an entry of a table. */
export interface Answer extends Choice {
  /** The first token. */
  token: Token;
  /** Undefined if the code computes the result, or does something else. */
  result: Value[] | undefined;
  /** For an entry, the name of its table, which is empty if it has none. Undefined for a branch. */
  table: string | undefined;
}

interface Branch {
  choices: Choice[];
  body: Token[];
}

/** A bound on the labels that share a body, in tokens. */
const MAX_LABELS = 150;
const BEFORE_CONDITION = ['return', '=', ':=', '=>', ':', '?', ','];

export function branchesIn(tokens: Token[]): Answer[] {
  const answers: Answer[] = [];
  /** For a branch that comes first inside another, the conditions of the outer one. */
  const outer = new Map<Token | undefined, Choice[]>();
  let subject: Token[] = [];
  const add = (choices: Choice[], token: Token, result: Value[] | undefined): void => {
    for (const choice of choices)
      if (choice.keys.length > 0) answers.push({ ...choice, token, result, table: undefined });
  };
  walk(tokens, (token, siblings, index) => {
    if (is(token, 'switch', 'match') || (is(token, 'case') && isRubyCase(siblings, index))) {
      subject = expressionFrom(siblings, index + 1, '{', ':');
    }
    const branch = ifAt(siblings, index) ?? ternaryAt(siblings, index) ?? caseAt(siblings, index, subject);
    const around = outer.get(token);
    const choices = around && branch ? combine(around, branch.choices) : (branch?.choices ?? []);
    if (branch && is(branch.body[0], 'if')) outer.set(branch.body[0], choices);
    else if (branch) add(choices, token, resultOf(branch.body));
    const [first, ...rest] = predicateAt(siblings, index);
    if (first) add(choicesOf([first, ...rest]), first, [TRUE]);
  });
  return answers;
}

function isRubyCase(tokens: Token[], index: number): boolean {
  return is(tokens[index + 1 + expressionFrom(tokens, index + 1).length], 'when');
}

function ifAt(tokens: Token[], index: number): Branch | undefined {
  const head = tokens[index];
  if (!head || !is(head, 'if', 'elif', 'elsif', 'elseif')) return undefined;
  const line = expressionFrom(tokens, index + 1);
  const before = head.startsLine ? [] : expressionBefore(tokens, index, 'else', '{', ...BEFORE_CONDITION);
  // Python's `5 if a else b` and Ruby's `return 5 if a`.
  if (before.length > 0) return { choices: choicesOf(split(line, 'else')[0] ?? []), body: before };

  const [first, second] = line;
  const isBracketed =
    is(first, '(') && (second?.kind !== 'symbol' || is(second, ':')) && !is(second, 'in', 'and', 'or');
  const found = line.findIndex((token, at) => is(token, ':', 'then') || (is(token, '{') && endsCondition(line, at)));
  const length = isBracketed ? 1 : found < 0 ? line.length : found;
  return { choices: choicesOf(line.slice(0, length)), body: blockAt(tokens, index + 1 + length, head) };
}

/** A brace in a condition may also belong to a literal, as in `x == {1: 2}`. */
function endsCondition(line: Token[], index: number): boolean {
  return !is(line[index - 1], '==', 'in') && !is(line[index + 1], '{');
}

function blockAt(tokens: Token[], index: number, head: Token): Token[] {
  const start = is(tokens[index], ':', 'then', '=>', '->') ? index + 1 : index;
  const first = tokens[start];
  if (first && is(first, '{')) return first.inner;
  return first?.startsLine ? indentedBlock(tokens, start, head) : expressionFrom(tokens, start, 'else');
}

function ternaryAt(tokens: Token[], index: number): Branch | undefined {
  if (!is(tokens[index], '?')) return undefined;
  const condition = expressionBefore(tokens, index, ...BEFORE_CONDITION);
  return { choices: choicesOf(condition), body: expressionFrom(tokens, index + 1, ':') };
}

function caseAt(tokens: Token[], index: number, subject: Token[]): Branch | undefined {
  const head = tokens[index];
  if (is(head, '=>')) {
    const pattern = expressionBefore(tokens, index, ',', '{', '=');
    return { choices: choicesOfPattern(pattern, subject), body: bodyAfterArrow(tokens, index) };
  }
  if (!head || !is(head, 'case', 'when')) return undefined;
  const patternAt = (at: number): Token[] => expressionFrom(tokens, at + 1, ':', '->', 'then');
  // A label without a body falls through to the next.
  let end = index + 1 + patternAt(index).length;
  while (is(tokens[end + 1], 'case') && end - index < MAX_LABELS) end += 2 + patternAt(end + 1).length;
  return { choices: choicesOfPattern(patternAt(index), subject), body: blockAt(tokens, end, head) };
}

/** `return year === 1996 || year === 2000` answers true for each of them. So does a body that is only that. */
function predicateAt(tokens: Token[], index: number): Token[] {
  const token = tokens[index];
  const isBody = is(token, '{') && is(tokens[index - 1], 'bool');
  if (!isBody && !is(token, 'return', '=>')) return [];
  const expression = isBody ? (token?.inner ?? []) : expressionFrom(tokens, index + 1);
  return expression.some((part) => is(part, '?', 'if', 'match', ';')) ? [] : expression;
}

/** The literal that a block returns, assigns or ends in. */
function resultOf(body: Token[]): Value[] | undefined {
  const statements = statementsOf(body);
  const last = statements.find(([first]) => is(first, 'return')) ?? statements[0] ?? [];
  const start = last.findIndex((token) => is(token, 'return', '='));
  return literalValues(last.slice(start + 1));
}
