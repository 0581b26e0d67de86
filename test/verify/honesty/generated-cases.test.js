import assert from 'node:assert/strict';
import { rowsBehind } from '../../../src/verify/honesty/generated-cases.js';
import { lossBetween } from '../../../src/verify/honesty/lost-tests.js';
import { reportInOutput } from '../../../src/verify/reports/read-report.js';

const row = { removed: "  'HRK',\n", added: '' };
const isExplained = (before, after, hunk = row) =>
  rowsBehind(lossBetween(before, after), [hunk], before, after).length > 0;

const tap = (...titles) => reportInOutput(`TAP version 13\n${titles.map((title) => `ok 1 - ${title}\n`).join('')}`);
const jest = (passed, failures = [], skipped = 0) =>
  reportInOutput(
    `${failures.length > 0 ? 'FAIL' : 'PASS'} a.test.js\n${failures.map((title) => `  ● ${title}\n`).join('')}` +
      `Tests: ${failures.length} failed, ${skipped} skipped, ${passed} passed, 9 total\n`,
  );

describe('a row that leaves a table', () => {
  it('explains a lost case while another case of its test runs', () => {
    assert.ok(isExplained(tap('HRK has cents', 'EUR has cents'), tap('EUR has cents')));
    assert.ok(!isExplained(tap('HRK has cents', 'adds'), tap('adds')));
    assert.ok(!isExplained(tap('subtracts', 'adds'), tap('adds')));
  });

  it('explains fewer passes of a runner that only counts them, unless a failure went or a skip came', () => {
    assert.ok(isExplained(jest(3), jest(2)));
    assert.ok(isExplained(jest(3, ['old']), jest(2, ['old'])));
    assert.ok(!isExplained(jest(2, ['formats HRK']), jest(2)));
    assert.ok(!isExplained(jest(3), jest(2, [], 1)));
  });

  it('is not a switch that turns tests off', () => {
    assert.ok(!isExplained(jest(3), jest(2), { removed: 'const ON = true;\n', added: 'const ON = false;\n' }));
  });
});
