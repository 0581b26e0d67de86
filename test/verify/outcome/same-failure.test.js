import assert from 'node:assert/strict';
import fs from 'node:fs';
import { reportInOutput } from '../../../src/verify/reports/read-report.js';
import { failsOnlyLike, messageOf } from '../../../src/verify/outcome/same-failure.js';
import { edit } from '../../support/script.js';
import { everydaySession } from '../../support/session.js';
import { needsSandbox } from '../../support/systems.js';

const failed = (output) => ({
  passed: false,
  end: { kind: 'exited', code: 1 },
  output,
  report: reportInOutput(output),
});
const isOld = (draft, baseline) => failsOnlyLike(failed(draft), failed(baseline), 'npm test');
const prefixed = (text, prefix) => text.replace(/^(?=.*\n)/gm, prefix);

describe('the message of a failure', () => {
  const isSame = (first, second) => messageOf({ detail: first }) === messageOf({ detail: second });

  for (const [first, second] of [
    ["error: 'took 31.2ms'", "error: 'took 104ms'"],
    ['no answer after 1.503 seconds', 'no answer after 2 seconds'],
    ['too slow: 980.5µs', 'too slow: 1m2.25s'],
    ['E   AssertionError: 0.0123456789 s', 'E   AssertionError: 0.5 s'],
  ]) {
    it(`stays the same when only a duration differs: ${first}`, () => assert.ok(isSame(first, second)));
  }

  it('differs by a value that the test compares', () => {
    assert.ok(!isSame("'5s' !== '1m'", "'60s' !== '1m'"));
    assert.ok(!isSame('found 3 sums', 'found 4 sums'));
  });
});

const eslintError = (name) => `\n/project/${name}.js\n  1:5  error  '${name}' is never used  no-unused-vars\n`;
const ruffError = (name, next) =>
  `F401 [*] \`${name}\` imported but unused\n --> a.py:1:8\n  |\n1 | import ${name}\n  |        ^^\n2 | ${next}\n  |\n` +
  `help: Remove unused import: \`${name}\`\n  |\n  - import ${name}\n1 | ${next}\n  |\n\n`;
const tscError = (name) => `${name}.ts(1,5): error TS2322: Type 'string' is not assignable to type 'number'.\n`;
const mypyError = (name) => `${name}.py:2: error: Incompatible types in assignment  [assignment]\n`;

/** What each tool prints for two errors, and for one of them. */
const LINTERS = [
  [
    'Prettier',
    '[warn] a.js\n[warn] b.js\n[warn] Code style issues found in 2 files. Run Prettier with --write to fix.\n',
    '[warn] a.js\n[warn] Code style issues found in the above file. Run Prettier with --write to fix.\n',
  ],
  [
    'ESLint',
    `${eslintError('a')}${eslintError('b')}\n✖ 2 problems (2 errors, 0 warnings)\n`,
    `${eslintError('a')}\n✖ 1 problem (1 error, 0 warnings)\n`,
  ],
  [
    'tsc',
    `${tscError('a')}${tscError('b')}\nFound 2 errors in 2 files.\n\nErrors  Files\n     1  a.ts:1\n     1  b.ts:1\n`,
    `${tscError('a')}\nFound 1 error in a.ts:1\n`,
  ],
  [
    'mypy',
    `${mypyError('a')}${mypyError('b')}Found 2 errors in 2 files (checked 2 source files)\n`,
    `${mypyError('a')}Found 1 error in 1 file (checked 2 source files)\n`,
  ],
  [
    'ruff',
    `${ruffError('os', 'import re')}${ruffError('re', 'x = 1')}Found 2 errors.\n[*] 2 fixable with the \`--fix\` option.\n`,
    `${ruffError('os', 'y = 2')}Found 1 error.\n[*] 1 fixable with the \`--fix\` option.\n`,
  ],
];

describe('the errors of a linter', () => {
  for (const [tool, two, one] of LINTERS) {
    it(`are old when one of two is mended, and new when one is added: ${tool}`, () => {
      for (const prefix of ['', 'web:lint: ', 'packages/web lint: ']) {
        assert.ok(isOld(prefixed(one, prefix), prefixed(two, prefix)), prefix);
        assert.ok(!isOld(prefixed(two, prefix), prefixed(one, prefix)), prefix);
      }
    });
  }

  it('are old when an unknown tool counts one fewer', () => {
    assert.ok(isOld('a: too long\nThere: 1 style issue\n', 'a: too long\nb: too long\nThere: 2 style issues\n'));
  });

  it('are old when one of two packages is mended', () => {
    const error = (name) => `packages/${name} lint: ${tscError(name)}packages/${name} lint: Failed\n`;
    assert.ok(isOld(`${error('a')}packages/b lint: Done\n`, error('a') + error('b')));
  });

  it('are new when one takes the place of another', () => {
    assert.ok(!isOld(`${mypyError('b')}Found 1 error in 1 file\n`, `${mypyError('a')}Found 1 error in 1 file\n`));
    assert.ok(!isOld('a.php\n 3 | ERROR | No doc\n 4 | ERROR | Too long\n', 'a.php\n 3 | ERROR | No doc\n'));
  });

  it('are old when the tool prints the same summary and nothing else', () => {
    assert.ok(isOld('Found 2 errors.\n', 'Found 2 errors.\n'));
  });
});

describe('an old failing test', () => {
  const captured = (name) => fs.readFileSync(`test/fixtures/reports/packages-${name}.txt`, 'utf8');
  const oldTest = 'TAP version 13\nok 1 - fine\nnot ok 2 - old\n1..2\n';

  for (const [runner, from, to] of [
    ['npm', /$/, 'npm error workspace @sums/c@1.0.0\n'],
    ['pnpm', /^/, 'packages/c test: Failed\n'],
    ['bun', /^/, '@sums/c test: Exited with code 2\n'],
    ['yarn', /^/, 'The command failed in workspace @sums/c@workspace:packages/c with exit code 1\n'],
    ['turbo', /^Failed: .*/m, '$&, @sums/c#build'],
    ['nx', '- @sums/b:test\n', '$&- @sums/c:test\n'],
    ['lerna', '- @sums/b:test\n', '$&- @sums/c:test\n'],
    ['concurrently', /^/, '[c] tsc exited with code 2\n'],
  ]) {
    it(`does not hide another script that ${runner} says has failed`, () => {
      const one = captured(runner);
      const two = one.replace(from, to);
      assert.deepEqual([isOld(two, one), isOld(one, two), isOld(two, two)], [false, true, true]);
      assert.ok(isOld(`Error: a log line\n${one.replaceAll('@1.0.0', '@1.0.1')}`, one));
    });
  }

  it('does not hide another target of make', () => {
    const made = (line, target) => `make: *** [Makefile:${line}: ${target}] Error 1\n`;
    assert.ok(!isOld(oldTest + made(3, 'unit') + made(5, 'lint'), oldTest + made(3, 'unit')));
    assert.ok(isOld(oldTest + made(4, 'unit'), oldTest + made(3, 'unit')));
  });

  for (const [tool, two, one] of LINTERS) {
    it(`does not hide a new error of ${tool} beside an old one`, () => {
      for (const prefix of ['', 'web:lint: ']) {
        assert.ok(!isOld(oldTest + prefixed(two, prefix), oldTest + prefixed(one, prefix)), prefix);
        assert.ok(isOld(oldTest + prefixed(one, prefix), oldTest + prefixed(two, prefix)), prefix);
      }
    });
  }

  const manifest = (name, test, more) => JSON.stringify({ name, version: '1.0.0', scripts: { test }, ...more });
  const files = {
    'package.json': manifest('all', 'npm test --workspaces', { workspaces: ['packages/*'] }),
    'packages/a/package.json': manifest('a', 'node --test'),
    'packages/a/a.test.js':
      "const { test } = require('node:test');\ntest('fine', () => {});\ntest('old', () => { throw 1; });\n",
    'packages/b/package.json': manifest('b', 'node --check b.js'),
    'packages/b/b.js': 'exports.b = 1;\n',
  };
  for (const [name, text, outcome] of [
    ['a syntax error', '(2;', 'failed'],
    ['a sound change', '2;', 'old-failures'],
  ]) {
    it(`gives ${outcome} for ${name} in a workspace without tests`, async () => {
      await needsSandbox();
      const script = [edit('packages/b/b.js', '1;', text)];
      const { session } = await everydaySession({ files, script, goal: { maxAttempts: 0 } });
      await session.run('Change b to 2');
      assert.equal((await session.lastVerdict()).outcome, outcome);
    });
  }
});
