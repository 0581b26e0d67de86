// Each fixture is a session as a release stored it. None is ever changed or removed: every later release must open it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { verifyEventLog } from '../../src/index.js';
import { FORMAT_VERSION } from '../../src/store/events.js';
import { Home } from '../../src/store/home.js';
import { Transcript } from '../../src/vscode/chat/transcript.js';
import { Timeline } from '../../src/store/timeline.js';
import { Project, rows } from '../support/project.js';
import { openSession } from '../support/session.js';

function openFixture(version) {
  const project = new Project();
  fs.cpSync(`test/fixtures/session-v${version}/workspace`, project.cwd, { recursive: true });
  fs.cpSync(`test/fixtures/session-v${version}/session`, new Home(project.cwd, project.home).session('stored'), {
    recursive: true,
  });
  return openSession({ project, runId: 'stored' });
}

describe('a stored session', () => {
  it('of the current format is among the fixtures', async () => {
    assert.equal((await openFixture(FORMAT_VERSION)).events[0].v, FORMAT_VERSION);
  });

  it('of format 1 opens with its chat, its queued message and its conversation', async () => {
    const { session, events, eventsOf, model } = await openFixture(1);
    const transcript = new Transcript();
    const timeline = new Timeline([transcript]);
    for (const event of events) timeline.append(event);
    assert.equal(
      transcript.items.map(({ kind }) => kind).join(' '),
      'message check reply tool tool tool tool tool reply check outcome rewind message outcome',
    );
    assert.equal(eventsOf('returned')[0].messages[0].message, 'A message that is still queued.');

    await session.goOn();
    assert.match(model.results()[4], /^1\n2\n[^]*\n3000\n/);
    assert.match(model.heard().join('\n'), /Spell out some rows[^]*A task that is cut off/);
    assert.doesNotMatch(model.heard().join('\n'), /rewound/);
    assert.deepEqual(await verifyEventLog(session.getEventLog().path), { ok: true });
  });

  it('of format 1 opens with its pending hunks, its trial and its decisions', async () => {
    const { project, changes, pending } = await openFixture(1);
    assert.deepEqual(await pending(), ['added new.txt', 'modified notes.txt', 'deleted old.txt']);
    await changes.undo();
    await changes.accept();
    await changes.trial.takeBack();
    const notes = rows(12)
      .replace('row 2', 'two')
      .replace('row 6', 'six')
      .replace('row 10', 'ten')
      .replaceAll('\n', '\r\n');
    assert.deepEqual(
      ['notes.txt', 'new.txt', 'tried.txt'].map((file) => project.read(file)),
      [notes, 'moved\n', 'before\n'],
    );
  });
});
