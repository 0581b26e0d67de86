import assert from 'node:assert/strict';
import { crashRecoveryEvents } from '../../src/session/crash-recovery.js';
import { stateAfter } from '../../src/protocol/state/state.js';
import { CHECK, mend, stepOf } from '../support/agents.js';
import { eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';

async function withFixOnOffer() {
  const opened = await openSession({
    files: { 'state.txt': 'mended\n' },
    script: (request) => stepOf([mend, say('It was broken.')], request),
  });
  const { session, project, eventsOf } = opened;
  const id = session.agents.watch(CHECK, { quietMs: 1 });
  await eventually(() => eventsOf('watched').length === 1);
  project.write('state.txt', 'broken\n');
  session.agents.saved('state.txt');
  await eventually(() => eventsOf('offer').length === 1);
  return { ...opened, id };
}

function watchesAfter(events) {
  return stateAfter(events).subagents.watches.map(({ agent, offer }) => [agent.state, offer?.files]);
}

describe('a watch with a fix on offer', () => {
  const reopened = { type: 'session' };

  it('stays when the user stops it, until they dismiss the fix', async () => {
    const { session, events, id } = await withFixOnOffer();
    await session.agents.stop(id);
    assert.deepEqual(watchesAfter(events), [['stopped', ['state.txt']]]);
    session.agents.dismiss(id);
    assert.deepEqual(watchesAfter(events), []);
  });

  it('stays when its chat is closed and opened again', async () => {
    const { session, events } = await withFixOnOffer();
    await session.dispose();
    assert.deepEqual(watchesAfter([...events, reopened]), [['stopped', ['state.txt']]]);
  });

  it('stays when the editor is killed', async () => {
    const { events } = await withFixOnOffer();
    assert.deepEqual(watchesAfter([...events, reopened, ...crashRecoveryEvents(events, stateAfter(events))]), [
      ['stopped', ['state.txt']],
    ]);
  });
});
