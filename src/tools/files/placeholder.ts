import { editsBetween } from '../../draft/changes/diff/line-diff.js';
import { forEachPaced } from '../../draft/files/walk.js';

/** A model writes out fewer lines than this, instead of replacing them with a placeholder. */
const MIN_LINES_LOST = 3;
const MAX_LENGTH = 160;

/** A comment's words. With no comment marker, an ellipsis and a space will do: `...rest` is code. */
const COMMENT = /^(?:(?:\/\/+|#+|\{?\/\*+|<!--|--|;+|%+|\*)\s*[[(]?|[[(]?(?=(?:\.\.\.|…) ))\s*(.*?)[\s\])*/}>-]*$/;
/** The lines that start as a `COMMENT` can, with the line feed before them. The others need no string of their own. */
const MAY_BE_COMMENT = /(?:^|\n)[^\S\n]*[/#{<;%*[(.…-][^\n]*/g;
const ELLIPSIS = /^(?:\.\.\.|…)|(?:\.\.\.|…)$/;
const THE_OTHERS = /\b(?:rest|remain\w*|existing|unchanged|same|previous|others?|omitted|original|more)\b/;
const STANDS_IN = [
  /^(?:\.\.\.|…)$/,
  /^(?:the )?(?:rest|remainder) of (?:the |your |this )?(?:\w+ )?(?:code|file|class|function|method|implementation|module|component)\W*$/,
  /^(?:keep )?(?:all )?(?:the )?(?:rest|remainder|existing|previous|original|other|remaining|everything else|code)\b.{0,50}\b(?:unchanged|the same|as before|omitted|goes here)\W*$/,
  /^(?:keep )?(?:existing|unchanged) (?:code|implementation)(?: here)?\W*$|^same as before|omitted for brevity/,
  /(?:其余|其他|其它|原有|现有).{0,8}(?:不变|省略)/,
];

/** A new line such as "// ... rest of the code unchanged" that stands where real lines were, if there is one. */
export function findPlaceholder(oldText: string, newText: string): string | undefined {
  const suspects = [...newText.matchAll(MAY_BE_COMMENT)].flatMap(([line]) => asSuspect(line, oldText) ?? []);
  return firstInPlaceOfLines(suspects, oldText, newText);
}

/** The same, for a text that may have so many comments that reading them at once would hold up the host. */
export async function findPlaceholderPaced(oldText: string, newText: string): Promise<string | undefined> {
  const suspects: string[] = [];
  await forEachPaced(newText.matchAll(MAY_BE_COMMENT), ([line]) => {
    const suspect = asSuspect(line, oldText);
    if (suspect !== undefined) suspects.push(suspect);
  });
  return firstInPlaceOfLines(suspects, oldText, newText);
}

/** Whether any of these lines reads like a placeholder. */
export function mayHavePlaceholder(text: string): boolean {
  return (text.match(MAY_BE_COMMENT) ?? []).some((line) => isPlaceholder(line.trim()));
}

/** The trimmed line, if it reads like a placeholder and is new. */
function asSuspect(line: string, oldText: string): string | undefined {
  const trimmed = line.trim();
  return isPlaceholder(trimmed) && !oldText.includes(trimmed) ? trimmed : undefined;
}

function firstInPlaceOfLines(suspects: string[], oldText: string, newText: string): string | undefined {
  if (suspects.length === 0) return undefined;
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  // Blank lines and braces that match by chance would split one loss into many small ones.
  const solid = (lines: string[]): string[] =>
    lines.filter((line) => /[\p{L}\p{N}]/u.test(line) || suspects.includes(line));
  return editsBetween(solid(linesOf(oldText)), solid(linesOf(newText)))
    .filter(({ start, end, lines }) => end - start - (lines.length - 1) >= MIN_LINES_LOST)
    .flatMap(({ lines }) => lines)
    .find((line) => suspects.includes(line));
}

function isPlaceholder(line: string): boolean {
  const words = line.length <= MAX_LENGTH ? COMMENT.exec(line)?.[1]?.toLowerCase() : undefined;
  if (words === undefined) return false;
  return (ELLIPSIS.test(words) && THE_OTHERS.test(words)) || STANDS_IN.some((pattern) => pattern.test(words));
}
