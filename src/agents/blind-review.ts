import { sha256 } from '../base/hash.js';
import { shortened } from '../loop/history.js';
import type { Reviewer } from '../model/provider.js';
import { isNone, valueIn } from '../verify/opinion.js';

export interface BlindReview {
  /** For each entry, counted from 0. Equals share a place. */
  places: number[];
  remark: string;
  suggestion?: string | undefined;
}

const MAX_CHARACTERS = 48_000;

/**
 * Has a model rank entries under letters, in an order that only their text decides. Undefined if they are all the same,
 * or if its answer does not name each letter once.
 */
export async function reviewBlind(task: string, entries: string[], judge: Reviewer): Promise<BlindReview | undefined> {
  const distinct = [...new Set(entries)].sort((a, b) => sha256(a).localeCompare(sha256(b)));
  if (distinct.length < 2) return undefined;
  const letterOf = (entry: string): string => String.fromCharCode(65 + distinct.indexOf(entry));
  const shown = distinct.map(
    (entry) =>
      `<attempt letter="${letterOf(entry)}">\n${shortened(entry, MAX_CHARACTERS / distinct.length)}\n</attempt>`,
  );
  const answer = await judge(`<task>\n${task}\n</task>\n${shown.join('\n')}`);

  const tiers = valueIn(answer, 'ranking')
    .split(/[>,]/)
    .map((tier): string[] => tier.match(/\b[A-Z]\b/g) ?? []);
  if (tiers.flat().sort().join() !== distinct.map(letterOf).join()) return undefined;
  const suggestion = valueIn(answer, 'suggestion');
  return {
    places: entries.map((entry) => tiers.findIndex((tier) => tier.includes(letterOf(entry)))),
    remark: valueIn(answer, 'remark'),
    suggestion: isNone(suggestion) ? undefined : suggestion,
  };
}
