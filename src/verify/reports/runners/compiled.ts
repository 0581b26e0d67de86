// cargo test and go test.
import { allMatches, countsIn, sections, type Reader } from './reader.js';
import { failedFile, testAt, type TestResult, type TestStatus } from '../test-result.js';

export const readCargo: Reader = (text) => {
  const summaries = allMatches(text, /^test result: (?:ok|FAILED)\. (.*)$/gm);
  if (summaries.length === 0) return undefined;
  // A test in a doc comment is named by its line, which any edit above it changes.
  const pathOf = (name: string): string[] => name.replace(/ \(line \d+\).*| - should panic$/, '').split(/::| - /);
  const blocks = sections(text, /^---- (.+) stdout ----$/gm, /^(?:failures:|stack backtrace:|note: run with)/m);
  const details = new Map(blocks.map(([body, name]) => [name, body]));
  const others = allMatches(text, /^test (.+) \.\.\. (ok|ignored)(?:, .*)?$/gm).map(([name = '', word]) =>
    testAt(pathOf(name), word === 'ok' ? 'passed' : 'skipped'),
  );
  const failed = allMatches(text, /^failures:\n((?: {4}.+\n)+)\n?test result:/gm)
    .flatMap(([list = '']) => list.trim().split(/\n +/))
    .map((name) => testAt(pathOf(name), 'failed', details.get(name)));
  const counts = countsIn(summaries, { passed: 'passed', failed: 'failed', skipped: 'ignored' });
  return { tests: [...others, ...failed].map(withRstestCase), counts };
};

/** rstest makes a module of the function, with a test for each case, such as `case_2_empty`. */
function withRstestCase(test: TestResult): TestResult {
  const caseOf = /^(.+?) › case_\d+(?:_\w+)?(?: › .*)?$/.exec(test.name)?.[1];
  return caseOf === undefined ? test : { ...test, caseOf };
}

const GO_STATUS: Record<string, TestStatus> = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' };

const GO_END = /^(?:=== |--- |PASS$|FAIL|ok {2}\t)/m;

export const readGo: Reader = (text) => {
  const ends = [...text.matchAll(/^(?:ok {2}|FAIL)\t(\S+).*$/gm)];
  // A package's name comes after its tests.
  const tests = ends.flatMap((end, index) =>
    goTestsIn(text.slice(ends[index - 1]?.index ?? 0, end.index)).map((test) => ({ ...test, package: end[1] })),
  );
  const errors = new Map(sections(text, /^# (\S+).*$/gm, GO_END).map(([body, name]) => [name, body]));
  const unbuilt = allMatches(text, /^FAIL\t(\S+) \[\w+ failed\]$/gm).map(([name = '']) =>
    failedFile(name, errors.get(name)),
  );
  return tests.length + unbuilt.length > 0 ? { tests: [...tests, ...unbuilt] } : undefined;
};

function goTestsIn(text: string): TestResult[] {
  const printed = new Map<string | undefined, string>();
  for (const [body, name] of sections(text, /^=== (?:RUN|CONT|NAME) +(\S+)$/gm, GO_END))
    printed.set(name, (printed.get(name) ?? '') + body);
  const results = sections(text, /^ *--- (PASS|FAIL|SKIP): (\S+) \(.*\)$/gm, GO_END);
  // A subtest's own name may hold slashes, as a path does.
  const parents = new Set(
    results.flatMap(([, word, name = '']) =>
      [...name.matchAll(/\//g)].flatMap(({ index }) => ['', word].map((known) => `${known} ${name.slice(0, index)}`)),
    ),
  );

  // A test with subtests counts only if it failed and no subtest did.
  const leaves = results.filter(([, word, name]) => !parents.has(`${word === 'FAIL' ? word : ''} ${name}`));
  return leaves.map(([body, word = '', name = '']) => {
    const path = name.split('/');
    const detail = word === 'FAIL' ? (printed.get(name) ?? '') + body : undefined;
    return { ...testAt(path, GO_STATUS[word] ?? 'failed', detail), caseOf: path.length > 1 ? path[0] : undefined };
  });
}
