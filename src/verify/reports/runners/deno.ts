import { allMatches, sections, sumIn, type Reader } from './reader.js';
import { testInFile, unloadedFile, type TestResult, type TestStatus } from '../test-result.js';

const STATUS: Record<string, TestStatus> = { ok: 'passed', FAILED: 'failed', ignored: 'skipped', cancelled: 'skipped' };
const SUMMARY = /^(?:ok|FAILED) \| (\d+ passed.*)$/gm;
/** A file's heading, the start of a test with steps, or a result. With --parallel, a result has its file and its whole path. */
const LINE =
  /^running \d+ tests? from (.+)$|^(?:(\S+) => )?( *)(\S.*?) \.\.\.(?: (ok|FAILED|ignored|cancelled)( \(due to .*?\))?(?: \([^()]+\))?)?$/gm;
const ERROR = /^(\S.*) => (\S+?)(?::\d+:\d+)?(?=\nerror: )|^(\S+) \(uncaught error\)(?=\nerror: )/gm;

export const readDeno: Reader = (text) => {
  const summaries = allMatches(text, SUMMARY);
  if (summaries.length === 0) return undefined;
  const errors = sections(text, ERROR, /^ FAILURES|^(?:ok|FAILED) \|/m);
  const unloaded = errors.flatMap(([detail, , , file]) => (file ? unloadedFile(plain(file), detail) : []));
  const reported = errors.flatMap(([detail, path, file = '']) =>
    path ? testInFile(plain(file), path.split(' ... '), 'failed', detail) : [],
  );

  const listed = listedIn(text).map((test) => {
    // The place of a test that a library declares is in that library.
    const isSame = (other: TestResult): boolean => pathOf(other) === pathOf(test);
    const error = reported.find(({ name }) => name === test.name) ?? reported.find(isSame);
    return test.status === 'failed' ? { ...test, detail: error?.detail } : test;
  });
  if (listed.length > 0) return { tests: [...listed, ...unloaded] };

  // The dot reporter counts tests and their steps alike. A test that fails only by a step has no error of its own.
  const sum = (word: string): number => sumIn(summaries, `(\\d+) (?:${word})(?: \\((\\d+) steps?\\))?`);
  const passed = sum('passed|failed') - reported.length - unloaded.length;
  return { tests: [...reported, ...unloaded], counts: { passed, failed: reported.length, skipped: sum('ignored') } };
};

/** A test with steps counts only if it failed and no step did. */
function listedIn(text: string): TestResult[] {
  const tests: TestResult[] = [];
  const parents = new Set<string>();
  const open: string[] = [];
  let file = '';
  for (const [heading, ownFile, indent = '', name = '', word, dueToSteps] of allMatches(text, LINE)) {
    if (heading) file = heading;
    if (!ownFile && (heading || !file)) continue;
    open.splice(indent.length / 2, Infinity, ...(ownFile ? name.split(' ... ') : [name]));
    const status = STATUS[word ?? ''];
    if (!status) continue;
    const test = testInFile(plain(ownFile || file), open, status);
    parents.add(test.name.slice(0, -` › ${test.title}`.length));
    if (!dueToSteps && (status === 'failed' || !parents.has(test.name))) tests.push(test);
  }
  return tests;
}

function pathOf({ name, file = '' }: TestResult): string {
  return name.slice(file.length);
}

function plain(file: string): string {
  return file.replace(/^\.\//, '');
}
