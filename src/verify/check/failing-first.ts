// Command lines that run only some tests of a check.
import { manifestIn } from '../../draft/files/project-text.js';
import { commandsIn, parseCommandLine } from '../../exec/shell-syntax.js';
import { shellQuote } from '../../exec/shell.js';
import { escapeRegExp } from '../../text/patterns.js';
import type { TestResult } from '../reports/report.js';
import type { ParsedCheck } from './parse-check.js';
import { scriptNameOf } from './scripts.js';

const MAX_TESTS = 30;

/** Slashes are escaped too, since deno and PHPUnit take a pattern between slashes. */
const pattern = (names: string[]): string => names.map(escapeRegExp).join('|').replaceAll('/', '\\/');
const titles = (tests: TestResult[]): string[] => [...new Set(tests.map(({ title }) => title))];
const functions = (tests: TestResult[]): string[] => [
  ...new Set(titles(tests).map((title) => title.replace(/(?:\[| with data set |[#@]).*/, ''))),
];
/** The outermost group of each test, after its package and its file. */
const groups = (tests: TestResult[]): string[] => [
  ...new Set(
    tests.flatMap(({ name, file, package: owner }) => {
      const before = [file, ...(owner?.split(' › ') ?? [])];
      return name.split(' › ').find((part) => !before.includes(part)) ?? [];
    }),
  ),
];

const FILTERS: [runner: RegExp, (tests: TestResult[], words: string[]) => string[]][] = [
  [/^pytest\b/, (tests) => ['-k', functions(tests).join(' or ')]],
  [/^unittest\b/, (tests) => functions(tests).flatMap((name) => ['-k', name])],
  [/^mocha\b/, (tests) => [`--grep=${pattern(titles(tests))}`]],
  [/^(jest|vitest)\b/, (tests) => [`--testNamePattern=${pattern(titles(tests))}`]],
  [/^playwright test\b/, (tests) => [`--grep=${pattern(titles(tests))}`]],
  [/^bun test\b/, (tests) => [`--test-name-pattern=${pattern(titles(tests))}`]],
  [/^deno test\b/, (tests) => [`--filter=/^(${pattern(groups(tests))})$/`]],
  [/^(\S*\/)?rspec\b/, (tests) => titles(tests).map((title) => `--example=${title}`)],
  [/^(\S*\/)?phpunit\b/, (tests) => [`--filter=/${pattern(functions(tests))}/i`]],
  [/^ctest\b/, (tests) => ['-R', `^(${pattern(titles(tests))})$`]],
  [/^cargo test\b/, (tests, words) => [...(words.includes('--') ? [] : ['--']), ...titles(tests)]],
  [/^go test\b/, (tests) => ['-run', `^(${pattern(groups(tests))})$`]],
];

/** Undefined unless the check is one known runner. The line may run more tests than these. Its pass is no verdict. */
export function lineForTests(
  line: string,
  parsedCheck: ParsedCheck,
  tests: TestResult[],
  root: string,
): string | undefined {
  const [outer, ...more] = commandsIn(line);
  const runner = parsedCheck.commands.at(-1);
  if (!outer || !runner || more.length > 0 || !parseCommandLine(line).isPlain) return undefined;
  if (tests.length === 0 || tests.length > MAX_TESTS || tests.some(({ isFile, title }) => isFile || title === ''))
    return undefined;

  const script = scriptNameOf(outer);
  // Only a package script passes its arguments on.
  if (script === undefined && !outer.join(' ').endsWith(runner.join(' '))) return undefined;
  if (runner[0] === 'node' && runner.includes('--test')) {
    // Node takes no option after the first file, so the script cannot be added to.
    const text = script === undefined ? line : manifestIn(root).scripts[script];
    const option = shellQuote(`--test-name-pattern=${pattern([...new Set([...groups(tests), ...titles(tests)])])}`);
    return parsedCheck.commands.length === 1 ? text?.replace(/ --test(?= |$)/, () => ` --test ${option}`) : undefined;
  }
  const args = FILTERS.find(([name]) => name.test(runner.join(' ')))?.[1](tests, runner);
  const separator = script !== undefined && outer[0] === 'npm' && !outer.includes('--') ? ['--'] : [];
  return args && [line, ...[...separator, ...args].map(shellQuote)].join(' ');
}
