import assert from 'node:assert/strict';
import { nextStepOf, stepsOf } from '../../src/webview/cards/verdict-steps.js';

describe("the step on a verdict's line", () => {
  for (const [what, verdict, label] of [
    ['a pass', { outcome: 'passed', isNarrowable: true }, undefined],
    ['a pass on stale output', { outcome: 'passed', remedy: 'build-first' }, 'Build and Check'],
    ['a failure', { outcome: 'failed' }, 'Repair'],
    ['a stale failure', { outcome: 'failed', stale: true }, 'Check Again'],
    ['a check that stopped early', { outcome: 'not-run', remedy: 'run-rest' }, 'Run the Rest'],
    ['work with no check', { outcome: 'unchecked' }, 'Verify…'],
  ])
    it(`is ${label ?? 'absent'} for ${what}`, () => assert.equal(nextStepOf(verdict)?.label, label));

  it('leaves the search for needed hunks to the details', () => {
    const actions = (verdict) => stepsOf({ outcome: 'passed', ...verdict }).map(({ action }) => action);
    assert.deepEqual(actions({ isNarrowable: true }), ['find-needed', 'verify']);
    assert.deepEqual(actions({ isNarrowable: true, need: { spare: 2 } }), ['reject-spare', 'verify']);
  });
});
