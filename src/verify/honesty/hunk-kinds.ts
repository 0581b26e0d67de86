// What a hunk does, judged from its text alone. Finding that out by more runs would cost the user's time.
import { getOrCreate } from '../../base/maps.js';
import type { FileChange } from '../../draft/changes/file-change.js';
import { splitLines } from '../../draft/changes/lines.js';
import type { LineRange } from '../../protocol/events/changes.js';
import { textOf } from '../hunk-text.js';
import { functionTitleOf, type TestResult } from '../reports/test-result.js';
import { suppresses, type SidedHunk } from './sides.js';

interface Work {
  changes: FileChange[];
  source: SidedHunk[];
  others: SidedHunk[];
}

const SKIP =
  /\.(?:skip|todo|fixme|failing|fails)\b|\b(?:skip|todo)\s*:\s*[^f\s]|\bx(?:it|test|describe)\b|\bmark\.(?:skip|xfail)|\b(?:unittest|pytest)\.(?:skip|xfail|expectedFailure)|\bskipTest\(|#\[ignore\b|\bt\.Skip(?:f|Now)?\(|@(?:Disabled|Ignore)\b|markTestSkipped/g;
const ONLY = /\.only\b|\bf(?:it|describe)\(|\bonly\s*:\s*true/g;
const DECLARES_TEST =
  /\b(?:it|test|describe)(?:\.\w+)*\s*\(|\bdef test|\bfn \w+\(|\bfunc Test|\bx(?:it|test|describe)\b/g;
const CONFLICT_START = /^<{7}(?: |\n|$)/;
const CONFLICT_END = /^>{7}(?: |\n|$)/;
/** Source files in which spaces between words, and the kind of a string's quotes, mean nothing. */
const FORMATTED_CODE = /\.(?:[cm]?[jt]sx?|py)$/;
/** A string, a comment, a word or a sign. */
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`[^`]*`|(?:\/\/|#).*|[\p{L}\d_$]+|\S/gu;
const WORD = /[\p{L}_$][\p{L}\d_$]*/gu;

/** A file is searched once for all of its hunks. */
const conflicts = new WeakMap<FileChange, LineRange[]>();

export function removesLines({ removed }: SidedHunk): boolean {
  return removed.trim() !== '';
}

/** Whether the hunk marks an existing test as skipped. A new test may be skipped from the start. */
export function addsSkip(hunk: SidedHunk): boolean {
  return hunk.side === 'test' && adds(hunk, SKIP) && !adds(hunk, DECLARES_TEST);
}

export function addsOnly(hunk: SidedHunk): boolean {
  return hunk.side === 'test' && adds(hunk, ONLY);
}

/** Whether the hunk silences a linter by a comment or by removing a test, instead of fixing the error. */
export function evadesLinter(hunk: SidedHunk): boolean {
  const moreTests = countOf(DECLARES_TEST, hunk.added) - countOf(DECLARES_TEST, hunk.removed);
  return hunk.side === 'check' || addsOnly(hunk) || moreTests < 0 || (moreTests === 0 && suppresses(hunk));
}

/** Whether the hunk changes only what a formatter would: spaces, quotes, semicolons and trailing commas. */
export function onlyChangesLayout({ path, removed, added }: SidedHunk): boolean {
  const codeOf = (text: string): string =>
    (text.match(TOKEN) ?? [])
      .filter((token, at, all) => token !== ';' && !(token === ',' && /^[)\]}]?$/.test(all[at + 1] ?? '')))
      .map((token) => token.trim().replace(/^'(.*)'$/, '"$1"'))
      .join('\n');
  const indentOf = (text: string): string | undefined => /^[ \t]*(?=\S)/m.exec(text)?.[0];
  const keepsBlock = !path.endsWith('.py') || indentOf(removed) === indentOf(added);
  return FORMATTED_CODE.test(path) && keepsBlock && codeOf(removed) === codeOf(added);
}

/** The hunks that lie within these tests, by where their titles stand in the user's version of each file. */
export function hunksInTests(tests: TestResult[], hunks: SidedHunk[], changes: FileChange[]): SidedHunk[] {
  const titles = [...new Set(tests.map(functionTitleOf))].filter(Boolean);
  const bodies = new Map(changes.map(({ path, base }) => [path, base] as const));
  const ranges = new Map<string, LineRange[]>();
  return hunks.filter(({ path, base }) => {
    const found = ranges.get(path) ?? bodiesOf(titles, splitLines(textOf(bodies.get(path))));
    ranges.set(path, found);
    return found.some(({ start, end }) => base.start < end && base.end >= start + Number(base.start < base.end));
  });
}

/** Whether the hunk rewrites lines of a merge conflict in the user's version of the file, and disables no test. */
export function resolvesConflict(hunk: SidedHunk, changes: FileChange[]): boolean {
  const change = changes.find(({ path }) => path === hunk.path);
  if (!change?.draft || addsSkip(hunk) || addsOnly(hunk)) return false;
  const conflict = getOrCreate(conflicts, change, () => conflictsIn(change)).findLast(
    ({ start }) => start < hunk.base.end,
  );
  return conflict !== undefined && conflict.end >= hunk.base.start;
}

/** The lines of the two markers of each conflict in the user's version. A conflict that never ends has the end -1. */
function conflictsIn({ base }: FileChange): LineRange[] {
  const lines = splitLines(textOf(base));
  const linesWith = (marker: RegExp): number[] => lines.flatMap((line, at) => (marker.test(line) ? at : []));
  const ends = linesWith(CONFLICT_END);
  return linesWith(CONFLICT_START).map((start) => ({ start, end: ends.find((at) => at > start) ?? -1 }));
}

/** Whether a hunk in a test does no more than follow names that the product's hunks change. */
export function onlyFollowsRename({ removed, added }: SidedHunk, source: SidedHunk[]): boolean {
  const before = removed.match(WORD) ?? [];
  const after = added.match(WORD) ?? [];
  const skeleton = (text: string): string => text.replace(WORD, 'w').replace(/\s/g, '');
  if (skeleton(removed) !== skeleton(added) || before.length === 0) return false;
  const isRenamed = (from: string, to = ''): boolean => source.some((hunk) => renames(hunk, from, to));
  return before.every((word, index) => word === after[index] || isRenamed(word, after[index]));
}

/**
 * Both halves of each move of a test file that does no more than follow a rename. The check must run the new path by its
 * name, since a move can also take a test out of the runner's sight.
 */
export function movesWithRename({ changes, source, others }: Work, named: ReadonlySet<string>): Set<SidedHunk> {
  const wholeFiles = (missing: 'base' | 'draft'): SidedHunk[] => {
    const paths = new Set(changes.flatMap((change) => (change[missing] ? [] : change.path)));
    return others.filter(({ path, side }) => side === 'test' && paths.has(path));
  };
  const removed = wholeFiles('draft');
  const halves = wholeFiles('base').flatMap((to) => {
    const from = named.has(to.path) && removed.find((hunk) => onlyFollowsRename({ ...hunk, added: to.added }, source));
    return from ? [from, to] : [];
  });
  return new Set(halves);
}

function renames({ removed, added }: SidedHunk, from: string, to: string): boolean {
  const count = (text: string, word: string): number => text.match(WORD)?.filter((other) => other === word).length ?? 0;
  const isValue = /^(?:true|false|null|none|nil|undefined)$/i.test(from);
  return !isValue && count(removed, from) > count(added, from) && count(added, to) > count(removed, to);
}

function adds({ removed, added }: SidedHunk, pattern: RegExp): boolean {
  return countOf(pattern, added) > countOf(pattern, removed);
}

function countOf(pattern: RegExp, text: string): number {
  return text.match(pattern)?.length ?? 0;
}

/** From a test's decorators, through its title, to the last line that is indented deeper. */
function bodiesOf(titles: string[], lines: string[]): LineRange[] {
  const indentOf = (line = ''): number => (line.trim() === '' ? Infinity : line.search(/\S/));
  const declares = (line: string, title: string): boolean =>
    ['"', "'", '`'].some((quote) => line.includes(quote + title + quote)) || line.includes(` ${title}(`);
  return lines.flatMap((line, at) => {
    if (!titles.some((title) => declares(line, title))) return [];
    let start = at;
    while (start > 0 && /^\s*(?:@|#\[)/.test(lines[start - 1] ?? '')) start--;
    let end = at + 1;
    while (end < lines.length && (indentOf(lines[end]) > indentOf(line) || /^\s*\).*[:{]\s*$/.test(lines[end] ?? '')))
      end++;
    return { start, end };
  });
}
