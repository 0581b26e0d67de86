import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTick } from 'node:timers/promises';
import { endless, eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';

const send = (session, text, more) => session.dispatch({ type: 'send', text, defaultMode: 'quick', ...more });
const messagesOf = ({ state }) =>
  state.transcript.pages.flat().flatMap(({ kind, as, text }) => (kind === 'message' ? `${as}: ${text}` : []));

describe('a message that is sent', () => {
  it('is a task while the session is idle, and a steer or a follow-up while it runs', async () => {
    const { session, model } = await openSession({ script: [endless('I begin')] });
    const { finished } = await send(session, 'One');
    await eventually(() => model.requests.length === 1);
    await Promise.all([send(session, 'Three', { whileRunning: 'follow-up' }), send(session, 'Two')]);
    await finished;
    assert.deepEqual(messagesOf(session), ['task: One', 'steer: Two', 'follow-up: Three']);
  });

  it('steers the task that the message just before it has started', async () => {
    const { session } = await openSession();
    const [first, second] = await Promise.all([send(session, 'One'), send(session, 'Two')]);
    await first.finished;
    assert.deepEqual([first.as, second.as, messagesOf(session)], ['task', 'steer', ['task: One', 'steer: Two']]);
  });

  it('is the next task if it arrives while the end of a run is being stored', async () => {
    let sent;
    const persist = async ({ type }) => {
      if (type !== 'run-end' || sent) return;
      sent = send(session, 'Two');
      await nextTick();
    };
    const { session, eventsOf } = await openSession({ persist });
    await session.run('One', { mode: 'quick' });
    await (
      await sent
    ).finished;
    assert.deepEqual([messagesOf(session), eventsOf('returned')], [['task: One', 'task: Two'], []]);
  });

  it('is the next task if it follows a stop at once', async () => {
    const { session, model } = await openSession({ script: [endless('I begin'), say('Done.')] });
    await send(session, 'One');
    await eventually(() => model.requests.length === 1);
    session.abort();
    await (
      await send(session, 'Two')
    ).finished;
    assert.deepEqual(messagesOf(session), ['task: One', 'task: Two']);
  });

  describe('while the hooks at the end of a run take their time', () => {
    async function sentLate() {
      const opened = await openSession();
      const { session, project, eventsOf } = opened;
      const sign = path.join(project.shared, 'go');
      const hooks = { end: [{ command: `until [ -e '${sign}' ]; do sleep 0.02; done` }] };
      opened.config.security = { ...opened.config.security, hooks };
      void session.run('One', { mode: 'quick' });
      await eventually(() => eventsOf('phase').at(-1)?.phase === 'done');
      return { ...opened, sent: send(session, 'Two'), endHook: () => fs.writeFileSync(sign, '') };
    }

    it('shows as queued, and then starts the next task as it was edited', async () => {
      const { session, sent, endHook } = await sentLate();
      await session.editQueued(session.state.queue.waiting[0].id, 'Three');
      endHook();
      await (
        await sent
      ).finished;
      assert.deepEqual([messagesOf(session), session.state.queue.waiting], [['task: One', 'task: Three'], []]);
    });

    it('is handed back, and starts nothing, if the user stops', async () => {
      const { session, sent, eventsOf } = await sentLate();
      session.abort();
      assert.equal((await sent).finished, undefined);
      assert.deepEqual([messagesOf(session), eventsOf('returned')[0].messages[0].message], [['task: One'], 'Two']);
    });
  });

  it('is a task after a run that broke off as it ended', async () => {
    let isAway = true;
    const drain = () => (isAway ? Promise.reject(new Error('It is away.')) : []);
    const { session } = await openSession({ steerSource: { push() {}, drain, size: () => 0 } });
    await assert.rejects(session.run('One', { mode: 'quick' }), /away/);
    isAway = false;
    assert.equal((await send(session, 'Two')).as, 'task');
  });

  it('goes to a blocked goal, as a steer or as more attempts', async () => {
    const { session, eventsOf } = await openSession();
    await session.goal('Fail', { command: 'false', maxAttempts: 0 });
    const more = await send(session, 'try 1 more');
    await more.finished;
    assert.deepEqual([more.as, eventsOf('attempt').length], ['continue', 1]);
    await (
      await send(session, 'Look at b')
    ).finished;
    assert.deepEqual(messagesOf(session), ['goal: Fail', 'steer: Look at b']);
  });

  it('is refused by a session that has been disposed', async () => {
    const { session } = await openSession();
    await session.dispose();
    await assert.rejects(send(session, 'One'), /disposed/);
  });
});
