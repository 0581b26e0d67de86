import assert from 'node:assert/strict';
import path from 'node:path';
import { AllowedCommands } from '../../src/guard/allowed-commands.js';
import { createGuard } from '../../src/guard/guard.js';
import { scratchFolder } from '../support/project.js';

function verdict(security, command) {
  const guard = createGuard(security, new AllowedCommands(path.join(scratchFolder(), 'allowed')));
  return guard.permit({ kind: 'command', command }).kind;
}

describe('the guard', () => {
  for (const [command, expected] of [
    ['npm run lint', 'allowed'],
    ['npm run lint 2>&1 && npm run build', 'allowed'],
    ['npm run lint; touch x', 'ask'],
    ['npm run $(touch x)', 'ask'],
    ['npm run lint > notes.txt', 'ask'],
    ['PATH=. npm run lint', 'ask'],
    ['npm run lint && git  "push" origin', 'denied'],
  ]) {
    it(`gives "${expected}" for ${command}`, () => {
      assert.equal(verdict({ allow: ['npm run *'], deny: ['git push*'] }, command), expected);
    });
  }

  it('lifts no denial when approvals are off', () => {
    assert.equal(verdict({ requireApproval: false, deny: ['rm *'] }, 'rm x'), 'denied');
    assert.equal(verdict({ requireApproval: false, sandboxMode: 'read-only' }, 'ls'), 'denied');
  });

  it('remembers a command to the letter until it is forgotten', () => {
    const allowed = new AllowedCommands(path.join(scratchFolder(), 'allowed'));
    const guard = createGuard({}, allowed);
    const permit = (command) => guard.permit({ kind: 'command', command }).kind;
    guard.remember({ kind: 'command', command: 'ls *' });
    assert.deepEqual([permit('ls *'), permit('ls x')], ['allowed', 'ask']);
    allowed.remove(['ls *']);
    assert.equal(permit('ls *'), 'ask');
  });
});
