import assert from 'node:assert/strict';
import { messageOf } from '../../src/verify/same-failure.js';

describe('the message of a failure', () => {
  const isSame = (first, second) => messageOf({ detail: first }) === messageOf({ detail: second });

  for (const [first, second] of [
    ["error: 'took 31.2ms'", "error: 'took 104ms'"],
    ['no answer after 1.503 seconds', 'no answer after 2 seconds'],
    ['too slow: 980.5µs', 'too slow: 1m2.25s'],
    ['E   AssertionError: 0.0123456789 s', 'E   AssertionError: 0.5 s'],
  ]) {
    it(`stays the same when only a duration differs: ${first}`, () => assert.ok(isSame(first, second)));
  }

  it('differs by a value that the test compares', () => {
    assert.ok(!isSame("'5s' !== '1m'", "'60s' !== '1m'"));
    assert.ok(!isSame('found 3 sums', 'found 4 sums'));
  });
});
