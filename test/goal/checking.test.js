import assert from 'node:assert/strict';
import { edit, endless, eventually, say, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';

const TEST = 'test/add.test.js';

describe('what the model is told of a failure', () => {
  it('is each failing test with its place, and what its last attempt changed', async () => {
    const script = [say('Hm.'), edit(ADD, 'a - b', '5'), say('Done.')];
    const { session, model } = await openSession({ files: brokenSums, script });
    const { status, message } = await session.goal('npm test passes');
    const [first, second, third] = model.heard().slice(-3);
    assert.match(first, /<failure>\nadds two numbers \(test\/add\.test\.js:6\)\n[^]*-1 !== 5/);
    assert.doesNotMatch(first, /keeps zero|node:internal|duration_ms/);
    assert.match(second, /Your last attempt changed no file/);
    assert.match(third, /No longer failing: adds two numbers\nNewly failing: keeps zero/);
    assert.equal(status, 'blocked');
    assert.match(message, /keeps zero[^]*\?$/);
  });

  it('outlasts a reload', async () => {
    const first = await openSession({ files: brokenSums, script: [edit(ADD, 'a - b', '5')] });
    await first.session.goal('npm test passes', { maxAttempts: 1 });
    await first.session.dispose();
    const { session, model } = await openSession({ project: first.project, runId: first.session.runId });
    assert.equal((await session.goal(undefined, { maxAttempts: 1 })).attempts, 2);
    assert.match(model.heard().at(-1), /No longer failing: adds two numbers[^]*attempt 2 of 2/);
  });

  it('does not blame it for an attempt that was stopped', async () => {
    const { session, model } = await openSession({ files: brokenSums, script: [endless('Hm'), fixAdd] });
    const stopped = session.goal('npm test passes');
    await eventually(() => model.requests.length === 1);
    session.abort();
    await stopped;
    assert.equal((await session.goal()).status, 'achieved');
    assert.doesNotMatch(model.heard().join(), /changed no file/);
  });

  it('is the flagged hunk, while attempts remain', async () => {
    const script = [
      edit(TEST, "test('adds", "test.skip('adds"),
      say('Done.'),
      together(edit(TEST, 'test.skip', 'test'), fixAdd),
    ];
    const { session, model } = await openSession({ files: brokenSums, script });
    const { status, attempts } = await session.goal('npm test passes');
    assert.deepEqual([status, attempts], ['achieved', 2]);
    assert.match(model.heard().at(-1), /test\/add\.test\.js:5: Skips a test/);
  });
});

describe('a slow check', () => {
  it('reruns its failing tests first, and the whole once they pass', async () => {
    const { session, eventsOf } = await openSession({
      files: brokenSums,
      goal: { slowMs: 0 },
      script: [say('Hm.'), fixAdd],
    });
    assert.equal((await session.goal('npm test passes')).status, 'achieved');
    // The first attempt changed nothing, and so ran nothing.
    const some = "node --test '--test-name-pattern=adds two numbers'";
    assert.deepEqual(
      eventsOf('check-start').map(({ command }) => command),
      ['npm test', some, 'npm test'],
    );
  });

  it('gets more time if the user keeps waiting, in later sessions too', async () => {
    const asked = [];
    const keepWaiting = ({ limitMs }) => asked.push(limitMs) > 0;
    const options = { command: 'sleep 0.5', timeoutMs: 200, maxAttempts: 0 };
    const first = await openSession({ keepWaiting });
    assert.equal((await first.session.goal('Wait', options)).status, 'achieved');
    assert.deepEqual(asked.slice(0, 2), [200, 400]);

    const limitOf = async (timeoutMs) => {
      const { session, eventsOf } = await openSession({ project: first.project });
      await session.goal('Wait', { ...options, timeoutMs });
      return eventsOf('check')[0].end.seconds;
    };
    assert.notEqual(await limitOf(200), 0.2);
    assert.equal(await limitOf(100), 0.1);
  });
});

describe('a check that cannot start', () => {
  for (const [command, files] of [
    ['no-such-runner --all', {}],
    ['npm test', { 'package.json': '{ "scripts": { "test": "no-such-runner" } }' }],
    ['npm test', { 'package.json': '{ "scripts": { "test": "echo \\"Error: no test specified\\" && exit 1" } }' }],
    ['npm run lint', { 'package.json': '{}' }],
    ['npm test', {}],
    ['./check.sh', { 'check.sh': 'true\n' }],
    ['sh check.sh', { 'check.sh': 'no-such-runner\n' }],
    ['node tools/verify.js', {}],
  ]) {
    it(`costs no attempt: ${command} with ${JSON.stringify(files)}`, async () => {
      const { session, model } = await openSession({ files });
      const { status, cause, attempts } = await session.goal('Pass', { command });
      assert.deepEqual([status, cause, attempts, model.requests], ['failed', 'set-up', 0, []]);
    });
  }

  for (const [command, files] of [
    ['sh check.sh', { 'check.sh': 'sh src/app.sh\n', 'src/app.sh': 'ech hello\n' }],
    ['node src/to-be-written.js', {}],
    ['grep done to-be-written.txt', {}],
  ]) {
    it(`is not one whose product is broken or missing: ${command}`, async () => {
      assert.equal(
        (await (await openSession({ files })).session.goal('Pass', { command, maxAttempts: 1 })).status,
        'blocked',
      );
    });
  }

  it("is the model's to mend if the draft broke it", async () => {
    const script = [edit('package.json', 'node --test', 'no-such-runner')];
    const { session } = await openSession({ files: brokenSums, script });
    assert.equal((await session.goal('npm test passes', { maxAttempts: 2 })).attempts, 2);
  });
});

describe('a check that flips on the same files', () => {
  it('is called flaky, and achieves nothing', async () => {
    const { session, project } = await openSession({
      script: [() => (project.write('../shared/lucky', ''), say('Done.'))],
    });
    const { status, verdict } = await session.goal('Pass', { command: `test -e '${project.shared}/lucky'` });
    assert.deepEqual([status, verdict.level, verdict.findings[0].kind], ['qualified', 'unproven', 'flaky']);
  });

  it('does not verify a change by passing once', async () => {
    const { session, project } = await openSession({ script: [write('a', '')] });
    const { status, verdict } = await session.goal('Pass', {
      command: `test -e a && mkdir '${project.shared}/once'`,
      maxAttempts: 1,
    });
    assert.deepEqual([status, verdict.findings[0].kind], ['blocked', 'flaky']);
  });
});

describe('a goal that names no command', () => {
  const open = (answer, approve) =>
    openSession({ security: { requireApproval: true }, approve, server: { replyAside: () => answer } });

  it("takes the model's proposal if the user confirms it", async () => {
    const { session, model } = await open(say('```sh\ntest -d .\n```'), ({ subject }) => subject === 'test -d .');
    assert.equal((await session.goal('Feel snappier')).verdict.command, 'test -d .');
    assert.deepEqual([model.sideRequests.length, model.sideRequests[0].tools], [1, undefined]);
  });

  for (const [name, answer, approve] of [
    ['the user declines', say('`true`'), () => false],
    ['the model knows none', say('`none`'), () => true],
    ['the model fails', { status: 500, message: 'Down.' }, () => true],
  ]) {
    it(`runs nothing if ${name}`, async () => {
      const { session, eventsOf } = await open(answer, approve);
      assert.deepEqual([(await session.goal('Feel snappier')).cause, eventsOf('check-start')], ['no-check', []]);
    });
  }
});
