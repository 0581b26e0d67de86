import assert from 'node:assert/strict';
import { say, write } from '../support/script.js';
import { openSession } from '../support/session.js';

describe('the rows of rewinds', () => {
  it('tell of a turn that an undo sets aside, and lead back to it and its hunks', async () => {
    const script = [write('old', 'old\n'), say('Old.'), write('new', 'new\n')];
    const { session, eventsOf, pending } = await openSession({ script });
    const shown = () => session.state.transcript.pages.flat();
    await session.run('Write old.', { mode: 'quick' });
    const rewind = await session.rewind(eventsOf('task')[0].seq);
    await session.run('Write new.', { mode: 'quick' });

    const undo = await session.rewind(rewind);
    assert.deepEqual(shown().at(-1), { kind: 'rewind', seq: undo, isUndo: true, setAside: 1 });
    assert.deepEqual(await pending(), ['added old']);

    await session.rewind(undo);
    assert.ok(shown().some(({ text }) => text === 'Write new.'));
    assert.deepEqual(await pending(), ['added new']);
  });
});
