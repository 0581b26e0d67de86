import { editsBetween } from '../draft/line-diff.js';

/** Fewer lines than this are quicker to write out than to stand in for. */
const MIN_LINES_LOST = 3;
const MAX_LENGTH = 160;

const COMMENT = /^(?:\/\/+|#+|\{?\/\*+|<!--|--|;+|%+|\*|[[(]|(?=\.\.\.|…))\s*(.*)/;
const CONTENT =
  '(?:code|file|content|class|function|method|implementation|logic|test|import|line|module|component|style|config|section|document)';
const STANDS_IN = [
  new RegExp(`^(?:\\.\\.\\.|…).*\\b(?:rest|remain|existing|unchanged|same|previous|other|omitted|more|original)`),
  new RegExp(
    `^(?:the )?(?:rest|remainder) (?:of (?:the |your |this )?(?:\\w+ )?${CONTENT}|(?:is |remains? )?(?:unchanged|the same))`,
  ),
  new RegExp(
    `^(?:keep )?(?:all )?(?:the )?(?:existing|previous|original|other|remaining|unchanged) (?:\\w+ )?${CONTENT}\\w*(?: ?(?:\\.\\.\\.|…)|\\W*$| (?:goes )?here|.* (?:unchanged|the same|as before|omitted))`,
  ),
  /^(?:same as before|everything else (?:is |stays |remains )?(?:unchanged|the same))|omitted for brevity/,
  /(?:其余|其他|其它|原有|现有).{0,8}(?:不变|省略)/,
];

/** A new line such as "// ... rest of the code unchanged" that stands where real lines were, if there is one. */
export function findPlaceholder(oldText: string, newText: string): string | undefined {
  const linesOf = (text: string): string[] => text.split('\n').map((line) => line.trim());
  const after = linesOf(newText);
  const suspects = after.filter((line) => isPlaceholder(line) && !oldText.includes(line));
  if (suspects.length === 0) return undefined;
  // Blank lines and braces that match by chance would split one loss into many small ones.
  const solid = (lines: string[]): string[] => lines.filter((line) => /[\p{L}\p{N}]/u.test(line));
  return editsBetween(solid(linesOf(oldText)), solid(after))
    .filter(({ start, end, lines }) => end - start - (lines.length - 1) >= MIN_LINES_LOST)
    .flatMap(({ lines }) => lines)
    .find((line) => suspects.includes(line));
}

function isPlaceholder(line: string): boolean {
  const words = line.length <= MAX_LENGTH ? COMMENT.exec(line)?.[1]?.toLowerCase() : undefined;
  return words !== undefined && STANDS_IN.some((pattern) => pattern.test(words));
}
