import assert from 'node:assert/strict';
import { call, edit, read, say, shell, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';

const plan = (check = 'npm test', steps = ['Fix it']) => call('plan', { steps, check });
const asking = { requireApproval: true, isolation: 'off' };
/** Every plan needs a click, and gets one. */
const clicking = { security: { requireApproval: true }, approve: () => true };

async function normally({ task = 'Fix add', ...options }) {
  const opened = await openSession({ files: brokenSums, ...options });
  const result = await opened.session.run(task, { mode: 'normal' });
  return { ...opened, result, phases: () => opened.eventsOf('phase').map(({ phase }) => phase) };
}

describe('a task in normal mode', () => {
  it('goes through its phases, with the check of the project if the plan names none', async () => {
    const { result, phases, session, model } = await normally({
      script: [call('plan', { steps: ['Fix it'] }), fixAdd],
    });
    assert.deepEqual([result.status, phases()], ['done', ['discuss', 'plan', 'execute', 'verify', 'done']]);
    assert.deepEqual(model.sideRequests, []);
    assert.equal((await session.lastVerdict()).summary, 'npm test passes · 2 tests');
  });

  it('changes nothing before its plan is approved, where each plan needs a click', async () => {
    const early = together(
      read(ADD),
      fixAdd,
      write('a', ''),
      shell('touch b'),
      call('handoff', { command: 'touch c' }),
      call('goal', { text: 'x', command: 'true' }),
    );
    const { eventsOf, pending, model } = await normally({
      ...clicking,
      script: [early, shell('ls')],
      approveHandoff: () => true,
    });
    assert.deepEqual(
      eventsOf('tool-result').map(({ status }) => status),
      ['ok', 'gated', 'gated', 'ok', 'gated', 'gated', 'ok'],
    );
    assert.match(model.results()[3], /thrown away: b\]/);
    assert.doesNotMatch(model.results()[6], /^b$/m);
    assert.deepEqual(await pending(), []);
  });

  it('ends with its answer if it was only a question, and a follow-up still needs a plan', async () => {
    const { session, eventsOf, pending } = await openSession({
      ...clicking,
      files: brokenSums,
      script: [say('Because.'), fixAdd],
    });
    const running = session.run('Hm', { mode: 'normal' });
    session.followUp('Then fix it');
    assert.equal((await running).status, 'done');
    assert.deepEqual([eventsOf('check'), await pending()], [[], []]);
  });

  it('takes feedback, and then the plan as the user edited it', async () => {
    const answers = [{ feedback: 'Too vague' }, { steps: ['Only the sign'], check: 'node --test' }, true];
    const { model, session, pending } = await normally({
      security: asking,
      approve: () => answers.shift(),
      script: [plan(), together(plan(), write('made-for-the-old-plan', '')), fixAdd],
    });
    assert.match(model.results()[0], /Too vague/);
    assert.match(model.results()[1], /1\. Only the sign\n.*node --test/);
    assert.deepEqual([await pending(), (await session.lastVerdict()).command], [[`modified ${ADD}`], 'node --test']);
  });

  it('takes no plan that was made before the answer to a question', async () => {
    const ask = call('ask', { question: 'Which?', options: ['A', 'B'] });
    const { model, phases } = await normally({ ask: ({ options }) => options[1], script: [together(plan(), ask)] });
    assert.deepEqual([phases(), model.results()[1]], [['discuss'], 'The user answers: B']);
  });

  it('tells the model to decide if nobody can be asked, and can be stopped while it asks', async () => {
    const script = [call('ask', { question: 'Which?' })];
    assert.match((await normally({ script })).model.results()[0], /Decide for yourself/);
    const { session } = await openSession({ script, ask: () => new Promise(() => session.abort()) });
    assert.equal((await session.run('Fix it')).status, 'aborted');
  });

  it('holds a plan that a steer has outdated', async () => {
    const asked = [];
    const { session, eventsOf } = await openSession({
      security: asking,
      approve: (request) => asked.push(request),
      hooks: [{ after: () => session.injectSteer('Wait') }],
      script: [together(call('list', {}), plan())],
    });
    await session.run('Fix it');
    assert.deepEqual([eventsOf('tool-result')[1].status, asked], ['held', []]);
  });

  it('costs one approval for twenty tiny tasks', async () => {
    const asked = [];
    const { session, pending } = await openSession({
      security: asking,
      autoApprovePlans: 'one-step',
      approve: ({ kind, subject }) => asked.push([kind, subject]) > 0,
      script: (_request, turn) => (turn % 2 ? say('Done.') : together(plan('true'), write(`f${turn}`, ''))),
    });
    for (let count = 0; count < 20; count++) await session.run('Add a file');
    assert.deepEqual([asked, (await pending()).length], [[['tool', 'true']], 20]);
  });

  for (const [name, options] of Object.entries({
    'the user declines': { security: asking, autoApprovePlans: 'always', approve: () => false },
    'a rule denies': { security: { deny: ['touch *'] } },
  })) {
    it(`does not run a check that ${name}`, async () => {
      const { eventsOf, session } = await normally({ ...options, script: [plan('touch x'), fixAdd] });
      const { level, outcome } = await session.lastVerdict();
      assert.deepEqual([eventsOf('check-start'), level, outcome], [[], 'unproven', 'unchecked']);
    });
  }

  it('reports failures that were there before, and starts no repair for them', async () => {
    const { result, session, eventsOf } = await normally({ script: [plan(), edit(ADD, 'Sums', 'Addition')] });
    const { level, summary } = await session.lastVerdict();
    assert.deepEqual([result.status, level, eventsOf('attempt')], ['done', 'unproven', []]);
    assert.equal(summary, 'npm test has no new failure · 1 test failed before too');
  });

  it('is told only of the failures that it brought, pauses when out of attempts, and goes on', async () => {
    const script = [plan(), edit(ADD, 'a - b', 'a - b + 1'), say('Done.'), say('Hm.'), edit(ADD, 'a - b + 1', 'a + b')];
    const { result, session, model, phases } = await normally({
      task: 'Tidy the module',
      script,
      goal: { maxAttempts: 1 },
    });
    assert.deepEqual([result.status, result.cause], ['paused', 'blocked']);
    assert.match(model.heard().at(-1), /keeps zero/);
    assert.doesNotMatch(model.heard().at(-1), /adds two numbers/);
    assert.equal((await session.goOn()).status, 'done');
    assert.deepEqual([phases().at(-1), (await session.lastVerdict()).level], ['done', 'verified']);
  });

  it('is sent back once for a changed test, which is then left to the user', async () => {
    const { result, eventsOf } = await normally({ script: [plan(), edit('test/add.test.js', '3), 5', '3), -1')] });
    assert.deepEqual([result.status, result.cause, eventsOf('attempt').length], ['paused', 'qualified', 1]);
  });

  it('is not judged again for a hunk that an earlier task stood by, which keeps its warning', async () => {
    const script = [
      plan(),
      edit('test/add.test.js', '3), 5', '3), -1'),
      say('Done.'),
      say('It is meant.'),
      plan(),
      write('a', ''),
    ];
    const { session, eventsOf } = await normally({ script });
    assert.deepEqual([(await session.run('Add a')).status, eventsOf('attempt').length], ['done', 1]);
    assert.deepEqual((await session.lastVerdict()).findings, []);
    assert.deepEqual(
      session.flags().map(({ path }) => path),
      ['test/add.test.js'],
    );
  });

  it('asks only once about a check that the user declines', async () => {
    const asked = [];
    const approve = (request) => !asked.push(request);
    const { session } = await normally({
      security: asking,
      autoApprovePlans: 'always',
      approve,
      script: [plan(), say('Done.'), plan()],
    });
    await session.run('Fix it again');
    assert.equal(asked.length, 1);
  });

  it('needs a new plan for a follow-up that has a mode', async () => {
    const { session, pending, eventsOf } = await openSession({
      ...clicking,
      files: brokenSums,
      script: [plan(), fixAdd, say('Done.'), write('a', '')],
    });
    const running = session.run('Fix add');
    session.followUp('Add a', { mode: 'normal' });
    await running;
    assert.deepEqual([await pending(), eventsOf('phase').at(-1).phase], [[`modified ${ADD}`], 'discuss']);
  });

  for (const [from, to, staged] of [
    ['quick', 'normal', []],
    ['normal', 'quick', ['added a']],
  ]) {
    it(`goes from ${from} to ${to} by a steer that has that mode`, async () => {
      const { session, pending } = await openSession({ ...clicking, script: [write('a', '')] });
      session.injectSteer('Add a', undefined, { mode: to });
      await session.run('Look', { mode: from });
      assert.deepEqual(await pending(), staged);
    });
  }

  it('may bring the first check of a project, which proves nothing', async () => {
    const script = [plan('sh check.sh'), write('check.sh', 'true\n')];
    const { result, session } = await normally({ files: {}, script });
    const { level, findings } = await session.lastVerdict();
    assert.deepEqual([result.status, level, findings[0].kind], ['done', 'unproven', 'new-check']);
  });

  it("is verified by its plan's check even after a goal of the model's own", async () => {
    const script = [plan(), call('goal', { text: 'Easy', command: 'true' }), edit(ADD, 'a - b', '1')];
    const { result, eventsOf } = await normally({ script, goal: { maxAttempts: 0 } });
    assert.deepEqual(
      [result.cause, eventsOf('goal-end').map(({ status }) => status)],
      ['blocked', ['achieved', 'blocked']],
    );
  });

  it('keeps its gate closed, and then open, across a reload', async () => {
    const first = await normally({ script: [{ status: 401, message: 'No.' }] });
    await first.session.dispose();
    const reopen = (script) => openSession({ ...clicking, project: first.project, runId: first.session.runId, script });
    const second = await reopen([fixAdd, plan(), { status: 401, message: 'No.' }]);
    await second.session.goOn();
    assert.deepEqual(await second.pending(), []);
    await second.session.dispose();
    const third = await reopen([fixAdd]);
    await third.session.goOn();
    assert.equal((await third.session.lastVerdict()).level, 'verified');
  });
});

describe('a task in quick mode', () => {
  it('has no gate and no check, also after one in normal mode', async () => {
    const { session, model, eventsOf, pending } = await normally({ script: [say('Hm.'), write('README.md', 'Hi\n')] });
    await session.run('update the README');
    assert.deepEqual([await pending(), eventsOf('check')], [['added README.md'], []]);
    assert.match(model.heard().at(-2), /no plan is needed/);
  });

  it('is verified if it is given a check', async () => {
    const { session } = await openSession({ files: brokenSums, script: [fixAdd] });
    await session.run('Fix add', { mode: 'quick', check: 'npm test' });
    assert.equal((await session.lastVerdict()).level, 'verified');
  });

  it("pursues a goal that the model sets with the user's approval, and keeps its command", async () => {
    const goal = (command) => call('goal', { text: 'Green', command });
    const { session, model, eventsOf } = await openSession({
      files: brokenSums,
      security: asking,
      approve: ({ subject }) => subject !== 'denied',
      script: [goal('denied'), goal('npm test'), goal('true'), say('Set.'), fixAdd],
    });
    assert.equal((await session.run('Do it', { mode: 'quick' })).status, 'done');
    assert.deepEqual(
      eventsOf('goal-start').map(({ command }) => command),
      ['npm test'],
    );
    assert.match(model.results()[2], /There is a goal already/);
    assert.equal((await session.lastVerdict()).level, 'verified');
  });
});
