import { editsBetween } from '../draft/changes/diff/line-diff.js';
import { excerptOf } from '../draft/changes/excerpt.js';
import type { FileChange } from '../draft/changes/file-change.js';
import { splitLines } from '../draft/changes/lines.js';
import type { Reviewer } from '../model/provider.js';
import type { Opinion } from '../protocol/events/verdicts.js';
import { textOf } from './hunk-text.js';

const RESPECTS = ['completeness', 'usefulness', 'clarity'];
const SCORES = new Map([
  ['new', 1],
  ['same', 0.5],
  ['old', 0],
]);
const MAX_FILES = 40;

/** Undefined if the answer cannot be used. */
export async function opinionOn(changes: FileChange[], task: string, review: Reviewer): Promise<Opinion | undefined> {
  return opinionIn(await review(`<task>\n${task}\n</task>\n${diffsOf(changes)}`));
}

export function diffsOf(changes: FileChange[]): string {
  const diffs = changes.slice(0, MAX_FILES).map(({ path, base, draft }) => {
    const lines = splitLines(textOf(base));
    return `<diff path=${JSON.stringify(path)}>\n${excerptOf(lines, editsBetween(lines, splitLines(textOf(draft)))).patch}\n</diff>`;
  });
  return diffs.join('\n');
}

/** What follows a name in a model's answer of "name: value" lines. */
export function valueIn(answer: string, name: string): string {
  return new RegExp(`^\\W*${name}[*_ ]*[:：][*_]*(.*)`, 'im').exec(answer)?.[1]?.trim() ?? '';
}

/** Whether a value from `valueIn` is empty, or says "none". */
export function isNone(value: string): boolean {
  return /^\P{L}*(none|无)?\P{L}*$/iu.test(value);
}

export function opinionIn(answer: string): Opinion | undefined {
  // A model that only repeats the form has not chosen.
  const scores = RESPECTS.flatMap(
    (respect) => SCORES.get(/^\W*(\w+)\b(?!, old)/.exec(valueIn(answer, respect).toLowerCase())?.[1] ?? '') ?? [],
  );
  if (scores.length < RESPECTS.length) return undefined;
  return { score: scores.reduce((sum, score) => sum + score) / scores.length, remark: valueIn(answer, 'remark') };
}
