// What has become of the user's uncommitted edits of a file in another version of it.
import { editsBetween } from '../changes/diff/line-diff.js';
import { canDiff } from '../changes/file-change.js';
import { growthOf, rawLines, type Edit } from '../changes/lines.js';
import type { FileVersion } from '../changes/version.js';
import { shareOf, surplus, tokensOf, withoutLayout, type Counts } from './tokens.js';

/** An edit of the committed text, with the lines that it replaces and the tokens that it adds and drops. */
export interface TextEdit extends Edit {
  replaced: string[];
  added: Counts;
  dropped: Counts;
}

/** 'kept' may be moved or formatted. 'reverted' has the committed text in its place. 'rewritten' has a third text. */
export type EditOutcome = 'kept' | 'reverted' | 'rewritten';

/** The share of an edit's tokens that must remain in place, or anywhere in the file, for the edit to count as kept. */
const KEPT_IN_PLACE = 0.5;
const KEPT_ELSEWHERE = 0.75;

/** The edits between two lists of raw lines that change more than the layout. Their lines are without layout too. */
export function editsOfContent(committed: string[], other: string[]): TextEdit[] {
  const from = contentOf(committed);
  return editsOfLines(from, contentOf(other)).filter(({ lines, replaced }) => lines.join(' ') !== replaced.join(' '));
}

export function editsOfLines(committed: string[], other: string[]): TextEdit[] {
  return editsBetween(committed, other).map((edit) => {
    const replaced = committed.slice(edit.start, edit.end);
    const before = replaced.flatMap(tokensOf);
    const after = edit.lines.flatMap(tokensOf);
    return { ...edit, replaced, added: surplus(after, before), dropped: surplus(before, after) };
  });
}

/** What became of a user's edit in another version of the file. `others` lead from the committed text to that version. */
export function outcomeOf(edit: TextEdit, others: TextEdit[]): EditOutcome {
  const touching = others.filter(({ start, end }) => start <= edit.end && edit.start <= end);
  const side = edit.added.size > 0 ? 'added' : 'dropped';
  const shareIn = (edits: TextEdit[], tokens: 'added' | 'dropped'): number => {
    const offers = edits.map((other) => other[tokens]);
    return shareOf(edit[tokens], offers);
  };

  if (touching.length === 0) return shareIn(others, side) >= KEPT_ELSEWHERE ? 'kept' : 'reverted';
  const onlyReorders = edit[side].size === 0;
  if (onlyReorders || shareIn(touching, side) >= KEPT_IN_PLACE) return 'kept';
  const isOldTextBack = edit.dropped.size > 0 && shareIn(touching, 'dropped') === 0;
  const areNewLinesGone = growthOf(edit) > 0 && touching.reduce((sum, other) => sum + growthOf(other), 0) <= 0;
  return isOldTextBack || areNewLinesGone ? 'reverted' : 'rewritten';
}

/** Empty for a file that is not text. */
export function linesOf(version: FileVersion | undefined): string[] {
  return version && canDiff(version, version) ? rawLines(version.bytes) : [];
}

/** Empty if the committed file cannot be compared with the user's line by line. */
export function committedLinesOf(committed: Buffer | undefined, user: FileVersion): string[] {
  return committed && canDiff({ type: 'file', bytes: committed }, user) ? rawLines(committed) : [];
}

export function contentOf(lines: string[]): string[] {
  return lines.map(withoutLayout).filter((line) => line !== '');
}
