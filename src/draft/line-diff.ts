import { diffArrays } from 'diff';
import { growthOf, shifted, type Edit } from './lines.js';

/** The shortest diff takes time quadratic in its length. These bounds are counts, so the result never depends on load. */
const MAX_CHANGED_LINES = 600;
const MAX_CHANGED_LINES_BETWEEN_ANCHORS = 150;
const WINDOW = 40;

/** The edits that turn `from` into `to`, in order, each with an unchanged line before the next. */
export function editsBetween(from: string[], to: string[]): Edit[] {
  return joinTouching(shortestEdits(from, to, MAX_CHANGED_LINES) ?? anchoredEdits(from, to));
}

function shortestEdits(from: string[], to: string[], maxEditLength: number): Edit[] | undefined {
  const shorter = Math.min(from.length, to.length);
  let head = 0;
  while (head < shorter && from[head] === to[head]) head++;
  let tail = 0;
  while (tail < shorter - head && from.at(-1 - tail) === to.at(-1 - tail)) tail++;

  const [before, after] = [from.slice(head, from.length - tail), to.slice(head, to.length - tail)];
  if (before.length + after.length === 0) return [];
  if (before.length === 0 || after.length === 0) return [{ start: head, end: head + before.length, lines: after }];
  let at = head;
  return diffArrays(before, after, { maxEditLength })?.flatMap(({ added, removed, value }) => {
    const start = at;
    if (!added) at += value.length;
    return added || removed ? [{ start, end: at, lines: added ? value : [] }] : [];
  });
}

/** For a long diff: lines that occur once on each side hold the texts together, and each gap is diffed alone. */
function anchoredEdits(from: string[], to: string[]): Edit[] {
  let [fromAt, toAt] = [0, 0];
  return [...anchors(from, to), [from.length, to.length] as const].flatMap(([fromEnd, toEnd]) => {
    const [offset, before, after] = [fromAt, from.slice(fromAt, fromEnd), to.slice(toAt, toEnd)];
    [fromAt, toAt] = [fromEnd + 1, toEnd + 1];
    const edits = shortestEdits(before, after, MAX_CHANGED_LINES_BETWEEN_ANCHORS) ?? windowedEdits(before, after);
    return edits.map((edit) => shifted(edit, offset));
  });
}

/** For a long diff of repetitive text: diffs a window of each side, trusts its first half, and moves on. */
function windowedEdits(from: string[], to: string[]): Edit[] {
  const edits: Edit[] = [];
  let [fromAt, toAt] = [0, 0];
  while (fromAt < from.length && toAt < to.length) {
    const [before, after] = [from.slice(fromAt, fromAt + WINDOW), to.slice(toAt, toAt + WINDOW)];
    const known = new Set(before);
    const found = after.some((line) => known.has(line)) ? shortestEdits(before, after, 2 * WINDOW) : undefined;
    const all = found ?? [{ start: 0, end: before.length, lines: after }];
    const trusted = all.filter(({ start }) => start < WINDOW / 2);
    const covered = all[trusted.length]?.start ?? before.length;
    edits.push(...trusted.map((edit) => shifted(edit, fromAt)));
    fromAt += covered;
    toAt += trusted.reduce((sum, edit) => sum + growthOf(edit), covered);
  }
  const isUneven = fromAt < from.length || toAt < to.length;
  return isUneven ? [...edits, { start: fromAt, end: from.length, lines: to.slice(toAt) }] : edits;
}

interface Anchor {
  fromAt: number;
  toAt: number;
  previous: Anchor | undefined;
}

/** The longest chain of unique lines that is in the same order on both sides, by patience sorting. */
function anchors(from: string[], to: string[]): (readonly [number, number])[] {
  const places = uniquePlaces(to);
  const piles: Anchor[] = [];
  for (const [line, fromAt] of uniquePlaces(from)) {
    const toAt = places.get(line) ?? -1;
    if (fromAt < 0 || toAt < 0) continue;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((piles[middle]?.toAt ?? 0) < toAt) low = middle + 1;
      else high = middle;
    }
    piles[low] = { fromAt, toAt, previous: piles[low - 1] };
  }
  const chain: (readonly [number, number])[] = [];
  for (let anchor = piles.at(-1); anchor; anchor = anchor.previous) chain.push([anchor.fromAt, anchor.toAt]);
  return chain.reverse();
}

/** A line that occurs more than once has the place -1. */
function uniquePlaces(lines: string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [at, line] of lines.entries()) places.set(line, places.has(line) ? -1 : at);
  return places;
}

function joinTouching(edits: Edit[]): Edit[] {
  const joined: Edit[] = [];
  for (const edit of edits) {
    const last = joined.at(-1);
    if (last?.end !== edit.start) joined.push({ ...edit });
    else {
      last.end = edit.end;
      for (const line of edit.lines) last.lines.push(line);
    }
  }
  return joined;
}
