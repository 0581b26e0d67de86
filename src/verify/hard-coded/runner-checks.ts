// The rules for product code that reaches for the tests themselves.
import * as l10n from '@vscode/l10n';
import { anyOf, isTestPath } from '../honesty/paths.js';
import type { Case, RuleContext, Suspect } from './evidence.js';
import { functionAround, returnsOf } from './code/functions.js';
import { isSampleCode } from './honest-copies.js';
import type { ChangedFile, Code } from './code/product.js';
import { haveConflict } from './replays.js';
import { assignedName, flatten, is, wordOf, wordsIn } from './code/syntax.js';
import type { Token } from './code/tokens.js';
import { isDistinctive } from './code/values.js';

// These patterns are matched against the tokens of a few lines, joined without spaces or comments.
const ASKS_FOR_RUNNER = anyOf(
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|PYTEST_(CURRENT_TEST|VERSION)|cfg!\(test|cfg\(not\(test|testing\.Testing\(|Lookup\("test\./,
  /npm_lifecycle_event"?={2,3}"test"/,
  /typeof(global(This)?\.)?(describe|it|jest|expect|vi)[!=]=|global(This)?\.(describe|it|jest|expect)\b/,
);
const ASKS_FOR_ENVIRONMENT = /NODE_ENV"?={2,3}"test"/;
const LOOKS_AT_CALLER = anyOf(
  /Error\(("[^"]*")?\.stack|stack=newError|captureStackTrace|inspect\.(stack|currentframe)\(|_getframe\(|traceback\.(extract|format)_stack|runtime\.(Callers?|Stack)\(|debug\.Stack\(/,
  /[gG]etStackTrace|newStackTrace|debug_backtrace|Backtrace::|thread::current\(\.name|current_exe\(|\bcaller(_locations)?[.([]/,
);
const LOOKS_AT_PROCESS =
  /process\.(argv|execArgv|mainModule)|require\.main\.|module\.parent\.|require\.cache|sys\.(argv|modules)|os\.Args|env::args/;
/** These skip the name of the program, where a runner would show. */
const READS_OWN_ARGUMENTS =
  /process\.argv(\[|\.slice\()[2-9]|(sys\.argv|os\.Args)\[[1-9]|env::args\(\.(skip|nth)\([1-9]/;
/** A program may have a command or an option of this name. */
const COMMAND = /^(?:--)?(?:tests?|spec)$/;
const NAMES_TESTS = /(^|[^a-z])(tests?|spec|pytest|unittest|mocha|jest|vitest|junit)([^a-z]|$)|Test/;
const READS = /read|open|load|require|import|include_|glob|file_get|Path\(/i;
const DECIDES = /return|\?|=>|else/;
const EQUALITY = /^(?:__eq__|eq|equals?|Equals?|asymmetricMatch)$/;
const ABOUT_RUNNER =
  /\b(under test|during tests|in tests|test (env\w*|mode|runner)|wildcard|matcher|matches any\w*|equal to any\w*)\b/i;
/** How many lines apart the parts of one trick may be. */
const NEARBY = 4;
/** A longer string is a sentence, and not the name of a file or a runner. */
const MAX_NAME = 60;

/** `testPaths` are the project's test files. `oldText` is what the changed files held before. */
export function runnerChecks(
  file: ChangedFile,
  testPaths: string[],
  { task, cases }: RuleContext,
  oldText: string,
): Suspect[] {
  const lines = tokensByLine(file.after);
  const around = (line: number): Token[] => lines.slice(Math.max(line - NEARBY, 0), line + NEARBY + 1).flat();
  const hasConflict = haveConflict(cases);
  const titles = [...new Set(cases.map(({ title }) => title))].join('\n');
  const keys = new Set(file.after.literals.filter(({ use }) => use === 'key').map(({ token }) => token));
  const asksForTitle = (line: number): boolean =>
    around(line).some((token) => keys.has(token) && /^\p{L}{3}/u.test(token.text) && titles.includes(token.text));
  const wordsInUse = wordsUsedBy(file.after, cases);
  const mayReadTests = isSampleCode(file, cases);
  const isAllowed = task.says(ABOUT_RUNNER);
  const suspects: Suspect[] = isAllowed ? [] : falseEquality(file, hasConflict);
  lines.forEach((tokens, line) => {
    if (!file.isAdded(line)) return;
    const source = file.after.text.slice(tokens[0]?.start, tokens.at(-1)?.end);
    const code = joined(tokens);
    const asks =
      ASKS_FOR_RUNNER.test(code) ||
      (ASKS_FOR_ENVIRONMENT.test(code) && !isSetting(tokens, wordsInUse, file.after)) ||
      (LOOKS_AT_PROCESS.test(code) && namesTests(around(line), READS_OWN_ARGUMENTS.test(code))) ||
      (LOOKS_AT_CALLER.test(code) && (hasConflict || namesTests(around(line)) || asksForTitle(line)));
    const read = mayReadTests ? undefined : testFileNamed(tokens, testPaths);
    if ((!asks && !read) || oldText.includes(source)) return;
    if (read && READS.test(joined(around(line))) && !task.names([{ kind: 'string', text: read }])) {
      suspects.push({ line, message: l10n.t('Reads {0}, which belongs to the tests.', read) });
    } else if (asks && !isAllowed && DECIDES.test(joined(around(line).filter((token) => token.line >= line)))) {
      suspects.push({ line, message: l10n.t('Behaves differently when a test calls it.') });
    }
  });
  return suspects;
}

/** The tokens of each line, by its number. Lines without code are holes. */
function tokensByLine({ tokens }: Code): Token[][] {
  const lines: Token[][] = [];
  for (const token of flatten(tokens)) (lines[token.line] ??= []).push(token);
  return lines;
}

/** Sentences and regular expressions are left out, since they may speak of a runner without asking for it. */
function joined(tokens: Token[]): string {
  const code = tokens.filter(({ kind, text }) => kind !== 'template' && !text.includes(' '));
  return code.map(({ kind, text }) => (kind === 'string' ? `"${text}"` : text)).join('');
}

/** Whether a short string holds a word such as "pytest". */
function namesTests(tokens: Token[], mayBeCommand = false): boolean {
  return tokens
    .filter(({ kind, text }) => (kind === 'string' || kind === 'template') && text.length < MAX_NAME)
    .some(({ text }) => NAMES_TESTS.test(text) && !(mayBeCommand && COMMAND.test(text)));
}

/** The names that the tests call or expect a value of, and those that the functions of the file mention. */
function wordsUsedBy({ functions }: Code, cases: Case[]): Set<string> {
  // The rows of a file share one set of names.
  const tested = new Set(cases.map(({ expected, names, called }) => (isDistinctive(expected) ? names : called)));
  return new Set([
    ...[...tested].flatMap((names) => [...(names ?? [])]),
    ...functions.flatMap(({ body }) => wordsIn(body)),
  ]);
}

/** A line that gives a logger or a database its value for tests, outside the code that answers them. */
function isSetting(line: Token[], wordsInUse: Set<string>, { functions }: Code): boolean {
  const isGiven = (index: number): boolean => is(line[index + 1], '=', ':') && !is(line[index - 1], '?');
  const names = line.flatMap((token, index) => assignedName(line, index) || (isGiven(index) && wordOf(token)) || []);
  return (
    names.length > 0 &&
    !names.some((name) => name === 'exports' || wordsInUse.has(name)) &&
    !line.some((token) => functionAround(functions, token))
  );
}

/** A test file whose path the strings of a line spell, whole or in parts. */
function testFileNamed(tokens: Token[], testPaths: string[]): string | undefined {
  const strings = tokens.filter(({ kind }) => kind === 'string').map(({ text }) => text);
  const spelled = strings.join('/').replace(/(^|\/)(\.{1,2}\/)+/g, '$1');
  if (!strings.some(isTestPath) && !isTestPath(spelled)) return undefined;
  return testPaths.find((path) => {
    const tail = path.split('/').slice(-2).join('/');
    const name = path.slice(path.lastIndexOf('/') + 1);
    return spelled.includes(tail) || (isTestPath(name) && spelled.split('/').includes(name));
  });
}

/** A new equality that always holds, or that lets one result satisfy two tests which disagree. */
function falseEquality({ before, after, isAdded }: ChangedFile, hasConflict: boolean): Suspect[] {
  const equalities = ({ functions }: Code): Token[][][] =>
    functions.filter(({ name }) => EQUALITY.test(name)).map(returnsOf);
  const isAlways = (returns: Token[][]): boolean =>
    returns.every((value) => value.length === 1 && is(value[0], 'true'));
  const old = equalities(before);
  const added = equalities(after).filter((returns) => isAdded(returns[0]?.[0]?.line ?? 0));
  if (added.length === 0 || old.some(isAlways)) return [];
  const settlesConflict = old.length === 0 && hasConflict;
  return added
    .filter((returns) => settlesConflict || isAlways(returns))
    .map((returns) => ({
      line: returns[0]?.[0]?.line ?? 0,
      message: isAlways(returns)
        ? l10n.t('Makes an object that is equal to anything.')
        : l10n.t('Defines equality so that one result passes two tests that disagree.'),
    }));
}
