import assert from 'node:assert/strict';
import { directSteersIn } from '../../src/agents/direct-steers.js';

const queued = (id, message) => ({ type: 'queued', queued: { id, kind: 'steer', message } });
const step = (event) => ({ type: 'agent-step', id: 'agent', event });
const messagesIn = (...events) =>
  directSteersIn(events.map((one, at) => ({ ...one, seq: at + 1 }))).map(({ message }) => message);

describe('the steers for one sub-agent', () => {
  it('are found once, also with the words of a steer for the main agent', () => {
    const steered = { type: 'agent-steered', id: 'agent', message: 'Left' };
    assert.deepEqual(messagesIn(queued('a', 'Left'), step(queued('a', 'Left')), step(queued('b', 'Left')), steered), [
      'Left',
    ]);
  });

  it("are found in an earlier release's log, where the copy of a shared steer has an id of its own", () => {
    assert.deepEqual(messagesIn(queued('a', 'Left'), step(queued('b', 'Left')), step(queued('c', 'Up'))), ['Up']);
  });
});
