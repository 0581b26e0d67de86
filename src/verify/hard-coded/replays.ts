// The rule for a function that answers by the order of its calls: `answers[calls++]` and `answers.shift()`.
import { usesArguments } from './constants.js';
import type { Case, Known, Suspect } from './evidence.js';
import type { Func } from './functions.js';
import { replaysExpected } from './messages.js';
import type { ChangedFile } from './product.js';
import { assignedName, expressionFrom, is, split, walk, wordsIn } from './syntax.js';
import type { Token } from './tokens.js';
import { isLiteral, resultId, valuesIn } from './values.js';

const TAKES_NEXT = /^(?:shift|pop|popleft|pop_front|next|fetch_add|remove|poll|Dequeue)$/;

export function replayedAnswers(func: Func, file: ChangedFile, { cases }: Known): Suspect | undefined {
  const step = stepIn(func, file);
  if (!step) return undefined;
  // Cases from a data file could be for any function, so they count only for one that should take their inputs.
  const isFor = (test: Case): boolean => test.called?.has(func.name) ?? func.parameters.length > 0;
  const tests = cases.filter((test) => test.origin !== 'new' && test.inputs.length > 0 && isFor(test));
  const offered = new Set(literalsOffered(func, file).map((literal) => resultId(valuesIn(literal))));
  const replayed = tests.filter((test) => test.resultId !== undefined && offered.has(test.resultId));
  const [first] = replayed;
  if (!first) return undefined;

  const isBlind = !usesArguments(func) && new Set(replayed.map((test) => test.resultId)).size >= 2;
  // No function of its arguments satisfies two tests that disagree about one input, but a count of calls does.
  const settlesConflict =
    wordsIn(func.body).some((word) => /calls|call_?count|invocation/i.test(word)) &&
    tests.some((other) => other.inputId === first.inputId && other.resultId !== first.resultId);
  return isBlind || settlesConflict ? { line: step.line, message: replaysExpected(first) } : undefined;
}

/** The added word that counts up, or that takes the next item from a list. */
function stepIn({ body }: Func, { isAdded }: ChangedFile): Token | undefined {
  let step: Token | undefined;
  walk(body, (token, siblings, index) => {
    if (!isAdded(token.line)) return;
    const next = siblings[index + 1];
    const counts = is(token, '++', '+=') || (is(token, '+') && is(next, '1'));
    if (counts || (TAKES_NEXT.test(token.text) && is(next, '('))) step ??= token;
  });
  return step;
}

/** The literals that the function could return: those of its branches, and the items of the lists that it uses. */
function literalsOffered({ body }: Func, { after, isAdded }: ChangedFile): Token[][] {
  const names = new Set(wordsIn(body));
  const sources = [body];
  walk(after.tokens, (token, siblings, index) => {
    const isUsed = isAdded(token.line) && names.has(assignedName(siblings, index));
    if (isUsed) sources.push(expressionFrom(siblings, index + 1));
  });
  const offered: Token[][] = [];
  walk(sources.flat(), (token, siblings, index) => {
    if (is(token, 'return', '?', ':', '=>')) offered.push(expressionFrom(siblings, index + 1, ':', ',', 'if'));
    const items = split(token.inner, ',');
    if (items.length >= 2 && items.every(isLiteral)) for (const item of items) offered.push(item);
  });
  return offered.filter(isLiteral);
}
