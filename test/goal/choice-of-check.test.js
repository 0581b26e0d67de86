import assert from 'node:assert/strict';
import { anatomyOf, runsTestsOf } from '../../src/verify/check/anatomy.js';
import { Project } from '../support/project.js';
import { call, say, together, write } from '../support/script.js';
import { everydaySession } from '../support/session.js';
import { ADD, breakAdd, brokenSums, fixAdd, workingSums } from '../support/sums.js';

const plan = (check, steps = ['Do it']) => call('plan', { steps, check });
const withScript = (test) => ({ ...workingSums, 'package.json': JSON.stringify({ scripts: { test } }) });
const syntaxCheck = `node --check ${ADD}`;

describe("a check that the model puts in the place of the project's tests", () => {
  it('says so, offers them, and holds the work back', async () => {
    const { session } = await everydaySession({ files: workingSums, script: [breakAdd, plan(syntaxCheck)] });
    await session.run('Refactor add');
    const [{ kind, command, message }] = (await session.lastVerdict()).findings;
    assert.deepEqual([kind, command, await session.reasonsToHold()], ['narrow-check', 'npm test', [message]]);
  });

  it('stands if the user has approved it', async () => {
    const script = [plan(syntaxCheck, ['One', 'Two']), breakAdd];
    const { session } = await everydaySession({ files: workingSums, script, approve: () => true });
    await session.run('Refactor add');
    assert.deepEqual(await session.reasonsToHold(), []);
  });

  for (const [own, check, runsThem] of [
    ['eslint . && vitest run --coverage', 'npx vitest run', true],
    ['vitest', 'tsc && npm test', true],
    ['python -m pytest tests', 'uv run pytest -q', true],
    ['node run-tests.js', 'node run-tests.js', true],
    ['vitest run', 'npx vitest run test/a.test.ts', false],
    ['node --test', 'node --test --test-name-pattern=adds', false],
    ['pytest', 'pytest -k dates', false],
    ['mocha && jest', 'mocha', false],
    ['node run-tests.js', 'node --check run-tests.js', false],
  ]) {
    it(`${runsThem ? 'runs' : 'leaves out'} those of "${own}": ${check}`, () => {
      const { cwd } = new Project(withScript(own));
      assert.equal(runsTestsOf(anatomyOf(check, cwd), anatomyOf('npm test', cwd)), runsThem);
    });
  }
});

describe('a check that cannot reach its tests', () => {
  const files = withScript('echo old.js:1 unused && false && node --test');

  it("is not replaced in later tasks by one of the model's", async () => {
    const script = [
      write('src/m.js', ''),
      say('Done.'),
      together(plan(syntaxCheck), write('src/n.js', '')),
      say('Done.'),
      breakAdd,
    ];
    const { session } = await everydaySession({ files, script });
    for (const task of ['Add a module', 'Add another', 'Refactor add']) await session.run(task);
    assert.equal((await session.lastVerdict()).summary, 'npm test stopped before its tests');
  });
});

describe('a check that reaches its time limit without the work too', () => {
  const options = { files: withScript('sleep 60; node --test'), goal: { slowMs: 0, timeoutMs: 1000, maxAttempts: 1 } };

  it('pauses the task, and is not blamed on the model', async () => {
    const { session, eventsOf } = await everydaySession({ ...options, script: [write('src/m.js', '')] });
    assert.equal((await session.run('Add a module')).cause, 'not-run');
    assert.deepEqual(
      [await session.reasonsToHold(), eventsOf('attempt')],
      [['npm test did not finish · killed at its time limit of 1 s.'], []],
    );
  });

  it('is repaired if that is the task', async () => {
    const { session } = await everydaySession({ ...options, script: [write('src/m.js', '')] });
    assert.equal((await session.run('Fix the tests, they hang')).cause, 'blocked');
  });
});

describe('a project that has no check', () => {
  const create = together(...Object.entries(brokenSums).map(([file, text]) => write(file, text)));

  it('is checked by the one that the work brings, in later tasks too', async () => {
    const script = [create, say('Done.'), fixAdd, say('Done.'), breakAdd];
    const { session, eventsOf } = await everydaySession({ files: {}, script, goal: { slowMs: 0, maxAttempts: 1 } });
    assert.equal((await session.run('Create a sums library with tests')).status, 'done');
    assert.deepEqual(
      [(await session.lastVerdict()).summary, eventsOf('attempt').length],
      ['npm test passes · 2 tests', 1],
    );
    assert.equal((await session.run('Refactor add')).cause, 'blocked');
  });
});
