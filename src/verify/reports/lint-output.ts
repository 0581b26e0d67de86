// The lines of a linter or compiler that change though no error is new.
import { behindPrefixes } from './packages.js';

/** Lines that sum up, or that say that one tool or package has passed. */
const SUMMARIES = [
  // tsc, ruff, mypy and Biome
  /^Found \d+ (?:error|warning)s?(?:\.$| in | and | \(|$)/,
  /^Errors +Files$/,
  /^(?:\[\*\] \d+ fixable with|No fixes available|\d+ hidden fix)/,
  // ESLint and stylelint
  /^\W*\d+ problems? \(\d+ errors?, /,
  /^\d+ (?:error|warning)s? .*potentially fixable/,
  // Prettier, black and ruff format
  /^Code style issues found in /,
  /^\d+ files? (?:would be (?:reformatted|left unchanged)|already formatted)/,
  // RuboCop and cargo
  /^\d+ files? inspected, /,
  /^`.*` (?:\(.*\) )?generated \d+ warning/,
  /^(?:All checks passed!|Success: no issues found|All matched files use Prettier)/,
  // pnpm, bun, concurrently and turbo
  /^Done$|\b[Ee]xited with code 0$/,
  /^Failed: +\S+#\S/,
];
/** ruff and rustc quote the code around an error below this line, with the fix that they suggest. */
const FRAME_START = /^--> \S/;
const FRAME_LINE = /^(?:\d* *[|+-](?: |$)|\.\.\.$|help: )/;

export function isSummary(line: string): boolean {
  return SUMMARIES.some((summary) => matches(summary, line));
}

/** Quoted code changes with any edit near an old error. */
export function withoutQuotedCode(lines: string[]): string[] {
  let isInFrame = false;
  return lines.filter((line) => {
    const isQuoted = isInFrame && matches(FRAME_LINE, line);
    isInFrame = isQuoted || matches(FRAME_START, line);
    return !isQuoted;
  });
}

/** Line numbers and counts change with any edit, so they become 0. Plurals become singular for the same reason. */
export function withoutNumbers(line: string): string {
  return line
    .replace(/\d[\d.]*(?: ?m?s\b)?/g, '0')
    .replace(/\s+/g, ' ')
    .replace(/\b(0 (?:\w+ )?(?:error|warning|problem|issue|violation|file|package))s\b/g, '$1')
    .trim();
}

function matches(pattern: RegExp, line: string): boolean {
  return behindPrefixes(line).some((text) => pattern.test(text.trim()));
}
