import assert from 'node:assert/strict';
import { edit, say } from '../../support/script.js';
import { afterRun } from '../../support/session.js';

describe('taking back a tried hunk that the user has edited', () => {
  it('is refused while the draft has a newer change to those lines, so that neither is lost', async () => {
    const { project, session, changes, draftOf } = await afterRun({
      files: { a: '1\n2\n3\n' },
      script: [edit('a', '2', 'two'), say('Done.'), edit('a', 'mine', 'newer')],
    });
    await changes.tryOut();
    project.write('a', '1\ntwo mine\n3\n');
    await session.run('Go on.', { mode: 'quick' });
    await assert.rejects(changes.trial.takeBack(undefined, { overwrite: true }), /newer change/);
    assert.deepEqual([project.read('a').toString(), await draftOf('a')], ['1\ntwo mine\n3\n', '1\ntwo newer\n3\n']);
  });
});
