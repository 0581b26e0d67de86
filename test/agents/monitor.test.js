import assert from 'node:assert/strict';
import fs from 'node:fs';
import { CHECK, DOLLAR, endOf, mend, statesOf, stepOf, textOf } from '../support/agents.js';
import { call, endless, eventually, read, say, shell } from '../support/script.js';
import { openSession } from '../support/session.js';

async function watching({
  script = [mend, say('It was broken.')],
  state = 'mended',
  command = CHECK,
  terms,
  ...options
} = {}) {
  const opened = await openSession({
    files: { 'state.txt': `${state}\n` },
    script: (request) => stepOf(script, request),
    ...options,
  });
  const { session, project, eventsOf } = opened;
  const id = session.agents.watch(command, { quietMs: 1, ...terms });
  const states = () => statesOf(opened, id);
  const rests = (count) => eventually(() => states().filter((one) => one === 'idle').length === count);
  const checks = () => eventsOf('agent-step').filter(({ event }) => event.type === 'run-end').length;
  const save = async (text) => {
    const before = checks();
    project.write('state.txt', `${text}\n`);
    session.agents.saved('state.txt');
    await eventually(() => checks() > before);
  };
  await rests(1);
  return { ...opened, id, states, rests, save };
}

async function offering(options) {
  const opened = await watching(options);
  await opened.save('broken');
  await opened.rests(2);
  return opened;
}

describe('a monitor', () => {
  it('asks no model while its check stays green, and a command is watched once', async () => {
    const { save, model, states, session, id } = await watching();
    await save('mended again');
    await save('mended once more');
    assert.equal(session.agents.watch(CHECK), id);
    await session.agents.stop(id);
    assert.deepEqual([model.requests, model.sideRequests], [[], []]);
    assert.deepEqual(states(), ['initialising', 'idle', 'completed', 'shut-down']);
    assert.notEqual(session.agents.watch(CHECK), id);
  });

  it('wakes when a save turns the check red, and offers a fix that is staged only when taken', async () => {
    const { session, id, states, eventsOf, pending, draftOf, project, model } = await offering();
    assert.deepEqual(states(), ['initialising', 'idle', 'waking', 'running', 'idle']);
    assert.match(textOf(model.requests[0]), /saved state\.txt/);
    assert.deepEqual([eventsOf('offer')[0].answer, eventsOf('run-start'), await pending()], ['It was broken.', [], []]);
    assert.equal(session.agents.changesOf(id)[0].draft.bytes.toString(), 'mended\n');

    await session.agents.take(id);
    assert.deepEqual([await draftOf('state.txt'), project.read('state.txt')], ['mended\n', 'broken\n']);
    assert.equal((await session.lastVerdict()).level, 'verified');
    await assert.rejects(session.agents.take(id), /no longer on offer/);
  });

  it('does not wake again for a dismissed fix while the check stays red', async () => {
    const { session, id, save, eventsOf, model } = await offering();
    session.agents.dismiss(id);
    await save('still broken');
    await save('mended');
    assert.deepEqual([model.requests.length, eventsOf('offer-closed').map(({ answer }) => answer)], [2, ['dismissed']]);
    await assert.rejects(session.agents.take(id), /no longer on offer/);
  });

  it('withdraws a fix that the user has overtaken, and wakes for the next break', async () => {
    const { save, eventsOf, rests } = await offering();
    await save('mended by hand');
    await eventually(() => eventsOf('offer-closed')[0]?.answer === 'outdated');
    await save('broken');
    await rests(3);
    assert.deepEqual(
      eventsOf('watched').map(({ isPassing }) => isPassing),
      [true, false, true, false],
    );
    assert.equal(eventsOf('offer').length, 2);
  });

  it('leaves a check that was red from the start alone until it is steered', async () => {
    const { session, id, save, model, rests, eventsOf } = await watching({ state: 'broken' });
    await save('broken too');
    assert.deepEqual(model.requests, []);
    session.agents.steer(id, 'Have a go');
    await rests(2);
    assert.deepEqual([/Have a go/.test(textOf(model.requests[0])), eventsOf('offer').length], [true, 1]);
  });

  it('gives up at its budget, and offers nothing', async () => {
    const script = [read('state.txt'), call('list', {}), mend];
    const { model, eventsOf } = await offering({ script, provider: DOLLAR, terms: { budgetUsd: 1.5 } });
    assert.deepEqual([model.requests.length, eventsOf('offer')], [2, []]);
    assert.match(eventsOf('agent-state').at(-1).detail, /budget of \$1\.5/);
  });

  for (const [whose, options, count] of [
    ['the default', {}, 0],
    ['chosen for the watch', { terms: { budgetUsd: 1 } }, 1],
    ['chosen for every run', { budgetUsd: 1 }, 1],
  ]) {
    it(`warns ${count} times in two fixes of an unknown price, if the budget is ${whose}`, async () => {
      const { session, id, rests, eventsOf } = await offering(options);
      session.agents.steer(id, 'Once more');
      await rests(3);
      assert.equal(eventsOf('warning').filter(({ warning }) => warning.kind === 'no-price').length, count);
    });
  }

  it('keeps its fix on offer when it is stopped, and is gone once that is taken', async () => {
    const { session, id, rests, draftOf } = await watching({ state: 'broken' });
    session.agents.steer(id, 'Have a go');
    await rests(2);
    await session.agents.stop(id);
    const [{ agent, offer }] = session.state.subagents.watches;
    assert.deepEqual([agent.state, offer.files], ['stopped', ['state.txt']]);
    await session.agents.take(id);
    assert.deepEqual([await draftOf('state.txt'), session.state.subagents.watches], ['mended\n', []]);
    const { text } = session.getSession().messages.at(-1);
    assert.match(text, /<steer>Have a go</);
    assert.doesNotMatch(text, /stopped/);
  });

  it('asks only before its first check without a sandbox, and offers no fix that fails the check', async () => {
    const asked = [];
    const { eventsOf } = await offering({
      script: [shell('echo mended > state.txt')],
      security: { requireApproval: true, isolation: 'off' },
      approve: (request) => asked.push(request) > 0,
    });
    assert.deepEqual([asked.map(({ subject }) => subject), eventsOf('offer')], [[CHECK], []]);
  });

  it('fails if its check is denied', async () => {
    const opened = await openSession({ security: { deny: ['grep *'] } });
    const id = opened.session.agents.watch(CHECK);
    await eventually(() => endOf(opened, id)?.outcome === 'failed');
  });

  it('ends with its session in the middle of a fix', async () => {
    const opened = await watching({ script: [endless('Hm')] });
    await opened.save('broken');
    await eventually(() => opened.model.requests.length === 1);
    await opened.session.dispose();
    assert.deepEqual([endOf(opened, opened.id).outcome, opened.states().at(-1)], ['stopped', 'shut-down']);
    assert.throws(() => opened.session.agents.watch(CHECK), /disposed/);
  });

  it('leaves no process of its check behind', async () => {
    const { session, project } = await openSession({ security: { isolation: 'off' } });
    const file = `${project.shared}/pid`;
    session.agents.watch(`echo $$ > '${file}'; exec sleep 600`);
    await eventually(() => fs.readFileSync(file, 'utf8').endsWith('\n'));
    await session.dispose();
    assert.throws(() => process.kill(Number(fs.readFileSync(file, 'utf8')), 0), { code: 'ESRCH' });
  });
});
