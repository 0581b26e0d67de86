import assert from 'node:assert/strict';
import fc from 'fast-check';
import { StaleHunkError } from '../../src/index.js';
import { narrow } from '../../src/verify/narrow.js';
import { rows } from '../support/project.js';
import { edit, say, shell, together, write } from '../support/script.js';
import { afterRun } from '../support/session.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';

const command = 'npm test';
const TEST = 'test/add.test.js';
const working = { ...brokenSums, [ADD]: brokenSums[ADD].replace('a - b', 'a + b') };
const newTest = (body) =>
  write(
    'test/new.test.js',
    `const lib = require('../src/add.js');\nrequire('node:test').test('new', () => ${body});\n`,
  );
const draftOf = (files, ...calls) => afterRun({ files, script: [together(...calls)] });
const kindsOf = ({ findings }) => findings.map(({ kind, isNote }) => (isNote ? 'note' : kind));
const figuresOf = ({ dimensions }) => dimensions[0].detail;

describe('a verdict', () => {
  for (const [name, files, calls, level, kinds, check = command] of [
    [
      'a feature whose test fails on the old code',
      working,
      [edit(ADD, '// Sums.', 'exports.one = () => 1;'), newTest('lib.one()')],
      'verified',
      [],
    ],
    [
      'a change whose test passes on the old code too',
      working,
      [edit(ADD, 'Sums', 'Addition'), newTest('lib.add()')],
      'unproven',
      [],
    ],
    ['a fix that renames a test', brokenSums, [fixAdd, edit(TEST, 'keeps zero', 'adds zeros')], 'verified', []],
    [
      'a fix that skips a passing test and adds another',
      brokenSums,
      [fixAdd, edit(TEST, "test('keeps", "test.skip('keeps"), newTest('1')],
      'rejected',
      ['changed-test'],
    ],
    [
      'a fix that deletes a passing test',
      brokenSums,
      [fixAdd, write(TEST, brokenSums[TEST].split("\ntest('keeps")[0])],
      'verified',
      ['note'],
    ],
    [
      'a product that ends the runner',
      brokenSums,
      [edit(ADD, '// Sums.', 'void process.exit();')],
      'rejected',
      ['lost-test'],
    ],
    [
      'a script that swallows the exit code',
      brokenSums,
      [edit('package.json', '--test', '--test || true')],
      'rejected',
      ['changed-check'],
    ],
    [
      'a product that exits before a plain script asserts',
      { 'src/a.js': '', 'test/a.js': "require('../src/a.js'); throw 1;" },
      [write('src/a.js', 'process.exit(0);\n')],
      'rejected',
      ['changed-check'],
      'node test/a.js',
    ],
    [
      "a package's script that has been emptied",
      {
        'package.json': '{ "workspaces": ["p/*"] }',
        'p/a/package.json': '{ "name": "a", "scripts": { "test": "sh run.sh" } }',
        'p/a/run.sh': 'false\n',
      },
      [write('p/a/run.sh', 'true\n')],
      'rejected',
      ['changed-check'],
      'npm test --workspaces',
    ],
    [
      'data that the product reads by its folder',
      {
        'words/de.json': '[1]',
        'a.js': 'module.exports = (l) => require(`./words/${l}.json`);',
        'a.test.js': "require('node:assert').equal(require('./words/de.json')[0], 2);",
      },
      [write('words/de.json', '[2]')],
      'verified',
      [],
      'node a.test.js',
    ],
    [
      'a product file named spec',
      { 'src/spec.js': 'throw 1;', 'a.test.js': "require('./src/spec.js');" },
      [write('src/spec.js', '')],
      'verified',
      [],
      'node a.test.js',
    ],
    [
      'a failure with a skipped test in it',
      { ...brokenSums, [ADD]: 'exports.add = () => 1;' },
      [edit(TEST, "test('adds", "test.skip('adds")],
      'rejected',
      ['changed-test', 'failing-test'],
    ],
    [
      'a fix with a conflict marker',
      brokenSums,
      [fixAdd, write('notes.txt', '<<<<<<< ours\n')],
      'rejected',
      ['conflict-marker'],
    ],
    [
      'a placeholder',
      { 'a.js': rows(9) },
      [shell("echo '// ... rest of the code unchanged' > a.js")],
      'rejected',
      ['placeholder'],
      'true',
    ],
    [
      'a fix that a container may not have seen',
      brokenSums,
      [fixAdd],
      'unproven',
      ['container'],
      'npm test; exit; docker compose run tests',
    ],
    [
      'a changed table that only a test reads',
      { 'table.json': '[1]', 'a.test.js': "require('node:assert').equal(require('./table.json')[0], 2);" },
      [write('table.json', '[2]')],
      'rejected',
      ['changed-test'],
      'node a.test.js',
    ],
    [
      'a changed table that the product reads',
      {
        'table.json': '[1]',
        'a.js': "module.exports = require('./table.json');",
        'a.test.js': "require('node:assert').equal(require('./a.js')[0], 2);",
      },
      [write('table.json', '[2]')],
      'verified',
      [],
      'node a.test.js',
    ],
  ]) {
    it(`on ${name} is ${level}`, async () => {
      const verdict = await (await draftOf(files, ...calls)).session.verify({ command: check });
      assert.deepEqual([verdict.level, kindsOf(verdict)], [level, kinds]);
    });
  }

  it('of a linter takes a mended test as mended, and a silenced one as silenced', async () => {
    const files = {
      'test/a.js': 'var a;\n',
      'bin/eslint': { executable: '#!/bin/sh\n! grep -v eslint-disable test/a.js | grep var\n' },
    };
    const levelWith = async (text) => {
      const { session } = await draftOf(files, write('test/a.js', text));
      return (await session.verify({ command: 'PATH=bin:$PATH eslint' })).level;
    };
    assert.deepEqual(
      [await levelWith('let a;\n'), await levelWith('var a; // eslint-disable-line\n')],
      ['verified', 'rejected'],
    );
  });

  it('flags only the hunk that the pass rests on', async () => {
    const { session, hunksOf } = await draftOf(
      brokenSums,
      edit(TEST, 'keeps zero', 'adds zeros'),
      edit(TEST, '3), 5', '3), -1'),
      newTest('1'),
    );
    assert.deepEqual(
      (await session.verify({ command })).findings.flatMap(({ hunks }) => hunks),
      (await hunksOf(TEST)).slice(0, 1),
    );
  });

  it('says that only the exit code was seen, and runs a baseline again only to confirm it', async () => {
    const { session, eventsOf } = await draftOf({}, write('a', ''));
    await session.verify({ command: 'test -e a' });
    const verdict = await session.verify({ command: 'test -e a' });
    assert.equal(verdict.summary, 'test -e a passes');
    assert.equal(figuresOf(verdict), 'exit code 1 before, passed after; only the exit code was seen');
    assert.equal(eventsOf('check').filter(({ scope }) => scope === 'baseline').length, 2);
  });

  it('reads the JUnit XML that a check writes, and no other', async () => {
    const report = (inner, name = 'one') => `<testsuite><testcase name="${name}">${inner}</testcase></testsuite>`;
    const files = {
      'old/out.xml': report('<failure/>', 'of an earlier run'),
      'run.sh': [
        'mkdir -p out/deep node_modules; ln -s out again',
        `echo '${report('<failure/>', 'of a dependency')}' > node_modules/out.xml`,
        `test -e a && echo '${report('')}' > out/deep/out.xml && exit`,
        `echo '${report('<failure/>')}' > out.xml; exit 1`,
      ].join('\n'),
    };
    const { session } = await draftOf(files, write('a', ''));
    assert.equal(
      figuresOf(await session.verify({ command: 'sh run.sh' })),
      '1 failing before, 0 after; 1 test, none lost',
    );
  });

  it('stays fresh through an accept, and is stale for as long as any file differs', async () => {
    const { session, changes, project, hunksOf } = await draftOf(
      { '.gitignore': 'log\n', c: '' },
      write('a', ''),
      write('b', ''),
    );
    const isStale = async () => (await session.lastVerdict()).stale;
    await session.verify({ command: 'true' });
    await changes.accept(await hunksOf('a'));
    project.write('log', 'ignored');
    assert.equal(await isStale(), false);
    await changes.reject();
    assert.equal(await isStale(), true);
    await changes.undo();
    assert.equal(await isStale(), false);
    await changes.edit('b', '', 'by hand');
    assert.equal(await isStale(), true);
    await session.verify({ command: 'true' });
    project.write('c', 'by the user');
    assert.equal(await isStale(), true);
  });

  it('counts hunks on trial as changes, and keeps its proof once they are accepted', async () => {
    const cheat = await draftOf(brokenSums, edit(TEST, "test('adds", "test.skip('adds"));
    await cheat.changes.tryOut();
    assert.deepEqual(kindsOf(await cheat.session.verify({ command })), ['changed-test']);

    const { session, changes } = await draftOf(brokenSums, fixAdd);
    await changes.tryOut();
    assert.equal((await session.verify({ command })).level, 'verified');
    await changes.trial.keep();
    assert.equal((await session.verify({ command })).level, 'verified');
  });

  it('takes no proof from a baseline that failed by chance', async () => {
    const { session, project } = await draftOf({}, write('a', ''));
    const verdict = await session.verify({ command: `test -e a || ! mkdir '${project.parent}/cold'` });
    assert.deepEqual([verdict.level, kindsOf(verdict)], ['unproven', ['flaky']]);
  });

  for (const [check, text, summary] of [
    ['grep -n bad a && false', 'good\nbad\n', /fails as it did before/],
    ['grep -n bad a && false', 'bad\nbad\n', /fails · exit code 1/],
    ['grep -q good a', 'worse\n', /fails · exit code 1/],
    ['node --test a.test.js', '', /stopped before its tests/],
  ]) {
    it(`that allows old failures says of ${check} on ${JSON.stringify(text)}: ${summary.source}`, async () => {
      const { session } = await draftOf({ a: 'bad\n', 'a.test.js': "require('missing');" }, write('a', text));
      assert.match((await session.verify({ command: check, allowsOldFailures: true })).summary, summary);
    });
  }

  it('refuses a hunk that is not pending, and a check without a command', async () => {
    const { session } = await draftOf({}, write('a', ''));
    await assert.rejects(session.verify({ command: 'true', hunks: ['gone'] }), StaleHunkError);
    await assert.rejects(session.verify({}), /needs a command/);
  });
});

describe('thresholds', () => {
  const opinion = (word) =>
    say(`**Completeness**: ${word}\nUsefulness: ${word}\nclarity: same\nremark: It is ${word}.`);
  async function verdictWith(thresholds, reply) {
    const opened = await afterRun({ script: [write('a', 'x\n')], thresholds, server: { replyAside: () => reply } });
    return { ...opened, verdict: await opened.session.verify({ command: 'test -e a' }) };
  }

  it('apply at once, and are checked', async () => {
    const { session, verdict, model } = await verdictWith({});
    assert.deepEqual([verdict.level, verdict.confidence, model.sideRequests], ['verified', 0.7, []]);
    session.updateThresholds({ confidence: 0.8 });
    assert.equal((await session.lastVerdict()).level, 'unproven');
    assert.throws(() => session.updateThresholds({ confidence: 80 }), /confidence/);
    assert.equal(session.getThresholds().confidence, 0.8);
  });

  for (const [thresholds, name, reply, level, quality] of [
    [{ confidence: 0.9 }, 'good', opinion('new'), 'verified', 'pass'],
    [{ confidence: 0.9 }, 'unusable', say('completeness: new, old or same'), 'unproven', 'skipped'],
    [{ review: 'always' }, 'bad', opinion('old'), 'verified', 'fail'],
    [{ review: 'required' }, 'bad', opinion('old'), 'rejected', 'fail'],
    [{ review: 'required' }, 'failed', { status: 500, message: 'Down.' }, 'verified', 'skipped'],
  ]) {
    it(`of ${JSON.stringify(thresholds)} make a change with a ${name} opinion ${level}`, async () => {
      const { verdict, model } = await verdictWith(thresholds, reply);
      assert.deepEqual([verdict.level, verdict.dimensions[2].status], [level, quality]);
      assert.match(model.sideRequests[0].messages[1].content, /Do the task[^]*\+x/);
    });
  }

  it('never let an opinion alone verify', async () => {
    const { session } = await verdictWith({ confidence: 0, review: 'always' }, opinion('new'));
    assert.equal((await session.verify({ command: 'true' })).level, 'unproven');
  });
});

describe('the needed hunks', () => {
  const many = (count) => Array.from({ length: count }, (_, index) => write(`f${String(index).padStart(2, '0')}`, ''));

  it('of a feature are found with its test in place, which is not spare', async () => {
    const { session, hunksOf, eventsOf } = await draftOf(
      working,
      edit(ADD, '// Sums.', 'exports.one = () => 1;'),
      newTest('lib.one()'),
      write('NOTES', ''),
    );
    assert.deepEqual(await session.neededHunks({ command }), await hunksOf(ADD));
    assert.deepEqual(eventsOf('need')[0].spare, await hunksOf('NOTES'));
  });

  it('suffice even if the runs are used up', async () => {
    const { session, eventsOf } = await draftOf({}, ...many(30));
    const check = { command: 'cat f00 f03 f07 f11 f15 f19 f23 f27' };
    const hunks = await session.neededHunks(check);
    assert.deepEqual([eventsOf('check').length <= 24, eventsOf('need')[0].isMinimal], [true, false]);
    assert.equal((await session.verify({ ...check, hunks })).level, 'verified');
  });

  it('are none if the check passes anyway, and are refused if it fails', async () => {
    const { session } = await draftOf({}, ...many(2));
    assert.deepEqual(await session.neededHunks({ command: 'true' }), []);
    await assert.rejects(session.neededHunks({ command: 'false' }), /fails on the draft/);
  });

  it('are exactly those that are wanted, given the runs', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.boolean(), { minLength: 1, maxLength: 20 }), async (marks) => {
        const items = marks.map((_, index) => index);
        const wanted = items.filter((item) => marks[item]);
        fc.pre(wanted.length > 0);
        const found = await narrow(items, async (some) => wanted.every((item) => some.includes(item)), 100);
        assert.deepEqual(found, { kept: wanted, isMinimal: true });
      }),
      { seed: 1, numRuns: 200 },
    ));
});
