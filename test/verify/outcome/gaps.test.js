import assert from 'node:assert/strict';
import { DiskWorkspace } from '../../../src/index.js';
import { Project } from '../../support/project.js';
import { call, edit, say, shell, together, write } from '../../support/script.js';
import { everydaySession } from '../../support/session.js';
import { ADD, breakAdd, brokenSums, fixAdd, workingSums } from '../../support/sums.js';

const plan = (check) => call('plan', { steps: ['Do it'], check });
const manifest = (scripts, more) => ({ 'package.json': JSON.stringify({ scripts, ...more }) });
const oldLint = { 'lint.js': 'console.log("old.js:1 unused"); process.exit(1);\n' };
const swap = edit(ADD, 'a + b', 'b + a');

describe('a check that does not reach its tests', () => {
  for (const command of ['no-uv run pytest', 'uv run no-pytest', 'hatch run pytest -q']) {
    it(`because it cannot start is no old failure: ${command}`, async () => {
      const { session } = await everydaySession({
        files: workingSums,
        script: [plan(`PATH=/nowhere; ${command}`), breakAdd],
      });
      const { status, cause } = await session.run('Refactor add');
      assert.deepEqual([status, cause, (await session.lastVerdict()).outcome], ['paused', 'set-up', 'not-run']);
      assert.match((await session.reasonsToHold())[0], /cannot start/);
    });
  }

  for (const [name, files, check, rest] of [
    ['the line', {}, 'node lint.js && npm test', 'npm test'],
    ['a script', manifest({ test: 'node lint.js && node --test' }), 'npm test', 'node --test'],
    ['a pretest hook', manifest({ pretest: 'node lint.js', test: 'node --test' }), 'npm test', 'node --test'],
    ['a Makefile', { Makefile: 'test: lint\n\tnode --test\nlint:\n\tnode lint.js\n' }, 'make test', 'node --test'],
    [
      'a line that changes folder',
      {},
      'cd test && node ../lint.js && node --test add.test.js',
      '(cd test && node --test add.test.js)',
    ],
    [
      "a script with the package's own programs",
      {
        ...manifest({ test: 'node lint.js && tap' }),
        'node_modules/.bin/tap': { executable: '#!/bin/sh\nexec node --test test\n' },
      },
      'npm test',
      'npm exec -c tap',
    ],
  ]) {
    it(`after an old lint error in ${name} says so, and offers the rest`, async () => {
      const { session } = await everydaySession({
        files: { ...workingSums, ...oldLint, ...files },
        script: [plan(check), breakAdd],
      });
      const { status, cause } = await session.run('Refactor add');
      const [gap] = (await session.lastVerdict()).findings;
      assert.deepEqual([status, cause, gap.kind, gap.command], ['paused', 'not-run', 'not-run', rest]);
      assert.match(gap.message, /did not run/);
      const verdict = await session.verify({ command: gap.command, allowsOldFailures: true });
      assert.match(verdict.summary, /fails · 1 of 2 tests/);
    });
  }
});

describe('the check of a later task', () => {
  it('is the one that the user ran in place of one that cannot start', async () => {
    const files = { ...workingSums, ...manifest({ test: 'no-such-runner' }) };
    const { session } = await everydaySession({ files, script: [swap, say('Done.'), write('src/m.js', '')] });
    assert.equal((await session.run('Swap the operands')).cause, 'set-up');
    await session.verify({ command: 'node --test' });
    await session.run('Add a module');
    assert.equal((await session.lastVerdict()).summary, 'node --test passes · 2 tests');
  });
});

describe('an old failure', () => {
  async function afterTask(files, check, change = swap, task = 'Swap the operands') {
    const opened = await everydaySession({ files, goal: { maxAttempts: 0, slowMs: 0 }, script: [plan(check), change] });
    await opened.session.run(task, { mode: 'normal' });
    return { verdict: await opened.session.lastVerdict(), held: await opened.session.reasonsToHold() };
  }

  it('in a test lets work be written, unless it kept a later stage from running', async () => {
    const tidy = edit(ADD, 'Sums', 'Addition');
    assert.deepEqual((await afterTask(brokenSums, 'npm test', tidy)).held, []);
    const { verdict, held } = await afterTask({ ...brokenSums, ...oldLint }, 'npm test && node lint.js', tidy);
    assert.deepEqual(
      [verdict.outcome, held],
      ['old-failures', ['An old failure came first, so this did not run: node lint.js']],
    );
  });

  const unit = {
    'unit/old.test.js':
      "const { test } = require('node:test');\ntest('fine', () => {});\ntest('old', () => { throw 1; });\n",
  };
  for (const [name, files, check] of [
    ['a second run of the runner', manifest({ test: 'node --test unit && node --test test' }), 'npm test'],
    [
      'a second target of make',
      { Makefile: 'test: a b\na:\n\tnode --test unit\nb:\n\tnode --test test\n' },
      'make test',
    ],
    ['the rest of a shell script', { 'check.sh': 'set -e\nnode --test unit\nnode --test test\n' }, 'sh check.sh'],
    ['the rest of a runner that is set to bail', { '.mocharc.json': '{ "bail": true }' }, 'node --test unit'],
  ]) {
    it(`that hides ${name} holds the work back`, async () => {
      const { held } = await afterTask({ ...workingSums, ...unit, ...files }, check, breakAdd);
      assert.match(held.join(), /may not have run/);
    });
  }

  it('stays one when its file is moved', async () => {
    const { verdict, held } = await afterTask(
      { ...workingSums, ...unit },
      'npm test',
      shell('mv unit/old.test.js test/'),
    );
    assert.deepEqual([verdict.outcome, held], ['old-failures', []]);
  });

  it('of a linter that follows the tests is not blamed on a new test', async () => {
    const files = { ...workingSums, ...oldLint, ...manifest({ test: 'node --test && node lint.js' }) };
    const { verdict, held } = await afterTask(
      files,
      'npm test',
      write('test/new.test.js', "require('node:test').test('new', () => {});\n"),
    );
    assert.deepEqual([verdict.outcome, held], ['old-failures', []]);
  });

  it('that the work has made fail in another way is none', async () => {
    const { verdict } = await afterTask(
      brokenSums,
      'node --test --test-name-pattern=adds',
      edit(ADD, 'a - b', 'a - c'),
      'Tidy up',
    );
    assert.equal(verdict.outcome, 'failed');
  });

  it("is not what a new failure is, where a pipe hides the runner's exit code", async () => {
    const { verdict } = await afterTask(
      { ...workingSums, ...manifest({ test: 'node --test | cat' }) },
      'npm test',
      breakAdd,
    );
    assert.deepEqual([verdict.level, verdict.findings[0].kind], ['rejected', 'masked-failure']);
  });

  const bundle = 'echo "dist/index-$(sha1sum src/add.js | base64 | cut -c1-8).js  $(wc -c < src/add.js) kB"';
  const flood = 'seq -f "src/old-%g.js:1 unused variable" 2000; exit 1';
  for (const [name, scripts, outcome] of [
    ['a new hash', { check: `${bundle} && node lint.js` }, 'old-failures'],
    ['thousands of old lines', { check: flood }, 'old-failures'],
    [
      'one new line among thousands',
      { check: flood.replace('; exit', '; grep -Hn "b + a" src/add.js; seq 9000; exit') },
      'failed',
    ],
  ]) {
    it(`of a linter, with ${name}, gives ${outcome}`, async () => {
      const { verdict } = await afterTask({ ...workingSums, ...oldLint, ...manifest(scripts) }, 'npm run check');
      assert.equal(verdict.outcome, outcome);
    });
  }

  it('that the task is about starts a repair', async () => {
    const script = [edit(ADD, 'a - b', 'a * b'), say('It passes now.'), edit(ADD, 'a * b', 'a + b')];
    const { session, model } = await everydaySession({ files: brokenSums, script });
    assert.equal((await session.run('Fix the failing test')).status, 'done');
    assert.match(model.heard().at(-1), /adds two numbers/);
    assert.equal((await session.lastVerdict()).level, 'verified');
  });

  it('of a linter that the task is to fix is none', async () => {
    const { verdict } = await afterTask({ ...workingSums, ...oldLint }, 'node lint.js', swap, 'Fix the lint error');
    assert.equal(verdict.outcome, 'failed');
  });
});

describe('a check that reads ignored build output', () => {
  const built = (files, imported = '../dist/add.js', test = 'node --test test/add.test.js') => ({
    '.gitignore': 'dist/\n',
    ...files,
    ...manifest({ build: 'cp src/*.js dist/', test }, { main: 'dist/add.js' }),
    'dist/add.js': files[ADD],
    'test/add.test.js': files['test/add.test.js'].replace('../src/add.js', imported),
  });

  for (const imported of ['../dist/add.js', '..']) {
    it(`through ${imported} does not pass a broken draft without a word, though the model never built`, async () => {
      const { session } = await everydaySession({ files: built(workingSums, imported), script: [breakAdd] });
      assert.equal((await session.run('Refactor add')).cause, 'qualified');
      const [{ kind, command }] = (await session.lastVerdict()).findings;
      assert.deepEqual([kind, command], ['stale-output', 'npm run build && npm test']);
      assert.match((await session.reasonsToHold())[0], /reads dist/);
    });
  }

  it('passes a right draft once the user lets the build join it, and asks no more', async () => {
    const asked = [];
    const script = [together(fixAdd, shell('npm run build')), say('Done.'), edit(ADD, 'a + b', 'b + a')];
    const { session } = await everydaySession({
      files: built(brokenSums),
      script,
      approve: ({ subject, why }) => asked.push([subject, why]) > 0,
    });
    assert.equal((await session.goal('npm test passes')).status, 'achieved');
    await session.run('Swap the operands');
    assert.equal((await session.lastVerdict()).summary, 'npm run build && npm test passes · 2 tests');
    assert.deepEqual(
      asked.map(([subject, why]) => [subject, /reads dist/.test(why)]),
      [['npm run build && npm test', true]],
    );
  });

  for (const [name, files] of [
    ['builds it first', built(workingSums, undefined, 'npm run build && node --test test/add.test.js')],
    ['tests the sources', built(workingSums, '../src/add.js')],
  ]) {
    it(`is none that ${name}`, async () => {
      const { session } = await everydaySession({ files, script: [together(swap, shell('npm run build'))] });
      await session.run('Swap the operands');
      assert.deepEqual((await session.lastVerdict()).findings, []);
    });
  }
});

describe('what a verdict rests on', () => {
  it('includes unsaved text, and it says so', async () => {
    const project = new Project({ a: 'saved' });
    const workspace = Object.assign(new DiskWorkspace(project.cwd), {
      unsavedPaths: () => ['a'],
      read: async () => ({ type: 'file', bytes: Buffer.from('typed') }),
    });
    const { session } = await everydaySession({ project, workspace });
    const { outcome, findings } = await session.verify({ command: 'grep typed a' });
    assert.deepEqual(
      [outcome, findings],
      ['passed', [{ kind: 'unsaved', message: 'The check ran on text that you have not saved, in a.' }]],
    );
  });

  it('includes the packages beside the workspace, but neither what they ignore nor the lessons', async () => {
    const project = new Project({ '.gitignore': '*.log\n', 'app/a': '', 'lib/k': '0' }, { git: true });
    const { session } = await everydaySession({ project, cwd: `${project.cwd}/app`, script: [write('a', '1')] });
    await session.run('Change a', { check: 'true' });
    project.write('lib/debug.log', '');
    project.write('app/.tiller/lessons.md', '- Be brief.\n');
    assert.equal((await session.lastVerdict()).stale, false);
    project.write('lib/k', '1');
    assert.equal((await session.lastVerdict()).stale, true);
  });
});
