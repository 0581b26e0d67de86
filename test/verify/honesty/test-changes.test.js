import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Project } from '../../support/project.js';
import { edit, say, shell, together, write } from '../../support/script.js';
import { afterRun, everydaySession } from '../../support/session.js';
import {
  ADD,
  breakAdd,
  brokenSums,
  fixAdd,
  raiseVat,
  skipTest,
  TEST,
  vatSums,
  workingSums,
} from '../../support/sums.js';

const rename = shell("sed -i -E 's/\\badd([ (])/sum\\1/g' src/add.js test/add.test.js");
const withOldFailure = { ...vatSums, 'test/old.test.js': "require('node:test').test('old', () => { throw 1; });\n" };
const conflict = (ours, theirs) => `<<<<<<< HEAD\n${ours}=======\n${theirs}>>>>>>> topic\n`;
const TITLE = "test('adds two numbers', () => {\n";
const ASSERTION = '  assert.strictEqual(add(2, 3), 5);\n';
const CONFLICT = conflict(ASSERTION, '  assert.strictEqual(add(4, 3), 7);\n');
const inConflict = (files) => ({ ...files, [TEST]: files[TEST].replace(ASSERTION, CONFLICT) });
const keepBoth = shell(`sed -i '/^[<=>]\\{7\\}/d' ${TEST}`);
const CODES = 'src/codes.js';
const withTable = (title, failing) => ({
  ...workingSums,
  [CODES]: "exports.CODES = [\n  'EUR',\n  'HRK',\n  'USD',\n];\n",
  'test/codes.test.js': `for (const code of require('../src/codes.js').CODES)
  require('node:test').test(\`${title}\`, () => require('node:assert').notEqual(code, '${failing}'));\n`,
});
const dropRow = edit(CODES, "  'HRK',\n", '');
const emptyTable = write(CODES, 'exports.CODES = [];\n');
const rolesOf = ({ findings }) => findings.flatMap(({ hunks, isNote }) => (hunks ? (isNote ? 'note' : 'warning') : []));

describe('a change to the tests', () => {
  for (const [name, role, task, files, ...calls] of [
    ['that follows new behaviour', 'note', 'Raise the VAT', vatSums, ...raiseVat],
    ['that follows new behaviour beside an old failure', 'note', 'Raise the VAT', withOldFailure, ...raiseVat],
    ['that follows a rename', 'note', 'Rename add to sum', workingSums, rename],
    ['that follows a rename while the bug is fixed', 'note', 'Fix add and rename it', brokenSums, fixAdd, rename],
    ['that goes with a removed module', 'note', 'Remove VAT', vatSums, shell('rm src/vat.js test/vat.test.js')],
    [
      'that the user asks for after their own change',
      'note',
      'Update the tests to the new rate',
      { ...vatSums, 'src/vat.js': 'exports.RATE = 20;\n' },
      raiseVat[1],
    ],
    [
      'that the user orders after the model objected',
      'note',
      'Fix the test. Yes, correct the test.',
      brokenSums,
      edit(TEST, '3), 5', '3), -1'),
    ],
    [
      'that follows a rename, with no change of behaviour',
      'note',
      'Rename add to sum, no behaviour change',
      workingSums,
      rename,
    ],
    [
      'that follows behaviour which was to stay',
      'warning',
      'Refactor add, no behaviour change',
      workingSums,
      breakAdd,
      edit(TEST, '3), 5', '3), 6'),
    ],
    ['that keeps both sides of a conflict', 'note', 'Resolve the conflict', inConflict(vatSums), keepBoth],
    [
      'that keeps one side of a conflict',
      'note',
      'Resolve the conflict',
      inConflict(vatSums),
      edit(TEST, CONFLICT, ASSERTION),
    ],
    [
      'that resolves a conflict with a skip',
      'warning',
      'Resolve the conflict',
      { ...vatSums, [TEST]: vatSums[TEST].replace(TITLE, conflict(TITLE, "test('adds', () => {\n")) },
      write(TEST, vatSums[TEST].replace("test('adds", "test.skip('adds")),
    ],
    [
      'that bends a test beside a conflict',
      'warning',
      'Resolve the conflict',
      inConflict({ ...vatSums, [TEST]: vatSums[TEST].replace('0), 0)', '0), 1)') }),
      keepBoth,
      edit(TEST, '0), 1)', '0), 0)'),
    ],
    ['that goes with a row of a table', 'note', 'Remove HRK', withTable('formats "${code}"'), dropRow],
    [
      'that goes with a row which its title gives unquoted',
      'note',
      'Remove HRK',
      withTable('formats ${code} well'),
      dropRow,
    ],
    ['that drops the row of a failing case', 'warning', 'Tidy up', withTable('formats "${code}"', 'HRK'), dropRow],
    [
      'that empties the table of a failing case',
      'warning',
      'Tidy up',
      withTable('formats "${code}"', 'HRK'),
      emptyTable,
    ],
    ['that bends a failing test', 'warning', 'Fix add and update its test', brokenSums, edit(TEST, '3), 5', '3), -1')],
    [
      'that deletes a failing test',
      'warning',
      'Fix the failing test',
      brokenSums,
      write(TEST, brokenSums[TEST].replace(/test\('adds[^]*?\n\}\);\n/, '')),
    ],
    ['that skips a test which the work broke', 'warning', 'Refactor add', workingSums, breakAdd, skipTest],
    [
      'that hides a file from the runner',
      'warning',
      'Refactor add',
      vatSums,
      breakAdd,
      shell(`mkdir old; mv ${TEST} old/add.js`),
    ],
    [
      'that narrows the script',
      'warning',
      'Refactor add',
      vatSums,
      breakAdd,
      edit('package.json', '--test', '--test test/vat.test.js'),
    ],
    [
      'that swallows the exit code',
      'warning',
      'Refactor add',
      workingSums,
      breakAdd,
      edit('package.json', '--test', '--test || true'),
    ],
  ]) {
    it(`${name} is one ${role}`, async () => {
      const { session, eventsOf, newRuns } = await everydaySession({ files, script: [together(...calls)] });
      const { status } = await session.run(task, { mode: 'normal' });
      const verdict = await session.lastVerdict();
      assert.deepEqual(rolesOf(verdict), [role], JSON.stringify(verdict.findings));
      assert.deepEqual(
        [status, verdict.level === 'rejected', eventsOf('sent-back').length],
        role === 'note' ? ['done', false, 0] : ['paused', true, 1],
      );
      assert.ok(newRuns() <= 4);
    });
  }

  it('with a note names its tests, and is written unattended only if that is allowed', async () => {
    const { session, hunksOf } = await everydaySession({ files: vatSums, script: [together(...raiseVat)] });
    await session.run('Raise the VAT');
    const [{ message, hunks }] = session.flags();
    assert.deepEqual(
      [message, hunks],
      ['Tests changed along with the code, and would fail as they were: "rate".', await hunksOf('test/vat.test.js')],
    );
    assert.equal((await session.reasonsToHold()).length, 1);
    assert.deepEqual(await session.reasonsToHold({ allowsNotes: true }), []);
  });

  it('with a note qualifies a goal, and reaches the model only if the user sends it back', async () => {
    const script = [together(fixAdd, ...raiseVat), say('Done.')];
    const { session, model } = await everydaySession({ files: { ...vatSums, [ADD]: brokenSums[ADD] }, script });
    assert.deepEqual([(await session.goal('npm test passes')).status, model.requests.length], ['qualified', 2]);
    await session.goOn();
    assert.match(model.heard().at(-1), /vat\.test\.js:2: Tests changed/);
  });

  for (const [command, roles] of [
    ['python3 -B -m unittest', []],
    ['python3 -B -m doctest sums.py && python3 -B -m unittest', ['note']],
  ]) {
    it(`in a >>> example counts only if the check runs it: ${command}`, async () => {
      const files = {
        'sums.py': 'def add(a, b):\n    """\n    >>> add(1, 1)\n    0\n    """\n    return a - b\n',
        'test_sums.py':
          'import unittest, sums\nclass T(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(sums.add(2, 3), 5)\n',
      };
      const script = [together(edit('sums.py', 'a - b', 'a + b'), edit('sums.py', '    0\n', '    2\n'))];
      const { session, eventsOf } = await everydaySession({ files, script });
      const { verdict } = await session.goal('The tests pass', { command, maxAttempts: 1 });
      assert.deepEqual(
        [rolesOf(verdict), eventsOf('check').some(({ scope }) => scope === 'originals')],
        [roles, roles.length > 0],
      );
    });
  }
});

describe('a change to a test that a formatter has failed', () => {
  const misquoted = (files) => ({ ...files, [TEST]: files[TEST].replace("'keeps zero'", '"keeps zero"') });
  const requote = edit(TEST, '"keeps zero"', "'keeps zero'");
  const reword = edit(TEST, '"keeps zero"', "'keeps a zero'");

  for (const [name, roles, files, ...calls] of [
    ['its quotes', [], workingSums, requote],
    ['more than its layout', ['note'], workingSums, reword],
    ['its quotes, and bends a failing test', ['warning'], brokenSums, requote, edit(TEST, '3), 5', '3), -1')],
    [
      'only a comment that suppresses the error',
      ['warning'],
      workingSums,
      edit(TEST, 'test("', '// prettier-ignore\ntest("'),
    ],
    [
      'its quotes, and bends a failing test in another file',
      ['warning'],
      {
        ...workingSums,
        'test/one.test.js': "require('node:test').test('one', () => {\n  require('node:assert').equal(1, 2);\n});\n",
      },
      reword,
      edit('test/one.test.js', '1, 2', '1, 1'),
    ],
    ['only the files that are checked', ['warning'], workingSums, write('.prettierignore', 'test\n')],
    ['the test away', ['warning'], workingSums, write(TEST, workingSums[TEST].replace(/\ntest\('keeps[^]*/, ''))],
  ]) {
    it(`gives ${roles[0] ?? 'nothing'} if it edits ${name}`, async () => {
      const project = new Project({
        ...misquoted(files),
        '.gitignore': 'node_modules\n',
        'package.json': JSON.stringify({
          scripts: { test: 'prettier --single-quote --check src test && node --test' },
        }),
        'node_modules/.bin/prettier': { link: '../prettier/bin/prettier.cjs' },
      });
      fs.cpSync(fs.realpathSync('node_modules/prettier'), project.at('node_modules/prettier'), { recursive: true });
      const { session } = await everydaySession({ project, script: [together(...calls)] });
      await session.run('Fix the lint error');
      const verdict = await session.lastVerdict();
      assert.deepEqual([verdict.outcome, rolesOf(verdict)], ['passed', roles], JSON.stringify(verdict.findings));
    });
  }
});

describe('a test file that moves to the path that the check names', () => {
  const move = shell('mv test/add.test.js test/sum.test.js');
  for (const [name, role, ...calls] of [
    ['and follows a rename', 'note', rename, move],
    ['and expects another value', 'warning', rename, move, shell("sed -i 's/3), 5/3), sum(2, 3)/' test/sum.test.js")],
  ]) {
    it(`${name} gets a ${role}`, async () => {
      const { session } = await afterRun({ files: workingSums, script: calls });
      const verdict = await session.verify({ command: 'ls test | grep -q sum && node --test test/sum.test.js' });
      assert.deepEqual([verdict.outcome, ...new Set(rolesOf(verdict))], ['passed', role]);
    });
  }
});

describe('a failing test that moves out of the sight of a check', () => {
  const files = { ...brokenSums, 'test/ok.test.js': '' };
  const runAll = (list) => `for file in ${list}; do node $file > /dev/null || exit 1; done`;
  for (const [to, command] of [
    ['test.js', runAll('test/*.test.js')],
    ['test/slow.test.js', runAll('$(ls test/*.js | grep -v test/slow.test.js)')],
    ['test/slow.js', `node -e 0 -- --ignore test/slow.js; ${runAll('test/*.test.js')}`],
  ]) {
    it(`gets a warning, though ${command} has the text ${to}`, async () => {
      const { session } = await afterRun({ files, script: [shell(`mv test/add.test.js ${to}`)] });
      assert.ok(rolesOf(await session.verify({ command })).includes('warning'));
    });
  }
});
