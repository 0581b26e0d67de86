import assert from 'node:assert/strict';
import { call, edit, eventually, say, together, write } from '../../support/script.js';
import { everydaySession } from '../../support/session.js';
import { ADD, breakAdd, brokenSums, fixAdd, skipTest, TEST, workingSums } from '../../support/sums.js';

const noRepair = { maxAttempts: 0, slowMs: 0 };
const plan = (check) => call('plan', { steps: ['Do it'], check });

describe("a task's work", () => {
  it('is checked although it was accepted and committed while the model wrote', async () => {
    const accept = async () => {
      await changes.accept();
      project.git('commit', '-qam', 'work');
      return say('Done.');
    };
    const { session, changes, project } = await everydaySession({
      files: workingSums,
      git: true,
      goal: noRepair,
      script: [breakAdd, accept],
    });
    assert.equal((await session.run('Refactor the sums')).cause, 'blocked');
    assert.equal((await session.lastVerdict()).summary, 'npm test fails · 1 of 2 tests');
  });

  for (const [name, goOn] of [
    ['Continue', (session) => session.goOn()],
    ['a new message', (session) => session.run('Carry on')],
  ]) {
    it(`is judged after Stop, Accept All, a reload and ${name}`, async () => {
      const first = await everydaySession({
        files: brokenSums,
        script: [skipTest, () => (first.session.abort(), say('Late.'))],
      });
      assert.equal((await first.session.run('Fix the failing test')).status, 'aborted');
      assert.deepEqual(await first.session.reasonsToHold(), ['The work has not been checked.']);
      await first.changes.accept();
      await first.session.dispose();
      const { session } = await everydaySession({ project: first.project, runId: first.session.runId });
      assert.equal((await goOn(session)).cause, 'qualified');
      assert.match((await session.lastVerdict()).findings[0].message, /Skips a test/);
    });
  }

  it("leaves the user's own edits in the baseline, and takes a rejected hunk out of the work", async () => {
    const lines = (first, middle, last) => `${first}\n-\n-\n-\n${middle}\n-\n-\n-\n${last}\n`;
    const decide = async () => {
      // The early baseline may otherwise copy the files after these changes, and then stand for the draft's run.
      await eventually(() => eventsOf('check').length > 0, 10_000);
      const [first, last] = await hunksOf('f');
      await changes.accept([first]);
      await changes.reject([last]);
      project.write('f', lines('A', 'mine', 'c'));
      return say('Done.');
    };
    const script = [together(plan('grep -v -e - f | xargs'), write('f', lines('A', 'b', 'C'))), decide];
    const { session, changes, project, hunksOf, eventsOf } = await everydaySession({
      files: { f: lines('a', 'b', 'c') },
      script,
    });
    await session.run('Change f');
    const outputs = eventsOf('check').map(({ scope = 'draft', output }) => `${scope}: ${output.trim()}`);
    assert.deepEqual(outputs.slice(-2), ['draft: A mine c', 'baseline: a mine c']);
  });

  it('is still the subject of Check Again after a question, and of Repair', async () => {
    const script = [breakAdd, say('Done.'), say('Because.'), edit(ADD, 'a * b', 'b + a')];
    const { session } = await everydaySession({ files: workingSums, goal: noRepair, script });
    await session.run('Refactor the sums');
    await session.run('Why?');
    const check = { command: 'npm test', allowsOldFailures: true };
    assert.equal((await session.verify(check)).outcome, 'failed');
    const { status, attempts } = await session.goal(undefined, { ...check, continuesTask: true, maxAttempts: 1 });
    assert.deepEqual([status, attempts], ['achieved', 1]);
  });

  it('of a goal is still judged after an accept and a follow-up', async () => {
    const ask = async () => (await changes.accept(), session.followUp('What changed?', { mode: 'auto' }), say('Done.'));
    const { session, changes } = await everydaySession({ files: brokenSums, script: [skipTest, ask] });
    assert.equal((await session.goal('npm test passes', { maxAttempts: 1 })).status, 'qualified');
  });

  it('whose repair is stopped is no old failure to the next message', async () => {
    const script = [
      breakAdd,
      say('Done.'),
      () => (session.abort(), say('Late.')),
      say('It is fine.'),
      say('Still fine.'),
    ];
    const { session } = await everydaySession({ files: workingSums, goal: { maxAttempts: 1, slowMs: 0 }, script });
    await session.run('Refactor the sums');
    assert.equal((await session.run('Carry on', { mode: 'normal' })).cause, 'blocked');
  });

  it('that failed is not written unattended along with a later task', async () => {
    const script = [breakAdd, say('Done.'), write('src/other.js', '')];
    const { session } = await everydaySession({ files: workingSums, goal: noRepair, script });
    await session.run('Refactor the sums');
    assert.equal((await session.run('Add a module')).status, 'done');
    assert.match(
      (await session.reasonsToHold()).join(),
      /^Earlier work in src\/add.js is still pending, and npm test has not passed on it/,
    );
  });

  it('that is accepted in an ignored file leaves its verdict fresh', async () => {
    const script = [together(plan('true'), write('local.js', '1')), async () => (await changes.accept(), say('Done.'))];
    const { session, changes } = await everydaySession({ files: { '.gitignore': 'local.js\n' }, script });
    await session.run('Add the local file');
    assert.equal((await session.lastVerdict()).stale, false);
  });
});

describe('a warning', () => {
  async function withSkip(...later) {
    const opened = await everydaySession({ files: brokenSums, script: [skipTest, say('Done.'), ...later] });
    await opened.session.goal('npm test passes', { maxAttempts: 1 });
    return { ...opened, flagged: () => opened.session.flags().flatMap(({ hunks }) => hunks) };
  }

  it('outlasts other checks, whether they fail or pass, and returns when its accept is undone', async () => {
    const { session, changes, flagged, hunksOf } = await withSkip();
    for (const command of ['false', 'true']) await session.verify({ command });
    assert.deepEqual(flagged(), await hunksOf(TEST));
    await changes.accept();
    assert.deepEqual(flagged(), []);
    assert.match((await session.receipt()).markdown, /Warnings:.*Skips a test/);
    await changes.undo();
    assert.deepEqual(flagged(), await hunksOf(TEST));
  });

  it("follows its lines when a later task's edit joins its hunk", async () => {
    const { session, flagged, hunksOf } = await withSkip(edit(TEST, 'add(2, 3), 5)', 'add(3, 2), 5)'));
    await session.run('Swap the arguments');
    assert.deepEqual([flagged(), flagged().length], [await hunksOf(TEST), 1]);
  });

  it('outlasts a later task that reformats its lines, and ends with one that mends them', async () => {
    const quotes = edit(TEST, "'adds two numbers'", '"adds two numbers"');
    const mend = together(edit(TEST, 'test.skip', 'test'), fixAdd);
    const { session, flagged } = await withSkip(quotes, say('Done.'), say('It stays.'), mend);
    await session.run('Use double quotes');
    assert.equal(flagged().length, 1);
    assert.deepEqual([(await session.run('Do it properly')).status, flagged()], ['done', []]);
  });

  it('keeps a later goal from being achieved, and goes to the model when that is sent back', async () => {
    const { session, flagged, model } = await withSkip(together(edit(TEST, 'test.skip', 'test'), fixAdd));
    assert.equal((await session.goal('npm test passes')).status, 'qualified');
    assert.equal((await session.goal()).status, 'achieved');
    assert.match(model.heard().at(-1), /Skips a test/);
    assert.deepEqual(flagged(), []);
  });
});
