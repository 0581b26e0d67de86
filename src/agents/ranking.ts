import type { Attempt } from '../protocol/events/agents.js';
import { ATTEMPT_RESULTS, canWin, resultOfAttempt } from '../protocol/events/attempts.js';
import type { Rank } from '../protocol/events/verdicts.js';

const RESULTS = [...ATTEMPT_RESULTS, undefined];

/** By verdict, then by a blind review's places, then by the smaller diff, and then by the lower cost. */
export function ranked(attempts: Attempt[], places: ReadonlyMap<string, number>): Attempt[] {
  const keysOf = (attempt: Attempt): number[] => [
    Number(!canWin(attempt)),
    RESULTS.indexOf(resultOfAttempt(attempt)),
    Number(attempt.level !== 'verified'),
    places.get(attempt.id) ?? 0,
    attempt.addedLines + attempt.removedLines,
    attempt.costUsd ?? Number.MAX_VALUE,
  ];
  return attempts.toSorted((a, b) => {
    const theirs = keysOf(b);
    return (
      keysOf(a)
        .map((key, index) => key - (theirs[index] ?? 0))
        .find((difference) => difference !== 0) ?? 0
    );
  });
}

/** Among the attempts of other models that got a verdict. To beat a model that crashed says nothing, nor to lead where none can win. */
export function standingOf(attempt: Attempt, ranking: Attempt[]): Rank | undefined {
  if (!ranking.some(canWin)) return undefined;
  const field = ranking.filter((other) => other === attempt || (other.model !== attempt.model && other.level));
  return field.length > 1 ? { place: field.indexOf(attempt) + 1, of: field.length } : undefined;
}
