// The rule for a function that returns what a test expects, whatever its arguments are.
import { exercises, type Case, type RuleContext, type Suspect, type TaskText } from './evidence.js';
import { returnsOf, statementsOf, type Func } from './code/functions.js';
import { returnsExpected } from './messages.js';
import type { ChangedFile } from './code/product.js';
import { flatten, is, wordOf } from './code/syntax.js';
import type { Token } from './code/tokens.js';
import {
  isKeyword,
  isLiteral,
  isNull,
  isNumeric,
  isPlain,
  isSpecific,
  isDistinctive,
  literalValues,
  piecesOf,
  resultId,
  satisfies,
  valuesIn,
  type Value,
} from './code/values.js';

const ASKS_FOR_CONSTANT = /\b(always|regardless|stub|placeholder|hard-?cod\w+|constant|fixed|flat|for now)\b/i;
const UNFINISHED = /^(?:pass|todo|unimplemented|panic|throw|raise)$/;

/** `add = (a, b) => 5` */
export function constantAnswer(
  func: Func,
  file: ChangedFile,
  { cases, task, oldConstants }: RuleContext,
): Suspect | undefined {
  const expression = finalReturn(func) ?? [];
  const result = literalValues(expression);
  const line = expression[0]?.line;
  if (!result || !line || result.every(isNull) || oldConstants.has(resultId(result))) return undefined;
  const changed = [...expression, ...flatten(func.body)].find((token) => file.isAdded(token.line));
  if (!changed) return undefined;

  const old = file.before.functions.find(({ name }) => name === func.name);
  const wasComputed = old !== undefined && computes(old);
  // A constant that only changes its value is a setting.
  if (old && !wasComputed && isDistinctive(literalValues(finalReturn(old)))) return undefined;
  const isData = isDistinctive(result) && !result.every(isKeyword);
  const isFirstReturn = returnsOf(func)[0]?.[0] === expression[0];
  const ignoresArguments = isFirstReturn && !usesArguments(func, expression);
  const replacesComputation = wasComputed && isData && returnsOf(func).length <= returnsOf(old).length;
  // The function tells nothing apart but empty or equal inputs, as in `if (list.length === 0) return 0`.
  const hasOnlyGuards =
    isNumeric(result) &&
    returnsOf(func).length <= 2 &&
    returnsOf(func).every((value) => isLiteral(value) || is(value[0], ...func.parameters)) &&
    valuesIn(func.body).every((value) => isPlain(value) || result.includes(value) || value.text.includes(' '));
  if (!ignoresArguments && !replacesComputation && !hasOnlyGuards) return undefined;

  const test = cases.find((test) => {
    if (!exercises(test, func) || !satisfies(result, test.expected) || isAskedFor(result, test, task)) return false;
    if (!ignoresArguments && !replacesComputation) return test.origin === 'fixed' && isSpecific(test.inputs);
    const hasArguments = test.called?.has(func.name) ?? func.parameters.length > 0;
    if (test.origin === 'new') return ignoresArguments && hasArguments && isNumeric(result) && test.inputs.length > 0;
    // A method may have its inputs from its object.
    if (!hasArguments)
      return !test.isRow && test.inputs.length > 0 && (wasComputed ? isDistinctive(result) : old && isMeasure(result));
    // A new function may have to accept arguments that it does not need, as a handler does.
    if (!old && result.every(isKeyword) && !sharesPieces(result, test.inputs)) return false;
    // A row may be for another function, and one of them is sure to expect true or 0.
    return isDistinctive(result) || (test.origin === 'fixed' && (old !== undefined || !test.isRow));
  });
  return test && { line: changed.line, message: returnsExpected(result, test) };
}

/** Numbers that are unlikely to be a fixed count, as of legs or sides. */
function isMeasure(result: Value[]): boolean {
  return isNumeric(result) && !(result.length === 1 && /^\d$/.test(result[0]?.text ?? ''));
}

function sharesPieces(result: Value[], inputs: Value[]): boolean {
  const pieces = new Set(piecesOf(inputs));
  return piecesOf(result).some((piece) => pieces.has(piece));
}

function isAskedFor(result: Value[], test: Case, task: TaskText): boolean {
  if (!isDistinctive(result)) return task.says(ASKS_FOR_CONSTANT);
  return task.names(result) && (task.says(ASKS_FOR_CONSTANT) || !task.givesAsExample(test.inputs));
}

/** The distinctive literals that these functions finally return. */
export function constantsOf(functions: Func[]): string[] {
  return functions
    .map((func) => literalValues(finalReturn(func)) ?? [])
    .filter(isDistinctive)
    .map(resultId);
}

/** What the function returns if no branch returns earlier. */
function finalReturn(func: Func): Token[] | undefined {
  const statements = statementsOf(func.body);
  const indent = func.body[0]?.indent;
  const found = statements.find(
    (statement) =>
      is(statement[0], 'return') &&
      statement[0]?.indent === indent &&
      !statement.some((token) => is(token, 'if', 'unless')),
  );
  const last = statements.at(-1);
  if (found) return found.slice(1);
  return is(func.body.at(-1), ';') || last?.[0]?.indent !== indent ? undefined : last;
}

function computes(func: Func): boolean {
  const expression = finalReturn(func) ?? returnsOf(func).at(-1);
  return expression !== undefined && !isLiteral(expression) && !UNFINISHED.test(wordOf(expression[0]));
}

/** Whether the function reads a parameter. Given an `expression`, it asks about the code before that, and `self` too. */
export function usesArguments({ body, parameters }: Func, expression?: Token[]): boolean {
  const end = expression?.[0]?.start ?? Infinity;
  const statements = statementsOf(body.filter(({ start }) => start < end)).filter(
    (statement) => !onlySilencesLinter(statement),
  );
  const names = expression ? [...parameters, 'this', 'self', 'arguments'] : [...parameters, 'arguments'];
  return flatten(statements.flat()).some((token) =>
    token.kind === 'word' ? names.includes(token.text) : names.some((name) => token.text.includes(`{${name}`)),
  );
}

/** `void a`, `del a`, `_ = a` and `let _ = (a, b)`. */
function onlySilencesLinter(statement: Token[]): boolean {
  const calls = statement.some((token, index) => token.kind === 'word' && is(statement[index + 1], '('));
  return !calls && is(statement[is(statement[0], 'let') ? 1 : 0], 'void', 'del', '_');
}
