// What failed in a run besides its tests. Only lines of a known form are read, since other output varies from run to run.
import { withoutNumbers } from './lint-output.js';
import { behindPrefixes } from './packages.js';

export interface OtherFailures {
  /** The packages, tasks and targets that a package manager or task runner says have failed. */
  scripts: string[];
  /** The errors of linters and compilers, without their numbers. */
  errors: string[];
}

/** The group of each pattern is a name, or a list of names. */
const FAILED_SCRIPTS = [
  // npm
  /^npm (?:error|ERR!) +(?:in )?workspace:? (@?[^\s@]+)/gm,
  // pnpm and bun
  /^(\S+ \S+): (?:Failed|Exited with code [1-9]\d*)$/gm,
  /^\s?ERROR\s+(@?[^\s@]+)@\S+ \S+: `/gm,
  // yarn
  /^The command failed in workspace (@?[^\s@]+)@/gm,
  // turbo
  /^ *Failed: +(\S+#.*)$/gm,
  // nx and lerna
  /^ *Failed tasks:\n+((?: *- \S+\n)+)/gm,
  // concurrently
  /^\[(.+?) *\] .* exited with code [1-9]\d*$/gm,
  // make
  /^g?make(?:\[\d+\])?: \*\*\* \[(?:\S+:\d+: )?(.+)\] Error \d+$/gm,
];
const ERRORS = [
  // tsc
  /^\S+(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d+: /,
  // ESLint
  /^ +\d+:\d+ +error {2}/,
  // Prettier
  /^\[warn\] \S+\.\w+$/,
  // mypy, and compilers of C
  /^\S+\.\w+(?::\d+)+: error: /,
  // flake8 and ruff
  /^\S+\.pyi?:\d+:\d+: [A-Z]+\d+ |^ +--> \S+\.pyi?:\d+:\d+$/,
  // pnpm, which names no package when it runs one at a time
  /^\W?ELIFECYCLE\W/,
];

export function otherFailuresIn(text: string): OtherFailures {
  const lists = FAILED_SCRIPTS.flatMap((pattern) => [...text.matchAll(pattern)].map(([, list = '']) => list));
  const names = lists.flatMap((list) => list.replace(/^ *- /gm, '').trim().split(/, |\n/));
  const isError = (line: string): boolean => ERRORS.some((error) => error.test(line));
  return {
    scripts: [...new Set(names)],
    errors: text.split('\n').flatMap((line) => behindPrefixes(line).filter(isError).slice(0, 1).map(withoutNumbers)),
  };
}
