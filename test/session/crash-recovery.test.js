import assert from 'node:assert/strict';
import { crashRecoveryEvents } from '../../src/session/crash-recovery.js';

it('tells a call that a crash cut short from one that had not started', () => {
  const calls = ['first', 'second'].map((id) => ({ id, name: 'shell', arguments: '{}' }));
  const ends = crashRecoveryEvents([
    { type: 'reply', text: '', calls },
    { type: 'tool-start', callId: 'first', name: 'shell', subject: 'sleep 9' },
  ]);
  assert.deepEqual(
    ends.map(({ callId, display }) => [callId, display?.end.kind]),
    [
      ['first', 'stopped'],
      ['second', undefined],
    ],
  );
});
