import assert from 'node:assert/strict';
import { write } from '../support/script.js';
import { afterRun } from '../support/session.js';

describe('what is left to commit', () => {
  it('counts what was accepted or kept, and not what was reverted or undone', async () => {
    const { session, changes } = await afterRun({ script: [write('a', 'a\n')] });
    const counts = [];
    const { trial } = changes;
    const { tryOut, undo, accept } = changes;
    for (const decide of [accept, undo, tryOut, trial.takeBack, undo, trial.keep, undo]) {
      await decide();
      counts.push(session.state.pendingWork.accepts);
    }
    assert.deepEqual(counts, [1, 0, 0, 0, 0, 1, 0]);
  });
});
