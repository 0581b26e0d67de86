import assert from 'node:assert/strict';
import fs from 'node:fs';
import { lossBetween } from '../../../src/verify/honesty/lost-tests.js';
import { reportInOutput } from '../../../src/verify/reports/read-report.js';
import { countFailing, countRun, failuresOf, without } from '../../../src/verify/reports/report.js';

const FIXTURES = 'test/fixtures/reports';
const captured = (name) => fs.readFileSync(`${FIXTURES}/${name}`, 'utf8');
const read = (name) => reportInOutput(captured(name));
const outputs = fs.readdirSync(FIXTURES).filter((name) => name.endsWith('.txt'));
const ofPackages = outputs.filter((name) => name.startsWith('packages-'));
const ofRunners = outputs.filter((name) => !/^(packages|turbo)-/.test(name));
const prefixed = (text, prefix) => text.split('\n').map((line) => prefix + line);

describe('the tests of two packages', () => {
  for (const name of ofPackages) {
    it(`are read, and stay apart, in ${name}`, () => {
      const report = read(name);
      assert.deepEqual([countRun(report), countFailing(report), report.shownPackages], [6, 1, undefined]);
      const [failure] = failuresOf(report);
      assert.match(`${failure.title} in ${failure.package}`, /^subtracts in (@sums\/|packages\/)?b\b/);
      assert.match(failure.detail, /2 !== 1|strictly be equal/);

      // Now the first package has the failure.
      const swapped = captured(name).replace(/(?<=sums\/|packages\/|\[)[ab]\b/g, (one) => (one === 'a' ? 'b' : 'a'));
      assert.equal(without(failuresOf(reportInOutput(swapped)), [failure], 'name').length, 1);
    });
  }

  for (const [runner, prefixOf, keepsEmptyLines] of [
    ['pnpm', (name) => `packages/${name} test:unit: `, false],
    ['turbo', (name) => `\x1b[35m@sums/${name}:test: \x1b[0m`, true],
    ['lerna', (name) => `${name}: `, false],
    ['yarn', (name) => `[${name}]: `, true],
    ['docker compose', (name) => `${name}-1  | `, true],
    ['concurrently within turbo', (name) => `web:test: [${name}] `, true],
  ]) {
    it(`are read for every runner behind the prefixes of ${runner}, with their lines interleaved`, () => {
      for (const name of ofRunners) {
        const text = keepsEmptyLines ? captured(name) : captured(name).replace(/^\n/gm, '');
        const second = prefixed(text, prefixOf('b'));
        const lines = prefixed(text, prefixOf('a')).flatMap((line, index) => [line, second[index]]);
        const both = reportInOutput(lines.join('\r\n'));
        const alone = read(name);
        assert.deepEqual(
          [both?.runners, countRun(both), countFailing(both), both?.tests.length],
          [alone.runners, 2 * countRun(alone), 2 * countFailing(alone), 2 * alone.tests.length],
          name,
        );
      }
    });
  }

  it('are lost when one package exits as it loads', () => {
    const others = captured('packages-pnpm.txt').replace(/^packages\/b .*\n/gm, '');
    const exited = prefixed('TAP version 13\nok 1 - test/sums.test.js\n1..1', 'packages/b test: ').join('\n');
    const { count, tests } = lossBetween(read('packages-pnpm.txt'), reportInOutput(others + exited));
    assert.deepEqual([count, [...new Set(tests.map((test) => test.package))]], [3, ['packages/b test']]);
  });

  it('are not seen in the messages of a compiler or a log', () => {
    const noise =
      'src/a.js:1: TAP version 13\nsrc/a.js:1: ok 1 - a\nINFO: 3 passed in 0.1s\nrange: 1..5\nrange: 1..7\n';
    assert.equal(reportInOutput(noise), undefined);
    for (const name of ofRunners)
      assert.ok(
        read(name).tests.every((test) => test.package === undefined || name.startsWith('go')),
        name,
      );
  });
});

describe('output that turbo keeps back', () => {
  const full = read('packages-turbo.txt');

  for (const name of ['turbo-cached.txt', 'turbo-errors-only.txt', 'turbo-silent.txt']) {
    it(`loses no test in ${name}`, () => assert.equal(lossBetween(full, read(name)), undefined));
  }

  it('does not hide a loss in a package whose output is shown', () => {
    const shorter = reportInOutput(captured('turbo-cached.txt').replace(/^.*ok 2 - alone\n/m, ''));
    assert.equal(lossBetween(full, shorter).count, 1);
    assert.equal(
      lossBetween(
        read('turbo-cached.txt'),
        reportInOutput(captured('packages-turbo.txt').replace(/^.*b:test: ok 2 - alone\n/m, '')),
      ).count,
      1,
    );
  });

  it('includes the passing tests of Go, to which turbo passes no -v', () => {
    const run = (text) =>
      reportInOutput(
        `• Running test in 1 packages\n${prefixed(`cache miss, executing 1\n${text}`, 'api:test: ').join('\n')}\n Tasks:    1 successful, 1 total\n`,
      );
    assert.equal(lossBetween(run('--- FAIL: TestX (0.00s)\nFAIL\tapi\t0.1s'), run('ok  \tapi\t0.1s')), undefined);
  });
});
