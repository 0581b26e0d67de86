import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { call, endless, eventually, read, say, shell } from '../support/script.js';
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

  it("keeps the user's answers, replies and steers, which the model got only in results, and none that was rewound", async () => {
    const { session, model, eventsOf } = await openSession({
      security: { requireApproval: true, sandboxMode: 'danger-full-access' },
      ask: () => 'THE ANSWER',
      approve: ({ kind }) => ({ feedback: kind === 'plan' ? 'THE REPLY' : 'THE DENIAL' }),
      server: { replyAside: () => say('Notes.') },
      script: [
        call('ask', { question: 'Which colour?' }),
        shell('touch a'),
        call('delegate', { tasks: [{ role: 'explore', task: 'Look around' }] }),
        () => (session.agents.steer(eventsOf('agent')[0].id, 'THE STEER'), endless('')),
        say('Looked.'),
        call('plan', { steps: ['Paint', 'Dry'] }),
      ],
    });
    const heardAfterCompaction = async () => {
      await session.dispatch({ type: 'compact' });
      await session.run('Next.', { mode: 'quick' });
      return model.heard().join();
    };
    await session.run('Hello.', { mode: 'normal' });
    for (let times = 0; times < 2; times++)
      assert.deepEqual((await heardAfterCompaction()).match(/(?<=": )THE [A-Z]+/g), [
        'THE ANSWER',
        'THE DENIAL',
        'THE STEER',
        'THE REPLY',
      ]);
    assert.match(model.heard().join(), /Hello\.[^]*THE ANSWER[^]*THE REPLY[^]*Next\./);
    await session.rewind(eventsOf('task')[0].seq);
    await session.run('Afresh.', { mode: 'quick' });
    assert.doesNotMatch(await heardAfterCompaction(), /THE [A-Z]+/);
  });

  it('keeps the latest answers where not all of them fit, so that the chat goes on', async () => {
    let count = 0;
    const { session, model, result } = await afterRun({
      provider: { contextWindow: 8000 },
      ask: () => `Answer ${++count}:\n${'a line of a log\n'.repeat(count === 5 ? 1700 : count === 10 ? 1 : 200)}`,
      server: { replyAside: () => say('Notes.') },
      script: Array.from({ length: 10 }, (_, at) => call('ask', { question: `Log ${at}?` })),
    });
    await session.dispatch({ type: 'compact' });
    const next = await session.run('Next.', { mode: 'quick' });
    assert.deepEqual([result.status, next.status], ['done', 'done']);
    assert.match(model.heard().join(), /Answer 10:/);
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
