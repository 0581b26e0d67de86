import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { SessionCatalog, verifyEventLog } from '../../src/index.js';
import { sha256 } from '../../src/base/hash.js';
import { rows } from '../support/project.js';
import { edit, say, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const DAMAGES = {
  emptied: (file) => fs.truncateSync(file),
  altered: (file) => fs.writeFileSync(file, 'other'),
  missing: (file) => fs.rmSync(file),
};

async function twoFiles(more = []) {
  const opened = await afterRun({
    files: { a: 'a\n', b: 'b\n' },
    script: [together(edit('a', 'a', 'A2'), edit('b', 'b', 'B2')), say('Edited.'), ...more],
  });
  const { session, project } = opened;
  const stored = (text) => path.join(path.dirname(session.getEventLog().path), 'content', sha256(text));
  const reopen = async (script) => {
    const again = await openSession({ project, runId: session.runId, script });
    return { ...again, warnings: again.eventsOf('warning').map(({ warning }) => warning.message) };
  };
  return { ...opened, stored, reopen };
}

describe('damaged stored content', () => {
  it('is told to the model, which would else rely on its lost edit', async () => {
    const { session, stored, reopen } = await twoFiles();
    await session.dispose();
    DAMAGES.missing(stored('B2\n'));
    const { session: again, model } = await reopen([say('Done.')]);
    await again.run('Go on.', { mode: 'quick' });
    assert.match(JSON.stringify(model.requests[0]), /draft of b is damaged or missing/);
  });

  for (const [name, damage] of Object.entries(DAMAGES)) {
    it(`costs only its own file's hunks if a draft is ${name}, and the chat says so once`, async () => {
      const { session, stored, reopen, project } = await twoFiles();
      await session.dispose();
      damage(stored('B2\n'));
      await (await reopen()).session.dispose();
      const { pending, warnings, changes, session: again } = await reopen();
      assert.deepEqual([await pending(), warnings.length], [['modified a'], 1]);
      assert.match(warnings[0], /draft of b is damaged or missing, so its hunks are lost/);
      assert.equal((await new SessionCatalog(project).list())[0].undecided, 1);
      assert.equal((await again.verify({ command: 'grep A2 a' })).outcome, 'passed');
      await changes.accept();
      assert.deepEqual([project.read('a'), project.read('b')], ['A2\n', 'b\n']);
    });

    it(`is healed from the user's file if a base is ${name}`, async () => {
      const { session, stored, reopen } = await twoFiles();
      await session.dispose();
      damage(stored('b\n'));
      const { pending, warnings } = await reopen();
      assert.deepEqual([await pending(), warnings], [['modified a', 'modified b'], []]);
      assert.deepEqual(await verifyEventLog(session.getEventLog().path), { ok: true });
    });
  }

  it('is healed from memory when the chat that is open closes', async () => {
    const { session, stored, reopen } = await twoFiles();
    fs.rmSync(path.dirname(stored('')), { recursive: true });
    await session.dispose();
    assert.equal(await (await reopen()).draftOf('b'), 'B2\n');
  });

  it('is healed when the model writes the same again', async () => {
    const { session, stored, reopen } = await twoFiles();
    await session.dispose();
    DAMAGES.altered(stored('B2\n'));
    await (await reopen([write('b', 'B2\n')])).session.run('Again.', { mode: 'quick' });
    assert.deepEqual(await verifyEventLog(session.getEventLog().path), { ok: true });
  });

  it('gives the hunks back once it is restored from a backup', async () => {
    const { session, stored, reopen } = await twoFiles();
    await session.dispose();
    DAMAGES.missing(stored('B2\n'));
    await (await reopen()).session.dispose();
    fs.writeFileSync(stored('B2\n'), 'B2\n');
    assert.equal(await (await reopen()).draftOf('b'), 'B2\n');
  });

  it('leaves a draft whose base is lost as a conflict, if the user has edited the file since', async () => {
    const { session, stored, reopen, project } = await twoFiles();
    await session.dispose();
    DAMAGES.missing(stored('b\n'));
    project.write('b', 'b\nmine\n');
    const { changes, warnings, draftOf } = await reopen();
    assert.match(warnings[0], /marked as conflicts/);
    assert.equal((await changes.accept()).conflicts.length, 1);
    assert.deepEqual([project.read('a'), project.read('b'), await draftOf('b')], ['A2\n', 'b\nmine\n', 'B2\n']);
  });

  it('keeps only its own file from being undone', async () => {
    const { session, changes, stored, reopen, project } = await twoFiles();
    await changes.accept();
    await session.dispose();
    DAMAGES.missing(stored('b\n'));
    DAMAGES.missing(stored('A2\n'));
    await assert.rejects((await reopen()).changes.undo(), /decision on b stays/);
    assert.deepEqual([project.read('a'), project.read('b')], ['a\n', 'B2\n']);
  });

  it('keeps only its own file from being rewound', async () => {
    const later = [together(edit('a', 'A2', 'A3'), edit('b', 'B2', 'B3'))];
    const { session, stored, eventsOf, draftOf } = await twoFiles(later);
    await session.run('More.', { mode: 'quick' });
    DAMAGES.missing(stored('B2\n'));
    await session.rewind(eventsOf('task')[1].seq);
    assert.deepEqual([await draftOf('a'), await draftOf('b')], ['A2\n', 'B3\n']);
    assert.match(eventsOf('warning')[0].warning.message, /draft of b .* not rewound/);
  });

  it('costs a long message, call or image only itself', async () => {
    const [message, base64] = ['long '.repeat(3000), 'QUJD'.repeat(3000)];
    const { session, stored, reopen, eventsOf } = await twoFiles([write('c', rows(2000))]);
    const attachments = [{ kind: 'image', label: 'shot', mediaType: 'image/png', base64 }];
    await session.run(message, { mode: 'quick', attachments });
    await session.dispose();
    for (const text of [message, base64, eventsOf('reply').at(-2).calls[0].arguments]) DAMAGES.emptied(stored(text));

    const { session: again, pending, warnings, model } = await reopen();
    assert.deepEqual(await pending(), ['modified a', 'modified b', 'added c']);
    assert.match(warnings[0], /Long texts .*: 3/);
    assert.equal((await again.run('Go on.', { mode: 'quick' })).status, 'done');
    assert.deepEqual(model.faults, []);
    assert.doesNotMatch(JSON.stringify(model.requests), /image_url/);
  });
});
