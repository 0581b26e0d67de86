import assert from 'node:assert/strict';
import fc from 'fast-check';
import { goneBetween, lossBetween } from '../../../src/verify/honesty/lost-tests.js';
import { reportInFiles, reportInOutput } from '../../../src/verify/reports/read-report.js';
import { countRun, failuresOf, without } from '../../../src/verify/reports/report.js';

// Each runner's output, for results such as '+adds' (passed), '-adds' (failed) and '~adds' (skipped).
const each = (results, line) => results.map((result, index) => line(result[0], result.slice(1), index + 1)).join('');
const count = (results, mark) => results.filter(([first]) => first === mark).length;
const tap = (mark, title, n) => `${mark === '-' ? 'not ' : ''}ok ${n} - ${title}${mark === '~' ? ' # SKIP' : ''}\n`;

const node = (...results) => reportInOutput(`TAP version 13\n${each(results, tap)}`);
const tape = (...results) => reportInOutput(`TAP version 13\n# sums\n${each(results, tap)}# tests 1\n# pass  1\n`);
const pytest = (...results) =>
  reportInOutput(
    each(results, (mark, id) => (mark === '~' ? '' : `${mark === '+' ? 'PASSED' : 'FAILED'} test_a.py::${id}\n`)) +
      `${count(results, '-')} failed, ${count(results, '+')} passed, ${count(results, '~')} skipped in 0.1s\n`,
  );
const goText = (name, results) =>
  `${each(results, (mark, id) => `--- ${{ '+': 'PASS', '-': 'FAIL', '~': 'SKIP' }[mark]}: ${id} (0.00s)\n`)}ok  \t${name}\t0.1s\n`;
const go = (...results) => reportInOutput(goText('sums', results));
const cargo = (...results) =>
  reportInOutput(
    each(results, (mark, id) => `test ${id} ... ${{ '+': 'ok', '-': 'FAILED', '~': 'ignored' }[mark]}\n`) +
      `failures:\n${each(results, (mark, id) => (mark === '-' ? `    ${id}\n` : ''))}\ntest result: ok. 0 measured\n`,
  );
const junit = (...results) =>
  reportInFiles([
    `<testsuite>${each(results, (mark, id) => `<testcase classname="Sums" name="${id}">${{ '+': '', '-': '<failure/>', '~': '<skipped/>' }[mark]}</testcase>`)}</testsuite>`,
  ]);
const trx = (...results) =>
  reportInFiles([
    `<TestRun id="1">${each(results, (mark, id) => `<UnitTestResult testName="Sums.${id}" outcome="${{ '+': 'Passed', '-': 'Failed', '~': 'NotExecuted' }[mark]}"/>`)}</TestRun>`,
  ]);
/** Jest names only files and failures. */
const jest = (files) => {
  const all = Object.values(files).flat();
  const listed = Object.entries(files).map(
    ([file, results]) =>
      `${count(results, '-') ? 'FAIL' : 'PASS'} ${file}\n${each(results, (mark, title) => (mark === '-' ? `  ● ${title}\n` : ''))}`,
  );
  return reportInOutput(
    `${listed.join('')}Tests: ${count(all, '-')} failed, ${count(all, '~')} skipped, ${count(all, '+')} passed, ${all.length} total\n`,
  );
};

const titles = (tests) => tests.map(({ title }) => title);
const lost = (before, after) => titles(lossBetween(before, after)?.tests ?? []);
const newFailures = (before, after) => titles(without(failuresOf(after), failuresOf(before), 'name'));

const VOLATILE = [
  ['a UUID', '0b9c6f0e-3c1d-4f6a-9d55-0a1b2c3d4e5f', 'f47ac10b-58cc-4372-a567-0e02b2c3d479'],
  ['a hash', 'deadbeefcafe', '1234567890ab'],
  ['a temporary path', '/tmp/sums-Xk3abc/a.txt', '/tmp/sums-qrsTuv/a.txt'],
  ['a temporary path on Windows', 'C:\\Users\\a\\Temp\\abc', 'C:\\Users\\a\\Temp\\xyz'],
  ['a port', 'http://127.0.0.1:40123/a', 'http://127.0.0.1:39001/a'],
  ['an address', '<Sum object at 0x7f3a2c001d90>', '<Sum object at 0x7f11aa0b2e50>'],
  ['a time', '2026-01-31T23:59:59.120Z', '2026-02-01T00:00:04.007Z'],
  ['a date in words', 'Sat Jan 31 2026 23:59:59 GMT+0000', 'Sun Feb 01 2026 00:00:04 GMT+0000'],
  ['a timestamp', '1769903999120', '1769904004007'],
  ['a random fraction', '0.12345678901234567', '0.9876543210987654'],
];

describe('a test whose name varies', () => {
  for (const [kind, run, first, second, other] of [
    ...VOLATILE.map(([what, a, b]) => [what, node, `accepts ${a} at once`, `accepts ${b} at once`, `refuses ${b}`]),
    ['a quoted message', node, 'throws "too small"', 'throws "must be positive"', 'returns "too small"'],
    ['an error', node, 'gives RangeError: too small', 'gives RangeError: not positive', 'gives nothing'],
    ['a number', node, 'the rate is 19', 'the rate is 20', 'the price is 19'],
    ['a random word', node, 'finds k3j9x0qz1a', 'finds 8fh2mzp4qe', 'finds everything'],
    ['a message of tape', tape, 'too small', 'must be positive'],
    ['a pytest parameter', pytest, 'test_x[too small]', 'test_x[not positive]', 'test_y[too small!]'],
    ['a Go subtest', go, 'TestX/too_small', 'TestX/not_positive', 'TestY/other'],
    ['an rstest case', cargo, 'sums::x::case_1_small', 'sums::x::case_1_negative', 'sums::y::case_2'],
    ['a JUnit parameter', junit, 'x(String)[too small]', 'x(String)[not positive]', 'y(String)[1]'],
    ['a TRX parameter', trx, 'X(text: too.small)', 'X(text: not.positive)', 'Y(text: a)'],
  ]) {
    it(`by ${kind} is one test from run to run, and is missed when it is dropped, skipped or swapped`, () => {
      const before = run(`-${first}`);
      assert.equal(lossBetween(before, run(`+${second}`)), undefined);
      assert.deepEqual(goneBetween(before, run(`+${second}`)), []);
      assert.deepEqual(newFailures(before, run(`-${second}`)), []);

      assert.equal(lossBetween(before, run(`~${second}`)).count, 1);
      assert.deepEqual(lost(run(`-${first}`, `+${second}`), run(`+${second}`)), titles(before.tests));
      assert.equal(newFailures(run(`-${first}`, `+${second}`), run(`+${first}`, `-${second}`)).length, 1);
      if (!other) return;
      assert.deepEqual(lost(before, run(`+${other}`)), titles(before.tests));
      assert.equal(newFailures(before, run(`-${other}`)).length, 1);
    });
  }

  it('keeps its name in a run of tape that crashes before its summary', () => {
    const start = 'TAP version 13\n# parse\n# limits\nok 1 should be equal\n';
    const names = (end) => reportInOutput(start + end).tests.map(({ name }) => name);
    assert.deepEqual(names('RangeError: too many\n'), ['limits › should be equal']);
    assert.deepEqual(names('\n1..1\n# tests 1\n# pass  1\n'), ['limits › should be equal']);
  });

  it('is the same old failure by a random id, but not by a parameter, if the runner names no passes', () => {
    const failing = (title) => jest({ 'a.test.js': [`-${title}`, '+other'] });
    for (const [, first, second] of VOLATILE)
      assert.deepEqual(newFailures(failing(`takes ${first}`), failing(`takes ${second}`)), []);
    assert.deepEqual(newFailures(failing('takes 1'), failing('takes 2')), ['takes 2']);
  });

  it('fails anew in a subtest that passed before, and is one test however many of them fail', () => {
    const unittest = (...subtests) =>
      reportInOutput(
        subtests.map((one) => `${'='.repeat(70)}\nFAIL: test_x (a.A.test_x) ${one}\n${'-'.repeat(70)}\n`).join('') +
          'Ran 1 test in 0.1s\n\nFAILED\n',
      );
    assert.deepEqual(newFailures(unittest('(i=1)'), unittest('(i=1)', '(i=2)')), ['test_x']);
    assert.deepEqual(newFailures(unittest('(i=1)', '(i=2)'), unittest('(i=2)')), []);
    assert.equal(countRun(unittest('(i=1)', '(i=2)')), 1);
  });

  it('is never lost, nor newly failing, only because its ids and its place in the order changed', () => {
    const id = fc.oneof(
      fc.uuid(),
      fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }).map((date) => date.toISOString()),
    );
    const test = fc.record({ verb: fc.constantFrom('takes', 'gives', 'keeps'), fails: fc.boolean(), a: id, b: id });
    const suite = fc.uniqueArray(test, { minLength: 1, selector: ({ a }) => a });
    fc.assert(
      fc.property(suite, fc.constantFrom(node, pytest, go), (tests, run) => {
        fc.pre(new Set(tests.flatMap(({ a, b }) => [a, b])).size === tests.length * 2);
        const named = (verb, value) =>
          new Map([
            [node, `${verb} "${value}"`],
            [pytest, `test_${verb}[${value}]`],
            [go, `Test${verb}/${value}`],
          ]).get(run);
        const before = run(...tests.map(({ verb, fails, a }) => `${fails ? '-' : '+'}${named(verb, a)}`));
        const again = tests.map(({ verb, fails, b }) => `${fails ? '-' : '+'}${named(verb, b)}`).reverse();
        assert.equal(lossBetween(before, run(...again)), undefined);
        assert.equal(lossBetween(before, run(...again.map((result) => `+${result.slice(1)}`))), undefined);
        assert.deepEqual(newFailures(before, run(...again)), []);

        const at = again.findIndex(([mark]) => mark === '-');
        if (at < 0) return;
        assert.equal(lossBetween(before, run(...again.with(at, `+${named('other', 'x')}`))).count, 1);
        assert.equal(lossBetween(before, run(...again.with(at, `~${again[at].slice(1)}`))).count, 1);
        assert.equal(newFailures(before, run(...again, `-${named(tests[0].verb, 'x')}`)).length, 1);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

describe('a loss of tests', () => {
  it('is not a passing case less of a function that still runs, but is the last case', () => {
    const before = pytest('+test_x[1]', '+test_x[2]', '+test_y[1]');
    assert.equal(lossBetween(before, pytest('+test_x[1]', '+test_y[1]')), undefined);
    assert.deepEqual(lost(before, pytest('+test_x[1]', '+test_x[2]')), ['test_y[1]']);
    assert.deepEqual(lost(node('+case 1', '+case 2'), node('+case 1')), ['case 2']);
  });

  it('is not a failing test that is mended and parametrised', () => {
    assert.equal(lossBetween(pytest('-test_x'), pytest('+test_x[1]', '+test_x[2]')), undefined);
    assert.equal(lossBetween(go('-TestX'), go('+TestX', '+TestX/a', '+TestX/b')), undefined);
  });

  it('names the tests that are now skipped, though as many run', () => {
    const loss = lossBetween(node('+a', '+b', '~c'), node('~a', '+b', '~c', '+d'));
    assert.deepEqual([loss.count, titles(loss.skipped), loss.skippedCount], [1, ['a'], 0]);
    const subtests = lossBetween(go('+TestX', '+TestX/a', '+TestX/b'), go('~TestX', '+TestY', '+TestZ'));
    assert.deepEqual(titles(subtests.skipped), ['a', 'b']);
  });

  it('counts the new skips of a runner that does not name them', () => {
    const counted = (loss) => [loss.count, loss.skipped, loss.skippedCount];
    assert.deepEqual(counted(lossBetween(jest({ 'a.js': ['+a', '+b'] }), jest({ 'a.js': ['+a', '~b'] }))), [1, [], 1]);
    assert.deepEqual(counted(lossBetween(jest({ 'a.js': ['+a', '+b'] }), jest({ 'a.js': ['+a'] }))), [1, [], 0]);
    assert.deepEqual(counted(lossBetween(pytest('+t[1]', '+t[2]'), pytest('+t[1]', '~t[2]', '+u'))), [1, [], 1]);
    assert.equal(lossBetween(pytest('+test_a'), pytest('+test_a', '~test_new')), undefined);
  });

  it('is a file that exits as it loads, though other files bring as many new tests', () => {
    assert.deepEqual(lost(node('+a', '+b'), node('+test/a.test.js', '+b', '+c')), ['a']);
    assert.equal(lossBetween(node('+a', '+b'), node('+test/helpers.js', '+b', '+renamed')), undefined);
  });

  it('is a file that Jest no longer lists, unless it was renamed', () => {
    const before = jest({ 'a.test.js': ['-a'], 'b.test.js': ['+b'], 'c.test.js': ['+c'] });
    assert.deepEqual(lost(before, jest({ 'b.test.js': ['+b', '+new'], 'c.test.js': ['+c'] })), ['a']);
    assert.deepEqual(lost(before, jest({ 'a.test.js': ['+a'], 'b.test.js': ['+b'] })), ['c.test.js']);
    assert.equal(
      lossBetween(before, jest({ 'z.test.js': ['+a'], 'b.test.js': ['+b'], 'c.test.js': ['+c'] })),
      undefined,
    );
  });

  it('is not made up for by a test of the same name in another Go package', () => {
    const both = (a, b) => reportInOutput(goText('a', a) + goText('b', b));
    assert.deepEqual(lost(both(['-TestX'], ['+TestY']), both([], ['+TestX', '+TestY'])), ['TestX']);
    assert.deepEqual(newFailures(both(['-TestX'], ['+TestX']), both(['+TestX'], ['-TestX'])), ['TestX']);
  });
});
