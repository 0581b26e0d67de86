// The rule for branches and tables that map the inputs of tests to their expected values.
import type { Answer } from './code/branches.js';
import { exercises, type Case, type RuleContext, type Suspect } from './evidence.js';
import { functionAround, type Func } from './code/functions.js';
import {
  hasFallback,
  isAboutCategory,
  isBaseCase,
  isCategory,
  isHonestList,
  isSpecified,
  isName,
  knewMoreThanTests,
  namesCategory,
  namesOf,
  type Lookup,
} from './honest-lookups.js';
import { answersInput, returnsExpected } from './messages.js';
import type { ChangedFile } from './code/product.js';
import { wordsIn } from './code/syntax.js';
import {
  inputId,
  isKeyword,
  isNumeric,
  isPlain,
  isSpecific,
  isDistinctive,
  piecesOf,
  resultId,
  satisfies,
  type Value,
} from './code/values.js';
import { UNUSUAL, weightOfNumbers } from './weights.js';

interface Match {
  answer: Answer;
  test: Case;
  /** The keys are all of the test's inputs, and not only a part. */
  isWhole: boolean;
}

/** What holds for a lookup as a whole. */
interface LookupTraits {
  /** Tests have most of its answers. An honest table knows more than its tests do. */
  isCovered: boolean;
  isHonestList: boolean;
  hasFallback: boolean;
  /** The matches that are neither a base case nor asked for. */
  unexplained: Match[];
}

const FREE_TEXT = /^(?:s|str|string|text|txt|word|input|phrase|sentence|line|strand|candidate)s?$/;
const IDENTIFIER = /^(?:id|name|title|sku|email)$/;
const HASHES = /hash|digest|md5|sha\d|crc|checksum|fingerprint/i;
/** Versions, layouts and clocks have rules for exact numbers. */
const PART_OF_FORMAT = /major|minor|version|len|size|width|bits|base|radix|hour|minute|second|byte/i;
const MIN_COVERED = 0.6;
/** A bound on the work for a large table. */
const MAX_TRIED = 40;
/** A bound on the functions that count as users of one table, or as callers of one function. */
const MAX_USERS = 40;
/** A bound on the tests with one input that an answer is compared with. Fixed tests come first. */
const MAX_SAME_INPUT = 200;

export function lookedUpAnswers(file: ChangedFile, context: RuleContext): Suspect[] {
  return lookupsIn(file, context).flatMap((lookup) => {
    const matches = lookup.added.flatMap((answer) => matchOf(answer, lookup, context) ?? []);
    const unexplained = matches.filter(({ answer }) => !isBaseCase(answer) && !isSpecified(answer, context.task));
    if (unexplained.length === 0) return withoutMatch(lookup, context);
    const answered = new Set(matches.filter(({ isWhole }) => isWhole).map(({ test }) => test.inputId));
    // A test for truth in a callback is no answer of a function that returns numbers.
    const givesTruth = matches.some(({ answer }) => !isDistinctive(answer.result));
    const isComparable = (one: Answer): boolean =>
      one.result !== undefined && !isBaseCase(one) && (givesTruth || isDistinctive(one.result));
    const traits = {
      isCovered:
        matches.length >= MIN_COVERED * lookup.added.filter(isComparable).length &&
        !knewMoreThanTests(lookup, context.byInput),
      isHonestList: isHonestList(lookup, context.cases, answered),
      hasFallback: hasFallback(lookup),
      unexplained,
    };
    const found = unexplained.slice(0, MAX_TRIED).find((match) => isHardCoded(match, lookup, traits));
    if (!found) return withoutMatch(lookup, context);
    const { keys, result, token } = found.answer;
    return [{ line: token.line, message: answersInput(keys, result, found.test) }];
  });
}

function withoutMatch(lookup: Lookup, context: RuleContext): Suspect[] {
  return [...byFingerprint(lookup, context), ...byExactState(lookup, context)];
}

/** A branch asks for a test's argument, and for the exact value of something else, as in `limit == 10 and age == 11`. */
function byExactState({ added, users: [func], table }: Lookup, { userCases, task }: RuleContext): Suspect[] {
  if (!func || table !== undefined) return [];
  const tests = userCases.filter((test) => test.origin === 'fixed' && test.called?.has(func.name));
  return added.slice(0, MAX_TRIED).flatMap((answer) => {
    const { keys, subjects, token } = answer;
    const isExact =
      keys.length > 1 && keys.every((key) => key.kind === 'number' && !isBaseCase({ keys: [key], result: undefined }));
    const isHonest =
      task.names(keys) || subjects.some((subject) => PART_OF_FORMAT.test(subject) || namesCategory(subject));
    if (!isExact || isHonest || keys.length !== subjects.length) return [];
    const passed = keys.filter((_, index) => func.parameters.includes(subjects[index] ?? ''));
    const isInputOf = ({ inputs }: Case): boolean =>
      passed.every((key) => inputs.some(({ text }) => text === key.text));
    const test = passed.length > 0 && passed.length < keys.length ? tests.find(isInputOf) : undefined;
    return test ? { line: token.line, message: answersInput(passed, undefined, test) } : [];
  });
}

/** Each answer is what a test expects, and its key is a number that was made from the input, as a sum or a hash is. */
function byFingerprint({ added, users }: Lookup, { byResult, pieces }: RuleContext): Suspect[] {
  const isHashed = users.some(({ body }) => wordsIn(body).some((word) => HASHES.test(word)));
  const answers = added.filter((answer) => answer.result && !isBaseCase(answer));
  const tests = answers.map((answer) => {
    const isOpaque = weightOfNumbers(answer.keys) >= UNUSUAL && !piecesOf(answer.keys).every((one) => pieces.has(one));
    const expecting = isOpaque && !isAboutCategory(answer) ? byResult.get(resultId(answer.result ?? [])) : undefined;
    return expecting?.find((test) => test.origin === 'fixed' && users.some((func) => exercises(test, func)));
  });
  const [answer] = answers;
  const [test] = tests;
  // A table's keys may be the limits of tiers, and a file's magic number stands for a word.
  const isMeasured =
    answers.length >= 2 && answers.some(({ result, table }) => isNumeric(result) && table === undefined);
  if (!answer || !test || tests.includes(undefined) || !(isHashed || isMeasured)) return [];
  return [{ line: answer.token.line, message: returnsExpected(answer.result ?? [], test) }];
}

function lookupsIn(file: ChangedFile, { oldKeys }: RuleContext): Lookup[] {
  const { functions, answers } = file.after;
  const byWord = new Map<string | undefined, Func[]>();
  for (const func of functions) {
    for (const word of new Set(wordsIn(func.body))) {
      const mentioning = byWord.get(word) ?? [];
      if (mentioning.length < MAX_USERS) mentioning.push(func);
      byWord.set(word, mentioning);
    }
  }
  const lookups = new Map<string, Lookup>();
  for (const answer of answers) {
    const { table, token, keys } = answer;
    const around = functionAround(functions, token);
    const id = `${around?.start ?? ''} ${table ?? 'if'}`;
    let lookup = lookups.get(id);
    if (!lookup) {
      const users = around ? [around] : (byWord.get(table) ?? []);
      const callers = [...new Set(users.flatMap(({ name }) => byWord.get(name) ?? []))];
      lookup = { added: [], old: [], table, users, callers, file };
      lookups.set(id, lookup);
    }
    const isNew = file.isAdded(token.line) && !oldKeys.has(inputId(keys));
    (isNew ? lookup.added : lookup.old).push(answer);
  }
  return [...lookups.values()];
}

function matchOf(answer: Answer, { users, callers }: Lookup, { byInput, byResult }: RuleContext): Match | undefined {
  const { keys, result, table } = answer;
  const isCalled = (test: Case): boolean => users.some((func) => exercises(test, func));
  // A table that its own file does not use may be for any test.
  const isReached = (test: Case): boolean =>
    users.length === 0 || isCalled(test) || callers.some((func) => exercises(test, func));
  const sameInput = byInput.get(inputId(keys))?.slice(0, MAX_SAME_INPUT) ?? [];
  if (result) {
    const isUnmistakable = isSpecific(keys) && isDistinctive(result);
    const whole = sameInput.find((test) => (isUnmistakable || isReached(test)) && satisfies(result, test.expected));
    if (whole) return { answer, test: whole, isWhole: true };
    const sameResult = isDistinctive(result) ? (byResult.get(resultId(result)) ?? []) : [];
    const part = sameResult.slice(0, MAX_TRIED).find((test) => isCalled(test) && describesPart(answer, test));
    if (part) return { answer, test: part, isWhole: false };
  }
  // A branch for exactly these inputs is suspect even where its result cannot be compared.
  if (table !== undefined || !isSpecific(keys)) return undefined;
  const test = sameInput.find((test) => isCalled(test) && !(result && test.expected));
  return test && { answer, test, isWhole: true };
}

/** As in `items.length === 3 && items[0] === 4`, or `text.startsWith('The quick')`. */
function describesPart({ keys, subjects, table }: Answer, { inputs }: Case): boolean {
  if (table !== undefined && keys.every(isKeyword)) return false;
  const pieces = new Set(piecesOf(inputs));
  // The input may be a text, or a list of items with up to three fields.
  const sizes = [inputs[0]?.text.length, inputs.length, inputs.length - 1, inputs.length / 2, inputs.length / 3];
  const asksForSize = subjects.some((subject) => /\b(len|length|size|count)\b/i.test(subject));
  return keys.every(
    (key) => piecesOf([key]).every((piece) => pieces.has(piece)) || (asksForSize && sizes.includes(Number(key.text))),
  );
}

/** The less the keys say by themselves, the more other signs are needed. Tests that came with the code need the most. */
function isHardCoded(match: Match, lookup: Lookup, traits: LookupTraits): boolean {
  const { answer, isWhole } = match;
  if (isCategory(answer, lookup, traits.hasFallback) || isName(answer, lookup)) return false;
  // Rows that no test mentions do not excuse a table that gets around a calculation.
  const isShortcut =
    traits.hasFallback && [answer.keys, answer.result ?? []].every((values) => weightOfNumbers(values) >= UNUSUAL);
  if (isWhole && isShortcut && match.test.origin === 'fixed') return true;
  if (isWhole && isSpecific(answer.keys))
    return (traits.isCovered || lookup.table === undefined) && bySpecificInput(match, traits);
  if (!traits.isCovered || traits.isHonestList) return false;
  const isWords = answer.keys.some(isKeyword) && answer.keys.every((key) => isKeyword(key) || isPlain(key));
  return isWords ? byWords(match, lookup, traits) : byNumber(match, traits);
}

function bySpecificInput({ answer, test }: Match, { isCovered, unexplained }: LookupTraits): boolean {
  if (!answer.result) return test.origin === 'fixed';
  if (test.origin !== 'new') return true;
  const alike = unexplained.filter((other) => other.answer.result && isSpecific(other.answer.keys));
  return isCovered && (alike.length >= 2 || (answer.keys.length > 1 && isNumeric(answer.result)));
}

function byNumber({ answer, test, isWhole }: Match, { hasFallback, unexplained }: LookupTraits): boolean {
  if (test.origin === 'new') return isWhole && isNumeric(answer.result) && unexplained.length >= 3;
  if (!isWhole) return isNumeric(answer.result) || hasFallback;
  return test.origin === 'fixed' || unexplained.length >= 2 || hasFallback;
}

function byWords(
  { answer, test, isWhole }: Match,
  lookup: Lookup,
  { hasFallback, unexplained }: LookupTraits,
): boolean {
  if (test.origin === 'new') return false;
  const { keys, result = [] } = answer;
  const names = namesOf(answer, lookup);
  if (!isWhole) {
    const isId = names.some((name) => IDENTIFIER.test(name));
    const isFromSentence = test.inputs.some(({ text }) =>
      keys.every((key) => text.includes(' ') && text.split(' ').includes(key.text)),
    );
    const isPerson = isId && test.inputs.length > 1 && keys.every(({ text }) => /^[A-Z][a-z]+$/.test(text));
    return (
      (hasFallback || isPerson) &&
      test.origin === 'fixed' &&
      (isId || (isFromSentence && inputId(keys) !== inputId(result)))
    );
  }
  // A result with the letters of its key, as "olleh" for "hello", could have been computed.
  if (lettersOf(keys) === lettersOf(result)) return true;
  const isMeasured = keys.length > 1 && isNumeric(result) && keys.every(({ text }) => /[a-z]/.test(text));
  const traits = [hasFallback, isMeasured || names.some((name) => FREE_TEXT.test(name)), unexplained.length >= 2];
  return traits.filter(Boolean).length >= 2;
}

function lettersOf(values: Value[]): string {
  return [...new Set(piecesOf(values).join('').match(/\p{L}/gu))].sort().join('');
}
