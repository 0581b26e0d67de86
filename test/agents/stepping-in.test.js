import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeActivity } from '../../src/protocol/transcript/activity-words.js';
import { broken, byTask, CHECK, mend, openWithModels, stepOf, textOf } from '../support/agents.js';
import { call, endless, eventually, read, say, shell, write } from '../support/script.js';
import { openSession } from '../support/session.js';

const delegate = (...tasks) => call('delegate', { tasks: tasks.map((task) => ({ role: 'execute', task })) });
const byRole = (scripts) => (request) =>
  stepOf(scripts[/Your role is to (\w+)/.exec(textOf(request))?.[1] ?? 'main'] ?? [], request);
const until =
  (words, then = say('As told.')) =>
  (request) =>
    textOf(request).includes(words) ? then : endless('');
const itemsOf = ({ state }) => state.transcript.pages.flat();
const rowsOf = (session) => itemsOf(session).filter(({ kind }) => kind === 'agent');
const reportsIn = ({ model }) => model.results().at(-1).split('</report>');

/** Resolves once the model has had this many requests. */
async function delegating(scripts, requests, options) {
  const script = byTask({ ...scripts, Lead: [delegate(...Object.keys(scripts))] });
  const opened = await openSession({ files: broken, script, ...options });
  const running = opened.session.run('Lead', { mode: 'quick' });
  await eventually(() => opened.model.requests.length === requests);
  return { ...opened, running, ids: opened.eventsOf('agent').map(({ id }) => id) };
}

describe('the report of a delegated agent', () => {
  it('says that the user stopped it, and names its own files, calls and words', async () => {
    const opened = await delegating(
      {
        First: [{ ...mend, text: 'Mending first.' }, read('state.txt'), shell('echo > made; exit 3'), endless('')],
        Second: [write('./other', ''), until('Finish')],
      },
      7,
    );
    const { session, ids, running } = opened;
    await session.agents.stop(ids[0]);
    session.agents.steer(ids[1], 'Finish now');
    await running;
    const [stopped, steered] = reportsIn(opened);
    assert.match(stopped, /The user stopped this agent[^]*in: state\.txt, made\n/);
    assert.match(stopped, /- edit state\.txt: ok\n[^]*exit 3: exit code 3\nIts last words: Mending first\./);
    assert.match(steered, /As told\.[^]*The user steered[^]*<steer>Finish now<[^]*in: other\n$/);
    assert.doesNotMatch(steered, /stopped/);
  });

  it('does not blame the user for a failure, and holds only the answer of an undisturbed agent', async () => {
    const opened = await delegating({ First: [mend, { status: 401, message: 'No.' }], Second: [say('Fine.')] }, 5);
    await opened.running;
    const [failed, done] = reportsIn(opened);
    assert.match(failed, /outcome="failed"[^]*in: state\.txt/);
    assert.doesNotMatch(failed, /The user/);
    assert.match(done, /"done">\nFine\.\n$/);
  });
});

describe('two agents of one role', () => {
  it('show their tasks and which one asks, and one can be stopped while its question waits behind the other', async () => {
    const { session, ids, running } = await delegating({ First: [shell('touch a')], Second: [shell('touch b')] }, 3, {
      questions: true,
      security: { requireApproval: true, isolation: 'off' },
    });
    await eventually(() => session.state.question && rowsOf(session).every(({ latest }) => latest));
    const { agent, id } = session.state.question;
    assert.deepEqual(
      rowsOf(session).map(({ task, hasOwnTask, isAsking = false }) => [task, hasOwnTask, isAsking]),
      ['First', 'Second'].map((task) => [task, true, task === agent.task]),
    );
    await session.agents.stop(ids.find((other) => other !== agent.id));
    assert.equal(session.dispatch({ type: 'answer', id, answer: 'no' }), true);
    assert.ok(!rowsOf(session).some(({ isAsking }) => isAsking));
    await running;
  });
});

describe("a sub-agent's row", () => {
  it("tells of the agent's own wait for the model", async () => {
    const limit = { status: 429, message: 'Slow down', headers: { 'retry-after': '30' } };
    const { session, running } = await delegating({ First: [limit] }, 2);
    await eventually(() =>
      assert.match(describeActivity(rowsOf(session)[0].activity, Date.now()).text, /Asking again/),
    );
    session.abort();
    await running;
  });
});

describe("a steer from the main agent's queue", () => {
  const file = (text) => ({ kind: 'file', label: 'a', text });
  /** A sub-agent that reads no steer until its command is allowed. */
  async function withBusyAgent() {
    let allow;
    const opened = await delegating({ First: [shell('true')] }, 2, {
      security: { requireApproval: true, isolation: 'off' },
      approve: () => new Promise((resolve) => (allow = resolve)),
    });
    await eventually(() => allow !== undefined);
    return { ...opened, allow };
  }

  for (const [text, attachments, expected] of [
    ['Use this', [file('ADDED_CHIP')], ['ADDED_CHIP']],
    ['Use that', [], null],
  ]) {
    it(`reaches a sub-agent with the ${attachments.length} attachments that its edit left`, async () => {
      const { session, model, allow, running } = await withBusyAgent();
      session.dispatch({ type: 'steer', text: 'Use this', attachments: [file('REMOVED_CHIP')] });
      await session.dispatch({ type: 'edit-queued', id: session.state.queue.waiting[0].id, text, attachments });
      allow(true);
      await running;
      assert.deepEqual(textOf(model.requests[2]).match(/\w+_CHIP/g), expected);
    });
  }

  for (const [end, finish, words] of [
    ['saved', (session, id) => session.editQueued(id, 'NEW WORDS'), 'NEW WORDS'],
    ['cancelled', (session, id) => session.dispatch({ type: 'hold-queued', id, isHeld: false }), 'OLD WORDS'],
  ]) {
    it(`reaches a sub-agent only once its edit is ${end}`, async () => {
      const { session, model, allow, running } = await withBusyAgent();
      session.injectSteer('OLD WORDS');
      const [{ id }] = session.state.queue.waiting;
      session.dispatch({ type: 'hold-queued', id, isHeld: true });
      allow(true);
      await eventually(() => model.requests.length >= 3);
      await sleep(120);
      await finish(session, id);
      await running;
      const heard = model.requests.slice(2, 4).map((request) => textOf(request).match(/\w+ WORDS/g));
      assert.deepEqual(heard, [null, [words]]);
      assert.doesNotMatch(textOf(model.requests[3]), /<report/);
    });
  }

  it('is gone if it is withdrawn before a sub-agent reads it, and is read once if it is edited', async () => {
    const { session, model, running, allow } = await withBusyAgent();
    for (const text of ['Turn left', 'Go slowly']) session.injectSteer(text);
    const [left, slowly] = session.state.queue.waiting;
    await session.withdraw(left.id);
    await session.editQueued(slowly.id, 'Go fast');
    allow(true);
    await running;
    assert.doesNotMatch(model.requests.map(textOf).join(), /Turn left|Go slowly/);
    assert.equal(textOf(model.requests[2]).match(/Go fast/g).length, 1);
  });

  for (const [what, change, correction, report] of [
    [
      'withdrawn',
      (session, id) => session.withdraw(id),
      /I withdraw[^]*Keep what you have done[^]*Turn left/,
      /then withdrew[^]*Turn left/,
    ],
    ['edited', (session, id) => session.editQueued(id, 'Halt'), /Halt\n\nThat replaces[^]*Turn left/, /told\.\n$/],
  ]) {
    it(`is corrected if it is ${what} after a sub-agent has read it`, async () => {
      const step = (request) => (correction.test(textOf(request)) ? say('As told.') : endless(''));
      const opened = await delegating({ First: [step] }, 2);
      const { session, model, running } = opened;
      session.injectSteer('Turn left');
      await eventually(() => model.requests.length === 3);
      await change(session, session.state.queue.waiting[0].id);
      await running;
      assert.match(reportsIn(opened)[0], report);
      assert.doesNotMatch(reportsIn(opened)[0], /The user steered/);
    });
  }
});

describe('an agent that the user started', () => {
  const submit = call('plan', { steps: ['Mend it'], check: CHECK });

  for (const [when, plan, isThere] of [
    ['while it thinks', endless(''), ({ model }) => model.requests.length === 2],
    ['while its plan waits', submit, ({ session }) => session.state.question !== undefined],
  ]) {
    it(`ends the run as stopped if it is the planner and is stopped ${when}`, async () => {
      const opened = await openSession({
        files: broken,
        script: byRole({ explore: [say('It is in state.txt.')], plan: [plan] }),
        questions: true,
        security: { requireApproval: true },
      });
      const { session, model } = opened;
      const running = session.plan('Mend the state');
      await eventually(() => isThere(opened));
      await session.agents.stop(rowsOf(session)[1].id);
      assert.deepEqual([(await running).status, itemsOf(session).at(-1).outcome], ['aborted', 'stopped']);
      assert.deepEqual([session.state.question, rowsOf(session)[1].hasOwnTask], [undefined, false]);
      await session.goOn();
      assert.match(textOf(model.requests[2]), /role="plan"[^]*The user stopped[^]*It is in state\.txt/);
    });
  }

  it('ends an exploration as stopped', async () => {
    const { session, model } = await openSession({ files: broken, script: [endless('')] });
    const running = session.explore();
    await eventually(() => model.requests.length === 1);
    await session.agents.stop(rowsOf(session)[0].id);
    assert.deepEqual([(await running).status, itemsOf(session).at(-1).outcome], ['aborted', 'stopped']);
  });

  it('has its steer passed to the main agent, which carries out the plan', async () => {
    const script = byRole({ explore: [say('Found.')], plan: [until('Use tabs', submit)], main: [mend] });
    const { session, model } = await openSession({ files: broken, script });
    const running = session.plan('Mend the state');
    await eventually(() => model.requests.length === 2);
    session.agents.steer(rowsOf(session)[1].id, 'Use tabs');
    assert.equal((await running).status, 'done');
    assert.match(textOf(model.requests.at(-1)), /role="plan"[^]*<steer>Use tabs</);
  });

  it('is known to the main agent as stopped if it was an attempt', async () => {
    const { session, models } = await openWithModels({ quick: [mend], slow: [endless('')] });
    const running = session.compare('Mend');
    await eventually(() => models.slow.requests.length === 1);
    await session.agents.stop(rowsOf(session)[1].id);
    await running;
    const told = session.getSession().messages.filter(({ text }) => text.includes('stepped in'));
    assert.equal(told.length, 1);
    assert.match(told[0].text, /The user stopped[^]*a draft of its own/);
  });
});
