import { Refusal } from '../store/errors.js';

const MAX_PLACES_NAMED = 10;

/** Replaces `from`, which must occur once unless `everywhere` is set. A refusal says how to get a match. */
export function replaceText(text: string, from: string, to: string, everywhere: boolean): string {
  const places = placesOf(text, from);
  if (places.length === 0) throw new Refusal('old_string is not in the file. Read the file and copy the text exactly.');
  if (places.length > 1 && !everywhere) {
    const lines = places.map((place) => text.slice(0, place).split('\n').length).join(', ');
    throw new Refusal(
      `old_string occurs more than once, at lines ${lines}. Include more of its surroundings, or set replace_all.`,
    );
  }
  return text.replaceAll(from, () => to);
}

/** Overlapping occurrences count, since they too leave the place in doubt. */
function placesOf(text: string, part: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(part); at >= 0 && places.length < MAX_PLACES_NAMED; at = text.indexOf(part, at + 1))
    places.push(at);
  return places;
}
