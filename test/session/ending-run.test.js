import assert from 'node:assert/strict';
import fs from 'node:fs';
import { holdsText } from '../../src/session/logged-messages.js';
import { endless, eventually, shell } from '../support/script.js';
import { openSession } from '../support/session.js';

const textsOf = (messages) => messages.map(({ message }) => message);
const spoilLog = (session) => fs.appendFileSync(session.getEventLog().path, '\n');

/** A run that cannot end until `letEnd` is called, and a message that was sent meanwhile. */
async function withLateMessage() {
  let letEnd;
  const persist = ({ type }) => (type === 'run-end' && !letEnd ? new Promise((go) => (letEnd = go)) : undefined);
  const { session } = await openSession({ persist });
  const run = session.run('One', { mode: 'quick' });
  await eventually(() => letEnd !== undefined);
  const sentAt = new Date().toISOString();
  return { session, run, letEnd, sentAt, sent: session.dispatch({ type: 'send', text: 'Two', defaultMode: 'quick' }) };
}

describe('a message that is sent as a run ends', () => {
  it('is not yet held in a log that ends just before its task', async () => {
    const { session, letEnd, sent, sentAt } = await withLateMessage();
    letEnd();
    await (
      await sent
    ).finished;
    const events = session.events();
    const cut = events.slice(
      0,
      events.findLastIndex(({ type }) => type === 'task'),
    );
    assert.deepEqual([holdsText(cut, 'Two', sentAt), holdsText(events, 'Two', sentAt)], [false, true]);
  });

  it('is unsent in the result if the user stops', async () => {
    const { session, run, letEnd } = await withLateMessage();
    session.abort();
    letEnd();
    assert.deepEqual(textsOf((await run).unsent), ['Two']);
  });

  it('is unsent after the messages that came before it', async () => {
    const { session } = await openSession({ script: [endless('Working')] });
    const run = session.run('One', { mode: 'quick' });
    session.followUp('Two');
    session.abort();
    void session.dispatch({ type: 'send', text: 'Three', defaultMode: 'quick' });
    session.abort();
    assert.deepEqual(textsOf((await run).unsent), ['Two', 'Three']);
  });

  it('keeps no run from being stopped when the log was taken', async () => {
    const { session, run, letEnd } = await withLateMessage();
    spoilLog(session);
    try {
      session.abort();
    } finally {
      letEnd();
    }
    assert.deepEqual(textsOf((await run).unsent), ['Two']);
  });
});

describe('a run that breaks', () => {
  it('hands back its follow-up, which no later task gets', async () => {
    let isAway = true;
    const steerSource = { push() {}, size: () => 0, drain: () => (isAway ? Promise.reject(new Error('Away')) : []) };
    const { session, model, eventsOf } = await openSession({ steerSource });
    const run = session.run('One', { mode: 'quick' });
    session.followUp('Stale');
    await assert.rejects(run, /Away/);
    assert.deepEqual(textsOf(session.state.queue.unreported), ['Stale']);
    isAway = false;
    await session.run('Other', { mode: 'quick' });
    assert.deepEqual(
      eventsOf('returned').flatMap(({ messages }) => textsOf(messages)),
      ['Stale'],
    );
    assert.doesNotMatch(model.heard().join(), /Stale/);
  });

  it('leaves no step running when its end cannot be logged', async () => {
    const { session, eventsOf } = await openSession({ script: [shell('echo begun; sleep 30')] });
    const run = session.run('One', { mode: 'quick' });
    await eventually(() => eventsOf('permit').length > 0 && session.state.transcript.open.length > 0);
    spoilLog(session);
    session.abort();
    await assert.rejects(run, { name: 'LogTakenError' });
    assert.deepEqual(session.state.transcript.open, []);
  });

  it('leaves its goal interrupted when its end cannot be logged', async () => {
    const { session, model } = await openSession({ script: [endless('Working')] });
    const run = session.goal('`false` passes');
    await eventually(() => model.requests.length > 0);
    spoilLog(session);
    session.abort();
    await assert.rejects(run, { name: 'LogTakenError' });
    assert.equal(session.state.goal.step, 'interrupted');
  });
});
