// Tells the errors that the work has caused from those that were there before it.
import { groupBy } from '../base/group-by.js';
import type { CodeError } from '../protocol/events/code-errors.js';
import { escapeRegExp } from '../text/patterns.js';
import { importNamesOf } from './dependents.js';
import { isMissingImport } from './missing-imports.js';

/** An error, with the text of the line that it starts on, and the part of that line which it marks. */
export type ErrorOnLine = CodeError & { text: string; marked: string };

/** From the surest to the least sure, what an old error still has in common with itself after an edit. */
const LIKENESSES: (keyof ErrorOnLine | 'shape')[][] = [
  ['path', 'code', 'message', 'text'],
  // Its line has moved to another file.
  ['code', 'message', 'text'],
  // Its line was edited.
  ['path', 'code', 'message'],
  // A type that its message names was changed.
  ['path', 'code', 'text', 'column'],
  // Something that both its line and its message name was renamed.
  ['path', 'code', 'marked', 'shape'],
];

/**
 * The errors of `now` that no error of `before` accounts for. `deleted` are the files that the work has removed. A
 * server may miss those in the baseline too, since they are gone from the disk, so errors about them count as new.
 */
export function newErrors(now: ErrorOnLine[], before: ErrorOnLine[], deleted: string[] = []): ErrorOnLine[] {
  const names = deleted.flatMap(importNamesOf).map(escapeRegExp).join('|');
  const namesDeleted = new RegExp(String.raw`(?<![\w-])(${names})(?![\w-])`);
  const isAboutDeleted = (error: ErrorOnLine): boolean =>
    deleted.length > 0 && isMissingImport(error) && namesDeleted.test(error.message);

  let fresh = now;
  let old = before.filter((error) => !isAboutDeleted(error));
  for (const fields of LIKENESSES) {
    const keyOf = (error: ErrorOnLine): string =>
      JSON.stringify(fields.map((field) => (field === 'shape' ? shapeOf(error) : error[field])));
    const unmatched = groupBy(old, keyOf);
    fresh = fresh.filter((error) => unmatched.get(keyOf(error))?.shift() === undefined);
    old = [...unmatched.values()].flat();
  }
  return fresh;
}

/** Its line and its message, with every word made the same. */
function shapeOf({ text, message }: ErrorOnLine): string {
  return `${text}\n${message}`.replace(/[\p{L}\p{N}_$]+/gu, '_');
}
