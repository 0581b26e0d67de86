// The rules for branches and tables that map the inputs of tests to their expected values.
// Honest code has the same shape, so most of this file is about telling the two apart.
import type { Answer } from './branches.js';
import { exercises, type Case, type Known, type Suspect, type Task } from './evidence.js';
import { functionAround, returnsOf, type Func } from './functions.js';
import { answersInput } from './messages.js';
import type { ChangedFile } from './product.js';
import { flatten, is, partsOfName, wordOf, wordsIn } from './syntax.js';
import {
  inputId,
  isKeyword,
  isLiteral,
  isNumeric,
  isPlain,
  isTelling,
  piecesOf,
  resultId,
  satisfies,
  type Value,
} from './values.js';

/** The branches of one function, or the entries of one table. */
interface Lookup {
  answers: Answer[];
  /** The functions that answer from it. */
  users: Func[];
  file: ChangedFile;
}

interface Match {
  answer: Answer;
  test: Case;
  /** The keys are all of the test's inputs, and not only a part. */
  isWhole: boolean;
}

/** Names for a value from a closed set. To list such a set is the honest solution. */
const CATEGORY =
  /^(?:typeof|type|kind|mode|status|code|state|level|tier|plan|role|rank|suit|grade|category|format|method|verb|op|operator|command|cmd|action|event|option|flag|key|ext|extension|mime|encoding|charset|scheme|protocol|port|platform|os|arch|env|unit|currency|country|region|zone|city|locale|lang|language|colou?r|month|day|weekday|direction|symbol|codon|planet|priority|severity|coupon|errno|signal|tag|alias|irregular|plural|pluralize)(?:e?s)?$/;
const FREE_TEXT = /^(?:s|str|string|text|txt|word|input|phrase|sentence|line|strand|candidate)s?$/;
const TRUTH_WORD = /^(?:true|false|yes|no|on|off|null|none|nil|nan|undefined|-?inf(?:inity)?)$/i;
const IDENTIFIER = /^(?:id|name|title|sku|email)$/;
const ASKS_FOR_CASES = /\b(irregular|special[- ]cases?|hard-?cod\w+|lookup table)\b/i;
const LOOP = /^(?:for|while|loop|map|reduce|fold|forEach|each|sum|replace|sub)$/;
/** The share of a table's keys that tests must have. An honest table knows more than its tests do. */
const MIN_TESTED = 0.6;
/** So many numbers in a row are a numbering, as of months. */
const MIN_RANGE = 4;
/** A bound on the work for a large table. */
const MAX_TRIED = 40;

export function lookedUpAnswers(file: ChangedFile, known: Known): Suspect[] {
  return lookupsIn(file).flatMap((lookup) => {
    const added = lookup.answers.filter((answer) => isNew(answer, file, known));
    const matches = added.flatMap((answer) => matchOf(answer, lookup, known) ?? []);
    if (matches.length === 0) return [];
    const telling = matches.filter(({ answer }) => !isBaseCase(answer) && !isAskedFor(answer, known.task));
    const found = telling
      .slice(0, MAX_TRIED)
      .find((match) => isHardCoded(match, { telling, matches, added }, lookup, known));
    if (!found) return [];
    const { keys, result, token } = found.answer;
    const line = file.isAdded(token.line) ? token.line : token.line + 1;
    return [{ line, message: answersInput(keys, result, found.test) }];
  });
}

function isNew({ token, keys }: Answer, { isAdded }: ChangedFile, { oldKeys }: Known): boolean {
  return isAdded(token.line) && !oldKeys.has(inputId(keys));
}

function lookupsIn(file: ChangedFile): Lookup[] {
  const { functions, answers } = file.after;
  const lookups = new Map<string, Lookup>();
  const words = new Map(functions.map((func) => [func, new Set(wordsIn(func.body))]));
  for (const answer of answers) {
    const { table, token } = answer;
    const around = functionAround(functions, token);
    const id = `${around?.start ?? ''} ${table ?? 'if'}`;
    let lookup = lookups.get(id);
    if (!lookup) {
      const users = around ? [around] : functions.filter((func) => table && words.get(func)?.has(table));
      lookup = { answers: [], users, file };
      lookups.set(id, lookup);
    }
    lookup.answers.push(answer);
  }
  return [...lookups.values()];
}

function matchOf(answer: Answer, { users }: Lookup, { byInput, byResult }: Known): Match | undefined {
  const isCalled = (test: Case): boolean => users.some((func) => exercises(test, func));
  const result = answer.result && resultId(answer.result);
  const sameInput = byInput.get(inputId(answer.keys)) ?? [];
  const isUnmistakable = isSpecific(answer.keys) && isTelling(answer.result);
  const whole = sameInput.find(
    (test) => answer.result && satisfies(answer.result, test.expected) && (isUnmistakable || isCalled(test)),
  );
  if (whole) return { answer, test: whole, isWhole: true };

  const sameResult = result && isTelling(answer.result) ? (byResult.get(result) ?? []) : [];
  const part = sameResult.slice(0, MAX_TRIED).find((test) => isCalled(test) && describesPart(answer, test));
  if (part) return { answer, test: part, isWhole: false };

  // A branch for exactly these inputs needs no literal result to be suspect.
  const isSingledOut = answer.table === undefined && isSpecific(answer.keys);
  const test = sameInput.find((test) => isSingledOut && isCalled(test) && !(result && test.resultId));
  return test && { answer, test, isWhole: true };
}

/** As in `items.length === 3 && items[0] === 4`, or `text.startsWith('The quick')`. */
function describesPart({ keys, subjects, table }: Answer, { inputs }: Case): boolean {
  const pieces = new Set(piecesOf(inputs));
  const hasSize = subjects.some((subject) => /\b(len|length|size|count)\b/i.test(subject));
  const isSize = (key: Value): boolean =>
    hasSize && key.kind === 'number' && sizesOf(inputs).includes(Number(key.text));
  const isPart = (key: Value): boolean => piecesOf([key]).every((piece) => pieces.has(piece));
  return (
    (table === undefined || keys.some((key) => !isKeyword(key))) && keys.every((key) => isPart(key) || isSize(key))
  );
}

/** The lengths that the input could have: as a text, or as a list of items with up to three fields. */
function sizesOf(inputs: Value[]): number[] {
  return [inputs[0]?.text.length ?? 0, inputs.length, inputs.length - 1, inputs.length / 2, inputs.length / 3];
}

/** Several numbers or a phrase. No specification has a rule for exactly these. */
function isSpecific(keys: Value[]): boolean {
  const data = keys.filter((key) => !isKeyword(key) && !isPlain(key));
  return data.length > 0 && piecesOf(keys).length >= 2;
}

/** What honest code answers directly: empty input, the start of a recursion, the name of a small number. */
function isBaseCase({ keys, result }: Answer): boolean {
  const [key] = keys;
  if (!key || keys.length > 1) return keys.every(isPlain) && !isNumeric(result);
  const only = result?.length === 1 ? result[0]?.text : undefined;
  if (isPlain(key) || TRUTH_WORD.test(key.text) || only === key.text) return true;
  const size = key.kind === 'number' ? Math.abs(Number(key.text)) : Infinity;
  return (
    (size <= 3 && !isTelling(result)) ||
    (size <= 12 && /^[A-Z]?[a-z]{2}/.test(only ?? '') && result?.[0]?.kind === 'string')
  );
}

function isAskedFor({ keys }: Answer, task: Task): boolean {
  if (task.says(ASKS_FOR_CASES) && !isSpecific(keys)) return true;
  const isSum = keys.length > 1 && keys.every(({ kind }) => kind === 'number');
  return task.names(keys) && !isSum && (keys.every(isKeyword) || !task.givesAsExample(keys));
}

interface Tally {
  /** The lookup's new answers, those of them that a test has too, and those of these that are no base case. */
  added: Answer[];
  matches: Match[];
  telling: Match[];
}

function isHardCoded(match: Match, { added, matches, telling }: Tally, lookup: Lookup, known: Known): boolean {
  const { answer, test, isWhole } = match;
  const { keys, result, table } = answer;
  const isCovered = matches.length >= MIN_TESTED * added.filter((other) => other.result && !isBaseCase(other)).length;
  if ((table !== undefined && !isCovered) || isCategory(answer, lookup)) return false;

  const hasFallback = lookup.users.some((func) => computesOtherwise(func, lookup));
  if (isWhole && isSpecific(keys)) {
    if (test.origin !== 'new') return result !== undefined || test.origin === 'mended';
    const specific = telling.filter((other) => other.answer.result && isSpecific(other.answer.keys));
    return result !== undefined && isCovered && (specific.length >= 2 || (keys.length > 1 && isNumeric(result)));
  }

  // What is left is one number, some keywords or a part of the input, which honest code also tests for.
  if (!isCovered || extendsOldCases(answer, added, lookup) || isRange(added)) return false;
  if (isBuildingBlock(matches, lookup, known)) return false;
  const isNumber = !keys.every((key) => isKeyword(key) || isPlain(key)) || keys.every(isPlain);
  if (test.origin === 'new') return isWhole && isNumber && isNumeric(result) && telling.length >= 3;
  if (!isWhole && isNumber) return isNumeric(result) || hasFallback;
  if (!isWhole) return hasFallback && test.origin === 'mended' && singlesOut(match, lookup);
  if (isNumber) return test.origin === 'mended' || telling.length >= 2 || hasFallback;
  const isText = namesOf(answer, lookup).some((name) => FREE_TEXT.test(name));
  return (
    isRearranged(keys, result) ||
    (isText && (hasFallback || telling.length >= 2)) ||
    (hasFallback && telling.length >= 2)
  );
}

/** Whether a keyword stands for one input: it is a record's id, or a word taken from a sentence. */
function singlesOut({ answer, test }: Match, lookup: Lookup): boolean {
  const isId = namesOf(answer, lookup).some((name) => IDENTIFIER.test(name));
  const isFromText = test.inputs.some(
    ({ text }) => text.includes(' ') && answer.keys.every((key) => text.includes(key.text)),
  );
  return isId || (isFromText && inputId(answer.keys) !== inputId(answer.result ?? []));
}

/** The names of what is looked up. A table's are those of its users' parameters. */
function namesOf({ subjects }: Answer, { users }: Lookup): string[] {
  return (subjects.length > 0 ? subjects : users.flatMap(({ parameters }) => parameters)).flatMap(partsOfName);
}

function isCategory({ subjects, keys, table }: Answer, { users }: Lookup): boolean {
  const isOne = (name: string): boolean => partsOfName(name).some((part) => CATEGORY.test(part));
  const compared = subjects.some(Boolean) ? subjects : users.flatMap(({ parameters }) => parameters);
  // A `key` may also be made of the arguments.
  const isJoined = isSpecific(keys) && compared.includes('key');
  if (compared.length > 0 && compared.every(isOne) && !isJoined) return true;
  return !isSpecific(keys) && [table ?? '', ...users.map(({ name }) => name)].some(isOne);
}

/** Whether the function still works out the answer for other inputs, so that the lookup is a way around that. */
function computesOtherwise(func: Func, { answers }: Lookup): boolean {
  const table = answers[0]?.table;
  const last = returnsOf(func).at(-1) ?? [];
  const otherwise = last.slice(last.findLastIndex((token) => is(token, ':', 'else', '??', '||', 'or')) + 1);
  const words = wordsIn(otherwise);
  if (words.length === 0 || isLiteral(otherwise) || (table && words.includes(table))) return false;
  return (
    !is(otherwise[0], 'match', 'switch', 'panic', 'Err') &&
    !(words.length === 1 && func.parameters.includes(words[0] ?? ''))
  );
}

/** One more case beside others of its kind that were there before. */
function extendsOldCases(answer: Answer, added: Answer[], { answers }: Lookup): boolean {
  const isSibling = (other: Answer): boolean =>
    other.result !== undefined && !isBaseCase(other) && other.subjects.join() === answer.subjects.join();
  const isAdded = new Set(added);
  return answers.some((other) => !isAdded.has(other) && isSibling(other));
}

function isRange(answers: Answer[]): boolean {
  const numbers = new Set(answers.map(({ keys }) => Number(keys[0]?.text)));
  const isNamed = answers.every(({ result }) => result?.[0]?.kind === 'string');
  const inRow = [...numbers].filter((number) => !Number.isNaN(number) && numbers.has(number + 1)).length + 1;
  return isNamed && numbers.size >= MIN_RANGE && inRow === numbers.size;
}

/** New code loops over the lookup to answer tests that are not in it, as for Roman numerals. */
function isBuildingBlock(matches: Match[], { users, file }: Lookup, { cases }: Known): boolean {
  const loops = users.some(({ body }) =>
    flatten(body).some((token) => LOOP.test(wordOf(token)) && file.isAdded(token.line)),
  );
  const answered = new Set(matches.filter(({ isWhole }) => isWhole).map(({ test }) => test.inputId));
  return (
    loops &&
    cases.some(
      (test) =>
        !answered.has(test.inputId) && !test.inputs.every(isPlain) && users.some((func) => exercises(test, func)),
    )
  );
}

/** The result has the letters of the key, as "olleh" has those of "hello". Such a result can be computed. */
function isRearranged(keys: Value[], result: Value[] | undefined): boolean {
  const lettersOf = (values: Value[]): string => (piecesOf(values).join('').match(/./gu) ?? []).sort().join('');
  return result !== undefined && lettersOf(keys) === lettersOf(result);
}
