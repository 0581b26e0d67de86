import assert from 'node:assert/strict';
import fs from 'node:fs';
import { parseCheck } from '../../../src/verify/check/parse-check.js';
import { lineForTests } from '../../../src/verify/check/failing-first.js';
import { reportInOutput } from '../../../src/verify/reports/read-report.js';
import { failuresOf } from '../../../src/verify/reports/report.js';

describe('the line that runs only the failures of a report', () => {
  for (const [name, line, filter] of [
    ['playwright.txt', 'npx playwright test', '--grep=subtracts'],
    ['bun.txt', 'bun test', '--test-name-pattern=subtracts'],
    ['deno.txt', 'deno test', '--filter=/^(sums)$/'],
    ['rspec.txt', 'bundle exec rspec', '--example=sums subtracts'],
    ['phpunit-cases.txt', 'vendor/bin/phpunit', '--filter=/test_throws|test_small/i'],
    ['ctest.txt', 'ctest', '-R ^(subtracts)$'],
    ['go.txt', 'go test ./...', '-run ^(TestSums)$'],
  ]) {
    it(`adds ${filter} to ${line}`, () => {
      const root = 'test/fixtures/reports';
      const failures = failuresOf(reportInOutput(fs.readFileSync(`${root}/${name}`, 'utf8')));
      assert.equal(
        lineForTests(line, parseCheck(line, root), failures, root).replace(/['"]/g, ''),
        `${line} ${filter}`,
      );
    });
  }

  it('does not exist for a test without a name', () => {
    const lineFor = (title) =>
      lineForTests('vitest', parseCheck('vitest', '.'), [{ name: `a › ${title}`, title }], '.');
    assert.deepEqual(['b', ''].map(lineFor), ['vitest --testNamePattern=b', undefined]);
  });
});
