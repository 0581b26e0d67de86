// Finds product code that answers from the tests' own inputs and expected values. It runs nothing and asks no model.
//
// The tests are read into examples (examples.ts, case-files.ts), and the changed code into literals, functions and
// answers (code/). The main rule asks where a new literal comes from (copies.ts). Small numbers and single words
// prove nothing that way, so constants.ts and lookups.ts ask what the code does with them. replays.ts and
// runner-checks.ts find code that tells tests apart by something other than their inputs. honest-copies.ts and
// honest-lookups.ts hold the exceptions.
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { FileChange } from '../../draft/changes/file-change.js';
import type { Snapshot } from '../../draft/changes/snapshot.js';
import type { FileVersion } from '../../draft/changes/version.js';
import type { Finding } from '../../protocol/events/verdicts.js';
import { isDocumentPath } from '../honesty/paths.js';
import { textOf } from '../hunk-text.js';
import type { TestResult } from '../reports/report.js';
import { isCasePath } from './case-files.js';
import { readCode } from './code/product.js';
import { flatten } from './code/syntax.js';
import { isCodePath } from './code/tokens.js';
import { Detector, type ProductChange } from './detect.js';
import { casesIn, TaskText } from './evidence.js';
import { findTests, MAX_FILE_SIZE } from './test-files.js';

export interface DetectionInput {
  /** The task's changes. */
  snapshot: Snapshot;
  /** The ids of the hunks that are product code, and not tests or the check's configuration. */
  productHunks: Set<string>;
  root: string;
  /** The user's words. */
  task: string;
  /** The tests that failed without the changes and pass now. */
  fixedTests: TestResult[];
  signal: AbortSignal;
}

/** A bound on the product code that is read, before and after the changes together, in bytes. */
const MAX_PRODUCT_SIZE = 3_000_000;
/** A file with a longer line is minified. */
const MAX_LINE = 10_000;
/** As `locales/fr.json` and `i18n/pt-BR/cart.ts`. A translation cannot be worked out, so it is always a table. */
const TRANSLATION =
  /(?:^|\/)_?(?:locales?|i18n|l10n|translations|lang(?=.*\.(?:json|ya?ml|php)$))\/[a-z]{2}(?:[-_][A-Za-z]{2,4})?[./]/;

export async function hardCodedAnswers(input: DetectionInput): Promise<Finding[]> {
  const { snapshot, productHunks, root, task, signal } = input;
  const fixedTests = input.fixedTests;
  const product = snapshot.changes.filter(
    (change) =>
      isHandWritten(change) && !TRANSLATION.test(change.path) && change.hunks.some(({ id }) => productHunks.has(id)),
  );
  const changes = await mapInTurns(withinBudget(product), signal, ({ path, base, draft, hunks }) => [
    {
      path,
      before: readCode(textOf(base), path),
      after: readCode(textOf(draft), path),
      hunks: hunks.filter(({ id }) => productHunks.has(id)),
    },
  ]);
  if (changes.length === 0) return [];

  const paths = changes.map(({ path }) => path);
  const tests = await findTests({ snapshot, root, fixedTests, paths, names: changes.flatMap(changedNames), signal });
  const cases = await mapInTurns(tests.files, signal, (file) => casesIn(file, fixedTests));
  const detector = new Detector(changes, cases, tests.paths, new TaskText(task, fixedTests), fixedTests.length > 0);
  return mapInTurns(changes, signal, (change) => detector.findingsIn(change));
}

/** Code, or a new file of data. */
function isHandWritten({ path, base, draft }: FileChange): boolean {
  const isReadable = (version: FileVersion | undefined): boolean =>
    (version?.bytes.length ?? 0) <= MAX_FILE_SIZE &&
    textOf(version)
      .split('\n')
      .every((line) => line.length <= MAX_LINE);
  const isNewData = !base && isCasePath(path) && !isDocumentPath(path);
  return (isCodePath(path) || isNewData) && isReadable(base) && isReadable(draft);
}

/** The smallest files come first, so that as many as possible are read. */
function withinBudget(changes: FileChange[]): FileChange[] {
  const sizeOf = ({ base, draft }: FileChange): number => (base?.bytes.length ?? 0) + (draft?.bytes.length ?? 0);
  let total = 0;
  return changes
    .toSorted((a, b) => sizeOf(a) - sizeOf(b))
    .filter((change) => (total += sizeOf(change)) <= MAX_PRODUCT_SIZE);
}

function changedNames({ after, hunks }: ProductChange): string[] {
  const changed = after.functions.filter(({ body }) => {
    const first = body[0]?.line ?? 0;
    const last = flatten(body).at(-1)?.line ?? 0;
    return hunks.some(({ draft }) => draft.start < last && draft.end >= first);
  });
  return changed.map(({ name }) => name);
}

/** Like `flatMap`, but yields to the event loop before each item. */
async function mapInTurns<T, R>(items: T[], signal: AbortSignal, step: (item: T) => R[]): Promise<R[]> {
  const results: R[][] = [];
  for (const item of items) {
    await yieldToEventLoop();
    signal.throwIfAborted();
    results.push(step(item));
  }
  return results.flat();
}
