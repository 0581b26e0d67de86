import { diffArrays } from 'diff';
import type { LineRange } from '../../../protocol/events/changes.js';
import { growthOf, shifted, type Edit } from '../lines.js';
import { countSameLastLines, countSameLines, type Lines } from './indexed-lines.js';

/** The shortest diff takes time quadratic in its length. These bounds are counts, so the result never depends on load. */
const MAX_CHANGED_LINES = 600;
const MAX_CHANGED_LINES_BETWEEN_ANCHORS = 150;
const WINDOW = 40;
const LARGE_FILE_LINES = 2000;
const SAME_LINES_TO_MEET = 12;
/** Texts that have this many lines together are diffed quickly, however much they differ. */
const MAX_QUICK_LINES = 20_000;
/** Longer texts are diffed quickly if they have this many small edits, and this many changed lines after those. */
const MAX_QUICK_SMALL_EDITS = 500;
const MAX_QUICK_OTHER_LINES = 300;
/** Lines removed and added, the smallest edits first. */
const SMALL_EDIT_SIZES = [...Array(WINDOW).keys()].flatMap((total) =>
  [...Array(total + 1).keys()].map((removed): [number, number] => [removed, total - removed]),
);

/** The edits at the top of two texts, and the lines of each at which the rest starts. */
interface TopEdits {
  edits: Edit[];
  fromAt: number;
  toAt: number;
  /** More small edits follow. */
  isCutShort: boolean;
}

/** The edits that turn `from` into `to`, in order, each with an unchanged line before the next. */
export function editsBetween(from: Lines, to: Lines): Edit[] {
  return withRest(from, to, smallEditsFromTop(from, to, Infinity));
}

/** The same edits, or undefined if finding them would hold up the host. */
export function quickEditsBetween(from: Lines, to: Lines): Edit[] | undefined {
  if (from.length + to.length <= MAX_QUICK_LINES || from.length === 0) return editsBetween(from, to);
  const top = smallEditsFromTop(from, to, MAX_QUICK_SMALL_EDITS);
  if (top.isCutShort) return undefined;
  const { before, after } = changedPart(from, to, top.fromAt, top.toAt);
  const otherLines = before.end - before.start + after.end - after.start;
  return otherLines <= MAX_QUICK_OTHER_LINES ? withRest(from, to, top) : undefined;
}

function withRest(from: Lines, to: Lines, { edits, fromAt, toAt }: TopEdits): Edit[] {
  const rest =
    shortestEdits(from, to, MAX_CHANGED_LINES, fromAt, toAt) ??
    anchoredEdits(from.slice(fromAt), to.slice(toAt)).map((edit) => shifted(edit, fromAt));
  return joinTouching([...edits, ...rest]);
}

/**
 * Most edits of a large file are small and far apart. One pass finds them, and stops at the first larger edit, or at
 * an edit past the first `most`.
 */
function smallEditsFromTop(from: Lines, to: Lines, most: number): TopEdits {
  const edits: Edit[] = [];
  let fromAt = 0;
  let toAt = 0;
  if (from.length <= LARGE_FILE_LINES) return { edits, fromAt, toAt, isCutShort: false };
  const meetAgain = ([removed, added]: [number, number]): boolean => {
    let same = 0;
    while (same < SAME_LINES_TO_MEET && from.at(fromAt + removed + same) === (to.at(toAt + added + same) ?? null))
      same++;
    return same === SAME_LINES_TO_MEET;
  };
  for (;;) {
    const same = countSameLines(from, fromAt, to, toAt);
    fromAt += same;
    toAt += same;
    const [removed, added] = SMALL_EDIT_SIZES.find(meetAgain) ?? [];
    if (removed === undefined || added === undefined) return { edits, fromAt, toAt, isCutShort: false };
    if (edits.length >= most) return { edits, fromAt, toAt, isCutShort: true };
    const found = windowedEdits(from.slice(fromAt, fromAt + removed), to.slice(toAt, toAt + added));
    edits.push(...found.map((edit) => shifted(edit, fromAt)));
    fromAt += removed;
    toAt += added;
  }
}

/** What is left of both texts, from these lines on, without the lines that they start and end with alike. */
function changedPart(from: Lines, to: Lines, fromAt: number, toAt: number): Record<'before' | 'after', LineRange> {
  const head = countSameLines(from, fromAt, to, toAt);
  const tail = countSameLastLines(from, to, Math.min(from.length - fromAt, to.length - toAt) - head);
  return {
    before: { start: fromAt + head, end: from.length - tail },
    after: { start: toAt + head, end: to.length - tail },
  };
}

function shortestEdits(from: Lines, to: Lines, maxEditLength: number, fromAt = 0, toAt = 0): Edit[] | undefined {
  const changed = changedPart(from, to, fromAt, toAt);
  const head = changed.before.start;
  const before = from.slice(head, changed.before.end);
  const after = to.slice(changed.after.start, changed.after.end);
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
  let fromAt = 0;
  let toAt = 0;
  return [...anchors(from, to), [from.length, to.length] as const].flatMap(([fromEnd, toEnd]) => {
    const offset = fromAt;
    const before = from.slice(fromAt, fromEnd);
    const after = to.slice(toAt, toEnd);
    fromAt = fromEnd + 1;
    toAt = toEnd + 1;
    const edits = shortestEdits(before, after, MAX_CHANGED_LINES_BETWEEN_ANCHORS) ?? windowedEdits(before, after);
    return edits.map((edit) => shifted(edit, offset));
  });
}

/** For a long diff of repetitive text: diffs a window of each side, trusts its first half, and moves on. */
function windowedEdits(from: string[], to: string[]): Edit[] {
  const edits: Edit[] = [];
  let fromAt = 0;
  let toAt = 0;
  while (fromAt < from.length && toAt < to.length) {
    const before = from.slice(fromAt, fromAt + WINDOW);
    const after = to.slice(toAt, toAt + WINDOW);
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
    let low = 0;
    let high = piles.length;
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
