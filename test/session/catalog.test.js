import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SessionCatalog, verifyEventLog } from '../../src/index.js';
import { call, edit, say, shell, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

describe('the catalog of sessions', () => {
  it('lists those with a message, the latest first, and keeps up with what happens in them', async () => {
    const { project, session, changes, eventsOf } = await afterRun({ script: [write('a', 'a'), say('Written.')] });
    await openSession({ project });
    const later = await afterRun({ project });
    const catalog = new SessionCatalog(project);
    const listed = async () =>
      (await catalog.list()).map(({ title, said, undecided }) => [title, said.slice(-1), undecided]);
    catalog.rename(later.session.runId, ' My\nname ');
    assert.deepEqual(await listed(), [
      ['My name', ['Done.'], 0],
      ['Do the task.', ['Written.'], 1],
    ]);

    await changes.accept();
    await session.run('Taken back.', { mode: 'quick' });
    await session.rewind(eventsOf('task')[1].seq);
    await later.session.dispose();
    await catalog.remove(later.session.runId);
    assert.deepEqual(await listed(), [['Do the task.', ['Written.'], 0]]);
    await assert.rejects(catalog.remove('..'), /not a run id/);
  });

  it('has the reply to a plan among what was said, also after an outline was cached without it', async () => {
    const script = [call('plan', { steps: ['Paint it', 'Dry it'] }), say('Very well.')];
    const { project, session } = await openSession({
      script,
      security: { requireApproval: true },
      approve: () => ({ feedback: 'Use ochre' }),
    });
    await session.run('Fix it', { mode: 'normal' });
    const catalog = new SessionCatalog(project);
    await catalog.list();
    const file = session.getEventLog().path.replace('events.jsonl', 'outline.json');
    const { bytes, value } = JSON.parse(fs.readFileSync(file, 'utf8'));
    fs.writeFileSync(file, JSON.stringify({ bytes, value: { ...value, said: undefined } }));
    const [{ said, messages }] = await catalog.list();
    assert.deepEqual([said, messages], [['Fix it', 'Paint it', 'Dry it', 'Use ochre', 'Very well.'], ['Fix it']]);
  });

  it('lists one whose log is damaged with its fault, beside the others', async () => {
    const { project, session } = await afterRun();
    await afterRun({ project });
    const { path } = session.getEventLog();
    fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replace('Do the', 'Do'));
    const faults = (await new SessionCatalog(project).list()).map(({ fault }) => /changed or damaged/.test(fault));
    assert.deepEqual(faults.sort(), [false, true]);
  });

  it('forks one with its conversation and draft, which then go their own ways', async () => {
    const { project, session, changes, draftOf } = await afterRun({ script: [write('a', 'one\n')] });
    const catalog = new SessionCatalog(project);
    const fork = await afterRun({
      project,
      runId: await catalog.fork(session.runId),
      script: [edit('a', 'one', 'two')],
    });
    assert.deepEqual([await draftOf('a'), await fork.draftOf('a'), fork.model.heard().length], ['one\n', 'two\n', 2]);
    assert.deepEqual(await verifyEventLog(fork.session.getEventLog().path), { ok: true });
    await changes.tryOut();
    await assert.rejects(catalog.fork(session.runId), /applied temporarily/);
  });
});

describe('a commit message', () => {
  it('is asked for with no more than the name of a closed file', async () => {
    const { session, changes, model } = await afterRun({
      files: { '.tillerignore': 'private', private: 'needle\n' },
      script: [shell('echo more | tee -a private > open')],
    });
    await changes.accept();
    await session.commitMessage(['private', 'open']);
    assert.match(model.sideRequests.at(-1).messages[1].content, /private[^]*\+more/);
    assert.doesNotMatch(JSON.stringify(model.sideRequests), /needle/);
  });

  it('is the latest task where the model fails', async () => {
    const { session, changes } = await afterRun({
      script: [write('a', 'a')],
      server: { replyAside: () => ({ status: 400, message: 'No.' }) },
    });
    await changes.accept();
    assert.equal(await session.commitMessage(['a']), 'Do the task.');
  });
});
