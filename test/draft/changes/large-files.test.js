import assert from 'node:assert/strict';
import { latin1, rows } from '../../support/project.js';
import { edit, say, shell, together } from '../../support/script.js';
import { afterRun, openSession } from '../../support/session.js';

const LARGE = rows(110_000);

describe('a file of more than a megabyte', () => {
  it("is edited, merged with the user's edit and decided hunk by hunk", async () => {
    const edits = ['row 7\n', 'row 50000\n', 'row 109999\n'].map((row) => edit('f', row, `new ${row}`));
    const { changes, project, hunksOf } = await afterRun({ files: { f: LARGE }, script: [together(...edits)] });
    const ids = await hunksOf('f');
    const mine = `${'mine\n'.repeat(500)}${LARGE.replace('row 90000\n', '')}`;
    project.write('f', mine);
    assert.deepEqual(await hunksOf('f'), ids);
    await changes.reject([ids[1]]);
    await changes.accept();
    assert.ok(project.read('f') === mine.replace(/^row (7|109999)$/gm, 'new $&'));
  });

  it('refuses a line that its encoding cannot hold, as a small file does', async () => {
    const { model, pending } = await afterRun({
      files: { f: latin1(`caf\xe9\n${LARGE}`) },
      script: [edit('f', 'row 7\n', 'größer\n')],
    });
    assert.match(model.results()[0], /^(Error: )?The file is not valid utf8/);
    assert.deepEqual(await pending(), []);
  });

  it("is watched for a command that removes the user's uncommitted work", async () => {
    const { session, project, eventsOf } = await openSession({
      files: { f: LARGE },
      git: true,
      script: [shell('git checkout f'), say('Done.')],
    });
    project.write('f', LARGE.replace('row 70000\n', 'my own line\n'));
    await session.run('Go.', { mode: 'quick' });
    assert.deepEqual(
      eventsOf('work-removed').map(({ path }) => path),
      ['f'],
    );
  });
});
