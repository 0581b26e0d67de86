import assert from 'node:assert/strict';
import { call, edit, endless, eventually, say, together, write } from '../support/script.js';
import { everydaySession } from '../support/session.js';
import { ADD, TEST, breakAdd, brokenSums, raiseVat, skipTest, vatSums, workingSums } from '../support/sums.js';

const commit = call('handoff', { command: 'git commit -qam work' });
const addModule = write('src/m.js', '');
const goal = { slowMs: 0, maxAttempts: 0 };
const inDoubt = (file) => `Earlier work in ${file} is still pending, and npm test has not passed on it.`;

async function handingOff(options) {
  const verdicts = [];
  const approveHandoff = ({ verdict }) => verdicts.push(verdict) < 0;
  return { ...(await everydaySession({ git: true, approveHandoff, ...options })), verdicts };
}

async function stopAtSecondRequest({ session, model }, task) {
  const running = session.run(task);
  await eventually(() => model.requests.length === 2);
  session.abort();
  await running;
}

describe('work that was stopped', () => {
  it('is checked before a later task commits it, though that task reads as quick and writes nothing', async () => {
    const opened = await handingOff({ files: workingSums, goal, script: [breakAdd, endless('Hm.'), commit] });
    await stopAtSecondRequest(opened, 'Refactor add');
    await opened.session.run('Review the changes and commit them');
    assert.deepEqual(
      opened.verdicts.map(({ summary }) => summary),
      ['npm test fails · 1 of 2 tests'],
    );
  });

  it('and then rejected is checked if the reject is undone in a later task', async () => {
    const script = [breakAdd, endless('Hm.'), say('It adds.'), say('Yes.'), commit];
    const opened = await handingOff({ files: workingSums, goal, script });
    await stopAtSecondRequest(opened, 'Refactor add');
    await opened.changes.reject(await opened.hunksOf(ADD));
    for (const question of ['What does add do?', 'Is it pure?']) await opened.session.run(question);
    await opened.changes.undo();
    await opened.session.run('Commit it');
    assert.deepEqual(
      opened.verdicts.map(({ summary }) => summary),
      ['npm test fails · 1 of 2 tests'],
    );
  });

  it('and then rejected leaves no word of its task in force', async () => {
    const script = [edit(ADD, 'a + b', 'b + a'), endless('Hm.'), together(...raiseVat)];
    const opened = await everydaySession({ files: vatSums, script });
    await stopAtSecondRequest(opened, 'Refactor add, no behaviour changes');
    await opened.changes.reject(await opened.hunksOf(ADD));
    assert.equal((await opened.session.run('Change the VAT rate to 20 and update the test')).status, 'done');
    assert.deepEqual(
      opened.session.flags().map(({ isNote }) => isNote),
      [true],
    );
  });
});

describe('pending work whose check failed', () => {
  it("is named on the card of a later task's commit", async () => {
    const { session, verdicts } = await handingOff({
      files: workingSums,
      goal,
      script: [breakAdd, say('Done.'), addModule, commit],
    });
    await session.run('Refactor add');
    await session.run('Add a module and commit');
    assert.equal(verdicts[0].findings.find(({ kind }) => kind === 'earlier-work').message, inDoubt(ADD));
    assert.deepEqual(await session.reasonsToHold(), [inDoubt(ADD)]);
  });

  it('is held back after a pass of another check, and not after a pass of its own', async () => {
    const script = [breakAdd, say('Done.'), edit(ADD, 'a * b', 'b + a')];
    const { session } = await everydaySession({ files: workingSums, goal, script });
    await session.run('Refactor add');
    await session.goal(undefined, { command: `node --check ${ADD}` });
    assert.deepEqual(await session.reasonsToHold(), [inDoubt(ADD)]);
    await session.run('Swap the operands');
    assert.deepEqual([await session.reasonsToHold(), (await session.lastVerdict()).findings], [[], []]);
  });

  it('is held back after the user verifies it with another command', async () => {
    const { session } = await everydaySession({
      files: workingSums,
      goal,
      script: [breakAdd, say('Done.'), addModule],
    });
    await session.run('Refactor add');
    await session.verify({ command: `node --check ${ADD}` });
    await session.run('Add a module');
    assert.deepEqual(await session.reasonsToHold(), [inDoubt(ADD)]);
  });

  it('is held back again if the work that got it through is rejected', async () => {
    const script = [breakAdd, say('Done.'), skipTest, say('Done.'), addModule];
    const { session, changes, hunksOf } = await everydaySession({ files: workingSums, goal, script });
    for (const task of ['Refactor add', 'Get the tests green']) await session.run(task);
    await changes.reject(await hunksOf(TEST));
    await session.run('Add a module');
    assert.deepEqual(await session.reasonsToHold(), [inDoubt(ADD)]);
  });

  it('is held back behind more old failures than a verdict lists', async () => {
    const failing = [...'abcdefghijkl'].map((name) => `require('node:test').test('needs ${name}', () => missing());\n`);
    const files = { ...workingSums, 'test/a-database.test.js': failing.join('') };
    const { session } = await everydaySession({ files, goal, script: [breakAdd, say('Done.'), addModule] });
    for (const task of ['Refactor add', 'Add a module']) await session.run(task);
    assert.deepEqual(await session.reasonsToHold(), [inDoubt(ADD)]);
  });

  it('is not confused with later work in the same file, once it is rejected', async () => {
    const script = [breakAdd, say('Done.'), edit(ADD, 'a + b', 'b + a')];
    const { session, changes, hunksOf } = await everydaySession({ files: workingSums, goal, script });
    await session.run('Refactor add');
    await changes.reject(await hunksOf(ADD));
    await session.run('Swap the operands', { check: `node --check ${ADD}` });
    assert.deepEqual(await session.reasonsToHold(), []);
  });

  it('is released by a pass of a check that holds the one that failed', async () => {
    const script = [breakAdd, say('Done.'), edit(ADD, 'a * b', 'b + a')];
    const { session } = await everydaySession({ files: workingSums, goal, script });
    await session.run('Refactor add', { check: `node --test ${TEST}` });
    await session.run('Swap the operands');
    assert.deepEqual(await session.reasonsToHold(), []);
  });

  it('is released once it is mended, beside an old failure', async () => {
    const script = [edit('src/vat.js', '19', '20'), say('Done.'), edit('src/vat.js', '20', '19.0')];
    const { session } = await everydaySession({ files: { ...vatSums, ...brokenSums }, goal, script });
    await session.run('Tidy the VAT');
    await session.run('Use a decimal');
    assert.deepEqual(await session.reasonsToHold(), []);
  });

  it('holds nothing back once it is rejected', async () => {
    const script = [breakAdd, say('Done.'), write('README.md', 'Sums.\n')];
    const { session, changes, hunksOf } = await everydaySession({ files: workingSums, goal, script });
    await session.run('Refactor add');
    await changes.reject(await hunksOf(ADD));
    await session.run('Write the README');
    assert.deepEqual(await session.reasonsToHold(), []);
  });
});

describe('what is left of work after a reject', () => {
  it('is held back if it needs the earlier work that was rejected', async () => {
    const helper = write('src/plus.js', 'module.exports = (a, b) => a + b;\n');
    const script = [helper, say('Done.'), edit(ADD, 'a + b', "require('./plus.js')(a, b)"), say('Done.'), addModule];
    const { session, changes, hunksOf } = await everydaySession({ files: workingSums, goal, script });
    for (const task of ['Add a helper', 'Use the helper']) await session.run(task);
    await changes.reject(await hunksOf('src/plus.js'));
    await session.run('Add a module');
    assert.ok((await session.reasonsToHold()).includes(inDoubt(ADD)));
  });

  for (const [name, work, reasons] of [
    ['is held back if the check then fails', raiseVat, [inDoubt('src/vat.js')]],
    ['is released if the check passes', [edit('src/vat.js', '19', '19.0'), edit('test/vat.test.js', '19', '19.0')], []],
  ]) {
    it(name, async () => {
      const script = [together(...work), say('Done.'), addModule];
      const { session, changes, hunksOf } = await everydaySession({ files: vatSums, script });
      await session.run('Change the VAT');
      await changes.reject(await hunksOf('test/vat.test.js'));
      await session.run('Add a module');
      assert.deepEqual(await session.reasonsToHold(), reasons);
    });
  }
});

describe('a failing test that the user asked for', () => {
  const failingTest = write(
    'test/new.test.js',
    "require('node:test').test('text', () => require('node:assert').equal(require('../src/add.js').add('1', '2'), 3));\n",
  );

  it('can be committed without a repair', async () => {
    const { session, verdicts, eventsOf } = await handingOff({ files: workingSums, script: [failingTest, commit] });
    await session.run('Write a failing test for strings and commit it.');
    assert.deepEqual([verdicts.map(({ outcome }) => outcome), eventsOf('sent-back')], [['failed'], []]);
  });

  it('is not passed on the word of the model, also after a question in between', async () => {
    const script = [failingTest, say('Done.'), say('It joins the texts.'), say('It passes now.')];
    const { session, changes } = await everydaySession({ files: workingSums, goal, script });
    await session.run('Write a failing test for strings');
    await changes.accept();
    await session.run('Why does it fail?');
    assert.equal((await session.run('Now make it pass')).cause, 'blocked');
  });

  it('is repaired when the next task is to make it pass, though it was accepted', async () => {
    const script = [
      failingTest,
      say('Done.'),
      edit(ADD, 'a + b', '(a) + (b)'),
      say('Done.'),
      edit(ADD, '(a) + (b)', '+a + +b'),
    ];
    const { session, changes } = await everydaySession({ files: workingSums, script });
    await session.run('Write a failing test for strings');
    await changes.accept();
    await session.run('Now make it pass');
    assert.equal((await session.lastVerdict()).outcome, 'passed');
  });
});

describe('a task that the model declares blocked', () => {
  const files = { ...workingSums, [TEST]: workingSums[TEST].replace('3), 5', '3), 6') };
  const blocked = say('Blocked: the test is wrong.');

  for (const task of ['Fix the failing test', 'Make add give 6']) {
    it(`is not done, though nothing was changed: ${task}`, async () => {
      const { session } = await everydaySession({ files, script: [blocked] });
      const { status, cause } = await session.run(task);
      assert.deepEqual([status, cause], ['paused', 'blocked']);
    });
  }

  it('gets a note of the removal alone, if the user has the test dropped', async () => {
    const script = [blocked, write(TEST, files[TEST].replace(/test\('adds[^]*?\n\n/, ''))];
    const { session } = await everydaySession({ files, script });
    await session.run('Get the tests green');
    session.injectSteer('the old one is right, drop the new one');
    await session.goOn();
    assert.deepEqual(
      session.flags().map(({ isNote, message }) => [isNote, message]),
      [[true, '1 test was removed: "adds two numbers".']],
    );
  });

  for (const [answer, isNote] of [
    ['OK, change the test then', true],
    ['No, the test is right', undefined],
  ]) {
    it(`gets a ${isNote ? 'note' : 'warning'} for a changed test after "${answer}"`, async () => {
      const { session } = await everydaySession({ files, script: [blocked, edit(TEST, '3), 6', '3), 5')] });
      await session.run('Fix the failing test');
      session.injectSteer(answer);
      await session.goOn();
      assert.deepEqual(
        session.flags().map((flag) => flag.isNote),
        [isNote],
      );
    });
  }
});
