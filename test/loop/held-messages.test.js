import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { broken, CHECK, mend } from '../support/agents.js';
import { eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';

/** A run whose model has said its last word while the first of these messages is held. */
async function heldAtEnd(queue, options) {
  const opened = await openSession({
    ...options,
    script: [
      () => {
        queue(session);
        session.dispatch({ type: 'hold-queued', id: session.state.queue.waiting[0].id, isHeld: true });
        return say('First.');
      },
    ],
  });
  const { session, eventsOf } = opened;
  const finished = session.run('Begin.', { mode: 'quick' });
  await eventually(() => eventsOf('reply').length === 1);
  // Room for the old words to run, if they were to.
  await sleep(120);
  return { ...opened, finished, id: session.state.queue.waiting[0]?.id };
}

describe('a queued message that is held', () => {
  it('keeps the run and the follow-ups after it waiting, and runs with its new words and attachments', async () => {
    const { session, model, finished, id } = await heldAtEnd((one) =>
      ['Old.', 'Last.'].forEach((text) => one.followUp(text)),
    );
    assert.deepEqual(model.heard(), ['Begin.']);
    const attachments = [{ kind: 'file', label: 'a', text: 'INSIDE' }];
    assert.equal(await session.dispatch({ type: 'edit-queued', id, text: 'New.', attachments }), true);
    assert.deepEqual((await finished).unsent, []);
    assert.match(model.heard().join('|'), /^Begin\.\|[^|]*INSIDE[^|]*\|New\.\|Last\.$/);
  });

  it('runs as it was once it is let go', async () => {
    const { session, model, finished, id } = await heldAtEnd((one) => one.followUp('Old.'));
    session.dispatch({ type: 'hold-queued', id, isHeld: false });
    await finished;
    assert.deepEqual(model.heard(), ['Begin.', 'Old.']);
  });

  it('ends the wait when it is withdrawn', async () => {
    const { session, model, finished, id } = await heldAtEnd((one) => one.followUp('Old.'));
    await session.withdraw(id);
    assert.deepEqual([(await finished).status, model.heard()], ['done', ['Begin.']]);
  });

  it('is handed back by a stop, which ends the run as stopped', async () => {
    const { session, finished } = await heldAtEnd((one) => one.followUp('Old.'));
    session.abort();
    const { status, unsent } = await finished;
    assert.deepEqual([status, unsent.map(({ message }) => message)], ['aborted', ['Old.']]);
  });

  for (const [what, start, script, end] of [
    ['a goal whose check passes', { type: 'goal', text: 'Mend', command: CHECK }, [mend], 'verdict'],
    ['an exploration', { type: 'explore', text: 'Look' }, [], 'agent-state'],
  ]) {
    it(`leaves ${what} unfinished if the user stops during the wait`, async () => {
      const lastWord = () => {
        session.followUp('Old.');
        session.dispatch({ type: 'hold-queued', id: session.state.queue.waiting[0].id, isHeld: true });
        return say('Done.');
      };
      const { session, eventsOf } = await openSession({ files: broken, script: [...script, lastWord] });
      const running = session.dispatch(start);
      await eventually(() =>
        eventsOf(end).some((one) => one.evidence?.outcome === 'passed' || one.state === 'shut-down'),
      );
      await sleep(200);
      session.abort();
      assert.equal((await running).status, 'aborted');
      assert.ok(eventsOf('goal-end').every(({ status }) => status === 'aborted'));
    });
  }

  it('does not delay a later steer, if it is a steer itself', async () => {
    const { session, model, finished, id } = await heldAtEnd((one) => one.injectSteer('OLD'));
    session.injectSteer('URGENT');
    await eventually(() => model.heard().at(-1).includes('URGENT'));
    await session.editQueued(id, 'NEW');
    await finished;
    assert.deepEqual(
      model
        .heard()
        .join()
        .match(/OLD|URGENT|NEW/g),
      ['URGENT', 'NEW'],
    );
  });

  it('gets the mode of its new words, unless the user chose one', async () => {
    const { session, id } = await heldAtEnd((one) => {
      for (const mode of ['auto', 'quick']) one.followUp('What is this?', { mode });
    });
    const modes = () => session.state.queue.waiting.map(({ mode }) => mode);
    assert.deepEqual(modes(), ['quick', 'quick']);
    const task = 'Refactor the parser into modules and add tests.';
    await session.editQueued(session.state.queue.waiting[1].id, task);
    await session.editQueued(id, task);
    assert.deepEqual(modes(), ['normal', 'quick']);
  });
});
