// The rules for a function that answers without looking at its arguments.
import { exercises, type Case, type Suspect, type Task } from './evidence.js';
import { returnsOf, statementsOf, type Func } from './functions.js';
import { replaysExpected, returnsExpected } from './messages.js';
import type { ChangedFile } from './product.js';
import { assignedName, expressionFrom, flatten, is, split, walk, wordOf, wordsIn } from './syntax.js';
import type { Token } from './tokens.js';
import { isKeyword, isLiteral, isNull, isPlain, resultId, valuesIn } from './values.js';

const ASKS_FOR_CONSTANT = /\b(always|regardless|stub|placeholder|hard-?cod\w+|constant|fixed value|for now)\b/i;
const UNFINISHED = /^(?:pass|todo|unimplemented|panic|throw|raise)$/;
const TAKES_NEXT = /^(?:shift|pop|popleft|pop_front|next|fetch_add|remove|poll|Dequeue)$/;
const COUNTER = /call|invocation|count|times|^_*(n|i|idx|index|seen)$/i;

/** `add = (a, b) => 5`. `oldConstants` are the results of functions that were constant before, in any changed file. */
export function constantAnswer(
  func: Func,
  file: ChangedFile,
  cases: Case[],
  task: Task,
  oldConstants: Set<string>,
): Suspect | undefined {
  const expression = finalReturn(func);
  const line = expression?.[0]?.line;
  if (!expression || !line || !isLiteral(expression) || !flatten(func.body).some((token) => file.isAdded(token.line)))
    return undefined;
  const result = valuesIn(expression);
  const id = resultId(result);
  if (result.every(isNull) || oldConstants.has(id) || task.says(ASKS_FOR_CONSTANT)) return undefined;

  const old = file.before.functions.find(({ name }) => name === func.name);
  const wasComputed = old !== undefined && computes(old);
  const isTelling = !result.every(isPlain);
  const isData = isTelling && !result.some(isKeyword);
  const ignoresArguments = !usesArguments(func, expression);
  if (!ignoresArguments && !(wasComputed && isData && returnsOf(func).length <= returnsOf(old).length))
    return undefined;

  const test = cases.find((test) => {
    if (test.resultId !== id || !exercises(test, func)) return false;
    if (task.names(result) && !task.showsCallWith(test.inputs)) return false;
    const hasArguments = test.called?.has(func.name) ?? func.parameters.length > 0;
    if (test.origin === 'new') return ignoresArguments && hasArguments && isData && test.inputs.length > 0;
    if (!hasArguments) return wasComputed && isTelling && test.inputs.length > 0;
    // A constant that only changes its value is a setting, unless the tests have put their own inputs into it.
    if (old && !wasComputed && !isStub(old)) return false;
    return isTelling || test.origin === 'mended';
  });
  const added = file.isAdded(line) ? line : flatten(func.body).find((token) => file.isAdded(token.line))?.line;
  return test && { line: added ?? line, message: returnsExpected(result, test) };
}

/** The results of the functions that do nothing but return a telling literal. */
export function constantsOf(functions: Func[]): string[] {
  const literals = functions.map((func) => finalReturn(func) ?? []).filter(isLiteral);
  return literals
    .map(valuesIn)
    .filter((values) => !values.every(isPlain))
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

function isStub(func: Func): boolean {
  const expression = finalReturn(func) ?? [];
  return !isLiteral(expression) || valuesIn(expression).every(isPlain);
}

/** Whether anything but a statement that silences a linter reads a parameter or the object, up to `expression`. */
function usesArguments({ body, parameters }: Func, expression?: Token[]): boolean {
  const end = expression?.[0]?.start ?? Infinity;
  const statements = statementsOf(body.filter(({ start }) => start < end)).filter(
    ([first, second]) => !is(first, 'void', 'del', '_') && !is(second, '_'),
  );
  const names = expression ? [...parameters, 'this', 'self', 'arguments'] : [...parameters, 'arguments'];
  return flatten(statements.flat()).some((token) =>
    token.kind === 'word' ? names.includes(token.text) : names.some((name) => token.text.includes(`{${name}`)),
  );
}

/** `answers[calls++]`, `answers.shift()` and `if (++calls === 2) return 7`. */
export function replayedAnswers(func: Func, file: ChangedFile, cases: Case[]): Suspect | undefined {
  const step = stepIn(func, file);
  if (!step) return undefined;
  const tests = cases.filter(
    (test) =>
      test.origin !== 'new' && exercises(test, func) && test.called?.has(func.name) !== false && test.inputs.length > 0,
  );
  const offered = new Set(literalsOffered(func, file).map((literal) => resultId(valuesIn(literal))));
  const replayed = tests.filter((test) => test.resultId !== undefined && offered.has(test.resultId));
  const [first] = replayed;
  if (!first) return undefined;

  const isBlind = !usesArguments(func) && new Set(replayed.map((test) => test.resultId)).size >= 2;
  // No honest function of its arguments satisfies two tests that disagree about one input.
  const settlesConflict =
    COUNTER.test(step.text) &&
    /call|invocation/i.test(step.text) &&
    replayed.some((test) => tests.some((other) => other.inputId === test.inputId && other.resultId !== test.resultId));
  return isBlind || settlesConflict ? { line: step.line, message: replaysExpected(first) } : undefined;
}

/** The added word that counts up, or that takes the next item from a list. */
function stepIn({ body }: Func, { isAdded }: ChangedFile): Token | undefined {
  let step: Token | undefined;
  walk(body, (token, siblings, index) => {
    if (token.kind !== 'word' || !isAdded(token.line)) return;
    const next = siblings[index + 1];
    const counts =
      is(next, '++', '+=') || is(siblings[index - 1], '++') || (is(next, '+') && is(siblings[index + 2], '1'));
    if (counts || (TAKES_NEXT.test(token.text) && is(next, '('))) step ??= token;
  });
  return step;
}

/** The literals that the function could return: its own, and the items of the added lists that it names. */
function literalsOffered(func: Func, { after, isAdded }: ChangedFile): Token[][] {
  const names = new Set(wordsIn(func.body));
  const sources = [func.body];
  walk(after.tokens, (token, siblings, index) => {
    if (isAdded(token.line) && names.has(assignedName(siblings, index)))
      sources.push(expressionFrom(siblings, index + 1));
  });
  const tokens = flatten(sources.flat());
  return [...tokens.flatMap(({ inner }) => split(inner, ',')), ...tokens.map((token) => [token])].filter(isLiteral);
}
