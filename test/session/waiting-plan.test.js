import assert from 'node:assert/strict';
import { SessionCatalog } from '../../src/index.js';
import { stateAfter } from '../../src/protocol/state/state.js';
import { broken, CHECK, mend, stepOf, textOf } from '../support/agents.js';
import { call, eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';

const PLAN = { steps: ['Mend it', 'Look again'], check: CHECK };
const security = { requireApproval: true, isolation: 'off', allow: [CHECK, 'true'] };
const byRole = (scripts) => (request) =>
  stepOf(scripts[/Your role is to (\w+)/.exec(textOf(request))?.[1] ?? 'main'] ?? [], request);

const STARTS = {
  task: (session) => session.run('Mend the state', { mode: 'normal' }),
  '/plan': (session) => session.plan('Mend the state'),
};

/** A session in which a plan waits, and nobody answers. */
async function waiting(start = STARTS.task, options = {}) {
  const asked = [];
  const submit = call('plan', PLAN);
  const opened = await openSession({
    files: broken,
    security,
    script: byRole({ explore: [say('It is in state.txt.')], plan: [submit], main: [submit] }),
    approve: (request) => new Promise(() => asked.push(request)),
    ...options,
  });
  const running = start(opened.session);
  await eventually(() => asked.length === 1, 5000);
  return { ...opened, running };
}

/** Each gives the id of the session to open again. A copy of the log in mid-run is what a kill leaves. */
const ENDS = {
  closed: ({ session }) => session.dispose().then(() => session.runId),
  killed: ({ session, project: { cwd, home } }) => new SessionCatalog({ cwd, home }).fork(session.runId),
};

async function reopened(first, { end = ENDS.closed, answers = [], ...options } = {}) {
  const asked = [];
  const opened = await openSession({
    project: first.project,
    runId: await end(first),
    security,
    approve({ plan }) {
      asked.push({ plan, requests: opened.model.requests.length + opened.model.sideRequests.length });
      return answers.shift();
    },
    ...options,
  });
  return { ...opened, asked };
}

describe('a plan that waits', () => {
  for (const [startName, start] of Object.entries(STARTS))
    for (const [endName, end] of Object.entries(ENDS))
      it(`is asked again without the model after a ${startName} was ${endName}, and then carried out`, async () => {
        const { session, asked, model, draftOf, events } = await reopened(await waiting(start), {
          end,
          answers: [true],
          script: [mend],
        });
        assert.deepEqual(session.waitingPlan(), PLAN);
        assert.equal((await session.goOn()).status, 'done');
        assert.deepEqual(asked, [{ plan: PLAN, requests: 0 }]);
        assert.match(model.heard().join('\n'), /approved this plan[^]*1\. Mend it/);
        assert.equal(/It is in state\.txt/.test(textOf(model.requests[0])), startName === '/plan');
        assert.deepEqual([await draftOf('state.txt'), (await session.lastVerdict()).outcome], ['mended\n', 'passed']);
        assert.equal(session.waitingPlan(), undefined);

        const { transcript } = stateAfter(events);
        assert.deepEqual(
          transcript.pages.flat().filter(({ outcome, state }) => outcome === 'stopped' || state === 'skipped'),
          [],
        );
      });

  it('waits through a second reload, even if plans are by then approved automatically', async () => {
    const first = await waiting();
    const second = await waiting((session) => session.goOn(), {
      project: first.project,
      runId: await ENDS.closed(first),
      autoApprovePlans: 'always',
    });
    assert.deepEqual((await reopened(second)).session.waitingPlan(), PLAN);
  });

  it('can be edited after a reload', async () => {
    const edited = { steps: ['Only mend it'], check: 'true' };
    const { session, model } = await reopened(await waiting(), { answers: [edited], script: [mend] });
    await session.goOn();
    assert.match(model.heard().join('\n'), /1\. Only mend it/);
    assert.equal((await session.lastVerdict()).command, 'true');
  });

  it('can be sent back after a reload, and nothing changes without another plan', async () => {
    const answers = [{ feedback: 'Too vague' }];
    const { session, model, pending } = await reopened(await waiting(), { answers, script: [mend] });
    await session.goOn();
    assert.match(model.heard().join('\n'), /Too vague/);
    assert.deepEqual(await pending(), []);
  });

  it('goes back to the planner of a /plan, with the findings and the words of the user', async () => {
    const { session, model, asked, draftOf } = await reopened(await waiting(STARTS['/plan']), {
      answers: [{ feedback: 'Too vague' }, true],
      script: byRole({ plan: [call('plan', { steps: ['Write mended'], check: CHECK })], main: [mend] }),
      autoApprovePlans: 'always',
    });
    await session.goOn();
    assert.match(textOf(model.requests[0]), /Your role is to plan[^]*It is in state\.txt[^]*1\. Mend it[^]*Too vague/);
    assert.deepEqual([asked[1].plan.steps, await draftOf('state.txt')], [['Write mended'], 'mended\n']);
  });

  it('does not come back once the user has stopped the run', async () => {
    for (const isOver of [true, false]) {
      const first = await waiting();
      first.session.abort();
      if (isOver) await first.running;
      assert.equal((await reopened(first)).session.waitingPlan(), undefined);
    }
  });

  it('does not come back after another task', async () => {
    const { session } = await reopened(await waiting());
    await session.run('What is this?', { mode: 'quick' });
    assert.equal(session.waitingPlan(), undefined);
  });
});
