// How unlikely it is that product code and a test hold the same value by chance, or for an honest reason.
import { isPlain, MANY, piecesOf, type Value } from './code/values.js';

/** As 63 and 2500: enough to pick out a test, if the code asks for exactly this value. */
export const UNUSUAL = 2;
/** As 215 and 42.5: enough for an answer. */
export const RARE = 3;
/** As 343.56, a date or a sentence: enough wherever it stands. */
export const UNIQUE = 4;

const HTTP_STATUS = /^(?:10[01]|20[0-46]|30[1-478]|4(?:0\d|1[0-8]|2[2-9]|31|51)|50[0-5])$/;
/** Common numbers from calendars, angles, percentages and ports. */
const FAMILIAR = new Set([
  0.1, 0.25, 0.5, 24, 28, 29, 30, 31, 59, 60, 80, 90, 99, 180, 360, 365, 366, 443, 1440, 1970, 3306, 3600, 5432, 6379,
  8080, 27017, 86400,
]);
/** As 4.99 and 1295. */
const PRICE = /^\d{1,2}\.?(?:99|95|49)$/;

export function isHttpStatus(text: string): boolean {
  return HTTP_STATUS.test(text);
}

/** A number weighs as many as its significant digits. */
function weightOfNumber(text: string): number {
  const size = Math.abs(Number(text));
  if (size === 0 || size === 1) return 0;
  const isPower = [Math.log10(size), Math.log2(size), Math.log2(size + 1)].some(Number.isInteger);
  if ((Number.isInteger(size) && size <= 13) || isPower || FAMILIAR.has(size) || isHttpStatus(text)) return 1;
  const isRound = size % 25 === 0;
  return PRICE.test(text) ? UNUSUAL : Math.max(digitsOf(text).length - (isRound ? 1 : 0), UNUSUAL);
}

/** "1925" for 19250 and for 192.5. */
export function digitsOf(number: string): string {
  return number.replace(/e.*|\D/g, '').replace(/^0+|(?<!0)0+$/g, '');
}

/** The weight of the numbers, also inside strings. Words are left out, since honest code shares many with its tests. */
export function weightOfNumbers(values: Value[]): number {
  const numbers = piecesOf(values).filter((piece) => /^\d/.test(piece));
  const isCounting =
    numbers.length >= MANY && numbers.every((number, at) => Number(number) === Number(numbers[0]) + at);
  const total = numbers.reduce((sum, number) => sum + weightOfNumber(number), 0);
  // In a text such as "1h 2m 5s", small numbers count too.
  const isMixed = values.length === 1 && numbers.length >= RARE && total > 0;
  return isCounting ? 1 : Math.max(total, isMixed ? RARE : 0);
}

/** The weight of numbers and words. A few words of one case may be a keyword, as "full house" and "GROUP BY" are. */
export function weightOf(values: Value[]): number {
  return values.reduce((sum, value) => sum + weightOfWords(value), weightOfNumbers(values));
}

/** A token, a hash or an email address: a text without spaces that is no word. */
export function isScrambled({ kind, text }: Value): boolean {
  return kind === 'string' && !/\s/.test(text) && /\d[a-z]+\d+[a-z]|\w@\w+\.\w/i.test(text);
}

function weightOfWords(value: Value): number {
  if (value.kind !== 'string' || isPlain(value)) return 0;
  const { text } = value;
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  const isProse = /[a-z]/.test(text) && /[^a-z ]/.test(text);
  if (words.length >= (isProse ? 3 : 4) || isScrambled(value)) return UNIQUE;
  // An operator has up to three signs.
  const isSigns = /^[^\p{L}\d]{4,}$/u.test(text) && new Set(text).size > 1;
  if (isSigns) return RARE;
  return words.length === 2 && isProse ? RARE : /^\D+$/.test(text) ? Math.min(words.length, 1) : 0;
}
