import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { endless, eventually, read, say } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const afterReading = (replyAside) =>
  afterRun({ files: { a: 'LONG TEXT\n'.repeat(500) }, script: [read('a'), say('Read.')], server: { replyAside } });
const lastKind = ({ state }) => state.transcript.pages.flat().at(-1).kind;

describe('a compaction that the user asks for', () => {
  it('puts a summary in the place of all steps, keeps their words, and lowers the count of the context', async () => {
    const { session, model } = await afterReading(() => say('THE NOTES'));
    const before = session.state.transcript.context.tokens;
    assert.equal((await session.dispatch({ type: 'compact', focus: 'THE FOCUS' })).status, 'done');
    assert.match(JSON.stringify(model.sideRequests), /THE FOCUS[^]*LONG TEXT/);
    assert.ok(session.state.transcript.context.tokens < before - 1000);
    await session.run('Next.', { mode: 'quick' });
    assert.match(model.heard().join(), /^Do the task\.[^]*THE NOTES[^]*Next\.$/);
    assert.deepEqual([model.results(), model.faults], [[], []]);
  });

  it('is refused before the model has said anything', async () => {
    const { session } = await openSession();
    assert.throws(() => session.dispatch({ type: 'compact' }), /nothing to compact/);
  });

  it('loses nothing if there is no summary, and offers no retry of the task', async () => {
    const { session } = await afterReading(() => say(''));
    const before = session.getSession();
    assert.match((await session.dispatch({ type: 'compact' })).reason, /no summary/);
    assert.deepEqual([session.getSession(), lastKind(session)], [before, 'reply']);
  });

  it('is followed by a message that was sent meanwhile, as a task, once its edit is over', async () => {
    const { session, model, eventsOf } = await afterReading(() => say('THE NOTES'));
    const compacted = session.dispatch({ type: 'compact' });
    const sent = session.dispatch({ type: 'send', text: 'Old.', defaultMode: 'quick' });
    const [{ id }] = session.state.queue.waiting;
    session.dispatch({ type: 'hold-queued', id, isHeld: true });
    await compacted;
    await sleep(120);
    await session.editQueued(id, 'New.');
    const { as, finished } = await sent;
    await finished;
    assert.match(model.heard().join(), /THE NOTES[^]*New\.$/);
    assert.deepEqual([as, eventsOf('returned')], ['task', []]);
  });

  it('keeps the order of the messages that were sent meanwhile, while the first is edited', async () => {
    const { session, model } = await afterReading(() => say('THE NOTES'));
    const compacted = session.dispatch({ type: 'compact' });
    const sent = ['Old.', 'SECOND'].map((text) =>
      session.dispatch({ type: 'send', text, whileRunning: 'follow-up', defaultMode: 'quick' }),
    );
    const [{ id }] = session.state.queue.waiting;
    session.dispatch({ type: 'hold-queued', id, isHeld: true });
    await compacted;
    await sleep(120);
    await session.editQueued(id, 'FIRST');
    for (const { finished } of await Promise.all(sent)) await finished;
    assert.match(model.heard().join(), /FIRST[^]*SECOND$/);
  });

  it('hands such a message back when it is stopped', async () => {
    const { session, model, eventsOf } = await afterReading(() => endless('THE'));
    const compacted = session.dispatch({ type: 'compact' });
    const sent = session.dispatch({ type: 'send', text: 'Later.' });
    await eventually(() => model.sideRequests.length === 1);
    session.abort();
    await sent;
    const { status, unsent } = await compacted;
    assert.deepEqual(
      [status, unsent.map(({ message }) => message), eventsOf('summarised')],
      ['aborted', ['Later.'], []],
    );
    assert.equal(lastKind(session), 'reply');
  });
});
