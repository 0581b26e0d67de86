import assert from 'node:assert/strict';
import { builtInToolLabels } from '../../src/session/tool-labels.js';
import { openSession } from '../support/session.js';

describe('a chat that is read without a session', () => {
  it('has the labels that a session gives its tools', async () => {
    const { session } = await openSession();
    assert.deepEqual(builtInToolLabels(), session.toolLabels());
  });
});
