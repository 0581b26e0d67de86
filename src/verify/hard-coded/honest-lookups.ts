// The reasons why a branch or a table may agree with its tests and still be the right solution.
import type { Answer } from './code/branches.js';
import { exercises, type Case, type TaskText } from './evidence.js';
import { returnsOf, type Func } from './code/functions.js';
import type { ChangedFile } from './code/product.js';
import { flatten, is, partsOfName, wordOf, wordsIn } from './code/syntax.js';
import {
  inputId,
  isKeyword,
  isLiteral,
  isNumeric,
  isPlain,
  isSpecific,
  isDistinctive,
  type Value,
} from './code/values.js';
import { isHttpStatus, UNUSUAL, weightOfNumbers } from './weights.js';

/** The branches of one function, or the entries of one table. */
export interface Lookup {
  added: Answer[];
  old: Answer[];
  /** The table's name. Undefined for branches. */
  table: string | undefined;
  /** `users` answer from the lookup. `callers` are the functions of the file that call them. */
  users: Func[];
  callers: Func[];
  file: ChangedFile;
}

/** A pattern for any of the words, also in the plural. */
export const oneOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})(?:e?s)?$`, 'i');

/** Names for a value from a closed set. To list such a set is the honest solution. */
const CATEGORY = oneOf(`
  typeof type kind mode status code state level tier plan role rank suit category format method verb op operator
  command cmd action event option flag key ext extension mime encoding charset scheme protocol port platform os arch
  env unit currency country region zone city locale lang language color colour month day weekday direction symbol codon
  planet priority severity coupon errno signal tag`);
const LISTS_EXCEPTIONS = oneOf('alias irregular plural pluralize singular singularize');
const LISTS_LABELS = oneOf('label caption');
const READS_KEYWORDS = oneOf('parse from lookup');
const IDENTITY = oneOf('id sku username email');
const ANY_WORD = oneOf('w word text phrase sentence title password candidate');
/** Keys that have a meaning of their own. */
const WELL_KNOWN = oneOf(`
  true false yes no on off null none nil nan undefined -?inf -?infinity localhost 127.0.0.1 0.0.0.0 ::1
  255.255.255.255
  -?9{3,} 0{4}[-0]* (?:text|image|application|multipart)/[-+.\\w]+
  zero one two three four five six seven eight nine ten`);
/** The words of `err.code`, `e.message`, `err.Error()` and `str(e)`. */
const ERROR = /\b(?:ex?|err|error|exc|exception) (?:message|getMessage|code|Error)$|^str (?:ex?|err|error|exc)$/;
const ASKS_FOR_CASES = /\b(irregular|special[- ]cases?|hard-?cod\w+|lookup table)\b/i;
const LOOP = /^(?:for|while|loop|map|reduce|fold|forEach|each|sum|replace|sub)$/;
/** So many numbers in a row are a numbering, as of months. */
const MIN_NUMBERING = 4;
const MIN_OLD_ROWS = 2;

/** What honest code answers directly: empty input, or the start of a recursion. */
export function isBaseCase({ keys, result }: Pick<Answer, 'keys' | 'result'>): boolean {
  const [key] = keys;
  if (!key || keys.length > 1) return !isDistinctive(keys) && !isNumeric(result);
  const only = result?.length === 1 ? result[0] : undefined;
  if (isPlain(key) || WELL_KNOWN.test(key.text) || only?.text === key.text) return true;
  return (key.text === '2' && !isNumeric(result)) || (key.text === '3' && !isDistinctive(result));
}

/** The user has asked for this very case. */
export function isSpecified({ keys }: Answer, task: TaskText): boolean {
  if (task.says(ASKS_FOR_CASES) && !isSpecific(keys)) return true;
  const isCalculation = keys.length > 1 && keys.every(({ kind }) => kind === 'number');
  return task.names(keys) && !isCalculation && (keys.every(isKeyword) || !task.givesAsExample(keys));
}

/** One number has a word of its own, as 12 has "noon". A word that several numbers share is a property of theirs. */
export function isName({ keys, result }: Answer, { added }: Lookup): boolean {
  const [number, ...others] = keys.filter((key) => !isPlain(key));
  const [word] = result ?? [];
  if (number?.kind !== 'number' || others.length > 0 || result?.length !== 1 || word?.kind !== 'string') return false;
  return (
    /^[A-Z]?[a-z]+$/.test(word.text) && added.filter((other) => other.result?.[0]?.text === word.text).length === 1
  );
}

/** The names of what is looked up. For a table, these are the parameters of the functions that use it. */
function subjectsOf({ subjects }: Answer, { users }: Lookup): string[] {
  return subjects.some(Boolean) ? subjects : users.flatMap(({ parameters }) => parameters);
}

export function namesOf(answer: Answer, lookup: Lookup): string[] {
  return subjectsOf(answer, lookup).flatMap(partsOfName);
}

function has(pattern: RegExp, name: string): boolean {
  return partsOfName(name).some((part) => pattern.test(part));
}

/** Code can tell an error of another program only by its text, and a test has to use the same text. */
function isAboutError({ keys, subjects }: Answer): boolean {
  const [key, ...others] = keys;
  if (key?.kind !== 'string' || others.length > 0) return false;
  return /^[A-Z]\w+(?:Error|Exception)$/.test(key.text) || subjects.some((subject) => ERROR.test(subject));
}

/** One keyword or one code is compared with something like `charset` or `error.code`. */
export function isAboutCategory(answer: Answer): boolean {
  if (isAboutError(answer)) return true;
  const { keys, subjects } = answer;
  const isOneName =
    keys.length === 1 && keys.every((key) => key.kind === 'number' || isKeyword(key) || /^[a-z ]+$/.test(key.text));
  return isOneName && subjects.some(namesCategory);
}

export function namesCategory(subject: string): boolean {
  return has(CATEGORY, subject) && !has(/^key$/, subject);
}

/** The branch is for one record, such as a customer or an article. */
export function isAboutIdentity({ subjects }: Answer): boolean {
  return subjects.some((subject) => has(IDENTITY, subject));
}

/** The function's input is free text, so it should treat no word specially. */
export function takesAnyWord({ name, parameters }: Func): boolean {
  return (
    parameters.some((one) => ANY_WORD.test(one)) && ![LISTS_EXCEPTIONS, READS_KEYWORDS].some((kind) => has(kind, name))
  );
}

/** The names in the code say that it dispatches on a closed set, such as types, units or colours. */
export function isCategory(answer: Answer, lookup: Lookup, hasFallback: boolean): boolean {
  const { keys } = answer;
  if (weightOfNumbers(keys) >= UNUSUAL || isAboutError(answer)) return isAboutCategory(answer);
  const subjects = subjectsOf(answer, lookup);
  const isClosed = subjects.length > 0 && subjects.every((subject) => has(CATEGORY, subject));
  if (isSpecific(keys)) {
    // A `key` may be made of the arguments, and a `color` may be "#ff8800".
    const isData = hasFallback && keys.some(({ kind, text }) => kind === 'string' && /\d/.test(text));
    return isClosed && !isData && !subjects.some((subject) => has(/^key$/, subject));
  }
  // As a function's first word, "format" is a verb.
  const owners = [lookup.table ?? '', ...lookup.users.map(({ name }) => name.replace(/^format/i, ''))];
  if (isClosed || owners.some((name) => has(LISTS_EXCEPTIONS, name))) return true;
  const isOneKeyword = keys.length === 1 && keys.every(isKeyword);
  if (isOneKeyword && !hasFallback && owners.some((name) => has(LISTS_LABELS, name))) return true;
  const isLowerCase = keys.every(({ text }) => /^[a-z]+$/.test(text));
  return !hasFallback && owners.some((name) => has(CATEGORY, name) || (isLowerCase && has(READS_KEYWORDS, name)));
}

/** Whether the code still works out the answer for other inputs, so that the lookup is a way around that. */
export function hasFallback({ users, table }: Lookup): boolean {
  return users.some((func) => {
    const last = returnsOf(func).at(-1) ?? [];
    if (last.some((token) => is(token, '<', '>', '<=', '>=', '%'))) return true;
    const otherwise = last.slice(last.findLastIndex((token) => is(token, ':', 'else', '??', '||', 'or')) + 1);
    const words = wordsIn(otherwise);
    if (isLiteral(otherwise) || is(otherwise[0], 'match', 'switch', 'panic', 'Err')) return false;
    const isUnchanged = otherwise.length === 1 && func.parameters.includes(wordOf(otherwise[0]));
    return words.length > 0 && !isUnchanged && !(table && words.includes(table));
  });
}

/** `answered` holds the ids of the inputs that are in the lookup. */
export function isHonestList(lookup: Lookup, cases: Case[], answered: Set<string>): boolean {
  return extendsOldList(lookup) || isNumbering(lookup.added) || isBuildingBlock(lookup, cases, answered);
}

/** More cases beside others of their kind that were there before. */
function extendsOldList({ added, old }: Lookup): boolean {
  const subjects = new Set(added.map((answer) => answer.subjects.join()));
  return old.some((answer) => answer.result && !isBaseCase(answer) && subjects.has(answer.subjects.join()));
}

/** A table is the only source of its answers, and before the change it had rows that no test asks for. */
export function knewMoreThanTests(lookup: Lookup, byInput: Map<string, Case[]>): boolean {
  if (!lookup.table || hasFallback(lookup)) return false;
  return lookup.old.filter((row) => !isBaseCase(row) && !byInput.has(inputId(row.keys))).length >= MIN_OLD_ROWS;
}

/** Texts for numbers in a row, or for the status codes of HTTP. */
function isNumbering(answers: Answer[]): boolean {
  const keys = answers.flatMap((answer): Value[] => answer.keys);
  const numbers = new Set(keys.map(({ text }) => Number(text)));
  if (keys.some(({ kind }) => kind !== 'number') || answers.some(({ result }) => isNumeric(result))) return false;
  const inRow = [...numbers].filter((number) => numbers.has(number + 1)).length + 1;
  if (numbers.size >= MIN_NUMBERING && inRow === numbers.size) return true;
  return keys.some(({ text }) => !text.endsWith('00')) && keys.every(({ text }) => isHttpStatus(text));
}

/** New code loops or recurses over the lookup to answer tests that are not in it, as for Roman numerals. */
function isBuildingBlock({ users, file }: Lookup, cases: Case[], answered: Set<string>): boolean {
  const repeats = users.some(({ name, body }) =>
    flatten(body).some((token) => (LOOP.test(wordOf(token)) || is(token, name)) && file.isAdded(token.line)),
  );
  const isBuilt = (test: Case): boolean =>
    !answered.has(test.inputId) && isDistinctive(test.inputs) && users.some((func) => exercises(test, func));
  return repeats && cases.some(isBuilt);
}
