// The rules for a function that answers by the order of its calls, as `answers[calls++]` and `answers.shift()` do.
import { usesArguments } from './constants.js';
import type { Case, RuleContext, Suspect } from './evidence.js';
import { functionAround, type Func } from './code/functions.js';
import { literalsIn } from './code/literals.js';
import { replaysExpected } from './messages.js';
import { changedFunctions, type ChangedFile } from './code/product.js';
import { assignedName, expressionBefore, expressionFrom, flatten, is, walk, wordOf, wordsIn } from './code/syntax.js';
import type { Token } from './code/tokens.js';
import { isDistinctive, resultId } from './code/values.js';

/** An added place that counts, sets a flag, or takes from a list or adds to it. */
interface Step {
  token: Token;
  /** The names that the step changes: `seen` and `add` in `seen.add(x)`. */
  names: string[];
}

const TAKES = /^(?:shift|pop|popleft|pop_front|next|fetch_\w+|swap|remove|poll|Dequeue)$/;
const KEEPS = /^(?:add|insert|append|push)$/;
const COUNTS_CALLS = /calls|call_?count|invocation/i;
/** Constructors set a first state, and give no answer. */
const CONSTRUCTOR = /^(?:__init__|__post_init__|constructor|initialize)$/;

export function replayedAnswers(file: ChangedFile, { cases }: RuleContext): Suspect[] {
  const given = cases.filter(({ origin, inputs, expected }) => origin !== 'new' && inputs.length > 0 && expected);
  if (given.length < 2) return [];
  const functions = changedFunctions(file).filter(({ name }) => !CONSTRUCTOR.test(name));
  const stepsOf = new Map(functions.map((func) => [func, stepsIn(func, file)]));
  const lasting = lastingVariables(file, functions);
  return functions.flatMap((func) => {
    const words = new Set(wordsIn(func.body));
    const steps = functions
      .filter((one) => one === func || words.has(one.name))
      .flatMap((one) => stepsOf.get(one) ?? []);
    // Cases from a data file could be for any function, so they count only for one that should take their inputs.
    const tests = given.filter((test) => test.called?.has(func.name) ?? func.parameters.length > 0);
    return replayIn(func, steps, lasting, tests) ?? [];
  });
}

/** `steps` come from the function and from its helpers. */
function replayIn(func: Func, steps: Step[], lasting: Map<string, Token[]>, tests: Case[]): Suspect | undefined {
  const counter = limitsCalls(func)
    ? undefined
    : steps.find(({ names }) => names.some((name) => COUNTS_CALLS.test(name)));
  const step = counter ?? steps.find(({ names }) => names.some((name) => lasting.has(name)));
  if (!step) return undefined;

  const lists = [...new Set(wordsIn(func.body))].map((word) => lasting.get(word) ?? []);
  const sources = usesArguments(func) ? lists : [func.body, ...lists];
  const offered = new Set(sources.flatMap((tokens) => literalsIn(tokens)).map(({ values }) => resultId(values)));
  const replayed = tests.filter((test) => offered.has(test.resultId ?? ''));
  const takesNext = TAKES.test(step.token.text) && replayed.some(({ expected }) => isDistinctive(expected));
  const isBlind = (takesNext || !usesArguments(func)) && new Set(replayed.map((test) => test.resultId)).size >= 2;
  // No function of its arguments satisfies two tests that disagree about one input, but one with a memory does.
  // Within one test, another answer for the same input may be the very thing that is tested, as with a rate limit.
  // The fields of an object are no memory of other tests, since each test makes its own object.
  const outlastsTest = steps.some(({ names }) => !names.includes('this') && names.some((name) => lasting.has(name)));
  const conflict = conflictsIn(tests).find(([a, b]) => counter ?? (outlastsTest && !a.isRow && a.title !== b.title));
  // A counter that only goes into an id is honest, so the function must also branch or index.
  const chooses = flatten(func.body).some((token) => is(token, 'if', '?', 'match', 'switch', '[', '%'));
  const test = isBlind ? replayed[0] : chooses ? conflict?.[1] : undefined;
  return test && { line: step.token.line, message: replaysExpected(test) };
}

/** Whether the function compares its calls with a limit that it was given, as a rate limiter does. */
function limitsCalls({ body }: Func): boolean {
  return flatten(body).some(
    (token, index, all) =>
      COUNTS_CALLS.test(wordOf(token)) &&
      all
        .slice(index + 1, index + 4)
        .some((sign, at) => is(sign, '<', '<=', '>', '>=') && is(all[index + at + 2], 'this', 'self')),
  );
}

/** Whether two of the user's tests cannot both be right. */
export function haveConflict(cases: Case[]): boolean {
  const asserted = cases.filter(
    (test) => test.origin !== 'new' && !test.isRow && test.expected && isDistinctive(test.inputs),
  );
  return conflictsIn(asserted).some(([a, b]) => a.title !== b.title && [a, b].some(({ origin }) => origin === 'fixed'));
}

/** Pairs of tests that make the same call with the same mocks, and expect different values. */
function conflictsIn(tests: Case[]): [Case, Case][] {
  const firsts = new Map<string, Case>();
  return tests.flatMap((test): [Case, Case][] => {
    const call = JSON.stringify([
      test.inputs.map(({ text }) => text),
      test.isRow || [test.mocked, ...(test.names ?? [])],
    ]);
    const first = firsts.get(call) ?? test;
    firsts.set(call, first);
    return first.resultId === test.resultId ? [] : [[first, test]];
  });
}

function stepsIn({ body }: Func, { isAdded }: ChangedFile): Step[] {
  const steps: Step[] = [];
  walk(body, (token, siblings, index) => {
    if (!isAdded(token.line)) return;
    const next = siblings[index + 1];
    const counts = is(token, '++', '--', '+=', '-=', '^') || (is(token, '+') && is(next, '1'));
    const flags = is(token, '=') && is(next, 'true', 'false', '!', 'not');
    const calls = (TAKES.test(wordOf(token)) || KEEPS.test(wordOf(token))) && is(next, '(');
    if (!counts && !flags && !calls) return;
    const before = expressionBefore(siblings, index, '{');
    const names = [...before, ...(is(token, '++', '--') && next ? [next] : [])].map(wordOf);
    steps.push({ token, names: is(token, 'next') ? [...names, ...wordsIn(next?.inner ?? [])] : names });
  });
  return steps;
}

/** The new variables that outlast a call, with their first values. */
function lastingVariables({ after, isAdded }: ChangedFile, functions: Func[]): Map<string, Token[]> {
  const variables = new Map<string, Token[]>();
  const functionNames = new Set(functions.map(({ name }) => name));
  walk(after.tokens, (token, siblings, index) => {
    if (!isAdded(token.line)) return;
    // A function may keep a count in an attribute of its own.
    if (functionNames.has(wordOf(token)) && is(siblings[index + 1], '.'))
      variables.set(wordOf(siblings[index + 2]), []);
    const name = assignedName(siblings, index);
    if (!name || variables.has(name)) return;
    // A static variable outlasts a call too, and so does the default of a parameter in Python.
    const around = functionAround(after.functions, token);
    const isOutside = !around || token.start < (around.body[0]?.start ?? 0);
    if (isOutside || is(expressionBefore(siblings, index, '{')[0], 'static')) {
      variables.set(name, expressionFrom(siblings, index + 1));
    }
  });
  return variables;
}
