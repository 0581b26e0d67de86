import { allMatches, countsIn, sections, sumIn, type Reader } from './reader.js';
import { failedFile, testAt, testInFile, unloadedFile, withParameters, type TestResult } from '../test-result.js';

const PYTEST_SUMMARY = /^(?:=+ )?((?:\d+ [a-z ]+,? )+|no tests ran )in [\d.]+s(?: \(.*\))?(?: =+)?$/gm;
/** Other programs also say "12 files in 0.3s". */
const PYTEST_WORD = /\d (?:x?passed|x?failed|skipped|deselected|warning|error)|no tests ran/;
const SUBTEST_FAILURE = /^SUBFAILED(.*?[\])]) ([^\s:[]+\.\w+)((?:::[^\s[]+)+(?:\[.*?\])?)(?: - (.*))?$/gm;

const pathIn = (id: string): string[] => id.split(/(?<!\[.*)::/).slice(1);

/** A test that is expected to fail decides nothing, so it counts as skipped. */
export const readPytest: Reader = (text) => {
  const summaries = allMatches(text, PYTEST_SUMMARY).filter(([counts = '']) => PYTEST_WORD.test(counts));
  if (summaries.length === 0) return undefined;
  const blocks = sections(text, /^_+ (?:ERROR (?:collecting|at \w+ of) )?([^_ ].*?) _+$/gm, /^=+ .* =+$/m);
  const details = new Map(blocks.map(([body, name]) => [name, body]));
  const outcomes = allMatches(
    text,
    /^(PASSED|FAILED|ERROR) ([^\s:[][^:[\n]*?\.\w+)((?:::[^\s[]+)*(?:\[.*?\])?)(?: - (.*))?$/gm,
  );
  // A test whose teardown fails is reported twice, and the worse result comes last.
  const tests = new Map<string, TestResult>();
  for (const [outcome, file = '', id = '', message] of outcomes) {
    const path = pathIn(id);
    const detail = details.get(path.join('.') || file) ?? details.get(`[doctest] ${path.join('.')}`) ?? message;
    const test = outcome === 'PASSED' ? testInFile(file, path, 'passed') : testInFile(file, path, 'failed', detail);
    tests.set(test.name, id ? withParameters(test) : unloadedFile(file, detail));
  }
  const counts = countsIn(summaries, { passed: 'passed', failed: 'failed', skipped: 'skipped|xfailed|xpassed' });
  // pytest counts each failing subtest as a test, and may count their function as passed.
  for (const [subtest = '', file = '', id = '', message] of allMatches(text, SUBTEST_FAILURE)) {
    const path = pathIn(id);
    const detail = details.get(`${path.join('.')} ${subtest}`) ?? message;
    const test = withParameters(testInFile(file, path, 'failed', detail));
    const known = tests.get(test.name);
    counts[known?.status === 'failed' ? 'failed' : 'passed']--;
    tests.set(test.name, withSubtest(known?.subtests ? known : test, subtest));
  }
  return { tests: [...tests.values()], counts };
};

export const readUnittest: Reader = (text) => {
  const summaries = allMatches(text, /^Ran (\d+) tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$/gm);
  if (summaries.length === 0) return undefined;
  const pathOf = (title: string, id: string): string[] => [id.replace(new RegExp(`\\.${title}$`), ''), title];
  const others = allMatches(
    text,
    /^(\w+) \(([\w.]+)\)(?:\n(?!\w+ \([\w.]+\)).*)?? \.\.\. (ok|skipped .*|expected failure)$/gm,
  ).map(([title = '', id = '', word]) => testAt(pathOf(title, id), word === 'ok' ? 'passed' : 'skipped'));
  // Each failing subtest is reported separately.
  const failed = new Map<string, TestResult>();
  const blocks = sections(text, /^={70}\n(?:FAIL|ERROR): (\w+) \(([\w.]+)\) ?(.*)$/gm, /^-{70}\nRan /m);
  for (const [body, title = '', id = '', subtest] of blocks) {
    const detail = body.replace(/^[^]*?-{70}\n/, '');
    const isFile = id.includes('_FailedTest') || /^(setUp|tearDown)(Class|Module)$/.test(title);
    const test = isFile
      ? failedFile(id.includes('_FailedTest') ? title : id, detail)
      : testAt(pathOf(title, id), 'failed', detail);
    const known = failed.get(test.name) ?? test;
    failed.set(test.name, subtest ? withSubtest(known, subtest) : known);
  }

  const ran = summaries.reduce((sum, [count]) => sum + Number(count), 0);
  const skipped = sumIn(summaries, '(?:skipped|expected failures)=(\\d+)');
  const unloaded = allMatches(text, /^ERROR: \w+ \(unittest\.loader\._FailedTest/gm).length;
  const failing = [...failed.values()].filter(({ isFile }) => !isFile).length;
  return {
    tests: [...others, ...failed.values()],
    counts: { passed: ran - skipped - unloaded - failing, failed: failing, skipped },
  };
};

function withSubtest(test: TestResult, subtest: string): TestResult {
  return { ...test, subtests: [...(test.subtests ?? []), subtest] };
}
