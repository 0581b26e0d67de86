import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SubagentHandle } from '../../src/agents/subagent-handle.js';
import { SubagentPool } from '../../src/agents/subagent-pool.js';
import { byTask, CHECK, mend, openWithModels, statesOf } from '../support/agents.js';
import { openLearning, pursue } from '../support/memory.js';
import { call, endless, eventually, say, shell } from '../support/script.js';

const IDENTITY = { role: 'explore', task: 'Look' };

function listening() {
  const log = [];
  return { log, events: { record: (event) => log.push(event) } };
}

describe("an agent's lifecycle", () => {
  const WAYS = {
    spawned: [],
    initialising: ['initialising'],
    running: ['initialising', 'running'],
    idle: ['initialising', 'idle'],
    waking: ['initialising', 'idle', 'waking'],
    completed: ['initialising', 'completed'],
    'shut-down': ['initialising', 'completed', 'shut-down'],
  };
  const agentThatIs = (state, events = listening().events) => {
    const agent = new SubagentHandle(IDENTITY, events, []);
    for (const step of WAYS[state]) agent.enter(step);
    return agent;
  };
  const canGo = (from, to) => {
    const { log, events } = listening();
    try {
      agentThatIs(from, events).enter(to);
    } catch (error) {
      assert.equal(error.message, `An agent that is ${from} cannot become ${to}.`);
    }
    return log.length > 1 + WAYS[from].length;
  };
  const leadingTo = (state) => Object.keys(WAYS).filter((from) => canGo(from, state));

  it('has one way in and one way out, wakes only from idle, and logs no step that it refuses', () => {
    assert.deepEqual(Object.fromEntries(Object.keys(WAYS).map((state) => [state, leadingTo(state)])), {
      spawned: [],
      initialising: ['spawned'],
      running: ['initialising', 'waking'],
      idle: ['initialising', 'running'],
      waking: ['idle'],
      completed: ['initialising', 'running', 'idle', 'waking'],
      'shut-down': ['completed'],
    });
  });

  it('keeps steers until the agent listens, and takes none once it is stopped or complete', () => {
    const [agent, heard] = [agentThatIs('running'), []];
    agent.steer('early');
    agent.listen((message) => heard.push(message));
    agent.steer('late');
    agent.stop();
    assert.deepEqual([agent.steer('stopped'), agentThatIs('completed').steer('over')], [false, false]);
    assert.deepEqual(heard, ['early', 'late']);
  });

  it('is gone through to the end by an agent whose work throws', async () => {
    const { log, events } = listening();
    const { ended } = new SubagentPool(events).spawn(IDENTITY, () => Promise.reject(new Error('No luck.')));
    assert.deepEqual(await ended, { outcome: 'failed', detail: 'No luck.' });
    assert.deepEqual(log.map(({ state }) => state).slice(1), ['initialising', 'completed', 'shut-down']);
  });
});

describe('nothing outlives its session:', () => {
  const delegate = call('delegate', { tasks: [{ role: 'execute', task: 'Part' }] });
  const WORKS = {
    'a delegation': (session) => session.run('Lead', { mode: 'quick' }),
    'a comparison': (session) => session.compare('Part', { command: CHECK, attempts: 1 }),
    'an A/B test': (session) => session.memory.test({ kind: 'lesson', text: 'Try hard.' }),
  };

  /** Its log is as long after a later session's whole run as it was when `dispose` resolved. */
  async function assertSilentOnceDisposed(opened, work) {
    await opened.session.dispose();
    const logged = fs.readFileSync(opened.session.getEventLog().path, 'utf8');
    for (const { id } of opened.eventsOf('agent')) assert.equal(statesOf(opened, id).at(-1), 'shut-down');
    const result = await work;
    await (await openLearning()).ask();
    assert.equal(fs.readFileSync(opened.session.getEventLog().path, 'utf8'), logged);
    return result;
  }

  for (const [name, begin] of Object.entries(WORKS))
    it(`neither the agents of ${name} nor their processes`, async () => {
      let script = byTask({ '': [mend] });
      const opened = await openWithModels({ one: (request) => script(request) }, { security: { isolation: 'off' } });
      await pursue(opened);
      await opened.changes.reject();
      const file = `${opened.project.shared}/pid`;
      const waits = shell(`echo $$ > '${file}'; exec sleep 600`);
      script = ({ messages }) => (messages.at(-1).content.endsWith('Lead') ? delegate : waits);
      const work = begin(opened.session);
      await eventually(() => fs.readFileSync(file, 'utf8').endsWith('\n'));
      await assertSilentOnceDisposed(opened, work);
      assert.throws(() => process.kill(Number(fs.readFileSync(file, 'utf8')), 0), { code: 'ESRCH' });
    });

  for (const name of ['explore', 'plan'])
    it(`not the request of an agent that is to ${name}`, async () => {
      const opened = await openWithModels({ one: [endless('Hm')] });
      const work = opened.session[name]('Look');
      await eventually(() => opened.models.one.requests.length === 1);
      assert.equal((await assertSilentOnceDisposed(opened, work)).status, 'aborted');
    });

  it('not a request for lessons', async () => {
    const opened = await openLearning({ script: [say('Wrong.')], answer: () => endless('problem') });
    await opened.ask();
    opened.memory.rate(opened.eventsOf('reply')[0].seq, 1);
    const work = opened.memory.proposeLessons();
    await eventually(() => opened.feedback().length === 1);
    assert.deepEqual(await assertSilentOnceDisposed(opened, work), []);
    assert.deepEqual(await assertSilentOnceDisposed(opened, opened.memory.proposeLessons()), []);
  });
});
