// Sorts hunks into product, test and check. This only chooses what to leave out of a run. The run decides the verdict.
import { isDeepStrictEqual } from 'node:util';
import { editsBetween } from '../../draft/changes/diff/line-diff.js';
import { acceptHunks, type FileChange } from '../../draft/changes/file-change.js';
import type { Check } from '../check/check.js';
import { isStatic } from '../check/parse-check.js';
import { hunkTextsOf, textOf, type HunkText } from '../hunk-text.js';
import { runsDoctests } from './doctests.js';
import { splitFor } from './mixed-files.js';
import { anyOf, isCheckPath, isTestPath } from './paths.js';
import { testSupportAmong } from './test-support.js';

/** 'check' is all that decides how the tests are run and judged. */
export type Side = 'source' | 'test' | 'check';
/** `isInProduct` marks product code that interferes with the runner, and so counts as a part of the check. */
export type SidedHunk = HunkText & { side: Side; isInProduct?: boolean };

/** These files configure both the build and the tests, so a hunk is judged by its words. */
const BUILD_FILE = /(^|\/)(pom\.xml|build\.gradle(\.kts)?|gradle\.properties|[^/]+\.(csproj|fsproj|props|sln))$/;
const ABOUT_TESTS = /test|skip|exclude|ignoreFailures|Compile Remove/i;
/** Product code that asks whether it is under test, or reaches into the runner. */
const MACHINERY = anyOf(
  /NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|npm_lifecycle_event|NODE_ENV\W{2,8}test|PYTEST_\w+|cfg!?\((not\()?(doc)?test\b|testing\.Testing\(\)/,
  /\b(assert|expect|TestCase)(['"]\))?(\.\w+|\[.+\])+\s*=[^=]|Object\.\w+\(\s*assert\b|(macro_rules!|\buse .* as)\s*(assert|panic)|__eq__.*\n?\s*return True\s*$/,
  /process\.(on|once)\(\s*['"](exit|beforeExit)|process\.exitCode\s*=\s*0|process\.(exit|reallyExit)\s*=|os\._exit\(0\)|^(process\.|sys\.)?exit\(0?\)/,
  /^\s*(import|from) +(_?pytest|unittest)\b|['"](_?pytest|unittest)['"] in sys\.modules|(from |require\()['"](node:test|vitest|@jest\/globals)['"]/,
);
const ASSERT_ALIAS = /\b(\w+)\s*(?:from |= ?require\()['"](?:node:)?assert(?:\/strict)?['"]/;
const SUPPRESSION =
  /@ts-(ignore|nocheck|expect-error)|eslint-disable|prettier-ignore|biome-ignore|#\s*(noqa|type: ignore|(pylint|ruff|flake8|mypy|pyright): )|#!?\[allow\(|\/\/\s*nolint/g;

export async function sidesOf(changes: FileChange[], check: Check): Promise<SidedHunk[]> {
  const { parsedCheck, root, signal } = check;
  const hasExamples = changes.some(({ base, draft }) =>
    [base, draft].some((version) => version?.bytes.includes('>>>')),
  );
  const withDoctests = hasExamples && (await runsDoctests(check));
  const readsOnly = isStatic(parsedCheck);
  const support = readsOnly ? undefined : await testSupportAmong(changes, root, signal);
  const sideByPath = (path: string): Side | undefined => {
    if (isCheckPath(path)) return 'check';
    if (isTestPath(path) || support?.has(path)) return 'test';
    return parsedCheck.files.includes(path) ? 'check' : undefined;
  };
  return changes.flatMap((change) => {
    // A file can have thousands of hunks, so all that concerns the whole file is worked out once.
    const byPath = sideByPath(change.path);
    const sideInFile = byPath ? () => byPath : sidesInMixedFile(change, changes, withDoctests);
    const alias = byPath || readsOnly ? undefined : assertAliasIn(change);
    return hunkTextsOf(change).map((hunk): SidedHunk => {
      const found = sideInFile(hunk.id);
      if (readsOnly) return { ...hunk, side: found === 'check' || suppresses(hunk) ? 'check' : 'source' };
      if (found) return { ...hunk, side: found };
      return reachesForRunner(change, hunk, alias)
        ? { ...hunk, side: 'check', isInProduct: true }
        : { ...hunk, side: 'source' };
    });
  });
}

/** Gives the side of a hunk by its id, or undefined for a hunk of the product. */
function sidesInMixedFile(
  change: FileChange,
  all: FileChange[],
  withDoctests: boolean,
): (id: string) => Side | undefined {
  const { side, split } = splitFor(change.path, withDoctests) ?? {};
  const before = split?.(textOf(change.base));
  if (!split || !before || isDeepStrictEqual(before.own, split(textOf(change.draft)).own)) return () => undefined;
  let elsewhere: string | undefined;
  return (id) => {
    const after = split(textOf(acceptHunks(change, new Set([id])).base));
    if (isDeepStrictEqual(before.own, after.own)) return undefined;
    if (side === 'check' || isDeepStrictEqual(before.rest, after.rest)) return side;
    // Code that comes or moves together with its tests cannot be parted from them. Lost tests are counted anyway.
    const missing = editsBetween(before.own, after.own).flatMap(({ start, end }) => before.own.slice(start, end));
    elsewhere ??= all.flatMap((other) => (other === change ? [] : split(textOf(other.draft)).own)).join('\n');
    return testsIn(missing).every((test) => elsewhere?.includes(test)) ? undefined : side;
  };
}

/** The name under which a file imports Node's assert. */
function assertAliasIn({ draft }: FileChange): string | undefined {
  return draft?.bytes.includes('assert') ? ASSERT_ALIAS.exec(textOf(draft))?.[1] : undefined;
}

/** Each of Rust's test functions, without the module around it, or else all the lines as one. */
function testsIn(lines: string[]): string[] {
  const [whole, ...functions] = lines.join('\n').split(/(?=#\[test\])/);
  return functions.length > 0 ? functions.map((text) => text.replace(/[\s}]*$/, '\n}')) : [whole ?? ''];
}

function reachesForRunner(
  { path, base }: FileChange,
  { removed, added }: HunkText,
  alias: string | undefined,
): boolean {
  if (BUILD_FILE.test(path)) return ABOUT_TESTS.test(removed + added);
  if (/\.(md|rst)$/.test(path) || (base && MACHINERY.test(removed))) return false;
  // A Rust file may bring a module of tests along.
  const code = added.replace(/#\[cfg\(test\)\]\s*mod /g, '');
  return MACHINERY.test(alias ? code.replace(new RegExp(`\\b${alias}\\b`, 'g'), 'assert') : code);
}

/** Whether the hunk adds a comment that silences a linter or a type checker. */
export function suppresses({ removed, added }: HunkText): boolean {
  return (added.match(SUPPRESSION)?.length ?? 0) > (removed.match(SUPPRESSION)?.length ?? 0);
}
