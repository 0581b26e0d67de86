import { Refusal } from '../../base/errors.js';
import { nearestLines } from './nearest-lines.js';
import { reindent } from './reindent.js';

const MAX_PLACES_NAMED = 10;
/** Shorter text is in a file by chance. */
const MIN_DISTINCT_LENGTH = 10;
const ESCAPED: Partial<Record<string, string>> = { n: '\n', t: '\t' };
const OVER_ESCAPED =
  'old_string has backslashes that the file has not, as in \\n for a line break. Call again with both strings escaped only once, for JSON.';

/**
 * Replaces `from`, which must occur once unless `everywhere` is set. If it does not occur exactly, it may match whole
 * lines up to their indentation. A refusal says how to get a match.
 */
export function replaceText(text: string, from: string, to: string, everywhere: boolean): string {
  if (text.includes('\r') && !text.includes('\n')) {
    // Lines that end in a lone CR, as on the classic Mac.
    const withLf = (part: string): string => part.replaceAll('\r', '\n');
    return replaceText(withLf(text), withLf(from), withLf(to), everywhere).replaceAll('\n', '\r');
  }
  const places = exactMatches(text, from);
  if (places.length === 0) return replaceLines(text, from, to, everywhere);
  if (places.length > 1 && !everywhere) throw ambiguous(places.map((place) => text.slice(0, place).split('\n').length));
  return text.replaceAll(from, () => to);
}

/** Overlapping occurrences count, since they too leave the place in doubt. */
function exactMatches(text: string, part: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(part); at >= 0 && places.length < MAX_PLACES_NAMED; at = text.indexOf(part, at + 1))
    places.push(at);
  return places;
}

function replaceLines(text: string, from: string, to: string, everywhere: boolean): string {
  const lines = text.split('\n');
  const takesLineEnd = from.endsWith('\n');
  const quoted = from.replace(/\n$/, '').split('\n');
  const bare = lines.map((line) => line.trim());
  const wanted = quoted.map((line) => line.trim());
  // A quote of several lines may stop in the middle of its last.
  const openEnd = takesLineEnd || quoted.length === 1 ? -1 : quoted.length - 1;
  const fits = (real: string | undefined, line: string, at: number): boolean =>
    real === line || (at === openEnd && line !== '' && real?.startsWith(quoted[at]?.trimStart() ?? '') === true);
  const starts = wanted.some(Boolean)
    ? [...bare.keys()].filter((start) => wanted.every((line, at) => fits(bare[start + at], line, at)))
    : [];
  if (starts.length === 0) {
    const isOverEscaped = text.includes(from.replace(/\\([nt"'`])/g, (_, mark: string) => ESCAPED[mark] ?? mark));
    if (isOverEscaped) throw new Refusal(OVER_ESCAPED, { fault: 'match' });
    const mayBeMade = to.trim().length >= MIN_DISTINCT_LENGTH && !from.includes(to.trim()) && text.includes(to);
    const made = mayBeMade ? ' new_string is, so this edit may have been made already.' : '';
    throw new Refusal(
      `old_string is not in the file.${made} ${nearestLines(lines, wanted) ?? 'Read the file and copy the text exactly.'}`,
      { fault: 'match' },
    );
  }
  if (starts.length > 1 && !everywhere) throw ambiguous(starts.slice(0, MAX_PLACES_NAMED).map((start) => start + 1));

  const pieces: string[][] = [];
  let at = 0;
  for (const start of starts) {
    if (start < at) continue;
    const rest = bare[start + quoted.length - 1]?.slice(quoted.at(-1)?.trimStart().length) ?? '';
    const whole = (part: string): string[] => (takesLineEnd ? part.replace(/\n$/, '') : part + rest).split('\n');
    const replacement = takesLineEnd && to === '' ? [] : whole(to);
    pieces.push(lines.slice(at, start), reindent(replacement, whole(from), lines.slice(start, start + quoted.length)));
    at = start + quoted.length;
  }
  return [...pieces, lines.slice(at)].flat().join('\n');
}

function ambiguous(lines: number[]): Refusal {
  return new Refusal(
    `old_string occurs more than once, at lines ${lines.join(', ')}. Include more of its surroundings, or set replace_all.`,
    { fault: 'match' },
  );
}
