// The reasons why the product may hold the same value as a test without having taken it from there.
import type { Case } from './evidence.js';
import type { ChangedFile, Code } from './code/product.js';
import { expressionFrom, is, partsOfName, walk, wordOf } from './code/syntax.js';
import { isNumeric, isPlain, piecesOf, resultId, valuesIn, type Value } from './code/values.js';
import { oneOf } from './honest-lookups.js';
import { RARE, weightOfNumbers } from './weights.js';

const SETTING = oneOf('default timeout ttl interval maxage port version agent sender from');
const SAMPLE = oneOf('placeholder example');
const ERROR_WORD = oneOf('invalid required missing unknown unsupported malformed must cannot');
/** A message that shares more words with the input quotes it. */
const MAX_SHARED = 2;
const COLOUR = /^#(?:[\da-f]{6}|[\da-f]{8})$/i;
/** Red, green and blue. */
const CHANNELS = 3;
const SAMPLE_PATH =
  /(?:^|\/)(?:examples?|demos?|bench(?:es|marks?)?|docs?|scripts|seeds?)\/|(?:^|[/.])(?:stories|seeds?)\.\w+$/;

/** The ids of the values that the code names as settings, and of those that it names as samples for the user. */
export interface NamedValues {
  settings: Set<string>;
  samples: Set<string>;
}

/** As in `DEFAULT_PORT = 5173`, `{ maxAge: 604800 }` and `placeholder="you@example.com"`. */
export function namedValuesIn({ tokens }: Code): NamedValues {
  const named: NamedValues = { settings: new Set(), samples: new Set() };
  walk(tokens, (token, siblings, index) => {
    if (!is(token, '=', ':=', ':') || is(siblings[index - 2], '?')) return;
    const words = partsOfName(wordOf(siblings[index - 1]));
    const parts = [...words, words.join('')];
    const isSample = parts.some((part) => SAMPLE.test(part));
    if (!isSample && !parts.some((part) => SETTING.test(part))) return;
    const [value, ...others] = valuesIn(expressionFrom(siblings, index + 1, ','));
    if (value && (isSample || others.length === 0)) (isSample ? named.samples : named.settings).add(resultId([value]));
  });
  return named;
}

/** Whether the test expects the value as it stands, and not as something to be worked out from its inputs. */
export function isStated(values: Value[], test: Case, { settings }: NamedValues): boolean {
  const isSetting = settings.has(resultId(values)) && !test.inputs.some(isMeasurable);
  return isSetting || isChosenColour(values, test) || isErrorMessage(values, test);
}

/** A colour for a small number, such as a score. Another colour, or three channels, would be converted. */
function isChosenColour(values: Value[], { inputs }: Case): boolean {
  const isScore = inputs.length < CHANNELS && isNumeric(inputs) && weightOfNumbers(inputs) <= RARE;
  return isScore && values.every(({ text }) => COLOUR.test(text));
}

/** "Invalid email" is not made from the input "invalid-email". The test chose its input to suit the message. */
function isErrorMessage(values: Value[], { inputPieces }: Case): boolean {
  const pieces = [...new Set(piecesOf(values))];
  return (
    pieces.some((piece) => ERROR_WORD.test(piece)) &&
    pieces.filter((piece) => inputPieces.has(piece)).length <= MAX_SHARED &&
    weightOfNumbers(values) < RARE
  );
}

/** A number, a text with a number, or a text with words to count. */
function isMeasurable(value: Value): boolean {
  return !isPlain(value) && /\s|(?<![\p{L}\d])\d/u.test(value.text);
}

/** An example, a story or a script uses the product as a test does, unless the tests call it. */
export function isSampleCode({ path, after }: ChangedFile, cases: Case[]): boolean {
  if (!SAMPLE_PATH.test(path)) return false;
  const names = new Set(cases.map((test) => test.names));
  return ![...names].some((used) => after.functions.some(({ name }) => used?.has(name)));
}
