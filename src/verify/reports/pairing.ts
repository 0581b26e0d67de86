// Finds the same test in two runs, though its name may differ.
import { groupBy } from '../../base/group-by.js';
import type { TestResult } from './test-result.js';
import { shapeOf, withoutVolatile } from './titles.js';

/** By `title`, a test stays the same when it moves to another file or group. */
export type PairedBy = 'name' | 'title';
/** What is known of a pair: the names are equal, differ only in a random id or a time, or are of cases of one test. */
export type MatchKind = 'exact' | 'volatile' | 'case';
export type MayPair = (test: TestResult, other: TestResult, matchKind: MatchKind) => boolean;

interface Round {
  matchKind: MatchKind;
  keyOf: (test: TestResult) => string | undefined;
  isAcrossFiles?: boolean;
}

const EXACT_NAME: Round = { matchKind: 'exact', keyOf: ({ name }) => name };
const VOLATILE_NAME: Round = { matchKind: 'volatile', keyOf: ({ name }) => withoutVolatile(name) };
const SAME_FUNCTION: Round = { matchKind: 'case', keyOf: familyOf };

/** The most certain matches come first. */
const ROUNDS: Record<PairedBy, Round[]> = {
  name: [EXACT_NAME, VOLATILE_NAME, SAME_FUNCTION],
  title: [
    EXACT_NAME,
    VOLATILE_NAME,
    { matchKind: 'exact', keyOf: ({ title }) => title, isAcrossFiles: true },
    SAME_FUNCTION,
    { matchKind: 'volatile', keyOf: ({ title }) => withoutVolatile(title), isAcrossFiles: true },
    { matchKind: 'case', keyOf: ({ title }) => (/\p{L}/u.test(shapeOf(title)) ? shapeOf(title) : undefined) },
  ],
};

/** Among equal names, a pass pairs with a pass first, so that a failure that was dropped is what is left over. */
const STATUS_KEYS: ((test: TestResult) => string | boolean)[] = [
  ({ status }) => status,
  ({ status }) => status === 'skipped',
  () => '',
];

/** A key that all cases of one test share. */
export function familyOf({ name, caseOf }: TestResult): string {
  return caseOf ?? shapeOf(name);
}

/** For each of `tests`, its partner in `others`, if it has one. No result is a partner twice. */
export function partnersOf(
  tests: TestResult[],
  others: TestResult[],
  by: PairedBy,
  mayPair: MayPair,
): (TestResult | undefined)[] {
  const partners = tests.map((): TestResult | undefined => undefined);
  const spare = new Map(others.entries());
  for (const { matchKind, keyOf, isAcrossFiles } of ROUNDS[by]) {
    const fits = (test: TestResult, other: TestResult): boolean =>
      isInSamePackage(test, other) &&
      (isAcrossFiles === true || isInSameFile(test, other)) &&
      mayPair(test, other, matchKind);

    for (const statusKey of STATUS_KEYS) {
      if (spare.size === 0 || partners.every(Boolean)) return partners;
      const fullKey = (test: TestResult): string | undefined => {
        // A file has no cases.
        const key = test.isFile && matchKind === 'case' ? undefined : keyOf(test);
        return key === undefined ? undefined : `${key}\n${String(statusKey(test))}`;
      };
      const candidates = groupBy(spare, ([, other]) => fullKey(other));
      for (const [index, test] of tests.entries()) {
        const group = partners[index] ? undefined : candidates.get(fullKey(test) ?? '');
        const at = group?.findIndex(([, other]) => fits(test, other)) ?? -1;
        const [found] = at < 0 ? [] : (group?.splice(at, 1) ?? []);
        if (!found) continue;
        partners[index] = found[1];
        spare.delete(found[0]);
      }
    }
  }
  return partners;
}

/** Some runners tell the file only of a test that fails. */
export function isInSameFile(test: TestResult, other: TestResult): boolean {
  return test.file === undefined || other.file === undefined || test.file === other.file;
}

/** A task runner may not name the package while there is only one. */
export function isInSamePackage(test: TestResult, other: TestResult): boolean {
  return test.package === undefined || other.package === undefined || test.package === other.package;
}
