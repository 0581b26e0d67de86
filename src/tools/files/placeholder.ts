import { editsBetween } from '../../draft/changes/line-diff.js';

/** A model writes out fewer lines than this, instead of replacing them with a placeholder. */
const MIN_LINES_LOST = 3;
const MAX_LENGTH = 160;

/** A comment's words. With no comment marker, an ellipsis and a space will do: `...rest` is code. */
const COMMENT = /^(?:(?:\/\/+|#+|\{?\/\*+|<!--|--|;+|%+|\*)\s*[[(]?|[[(]?(?=(?:\.\.\.|…) ))\s*(.*?)[\s\])*/}>-]*$/;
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
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  const after = linesOf(newText);
  const suspects = after.filter((line) => isPlaceholder(line) && !oldText.includes(line));
  if (suspects.length === 0) return undefined;
  // Blank lines and braces that match by chance would split one loss into many small ones.
  const solid = (lines: string[]): string[] =>
    lines.filter((line) => /[\p{L}\p{N}]/u.test(line) || suspects.includes(line));
  return editsBetween(solid(linesOf(oldText)), solid(after))
    .filter(({ start, end, lines }) => end - start - (lines.length - 1) >= MIN_LINES_LOST)
    .flatMap(({ lines }) => lines)
    .find((line) => suspects.includes(line));
}

function isPlaceholder(line: string): boolean {
  const words = line.length <= MAX_LENGTH ? COMMENT.exec(line)?.[1]?.toLowerCase() : undefined;
  if (words === undefined) return false;
  return (ELLIPSIS.test(words) && THE_OTHERS.test(words)) || STANDS_IN.some((pattern) => pattern.test(words));
}
