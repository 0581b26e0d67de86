import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { RepeatGuard } from '../../src/vscode/review/repeat-guard.js';

/** The times of those clicks or presses that decide, on a made-up clock. Each decision takes `takesMs`. */
async function decided(how, times, takesMs = 0) {
  let now = 0;
  const sleepers = new Set();
  const sleep = (ms) => new Promise((wake) => sleepers.add({ at: now + ms, wake }));
  const guard = new RepeatGuard({ now: () => now, sleep });
  const decisions = [];
  for (; now < 8000; now += 10) {
    for (const sleeper of sleepers) if (sleeper.at <= now && sleepers.delete(sleeper)) sleeper.wake();
    for (const time of times.filter((one) => one === now))
      void guard[how](
        ...(how === 'press' ? ['accept'] : []),
        (isEarly) => decisions.push(isEarly ? `${time} early` : time) && sleep(takesMs),
      );
    await nextTurn();
  }
  return decisions;
}
const every = (ms, count, from = 0) => Array.from({ length: count }, (_, index) => from + index * ms);

describe('the guard against repeats', () => {
  it('lets every press of a quick user through', async () => {
    for (const ms of [150, 390]) assert.deepEqual(await decided('press', every(ms, 8)), every(ms, 8));
  });

  it('keeps presses that come while the last is at work, and marks them', async () => {
    assert.deepEqual(await decided('press', every(390, 3), 600), [0, '390 early', '780 early']);
  });

  for (const [delay, rate] of [
    [250, 30],
    [500, 90],
    [660, 40],
  ]) {
    it(`takes a key that repeats every ${rate} ms after ${delay} ms for one press`, async () => {
      assert.deepEqual(await decided('press', [0, ...every(rate, 20, delay), 4000]), [0, 4000]);
    });
  }

  it('takes a double click for one, and does not count from the click that it ignored', async () => {
    assert.deepEqual(await decided('click', [0, 200, 400]), [0, 400]);
  });
});
