import assert from 'node:assert/strict';
import { openDistrusts, openOutcome } from '../../src/webview/transcript/open-offers.js';
import { endless, eventually, read, say } from '../support/script.js';
import { openSession } from '../support/session.js';

describe('the rows that offer a next step', () => {
  it('have the notice of a stop after a compaction, until the work has gone on', async () => {
    const script = [read('a'), endless(''), say('Went on.')];
    const { session, model } = await openSession({
      files: { a: 'x' },
      script,
      server: { replyAside: () => say('NOTES') },
    });
    const outcome = () => openOutcome(session.state.transcript.pages.flat())?.outcome;
    const running = session.run('Go', { mode: 'quick' });
    await eventually(() => model.requests.length === 2);
    session.abort();
    await running;
    await session.dispatch({ type: 'compact' });
    assert.equal(outcome(), 'stopped');
    assert.deepEqual([(await session.goOn()).answer, outcome()], ['Went on.', undefined]);
  });

  it('have the latest refusal of each thing that was not trusted since', () => {
    const row = (about, subject) => ({ kind: 'remark', about, subject });
    const items = [row('distrusted', 'a'), row('distrusted', 'b'), row('trusted', 'a'), row('distrusted', 'b')];
    assert.deepEqual(
      openDistrusts(items).map((item) => items.indexOf(item)),
      [3],
    );
  });
});
