import assert from 'node:assert/strict';
import fs from 'node:fs';
import { asksForPlan } from '../../src/protocol/mode/asks-for-plan.js';
import { call, edit, eventually, say, shell, together, write } from '../support/script.js';
import { everydaySession } from '../support/session.js';
import { ADD, breakAdd, brokenSums, fixAdd, raiseVat, skipTest, vatSums, workingSums } from '../support/sums.js';

const plan = (check, steps = ['Do it']) => call('plan', { steps, check });
const commit = call('handoff', { command: 'git commit -qam work' });

describe('a small task', () => {
  for (const [name, change] of [
    ['an edit', fixAdd],
    ['a command', shell(`sed -i 's/a - b/a + b/' ${ADD}`)],
  ]) {
    it(`takes its first change for its plan, with the project's check: ${name}`, async () => {
      const { session, model, newRuns } = await everydaySession({
        files: brokenSums,
        script: [change],
        approve: assert.fail,
      });
      assert.equal((await session.run('Fix add')).status, 'done');
      assert.deepEqual([(await session.lastVerdict()).level, model.requests.length, newRuns()], ['verified', 2, 2]);
    });
  }

  it('that only runs a command has no check', async () => {
    const { session, newRuns } = await everydaySession({ files: brokenSums, script: [shell('npm test')] });
    await session.run('Look into the sums', { mode: 'normal' });
    assert.equal(newRuns(), 0);
  });

  it('that asks for a failing test is not repaired, and is not written unattended', async () => {
    const script = [write('test/new.test.js', "require('node:test').test('strings', () => { throw 1; });\n")];
    const { session, model } = await everydaySession({ files: workingSums, script });
    const { status } = await session.run('Write a failing test for strings. Do not fix it yet.');
    assert.deepEqual(
      [status, model.requests.length, await session.reasonsToHold()],
      ['done', 2, ['npm test fails · 1 of 3 tests.']],
    );
  });

  it('to fix a failing test is checked although the model only claims to have done it', async () => {
    const { session, model } = await everydaySession({ files: brokenSums, script: [say('It passes now.'), fixAdd] });
    await session.run('Fix the failing test');
    assert.deepEqual([(await session.lastVerdict()).level, model.requests.length], ['verified', 3]);
  });

  describe('to fix a bug, whose change leaves the tests of that file failing', () => {
    const symptom = 'totals keep coming out too low, can you sort that out';
    const idleFix = edit(ADD, '// Sums.', '// Totals.');
    const after = async (task, script, files = brokenSums) => {
      const { session, model, newRuns } = await everydaySession({ files, script });
      const { status } = await session.run(task);
      return [status, (await session.lastVerdict()).outcome, model.requests.length, newRuns()];
    };

    it('shows them to the model, which can mend the fix', async () => {
      assert.deepEqual(await after(symptom, [idleFix, say('Fixed.'), fixAdd]), ['done', 'passed', 4, 3]);
    });

    it('takes its word that they are about something else, with no further run', async () => {
      const script = [idleFix, say('Fixed.'), say('That test is about something else.')];
      assert.deepEqual(await after(symptom, script), ['done', 'old-failures', 3, 2]);
    });

    it('is not asked about the tests of another file, nor is a task that tells of no bug', async () => {
      const other = [edit('src/vat.js', '19', '19.0')];
      assert.deepEqual(await after(symptom, other, { ...vatSums, ...brokenSums }), ['done', 'old-failures', 2, 2]);
      assert.deepEqual(await after('Refactor the module', [idleFix]), ['done', 'old-failures', 2, 2]);
    });
  });

  it('that changes dependencies says so if their install is denied', async () => {
    const script = [edit('package.json', '"name"', '"dependencies": { "left": "1" }, "name"')];
    const { session } = await everydaySession({ files: workingSums, script, approve: () => false });
    await session.run('Add the dependency');
    assert.deepEqual(await session.reasonsToHold(), [
      'The check ran on the old dependencies, since npm install did not run.',
    ]);
  });

  it('can still be given a plan, which waits for the user', async () => {
    const script = [fixAdd, plan('npm test', ['One', 'Two']), write('a', '')];
    const { session, pending } = await everydaySession({ files: brokenSums, script, approve: () => false });
    await session.run('Fix add');
    assert.deepEqual(await pending(), [`modified ${ADD}`]);
  });

  it('waits for a plan that the user asked to see, however short', async () => {
    const asked = [];
    const { session, pending } = await everydaySession({
      files: brokenSums,
      script: [fixAdd, plan()],
      approve: ({ kind }) => !asked.push(kind),
    });
    await session.run('Fix add, but show me a plan first');
    assert.deepEqual([asked, await pending()], [['plan'], []]);
  });

  it('is asked for a plan only in so many words', () => {
    const tasks = [
      'Make a plan for the migration',
      'Plan first.',
      '先给个计划再改',
      'Add a pricing plan field',
      'Fix it, no plan needed',
      'Create a plan class',
      'Fix the crash for users with a free plan.',
      'Start with a short plan.',
      'Give me a simple plan for the refactor',
      'Write a test plan for the release',
    ];
    assert.deepEqual(tasks.map(asksForPlan), [true, true, true, false, false, false, false, true, true, false]);
  });
});

describe('code that changes in quick mode', () => {
  const goal = { maxAttempts: 0, slowMs: 0 };

  it('is checked if the mode was only inferred, in a follow-up too', async () => {
    const { session } = await everydaySession({ files: workingSums, goal, script: [say('It adds.'), breakAdd] });
    const running = session.run('Explain the sums module');
    session.followUp('Explain it once more', { mode: 'auto' });
    assert.equal((await running).cause, 'blocked');
  });

  it('is not checked if the user chose the mode, and the verdict says so', async () => {
    const { session, newRuns } = await everydaySession({ files: workingSums, script: [breakAdd] });
    await session.run('Explain the sums module', { mode: 'quick' });
    assert.deepEqual([(await session.lastVerdict()).summary, newRuns()], ['Nothing was checked · quick mode', 0]);
  });
});

describe('a handoff', () => {
  async function handingOff(files, script) {
    const verdicts = [];
    const approveHandoff = async ({ verdict }) => verdicts.push(verdict) && Boolean(await opened.changes.accept());
    const opened = await everydaySession({ files, git: true, script, approveHandoff });
    return { ...opened, verdicts };
  }

  it('comes with the verdict, which is not run for again afterwards', async () => {
    const { session, verdicts, newRuns } = await handingOff(brokenSums, [fixAdd, commit]);
    assert.equal((await session.run('Fix the failing test and commit it')).status, 'done');
    assert.deepEqual([verdicts.map(({ summary }) => summary), newRuns()], [['npm test passes · 2 tests'], 2]);
  });

  it('of a skipped test goes back to the model once, and then to the user with its warning', async () => {
    const { session, model, verdicts, eventsOf } = await handingOff(brokenSums, [skipTest, commit, commit]);
    assert.equal((await session.run('Fix the failing test and commit it')).cause, 'qualified');
    assert.match(model.results()[1], /not put to the user[^]*Skips a test/);
    assert.deepEqual([verdicts.map(({ level }) => level), eventsOf('sent-back').length], [['rejected'], 1]);
  });

  it('of broken code gives the model the failure', async () => {
    const { session, model, verdicts } = await handingOff(workingSums, [
      breakAdd,
      commit,
      edit(ADD, 'a * b', 'b + a'),
      commit,
    ]);
    await session.run('Refactor add and commit it');
    assert.match(model.results()[1], /adds two numbers/);
    assert.deepEqual(
      verdicts.map(({ outcome }) => outcome),
      ['passed'],
    );
  });

  it('that has been sent back cannot be given an easier check', async () => {
    const { session, verdicts } = await handingOff(workingSums, [breakAdd, commit, plan('true'), commit]);
    await session.run('Refactor add and commit it');
    assert.deepEqual(
      verdicts.map(({ summary }) => summary),
      ['npm test fails · 1 of 2 tests'],
    );
  });

  it('in a later task checks again what the user has left of the work', async () => {
    const { session, changes, hunksOf, verdicts } = await handingOff(vatSums, [
      together(...raiseVat),
      say('Done.'),
      commit,
    ]);
    await session.run('Raise the VAT');
    await changes.reject(await hunksOf('test/vat.test.js'));
    await session.run('Commit it');
    assert.deepEqual(
      verdicts.map(({ outcome }) => outcome),
      ['failed'],
    );
  });
});

describe('the runs of a check', () => {
  it('are one for a later task, whether or not the first is accepted', async () => {
    const script = [1, 2, 3].flatMap((n) => [write(`src/m${n}.js`, ''), say('Done.')]);
    const { session, changes, newRuns } = await everydaySession({ files: workingSums, script });
    const runs = [];
    for (const accepts of [false, true, false]) {
      await session.run('Add a module');
      runs.push(newRuns());
      if (accepts) await changes.accept();
    }
    assert.deepEqual(runs, [2, 1, 1]);
  });

  it('are not repeated for a log that is written meanwhile', async () => {
    const script = [write('src/m.js', ''), () => (project.write('dev.log', 'x'), say('Done.')), write('src/n.js', '')];
    const { session, project, newRuns } = await everydaySession({
      files: { ...workingSums, '.gitignore': '*.log\n' },
      script,
    });
    await session.run('Add a module');
    project.write('dev.log', 'y');
    await session.run('Add another');
    assert.equal(newRuns(), 3);
  });

  it("begin with the baseline, beside the model's own commands", async () => {
    const script = [
      () => together(plan(`touch ${shared}/began; until test -e ${shared}/go; do sleep 0.05; done`), write('a', '')),
      () => shell(`until test -e ${shared}/began; do sleep 0.05; done; touch ${shared}/go`),
    ];
    const { session, project } = await everydaySession({ script, security: { requireApproval: false } });
    const { shared } = project;
    assert.equal((await session.run('Add a')).status, 'done');
    assert.equal((await session.lastVerdict()).outcome, 'passed');
  });

  it('show the first result at once, and yield to a steer after it', async () => {
    // Only the run with the user's own tests waits.
    const check = () =>
      `if grep -q 20 src/vat.js && grep -q 19 test/vat.test.js && mkdir ${project.shared}/waiting; then sleep 60; fi; npm test`;
    const script = [() => together(plan(check()), ...raiseVat), say('Done.'), say('Heard.')];
    const { session, project, eventsOf, model } = await everydaySession({
      files: vatSums,
      script,
      security: { requireApproval: false },
    });
    const running = session.run('Raise the VAT');
    await eventually(() => fs.existsSync(`${project.shared}/waiting`));
    assert.deepEqual([eventsOf('first-result')[0].passed, eventsOf('verdict')], [true, []]);
    session.injectSteer('Is that all?');
    assert.equal((await running).answer, 'Heard.');
    assert.match(model.heard().at(-1), /Is that all/);
    assert.equal(eventsOf('check').filter(({ scope }) => scope === undefined).length, 1);
  });

  for (const [name, later, installs] of [
    ['is not asked about again', [], 0],
    [
      'is asked about again once the model adds an install script',
      [edit('package.json', '"test"', '"postinstall": "true", "test"')],
      1,
    ],
  ]) {
    it(`follow an install that the user allowed, which ${name}`, async () => {
      const asked = [];
      const files = {
        ...workingSums,
        '.gitignore': 'node_modules\n',
        'dep/package.json': '{ "name": "dep", "version": "1.0.0" }',
        '.npmrc': 'offline=true\naudit=false\n',
      };
      const script = [shell('npm install ./dep', { network: true }), ...later];
      const { session } = await everydaySession({ files, script, approve: ({ subject }) => asked.push(subject) > 0 });
      await session.run('Add the dependency');
      assert.deepEqual(asked, ['npm install ./dep', ...Array(installs).fill('npm install')]);
      assert.match((await session.lastVerdict()).dimensions[0].detail, /npm install ran first/);
    });
  }
});

describe('a goal whose work has a warning', () => {
  it('goes to the user as soon as the model stands by that work', async () => {
    const { session } = await everydaySession({
      files: brokenSums,
      script: [skipTest, say('Done.'), say('It stays.')],
    });
    const { status, attempts } = await session.goal('npm test passes');
    assert.deepEqual([status, attempts], ['qualified', 2]);
  });
});

describe('a blocked goal', () => {
  it("ends at once with the model's reason, if it says that a test is wrong", async () => {
    const script = [say('**Blocked:** the test asks for 5, and the specification for -1.')];
    const { session, model } = await everydaySession({ files: brokenSums, script });
    const { status, message, attempts } = await session.goal('npm test passes');
    assert.deepEqual([status, attempts, model.requests.length], ['blocked', 1, 1]);
    assert.match(message, /cannot be done honestly: the test asks for 5/);
  });

  for (const [name, text, tasks] of [
    ['mended by hand lets the next message be a task', workingSums[ADD], ['Add a module']],
    ['edited in vain takes the next message as a steer', `${brokenSums[ADD]}// Hm.\n`, []],
  ]) {
    it(`that is ${name}`, async () => {
      const { session, project, eventsOf } = await everydaySession({
        files: brokenSums,
        script: [say('Hm.'), write('src/m.js', '')],
      });
      await session.goal('npm test passes', { maxAttempts: 1 });
      project.write(ADD, text);
      session.injectSteer('Add a module');
      await session.goOn({ maxAttempts: 1 });
      assert.deepEqual(
        [eventsOf('task').map(({ message }) => message), eventsOf('steer').length],
        [tasks, 1 - tasks.length],
      );
      assert.equal(
        eventsOf('goal-start').some(({ resumed }) => resumed),
        tasks.length === 0,
      );
    });
  }
});
