// Finds hunks that make the same change, such as those of a rename, so that the user can decide them together.
import { diffArrays } from 'diff';
import { groupBy } from '../../base/group-by.js';
import { getOrCreate } from '../../base/maps.js';
import { truncated } from '../../protocol/truncate.js';
import { indexRawLines, type IndexedLines } from '../changes/diff/indexed-lines.js';
import { newlineOf } from '../changes/lines.js';
import type { ReviewedFile } from './change-manager.js';
import type { ReviewHunk } from './hunk-view.js';

export interface AlikeGroup<File> {
  /** The same for as long as the group has members. */
  key: string;
  /** The change in a few words, such as "getUser → fetchUser". */
  label: string;
  members: { file: File; hunk: ReviewHunk }[];
}

interface Likeness {
  key: string;
  label: string;
}

const MIN_MEMBERS = 3;
const MAX_CHANGED_TOKENS = 200;
const MAX_LABEL_CHARACTERS = 60;
const TOKEN = /[\w$\x80-\uffff]+|\s+|[^]/g;
const WORD = /^[\w$\x80-\uffff]+$/;
/** Swapping one of these for another means something else in each place. */
const LITERAL = /^(\d.*|true|false|null|nil|none|undefined|yes|no|on|off|and|or|not|break|continue|return)$/i;

const known = new WeakMap<ReviewHunk, Likeness | undefined>();

/** The largest group comes first. A hunk in conflict, or one that `standsAlone`, is in none. */
export function alikeGroups<File extends ReviewedFile>(
  files: File[],
  standsAlone: (hunk: ReviewHunk) => boolean,
): AlikeGroup<File>[] {
  const candidates = files.flatMap((file) => {
    const likenessOf = likenessFinder(file);
    return file.hunks.flatMap((hunk) => {
      const likeness = !hunk.conflict && !standsAlone(hunk) && getOrCreate(known, hunk, () => likenessOf(hunk));
      return likeness ? { file, hunk, ...likeness } : [];
    });
  });
  return [...groupBy(candidates, ({ key }) => key)]
    .filter(([, members]) => members.length >= MIN_MEMBERS)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([key, members]) => ({
      key,
      label: members[0]?.label ?? '',
      members: members.map(({ file, hunk }) => ({ file, hunk })),
    }));
}

function likenessFinder(file: ReviewedFile): (hunk: ReviewHunk) => Likeness | undefined {
  const lines = new Map<string, IndexedLines>();
  const textOf = (hunk: ReviewHunk, side: 'base' | 'draft'): string =>
    getOrCreate(lines, side, () => indexRawLines(file[side]?.bytes ?? Buffer.alloc(0))).textOf(
      hunk[side].start,
      hunk[side].end,
    );
  const raw = (path = ''): string => Buffer.from(path).toString('latin1');
  return (hunk) => {
    if (hunk.scope === 'move') return likenessBetween(raw(file.from), raw(file.path), 'move');
    // The tokens of UTF-16 would be single bytes.
    const isText =
      (hunk.scope === 'lines' || hunk.scope === 'cell') &&
      newlineOf(file.draft?.bytes.subarray(0, 2) ?? Buffer.alloc(0)) === '\n';
    return isText ? likenessBetween(textOf(hunk, 'base'), textOf(hunk, 'draft'), 'text') : undefined;
  };
}

/**
 * Two changes have the same key if they replace the same things. A name that is swapped for another may stand anywhere.
 * Any other replacement must stand between the same words.
 */
function likenessBetween(removed: string, added: string, kind: string): Likeness {
  const replacements = (removed && added && replacementsIn(removed, added)) || [{ from: removed, to: added }];
  const keys = [...new Set(replacements.map((replacement) => JSON.stringify(replacement)))].sort();
  const { from = '', to = '' } = replacements[0] ?? {};
  const label = !from.trim() ? `+ ${brief(to)}` : to.trim() ? `${brief(from)} → ${brief(to)}` : `− ${brief(from)}`;
  return { key: `${kind} ${keys.join()}`, label: keys.length > 1 ? `${label}, …` : label };
}

function replacementsIn(removed: string, added: string): { from: string; to: string }[] | undefined {
  const [before, after] = [removed.match(TOKEN) ?? [], added.match(TOKEN) ?? []];
  const parts = diffArrays(before, after, { maxEditLength: MAX_CHANGED_TOKENS });
  const isKept = (at: number): boolean => !parts?.[at]?.added && !parts?.[at]?.removed;
  const isName = (text: string): boolean => WORD.test(text) && !LITERAL.test(text);
  return parts?.flatMap((_, start) => {
    if (isKept(start) || !isKept(start - 1)) return [];
    let end = start;
    while (!isKept(end)) end++;
    const run = parts.slice(start, end);
    const from = run.flatMap((part) => (part.removed ? part.value : [])).join('');
    const to = run.flatMap((part) => (part.added ? part.value : [])).join('');
    if (isName(from) && isName(to)) return { from, to };
    const isWord = (token: string): boolean => WORD.test(token);
    return { from, to, between: [parts[start - 1]?.value.findLast(isWord), parts[end]?.value.find(isWord)] };
  });
}

function brief(raw: string): string {
  const text = Buffer.from(raw, 'latin1').toString().trim().replace(/\s+/g, ' ');
  return truncated(text, MAX_LABEL_CHARACTERS);
}
