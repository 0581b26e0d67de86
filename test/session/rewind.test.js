import assert from 'node:assert/strict';
import path from 'node:path';
import { EventLog } from '../../src/store/event-log.js';
import { edit, endless, eventually, say, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

async function twoTasks(later = []) {
  const opened = await afterRun({
    files: { a: '1\n' },
    script: [edit('a', '1', '2'), say('One.'), edit('a', '2', '3'), write('b', 'b'), say('Two.'), ...later],
  });
  await opened.session.run('Second task.', { mode: 'quick' });
  return { ...opened, second: opened.eventsOf('task')[1].seq };
}

describe('a rewind', () => {
  it('restores the draft and the conversation, leaves the files alone, and can be undone', async () => {
    const { session, second, pending, draftOf, project } = await twoTasks();
    const whole = session.getSession();
    project.write('mine', 'new');
    const rewind = await session.rewind(second);
    assert.deepEqual(
      [await pending(), await draftOf('a'), session.getSession().messages.at(-1).text],
      [['modified a'], '2\n', 'One.'],
    );
    assert.deepEqual([project.read('a'), project.read('mine')], ['1\n', 'new']);

    await session.rewind(rewind);
    assert.deepEqual(
      [await pending(), await draftOf('a'), session.getSession()],
      [['modified a', 'added b'], '3\n', whole],
    );
  });

  it('holds for later requests and through a resume', async () => {
    const { session, second, project } = await twoTasks();
    await session.rewind(second);
    await session.dispose();
    const resumed = await openSession({ project, runId: session.runId });
    await resumed.session.run('Another way.', { mode: 'quick' });
    assert.deepEqual(
      [resumed.model.heard(), await resumed.pending()],
      [['Do the task.', 'Another way.'], ['modified a']],
    );
  });

  it('does not unwrite what was accepted', async () => {
    const { session, eventsOf, changes, project, pending } = await twoTasks();
    await changes.accept();
    await session.rewind(eventsOf('task')[0].seq);
    assert.deepEqual([project.read('a'), await pending(), session.getSession().messages], ['3\n', [], []]);
  });

  it('that is undone after a new turn sets that turn aside, and undoing that brings it back', async () => {
    const { session, second, project, pending } = await twoTasks([write('c', 'c'), say('Three.')]);
    const rewind = await session.rewind(second);
    await session.run('Third task.', { mode: 'quick' });
    const withThird = session.getSession();
    const undoing = await session.rewind(rewind);
    assert.deepEqual(await pending(), ['modified a', 'added b']);
    await session.dispose();

    const again = await openSession({ project, runId: session.runId });
    await again.session.rewind(undoing);
    assert.deepEqual([await again.pending(), again.session.getSession()], [['modified a', 'added c'], withThird]);
  });

  it('leaves Undo to take back the reject before it, and then the accept', async () => {
    const { session, changes, hunksOf, eventsOf, project, pending } = await twoTasks();
    await changes.accept(await hunksOf('a'));
    await changes.reject();
    await session.run('Third task.', { mode: 'quick' });
    await session.rewind(eventsOf('task')[2].seq);
    await changes.undo();
    assert.deepEqual([project.read('a'), await pending()], ['3\n', ['added b']]);
    await changes.undo();
    assert.deepEqual([project.read('a'), await pending()], ['1\n', ['modified a', 'added b']]);
  });

  for (const decide of ['accept', 'tryOut']) {
    it(`makes no conflict of a line that a later turn changed again, after ${decide}`, async () => {
      const { session, second, changes, project, pending } = await twoTasks();
      await changes[decide]();
      await session.rewind(second);
      assert.deepEqual([project.read('a'), await pending()], ['3\n', []]);
    });
  }

  it('brings back a hunk whose later form was tried and taken back', async () => {
    const { session, second, changes, draftOf } = await twoTasks();
    await changes.tryOut();
    await changes.trial.takeBack();
    await session.rewind(second);
    assert.equal(await draftOf('a'), '2\n');
  });

  it('that is undone makes no conflict of a line whose earlier form was accepted meanwhile', async () => {
    const { session, second, changes, project } = await twoTasks();
    const rewind = await session.rewind(second);
    await changes.accept();
    await session.rewind(rewind);
    assert.deepEqual([await changes.accept(), project.read('a')], [{ conflicts: [] }, '3\n']);
  });

  it('keeps a conflict with what the user did type', async () => {
    const { session, second, changes, project, hunksOf } = await twoTasks();
    await changes.accept(await hunksOf('b'));
    project.write('a', 'mine\n');
    await session.rewind(second);
    assert.deepEqual([(await changes.accept()).conflicts.length, project.read('a')], [1, 'mine\n']);
  });

  it('is finished on reopening if a crash came right after its event', async () => {
    const { session, second, changes, project } = await twoTasks();
    await changes.accept();
    await session.dispose();
    const log = new EventLog(path.dirname(session.getEventLog().path));
    await log.reopen();
    log.append({ type: 'rewind', to: second });
    assert.deepEqual(await (await openSession({ project, runId: session.runId })).pending(), []);
  });

  it('lets a reject be undone that later lines stood in the way of', async () => {
    const { session, changes, eventsOf, draftOf } = await twoTasks([edit('a', '1', '4')]);
    await changes.reject();
    await session.run('Third task.', { mode: 'quick' });
    await assert.rejects(changes.undo(), /rejected in a stays out/);
    assert.deepEqual([await draftOf('a'), await draftOf('b')], ['4\n', 'b']);
    await session.rewind(eventsOf('task')[2].seq);
    await changes.undo();
    assert.deepEqual([await draftOf('a'), await draftOf('b')], ['3\n', 'b']);
  });

  it('is refused during a run, and for an event that is no message', async () => {
    const { session, eventsOf, model } = await openSession({ script: [endless('So far')] });
    await assert.rejects(session.rewind(1), /neither a message nor a rewind/);
    void session.run('Begin.', { mode: 'quick' });
    await eventually(() => model.requests.length === 1);
    await assert.rejects(session.rewind(eventsOf('task')[0].seq), /is running/);
  });
});
