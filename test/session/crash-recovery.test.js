import assert from 'node:assert/strict';
import { INITIAL_STATE } from '../../src/protocol/state/state.js';
import { crashRecoveryEvents } from '../../src/session/crash-recovery.js';

it('tells a call that a crash cut short from one that had not started', () => {
  const calls = ['first', 'second'].map((id) => ({ id, name: 'shell', arguments: '{}' }));
  const ends = crashRecoveryEvents(
    [
      { type: 'reply', text: '', calls },
      { type: 'tool-start', callId: 'first', name: 'shell', subject: 'sleep 9' },
    ],
    INITIAL_STATE,
  );
  assert.deepEqual(
    ends.map(({ callId, display }) => [callId, display?.end.kind]),
    [
      ['first', 'stopped'],
      ['second', undefined],
    ],
  );
});
