// Chooses and reads the tests that could be about the changed code.
import path from 'node:path';
import type { Snapshot } from '../../draft/changes/snapshot.js';
import { readVersion, statBelow } from '../../draft/files/disk.js';
import { forEachPaced } from '../../draft/files/walk.js';
import { listInThread } from '../../draft/thread/list-in-thread.js';
import { ripgrep } from '../../exec/ripgrep.js';
import { escapeRegExp } from '../../text/patterns.js';
import { isTestPath } from '../honesty/paths.js';
import { textOf } from '../hunk-text.js';
import type { TestResult } from '../reports/report.js';
import { isCasePath } from './case-files.js';
import { isCodePath } from './code/tokens.js';
import type { TestFile } from './evidence.js';

/** A larger file is generated, as a rule. */
export const MAX_FILE_SIZE = 400_000;
const MAX_TEST_FILES = 24;
const MAX_CASE_FILES = 12;
const MAX_SEARCHED = 5000;
const MAX_TERMS = 60;
const MAX_MENTIONS = 3000;

export interface TestSearch {
  snapshot: Snapshot;
  root: string;
  fixedTests: TestResult[];
  /** The changed product files, and the functions that changed in them. */
  paths: string[];
  names: string[];
  signal: AbortSignal;
}

/** `paths` lists all of the user's test files. `files` has the texts of the relevant ones. */
export async function findTests(search: TestSearch): Promise<{ paths: string[]; files: TestFile[] }> {
  const { snapshot, root, signal } = search;
  const listing = { root, closedIn: root, from: '', withIgnored: false };
  const { files: onDisk } = await listInThread(listing, signal);
  const changed = snapshot.changes.map((change) => change.path);
  /** Each with whether it is on disk. */
  const candidates = new Map<string, boolean>();
  const data = new Set<string>();
  const paths: string[] = [];
  const sortIn = (file: string, isOnDisk: boolean): void => {
    const isTest = isTestPath(file);
    if (isTest && isOnDisk) paths.push(file);
    if ((isTest && isCodePath(file)) || file.endsWith('.rs')) candidates.set(file, isOnDisk);
    if (isCasePath(file) && !file.endsWith('package.json')) data.add(file);
  };
  for (const file of changed) sortIn(file, false);
  await forEachPaced(onDisk, (file) => sortIn(file, true), signal);

  const tests = await read(await mostRelevant([...candidates.keys()], candidates, search), search);
  const cases = await read(namedBy(tests, [...data]).slice(0, MAX_CASE_FILES), search);
  return { paths, files: [...tests, ...cases] };
}

async function mostRelevant(
  candidates: string[],
  isOnDisk: Map<string, boolean>,
  search: TestSearch,
): Promise<string[]> {
  if (candidates.length <= MAX_TEST_FILES) return candidates;
  const { snapshot, root, fixedTests, paths, names, signal } = search;
  const changed = new Set(snapshot.changes.map((change) => change.path));
  const failures = fixedTests.map(({ name, detail }) => `${name} ${detail ?? ''}`).join('\n');
  const stems = new Set(paths.map(stemOf));
  const folders = new Set(paths.map((file) => path.posix.dirname(file)));
  const scores = new Map<string, number>();
  for (const file of candidates) {
    const isNamed = failures.includes(path.posix.basename(file));
    const isNear = folders.has(path.posix.dirname(file));
    scores.set(file, (changed.has(file) || isNamed ? 8 : 0) + (stems.has(stemOf(file)) ? 4 : 0) + (isNear ? 1 : 0));
  }
  const ranked = (): string[] => candidates.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));

  const searched = ranked()
    .filter((file) => isOnDisk.get(file))
    .slice(0, MAX_SEARCHED);
  const reward = async (terms: string[], points: number): Promise<void> => {
    const usable = terms.filter((term) => /^[^\n\r\0]{2,200}$/.test(term)).slice(0, MAX_TERMS);
    if (usable.length === 0) return;
    const pattern = `(^|\\W)(${usable.map(escapeRegExp).join('|')})(\\W|$)`;
    const matches = await ripgrep({ pattern }, searched, { cwd: root, limit: MAX_MENTIONS, signal });
    for (const file of new Set(matches.map((match) => match.path))) scores.set(file, (scores.get(file) ?? 0) + points);
  };
  const titles = fixedTests.map(({ title }) => title.replace(/\[.*/, '').toWellFormed());
  await reward(titles, 8);
  await reward(names, 2);
  return ranked()
    .filter((file) => scores.get(file))
    .slice(0, MAX_TEST_FILES);
}

/** "cart" for `src/cart.js`, `cart.test.js`, `test_cart.py` and `CartTest.java`. */
function stemOf(file: string): string {
  const [name = ''] = path.posix.basename(file).toLowerCase().split('.');
  return name.replace(/^test_|_?(tests?|spec)$/g, '');
}

/** The data files that the tests name, and then those in a folder of the tests' that they name. */
function namedBy(tests: TestFile[], data: string[]): string[] {
  const words = new Set(tests.flatMap(({ after }) => after.match(/(?<=["'`/])[\w.-]+(?=["'`/])/g) ?? []));
  const byName = data.filter((file) => words.has(path.posix.basename(file)));
  const byFolder = data.filter((file) => isTestPath(file) && words.has(path.posix.basename(path.posix.dirname(file))));
  return [...new Set([...byName, ...byFolder])];
}

async function read(files: string[], { snapshot, root, signal }: TestSearch): Promise<TestFile[]> {
  const { overlay, changes } = snapshot;
  const tests: TestFile[] = [];
  for (const file of files) {
    signal.throwIfAborted();
    const isOnDisk = !overlay.has(file) && (statBelow(root, file)?.size ?? Infinity) <= MAX_FILE_SIZE;
    // A test that cannot be read is no reason to withhold the verdict.
    const version = isOnDisk ? await readVersion(root, file).catch(() => undefined) : overlay.get(file);
    if (!version || version.bytes.length > MAX_FILE_SIZE) continue;
    const change = changes.find((other) => other.path === file);
    const after = textOf(version);
    tests.push({ path: file, before: change ? textOf(change.base).slice(0, MAX_FILE_SIZE) : after, after });
  }
  return tests;
}
