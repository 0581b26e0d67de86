import type { LineRange } from '../../../protocol/events/changes.js';

/** An old line beside the new line that replaces it. One of the two may be missing. */
export type Row = Record<'base' | 'draft', LineRange>;

/** Past this many pairs of lines to compare, lines are paired in their order. */
const MAX_COMPARISONS = 40_000;
const MIN_SIMILARITY = 0.5;

/** Pairs each old line with the new line that it became. Lines that resemble none are paired in their order. */
export function alignLines(from: string[], to: string[]): Row[] {
  const rows: Row[] = [];
  let fromAt = 0;
  let toAt = 0;
  const advance = (removed: number, added: number): void => {
    rows.push({ base: { start: fromAt, end: fromAt + removed }, draft: { start: toAt, end: toAt + added } });
    fromAt += removed;
    toAt += added;
  };
  const advanceTo = (fromEnd: number, toEnd: number): void => {
    while (fromAt < fromEnd || toAt < toEnd) advance(Number(fromAt < fromEnd), Number(toAt < toEnd));
  };
  for (const [fromLine, toLine] of from.length * to.length > MAX_COMPARISONS ? [] : similarPairs(from, to)) {
    advanceTo(fromLine, toLine);
    advance(1, 1);
  }
  advanceTo(from.length, to.length);
  return rows;
}

/** The pairs of similar lines, in order, whose similarities have the greatest sum. */
function similarPairs(from: string[], to: string[]): [number, number][] {
  const fromWords = from.map(wordsOf);
  const toWords = to.map(wordsOf);
  const width = to.length + 1;
  const sums = new Float64Array((from.length + 1) * width);
  const best = (i: number, j: number): number => sums[i * width + j] ?? 0;
  for (const [i, old] of [...fromWords.entries()].reverse())
    for (const [j, words] of [...toWords.entries()].reverse())
      sums[i * width + j] = Math.max(best(i + 1, j), best(i, j + 1), similarity(old, words) + best(i + 1, j + 1));

  const pairs: [number, number][] = [];
  for (let i = 0, j = 0; best(i, j) > 0;) {
    if (best(i, j) === best(i, j + 1)) j++;
    else if (best(i, j) === best(i + 1, j)) i++;
    else pairs.push([i++, j++]);
  }
  return pairs;
}

function wordsOf(line: string): Set<string> {
  return new Set(line.replaceAll('\0', '').match(/[\w\u0080-\uffff]+/g));
}

/** The share of their words that two lines have in common, or 0 if that is too small to pair them. */
function similarity(a: Set<string>, b: Set<string>): number {
  const share = (2 * [...a].filter((word) => b.has(word)).length) / (a.size + b.size);
  return share >= MIN_SIMILARITY ? share : 0;
}
