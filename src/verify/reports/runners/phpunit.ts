// PHPUnit, with its default output or with --testdox.
import { allMatches, sections, sumIn, type Reader } from './reader.js';
import { testAt, unloadedFile, type TestResult, type TestStatus } from '../test-result.js';

const SUMMARY = /^OK \((\d+) tests?, \d+ assertions?\)$|^Tests: (\d+), Assertions: \d+(.*)\.$/gm;
const END = /^(?:--$|FAILURES!|ERRORS!|There w(?:as|ere) \d+ )/m;
const TESTDOX_STATUS: Record<string, TestStatus> = { '✘': 'failed', '↩': 'skipped', '∅': 'skipped' };
/** A file that does not load ends the run before any test. */
const FATAL = /^(?:PHP )?(?:Fatal|Parse) error: .*? in (\S+\.php)(?::| on line )\d+$(?=(?:\n.*){1,40}?PHPUnit\\)/m;

export const readPhpunit: Reader = (text) => {
  const summaries = allMatches(text, SUMMARY);
  if (summaries.length === 0) {
    const [detail, file] = FATAL.exec(text) ?? [];
    return file === undefined ? undefined : { tests: [unloadedFile(file, detail)] };
  }
  const total = summaries.reduce((sum, [passing, all]) => sum + Number(passing) + Number(all), 0);
  const failed = sumIn(summaries, ', (?:Errors|Failures): (\\d+)');
  const skipped = sumIn(summaries, ', (?:Skipped|Incomplete): (\\d+)');

  const failures = sections(text, /^There w(?:as|ere) \d+ (?:error|failure)s?:$/gm, END)
    .flatMap(([list]) => sections(list, /^\d+\) ([\w\\]+)::(\w+)(.*)$/gm, END))
    .map(([detail, owner = '', method = '', data = '']) => {
      // The values of a data set follow its name.
      const set = /^ with data set (?:#\d+|".*?")(?= \(|$)|^[#@].*?(?= with data|$)/.exec(data)?.[0] ?? '';
      return withDataSet(testAt([owner, method + set], 'failed', detail));
    });
  const documented = testdoxIn(text).filter(({ status }) => status !== 'failed' || failures.length === 0);
  return { tests: [...documented, ...failures], counts: { passed: total - failed - skipped, failed, skipped } };
};

function testdoxIn(text: string): TestResult[] {
  return sections(text, /^PHPUnit \d.*$/gm, /^Time: /m)
    .flatMap(([run]) => sections(run, /^(\S.*)$/gm, /^\S/m))
    .flatMap(([list, owner = '']) =>
      sections(list, /^ ([✔✘↩∅☢⚠]) (.+?)(?: +[\d.]+ ms)?$/gm, /^\S/m).map(([body, mark = '', title = '']) => {
        const status = TESTDOX_STATUS[mark] ?? 'passed';
        const detail = status === 'failed' ? body.replace(/^ +[│┐├┴]/gm, '') : undefined;
        return withDataSet(testAt([owner, title], status, detail));
      }),
    );
}

function withDataSet(test: TestResult): TestResult {
  const name = /^(.+?) with data set |^(\w+)[#@]/.exec(test.title)?.slice(1).join('');
  return name === undefined ? test : { ...test, caseOf: test.name.slice(0, -test.title.length) + name };
}
