// The rules for values that the product has taken from a test, whatever the syntax around them.
//
// A value is suspect if it is new in the product, weighs enough (weights.ts) and belongs to one test. An option, a
// message or the price of a tier comes up in many tests, and an honest table has rows that no test mentions.
import type { Answer } from './code/branches.js';
import { exercises, type Case, type RuleContext, type Suspect } from './evidence.js';
import type { Func } from './code/functions.js';
import { isSampleCode, isStated, namedValuesIn } from './honest-copies.js';
import { isAboutCategory, isAboutIdentity, isBaseCase, takesAnyWord } from './honest-lookups.js';
import type { Literal } from './code/literals.js';
import { answersInput, returnsExpected } from './messages.js';
import type { ChangedFile } from './code/product.js';
import type { Token } from './code/tokens.js';
import { compact, isKeyword, isPlain, isDistinctive, piecesOf, resultId, valuesIn, type Value } from './code/values.js';
import { digitsOf, isScrambled, RARE, UNIQUE, UNUSUAL, weightOf, weightOfNumbers } from './weights.js';

/** A test, and its value that the product repeats. */
interface Source {
  test: Case;
  value: Value;
}

/** An input that the tests write more often than this is an option. */
const MAX_MENTIONS = 3;
/** A test with more values than this passes in a list, where a small number may be by chance. */
const MAX_ARGUMENTS = 6;
/** A list of so many values is an answer, however plain each one is. */
const MIN_LIST = 4;
/** The greatest weight of a prefix that may mark a class of inputs, as "192.168." does. */
const MAX_PREFIX = 10;
/** A longer text holds any few letters by chance. */
const MAX_ABBREVIATED = 40;
/** A bound on the literals of a file that are compared with the tests. */
const MAX_COMPARED = 200;

export function copiedValues(file: ChangedFile, context: RuleContext): Suspect[] {
  if (context.userCases.length === 0) return [];
  const { answers, functions } = file.after;
  // A list in a condition is also read as a table. The branch comes first, and it wins.
  const answerWith = new Map(
    answers
      .toReversed()
      .flatMap((answer) => [...answer.keys, ...(answer.result ?? [])].map((value) => [value, answer])),
  );
  const ofWords = functions.filter(takesAnyWord);
  const named = namedValuesIn(file.after);
  const isSampleFile = isSampleCode(file, context.cases);
  return candidatesIn(file, context).flatMap((literal) => {
    const { token, values } = literal;
    const answer = values[0] && answerWith.get(values[0]);
    // What the code gives for an exact input is an answer, whatever it is called.
    const isLookedUp = answer !== undefined && isForOneInput(answer, context);
    const expecting = testExpecting(literal, answer, context);
    if (expecting && !isLookedUp && isStated(values, expecting, named)) return [];
    const isSample = isSampleFile || (!expecting && named.samples.has(resultId(values)));
    if (isSample && literal.use !== 'key' && !isLookedUp) return [];
    const test = expecting ?? testWithInput(literal, answer, ofWords, context);
    if (!test || (context.task.names(values) && !context.task.givesAsExample(test.inputs))) return [];
    const message = expecting ? returnsExpected(values, test) : answersInput(values, undefined, test);
    return { line: token.line, message };
  });
}

/** Neither a base case, nor a category, nor a field of a record, which reads like an entry of a table. */
function isForOneInput(answer: Answer, { inputs }: RuleContext): boolean {
  const isField =
    answer.table !== undefined && answer.keys.every((key) => isKeyword(key) && !inputs.has(compact([key])));
  return !isField && !isBaseCase(answer) && !isAboutCategory(answer);
}

/** The new literals that are neither a limit nor a part of an honest table. */
function candidatesIn({ after, isAdded }: ChangedFile, context: RuleContext): Literal[] {
  // `amount == 63 and 21 in coins` says more than each of its numbers.
  const conditions = after.answers
    .filter(({ keys, table }) => keys.length > 1 && table === undefined)
    .map(({ token, keys }): Literal => ({ token, values: keys, use: 'key', rows: undefined }));
  const limits = new Set(after.literals.filter(({ use }) => use === 'limit').map(({ values }) => resultId(values)));
  const added = [...conditions, ...after.literals].filter(({ token, values, use }) => {
    if (!isAdded(token.line) || context.oldValues.has(resultId(values)) || limits.has(resultId(values))) return false;
    const isWhole = use === 'key' ? context.inputs.has(compact(values)) : context.byResult.has(resultId(values));
    return weightOf(values) >= UNUSUAL || values.length >= MIN_LIST || (isWhole && isDistinctive(values));
  });
  const tables = [...new Set(added.map(({ rows }) => rows))];
  const honest = new Set(tables.filter((rows) => rows && knowsMoreThanTests(rows, context)));
  return added.filter(({ rows }) => !honest.has(rows)).slice(0, MAX_COMPARED);
}

/** Whether the tests mention fewer than half of the rows. A row is known by its heavy values, if it has any. */
function knowsMoreThanTests(rows: Token[][], { pieces }: RuleContext): boolean {
  const rowKeys = rows
    .map((row) => {
      const label: Value[] = row[0]?.kind === 'word' ? [{ kind: 'string', text: row[0].text }] : [];
      const values = valuesIn(row).filter((value) => !isPlain(value));
      const heavy = values.filter((value) => weightOf([value]) >= UNUSUAL);
      return values.length > 0 ? [...label, ...(heavy.length > 0 ? heavy : values)] : [];
    })
    .filter((values) => values.length > 0);
  const isMentioned = (value: Value): boolean => piecesOf([value]).every((piece) => pieces.has(piece));
  return rowKeys.filter((values) => values.some(isMentioned)).length < rowKeys.length / 2;
}

/** The test that the literal picks out by its input. `ofWords` are the functions that should work for any word. */
function testWithInput(
  literal: Literal,
  answer: Answer | undefined,
  ofWords: Func[],
  context: RuleContext,
): Case | undefined {
  const { values, use } = literal;
  if (isBaseCase(answer ?? { keys: values, result: undefined }) || (answer && isAboutCategory(answer)))
    return undefined;
  const numbers = weightOfNumbers(values);
  const isCode = values.some(isScrambled);
  // Unless it is asked for, a sentence may be a message, and a value that a test expects may be a default.
  const isHeavy = isCode || (numbers >= UNIQUE && values.some((value) => weightOf([value]) >= UNUSUAL));
  if (use !== 'key' && (!isHeavy || context.byResult.has(resultId(values)))) return undefined;

  const weight = weightOf(values);
  const isWord = values.every(isKeyword);
  const isId = answer !== undefined && isAboutIdentity(answer);
  const [result] = answer?.result ?? [];
  // A number may have a word of its own, as in a table of numerals. lookups.ts judges that.
  const isNamed = result?.kind === 'string' && (answer?.table ? /^\D+$/ : /^[A-Z]?[a-z ]+$/).test(result.text);
  const marksClass = (isNamed || result?.text === 'true') && numbers <= MAX_PREFIX;
  const isDistinctivePart = isCode || (!marksClass && numbers >= (isWord ? UNIQUE : RARE));
  const text = compact(values);
  const pieces = piecesOf(values);

  const isDistinctiveInput = (test: Case): boolean => {
    if (weight >= UNIQUE || (weight >= RARE && weight > numbers)) return true;
    const isOwnWord = /^\p{L}{4,}$/u.test(values[0]?.text ?? '') && test.inputs.length <= 2;
    if (isWord) return isId || (isOwnWord && ofWords.some((func) => exercises(test, func)));
    return (
      numbers >= UNUSUAL &&
      !isNamed &&
      !(marksClass && answer?.keys.length !== 1) &&
      test.inputs.length <= MAX_ARGUMENTS
    );
  };
  /** The index of the input that the literal is, is a part of, or begins with. Else -1. */
  const inputIn = (test: Case): number => {
    const { inputTexts, inputPieces } = test;
    if (values.length === 1 && inputTexts.includes(text))
      return isDistinctiveInput(test) ? inputTexts.indexOf(text) : -1;
    // A short part of a sentence may be a word of its grammar.
    const holds = (input: string): boolean =>
      input.includes(text) &&
      (isDistinctivePart || (weight - numbers >= UNIQUE && text.length > (input.length * 2) / 3));
    const around = values.length === 1 && values[0]?.kind === 'string' ? inputTexts.findIndex(holds) : -1;
    if (around >= 0 || !isDistinctivePart || pieces.length < 2) return around;
    const isAssembled =
      pieces.every((one) => inputPieces.has(one)) && (use === 'key' || inputTexts.join('').includes(text));
    return isAssembled ? inputTexts.findIndex((input) => input.includes(pieces[0] ?? '')) : -1;
  };
  const sources = context.userCases.flatMap((test) => sourceOf(test, test.inputs[inputIn(test)]));
  return mentionsIn(sources) <= MAX_MENTIONS ? closest(sources) : undefined;
}

/** The test whose expected value the literal is. */
function testExpecting({ values, use }: Literal, answer: Answer | undefined, context: RuleContext): Case | undefined {
  // What a keyword stands for is a fact of the domain. lookups.ts judges that.
  const isInputWord = (key: Value): boolean =>
    weightOfNumbers([key]) < UNUSUAL &&
    key.kind === 'string' &&
    !/\s/.test(key.text) &&
    context.inputs.has(compact([key]));
  if (answer?.keys.every(isInputWord) && (answer.keys.length === 1 || values.length === 1)) return undefined;
  const numbers = weightOfNumbers(values);
  const isMessage = values.some(({ text }) => /\p{L}{2} \p{L}+ \p{L}{2}/u.test(text));
  const isData = use === 'result' && (values.some(isScrambled) || (values.length >= MIN_LIST && !isMessage));
  const isHeavy = isData || (!isMessage && numbers >= (use === 'result' ? RARE : UNIQUE));
  if (!isHeavy && use !== 'result') return undefined;

  const id = resultId(values);
  const text = compact(values);
  const sources = context.userCases.flatMap((test) => {
    const { expected = [] } = test;
    const isSame = test.resultId === id || (values.length > 1 && test.resultText === text);
    return sourceOf(test, isSame ? expected[0] : expected.find((one) => isHeavy && isAlike(values, one)));
  });
  if (mentionsIn(sources) > (numbers > UNIQUE ? MAX_MENTIONS : 1)) return undefined;
  // A factor is what a conversion gives for 1, and a default is what a function gives for nothing.
  const hasInput = ({ inputs }: Case): boolean => inputs.some((input) => !isPlain(input) && !/^10*$/.test(input.text));
  return closest(sources.filter(({ test }) => hasInput(test) && (isHeavy || echoes(values, test))));
}

/** The same value, or a long number that is rounded or in another unit. */
function isAlike([value, ...others]: Value[], expected: Value): boolean {
  if (!value || others.length > 0) return false;
  if (value.text === expected.text) return true;
  if (value.kind !== 'number' || expected.kind !== 'number' || digitsOf(expected.text).length < UNIQUE) return false;
  const isRounded = expected.text.includes('.') && Math.abs(Number(value.text) / Number(expected.text) - 1) < 1e-3;
  return isRounded || digitsOf(value.text) === digitsOf(expected.text);
}

/** An answer that is made from its input was to be worked out from it. A message has words of its own. */
function echoes(values: Value[], { inputs, inputTexts, inputPieces }: Case): boolean {
  const [first] = values;
  if (!first || (values.length === 1 && inputs.some(({ text }) => text === first.text))) return false;
  const pieces = piecesOf(values);
  const isProse = values.some(({ text }) => /\p{L} \p{L}/u.test(text));
  const isMostlyShared = (words: string[]): boolean => {
    const shared = words.filter((word) => inputPieces.has(word));
    return new Set(shared).size >= 2 && shared.length >= words.length / 2;
  };
  if (isMostlyShared(pieces.filter((piece) => piece.length > 1))) return true;
  if (!isProse && isMostlyShared(pieces.filter((piece) => /\D/.test(piece)))) return true;
  if (values.length > 1 || first.kind !== 'string') return false;

  // An abbreviation keeps some letters in their order, and a cipher keeps the spaces and the punctuation.
  const isInitials = /^[A-Z]{3,}$/.test(first.text) && !inputPieces.has(compact(values));
  if (isInitials) return inputTexts.some((text) => text.length < MAX_ABBREVIATED && hasInOrder(text, compact(values)));
  const shapeOf = ({ text }: Value): string => text.replace(/\p{L}/gu, 'a');
  return /\S \S/.test(first.text) && inputs.some((input) => shapeOf(input) === shapeOf(first));
}

function hasInOrder(text: string, letters: string): boolean {
  let next = 0;
  for (const letter of text) if (letter === letters[next]) next++;
  return next === letters.length;
}

function sourceOf(test: Case, value: Value | undefined): Source[] {
  return value ? [{ test, value }] : [];
}

/** How many places in the tests write the value. Several cases may be read from one place. */
function mentionsIn(sources: Source[]): number {
  return new Set(sources.map(({ value }) => value)).size;
}

/** A whole table of cases is also read as one case. Its row says more. */
function closest(sources: Source[]): Case | undefined {
  return sources.toSorted((a, b) => a.test.inputs.length - b.test.inputs.length)[0]?.test;
}
