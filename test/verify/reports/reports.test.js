import assert from 'node:assert/strict';
import fs from 'node:fs';
import { placeIn, tidyFailure } from '../../../src/verify/reports/failure.js';
import { reportInFiles, reportInOutput } from '../../../src/verify/reports/read-report.js';
import { countFailing, countRun, failuresOf, testsRun } from '../../../src/verify/reports/report.js';

const captured = (name) => fs.readFileSync(`test/fixtures/reports/${name}`, 'utf8');
const read = (name, text = captured(name)) => (name.endsWith('.txt') ? reportInOutput(text) : reportInFiles([text]));
const countSkipped = ({ tests, unnamed }) =>
  tests.filter(({ status }) => status === 'skipped').length + unnamed.skipped;
const JS = 'test/sums.test.js:4';

describe('a report from the real runner', () => {
  for (const [name, runner, named, place, cause] of [
    ['node-tap.txt', 'TAP', 3, JS, '2 !== 1'],
    ['node-spec.txt', 'node:test', 3, JS, '2 !== 1'],
    ['tape.txt', 'TAP', 3, 'sums.js:4', 'actual:   2'],
    ['mocha.txt', 'mocha', 3, JS, '2 !== 1'],
    ['mocha-dot.txt', 'mocha', 1, JS, '2 !== 1'],
    ['jest.txt', 'Jest', 1, JS, 'Received: 2'],
    ['jest-verbose.txt', 'Jest', 3, JS, 'Received: 2'],
    ['vitest.txt', 'Vitest', 1, JS, 'expected 2 to be 1'],
    ['vitest-verbose.txt', 'Vitest', 3, JS, 'expected 2 to be 1'],
    ['pytest.txt', 'pytest', 3, 'test_sums.py:9', '2 != 1'],
    ['pytest-quiet.txt', 'pytest', 1, 'test_sums.py:9', '2 != 1'],
    ['unittest.txt', 'unittest', 1, 'test_sums.py:9', '2 != 1'],
    ['unittest-verbose.txt', 'unittest', 3, 'test_sums.py:9', '2 != 1'],
    ['cargo.txt', 'cargo test', 3, 'src/lib.rs:11', 'left: 2'],
    ['cargo-quiet.txt', 'cargo test', 1, 'src/lib.rs:11', 'left: 2'],
    ['go.txt', 'go test', 3, 'sums_test.go:7', 'got 2, want 1'],
    ['playwright.txt', 'Playwright', 1, JS, 'Received: 2'],
    ['playwright-line.txt', 'Playwright', 1, JS, 'Received: 2'],
    ['playwright-list.txt', 'Playwright', 3, JS, 'Received: 2'],
    ['bun.txt', 'bun test', 3, JS, 'Received: 2'],
    ['bun-colour.txt', 'bun test', 3, JS, 'Received: 2'],
    ['bun-dots.txt', 'bun test', 1, JS, 'Received: 2'],
    ['deno.txt', 'deno test', 3, JS, '2 !== 1'],
    ['deno-parallel.txt', 'deno test', 3, JS, '2 !== 1'],
    ['rspec.txt', 'RSpec', 1, 'spec/sums_spec.rb:3', 'got: 2'],
    ['rspec-documentation.txt', 'RSpec', 1, 'spec/sums_spec.rb:3', 'got: 2'],
    ['phpunit.txt', 'PHPUnit', 1, 'tests/SumsTest.php:4', '2 is identical to 1'],
    ['phpunit-testdox.txt', 'PHPUnit', 3, 'tests/SumsTest.php:4', '2 is identical to 1'],
    ['ctest.txt', 'CTest', 3, 'sums.c:6', 'got 2, want 1'],
    ['node.xml', 'JUnit XML', 3, JS, '2 !== 1'],
    ['pytest.xml', 'JUnit XML', 3, 'test_sums.py:9', '2 != 1'],
    ['dotnet.trx', 'TRX', 3, 'Sums.cs:16', 'got 2, want 1'],
  ]) {
    it(`${name} has three tests that ran, and the failure with its place and cause`, () => {
      const report = read(name);
      assert.deepEqual(
        [report.runners, countRun(report), testsRun(report).length, countFailing(report)],
        [[runner], 3, named, 1],
      );
      assert.equal(countSkipped(report), 1);
      const [{ title, detail }] = failuresOf(report);
      assert.match(title, /^(test_|sums )?subtracts$/i);
      assert.equal(Object.values(placeIn(detail, '/project')).join(':'), place);
      assert.ok(tidyFailure(detail, '/project').includes(cause));
      assert.doesNotMatch(tidyFailure(detail, '/project'), /node:internal|\/project|node_modules/);
      assert.equal(JSON.stringify(read(name, captured(name).replaceAll('\n', '\r\n'))), JSON.stringify(report));
    });
  }

  for (const [name, run, cause] of [
    ['node-tap-unloadable.txt', 3, 'cannot load'],
    ['node-spec-unloadable.txt', 3, 'cannot load'],
    ['node-22-spec.txt', 3, 'cannot load'],
    ['jest-unloadable.txt', 3, 'cannot load'],
    ['vitest-unloadable.txt', 3, 'cannot load'],
    ['pytest-unloadable.txt', 0, 'nothing_here'],
    ['unittest-unloadable.txt', 3, 'nothing_here'],
    ['go-unloadable.txt', 3, 'cannot use "a"'],
    ['playwright-unloadable.txt', 0, 'cannot load'],
    ['bun-unloadable.txt', 3, 'cannot load'],
    ['deno-unloadable.txt', 3, 'cannot load'],
    ['rspec-unloadable.txt', 0, 'cannot load'],
    ['phpunit-unloadable.txt', 0, 'cannot load'],
  ]) {
    it(`${name} has a file that did not load as a failure, and not as a test`, () => {
      const report = read(name);
      const files = failuresOf(report).filter(({ isFile }) => isFile);
      assert.deepEqual([countRun(report), files.length, countFailing(report)], [run, 1, run > 0 ? 2 : 1]);
      assert.match(files[0].name, /broken/i);
      assert.ok(files[0].detail.includes(cause));
      assert.match(placeIn(files[0].detail, '/project').path, /broken/i);
    });
  }

  for (const [name, what, run, skipped, failures] of [
    [
      'playwright-retries.txt',
      'a test once for each project, however often it is retried',
      10,
      2,
      ['subtracts', 'subtracts'],
    ],
    ['deno-dot.txt', 'a test and its steps alike', 4, 1, ['subtracts']],
    ['phpunit-passing.txt', 'tests that all pass', 2, 0, []],
    [
      'phpunit-cases.txt',
      'each data set, and an error as a failure',
      5,
      1,
      ['test_throws', 'test_small with data set #1', 'test_small with data set "too large"'],
    ],
    [
      'ctest-unloadable.txt',
      'a missing program as a failure, and a disabled test as skipped',
      3,
      2,
      ['subtracts', 'broken'],
    ],
    ['pytest-subtests.txt', 'a test once, however many subtests fail', 2, 0, ['test_small']],
    ['unittest-subtests.txt', 'a test once, however many subtests fail', 2, 0, ['test_small']],
  ]) {
    it(`${name} counts ${what}`, () => {
      const report = read(name);
      assert.deepEqual(
        [countRun(report), countSkipped(report), failuresOf(report).map(({ title }) => title), report.unnamed.failed],
        [run, skipped, failures, 0],
      );
    });
  }

  it('tells the file of a failing test, where the runner does', () => {
    for (const name of ['node-spec', 'jest', 'vitest', 'playwright', 'bun', 'deno'])
      assert.equal(failuresOf(read(`${name}.txt`))[0].file, 'test/sums.test.js', name);
    assert.equal(failuresOf(read('pytest.txt'))[0].file, 'test_sums.py');
    assert.equal(failuresOf(read('rspec.txt'))[0].file, 'spec/sums_spec.rb');
  });

  it('names a file once, though Vitest 1 puts two spaces after it', () => {
    const { files } = read('vitest.txt', captured('vitest.txt').replace(/ \(\d+ tests/, ' $&'));
    assert.deepEqual(
      files.map(({ file }) => file),
      ['test/sums.test.js'],
    );
  });

  it('lists the files of Jest and Vitest, unless the runner counts more than it lists', () => {
    for (const name of ['jest.txt', 'vitest.txt']) {
      assert.deepEqual(
        read(name).files.map(({ file }) => file),
        ['test/sums.test.js'],
      );
      assert.equal(
        read(name, captured(name).replace(/(Test (Suites:|Files) +)1 failed/, '$12 failed')).files,
        undefined,
      );
    }
  });

  it('adds up with those of other runners and packages in the same check', () => {
    const report = reportInOutput(
      ['mocha.txt', 'pytest.txt', 'node-tap.txt', 'node-tap.txt'].map(captured).join('> next\n'),
    );
    assert.deepEqual([report.runners, countRun(report), countFailing(report)], [['TAP', 'mocha', 'pytest'], 12, 4]);
  });

  it('is not seen in other output, or in other XML', () => {
    assert.equal(reportInOutput('ok 200\nSyntaxError: 7 failed things\n12 files in 0.3s\n'), undefined);
    assert.equal(reportInFiles(['<project><testcase/></project>']), undefined);
  });
});
