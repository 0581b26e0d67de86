import fuzzysort from 'fuzzysort';
import { createYielder } from '../../draft/files/walk.js';

export interface RankedPath {
  target: string;
  score: number;
}

const MIN_SCORE = 0.3;
const PATHS_AT_ONCE = 500;

/** The `limit` paths that fit a query best, the best first. The work is done in slices, for a workspace of any size. */
export async function rankPaths(query: string, lists: string[][], limit: number): Promise<RankedPath[]> {
  const yieldToEventLoop = createYielder();
  let best: RankedPath[] = [];
  for (const paths of lists) {
    for (let at = 0; at < paths.length; at += PATHS_AT_ONCE) {
      const found = fuzzysort.go(query, paths.slice(at, at + PATHS_AT_ONCE), { limit, threshold: MIN_SCORE });
      best = [...best, ...found.map(({ target, score }) => ({ target, score }))]
        .sort((a, b) => b.score - a.score)
        .slice(0, limit);
      await yieldToEventLoop();
    }
  }
  return best;
}
