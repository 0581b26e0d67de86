import assert from 'node:assert/strict';
import fs from 'node:fs';
import { defaultCheck, bareRunnerChecks } from '../../src/verify/project/project-checks.js';
import { runsTestsOf } from '../../src/verify/check/same-tests.js';
import { Project } from '../support/project.js';
import { call, edit, say, together, write } from '../support/script.js';
import { everydaySession } from '../support/session.js';
import { ADD, breakAdd, brokenSums, fixAdd, workingSums } from '../support/sums.js';

const plan = (check, steps = ['Do it']) => call('plan', { steps, check });
const withScript = (test) => ({ ...workingSums, 'package.json': JSON.stringify({ scripts: { test } }) });
const LEFT_OUT = "The model chose this check. The project's own, npm test, did not run.";
const syntaxCheck = `node --check ${ADD}`;

describe("a check that the model puts in the place of the project's tests", () => {
  it('says so, offers them, and holds the work back', async () => {
    const { session } = await everydaySession({ files: workingSums, script: [breakAdd, plan(syntaxCheck)] });
    await session.run('Refactor add');
    const [{ kind, command, message }] = (await session.lastVerdict()).findings;
    assert.deepEqual([kind, command, await session.reasonsToHold()], ['narrow-check', 'npm test', [message]]);
  });

  it('still does so when the check is run again', async () => {
    const script = [breakAdd, plan(syntaxCheck)];
    const { session, project } = await everydaySession({ files: workingSums, script });
    await session.run('Refactor add');
    const reasons = await session.reasonsToHold();
    fs.writeFileSync(project.at('notes.md'), 'Saved.\n');
    await session.verify({ command: syntaxCheck });
    assert.deepEqual([await session.reasonsToHold(), reasons.length], [reasons, 1]);
  });

  for (const [name, work, reasons] of [
    [
      'holds broken work back',
      breakAdd,
      [`Earlier work in ${ADD} is still pending, and npm test has not passed on it.`],
    ],
    ['releases sound work', edit(ADD, 'a + b', 'b + a'), []],
  ]) {
    it(`${name} once a later task runs the tests`, async () => {
      const script = [plan(syntaxCheck), work, say('Done.'), write('src/m.js', '')];
      const { session } = await everydaySession({ files: workingSums, script });
      for (const task of ['Refactor add', 'Add a module']) await session.run(task);
      assert.deepEqual(await session.reasonsToHold(), reasons);
    });
  }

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
    ['node --test', 'npm test -- test/add.test.js', false],
    ['node --test', 'npm test --silent -- --test-reporter tap', true],
    ['node --test', 'node --version', false],
    ['node --test', 'npm run lint -- src && npm test', true],
    ['go test ./...', 'go test', false],
    ['go test ./...', 'go test -run=TestA ./...', false],
    ['go test ./...', 'go test -race -count=1 ./...', true],
    ['cargo test', 'cargo test --lib', false],
    ['cargo test', 'cargo test --no-run', false],
    ['pytest', 'pytest --lf', false],
    ['pytest', 'pytest test/ -v --tb short', true],
    ['pytest', 'pytest spec', false],
    ['jest', 'npx jest --maxWorkers 2', true],
    ['jest', 'npm test -- --no-coverage --forceExit', true],
    ['cargo test', 'cargo test --release -- --test-threads=1', true],
    ['mvn test', 'mvn -B test', true],
    ['node --test', 'npm test -- test/add.test.js && npm test', true],
    ['vitest run', 'cd packages/a && npx vitest run', false],
    ['mocha && jest', 'mocha', false],
    ['node run-tests.js', 'node --check run-tests.js', false],
  ]) {
    it(`${runsThem ? 'runs' : 'leaves out'} those of "${own}": ${check}`, () => {
      const { cwd } = new Project(withScript(own));
      assert.equal(runsTestsOf(check, 'npm test', cwd), runsThem);
    });
  }
});

describe('a check that cannot reach its tests', () => {
  const files = withScript('echo old.js:1 unused && false && node --test');

  it("gives way to the user's substitute as what a check of the model's leaves out", async () => {
    const script = [write('src/m.js', ''), say('Done.'), plan(syntaxCheck), breakAdd];
    const { session } = await everydaySession({ files, script });
    await session.run('Add a module');
    await session.verify({ command: 'node --test' });
    await session.run('Refactor add');
    assert.deepEqual(
      (await session.lastVerdict()).findings.map(({ command }) => command),
      ['node --test'],
    );
  });

  it('has its runner offered without the missing tool', () => {
    const { cwd } = new Project({ ...withScript('pnpm lint && vitest run'), 'node_modules/.bin/vitest': '' });
    const offered = ['pnpm test', 'uv run pytest -q', 'cargo test'].flatMap((check) => bareRunnerChecks(check, cwd));
    assert.deepEqual(
      offered.map(({ command }) => command),
      ['npx vitest run', 'python3 -m pytest -q'],
    );
  });

  it("does not let one of the model's release the work", async () => {
    const script = [breakAdd, say('Done.'), plan('node --check src/m.js'), write('src/m.js', '')];
    const { session } = await everydaySession({ files, script });
    for (const task of ['Refactor add', 'Add a module']) await session.run(task);
    assert.deepEqual(await session.reasonsToHold(), [LEFT_OUT]);
  });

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

  const createWorking = together(...Object.entries(workingSums).map(([file, text]) => write(file, text)));

  it("holds back a check of the model's that leaves out the pending tests", async () => {
    const script = [createWorking, say('Done.'), plan(syntaxCheck), breakAdd];
    const { session } = await everydaySession({ files: {}, script });
    for (const task of ['Create a sums library with tests', 'Refactor add']) await session.run(task);
    assert.deepEqual(await session.reasonsToHold(), [LEFT_OUT]);
  });

  it('keeps the check that earlier work brought, though later work takes it away', async () => {
    const script = [createWorking, say('Done.'), together(breakAdd, write('package.json', '{}\n'))];
    const { session } = await everydaySession({ files: {}, script, goal: { slowMs: 0, maxAttempts: 0 } });
    for (const task of ['Create a sums library with tests', 'Refactor add']) await session.run(task);
    const { command, outcome } = await session.lastVerdict();
    assert.deepEqual([command, outcome], ['npm test', 'failed']);
  });

  it('does not keep the check of work that was rejected', async () => {
    const script = [createWorking, say('Done.'), write('package.json', '{}\n')];
    const { session, changes } = await everydaySession({ files: {}, script });
    await session.run('Create a sums library with tests');
    await changes.reject();
    assert.equal((await session.run('Add an empty package.json')).status, 'done');
  });

  it('does not get pytest from a manifest without tests', async () => {
    const script = [write('pyproject.toml', '[project]\nname = "tool"\n')];
    const { session } = await everydaySession({ files: { 'tool.py': 'print(1)\n' }, script });
    const { status } = await session.run('Add a pyproject.toml');
    assert.deepEqual([status, (await session.lastVerdict()).outcome], ['done', 'unchecked']);
  });

  it('gets pytest from tests in any folder', () => {
    const { cwd } = new Project({ 'pyproject.toml': '', 'src/tool/tests/unit/test_tool.py': '' });
    assert.equal(defaultCheck({ cwd }).command, 'pytest');
  });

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
