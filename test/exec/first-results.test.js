import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { firstResults } from '../../src/exec/first-results.js';

const run = (tasks, { limit = 2, concurrency = 2, signal = new AbortController().signal } = {}) =>
  firstResults(tasks.values(), { limit, concurrency, signal });
const endless = (_, signal) => once(signal, 'abort');

describe('tasks that run side by side', () => {
  it('end as they would one after another, whichever is quickest', async () => {
    const task = fc.record({
      delays: fc.array(fc.nat(4), { maxLength: 3 }),
      fails: fc.constantFrom(false, false, false, true),
    });
    const sizes = fc.record({ limit: fc.integer({ min: 1, max: 8 }), concurrency: fc.integer({ min: 2, max: 5 }) });
    const property = fc.asyncProperty(fc.array(task), sizes, async (plans, { limit, concurrency }) => {
      const tasks = plans.map(({ delays, fails }, index) => async (report) => {
        for (const [step, delay] of delays.entries()) {
          for (let turn = 0; turn < delay; turn++) await nextTurn();
          report(`${index}.${step}`);
        }
        if (fails) throw new Error(`${index} failed`);
      });
      const expected = [];
      const failure = await tasks
        .reduce((last, next) => last.then(() => next((result) => expected.push(result))), Promise.resolve())
        .catch((error) => error);
      const outcome = await run(tasks, { limit, concurrency }).catch((error) => error);
      assert.deepEqual(outcome, failure && expected.length < limit ? failure : expected.slice(0, limit));
    });
    await fc.assert(property, { seed: 2027, numRuns: 300 });
  });

  it('are stopped, or never started, once the limit is settled', async () => {
    let report;
    const first = (given, signal) => {
      report = given;
      return endless(given, signal);
    };
    const second = (_, signal) => {
      setImmediate(() => ['a', 'b'].forEach(report));
      return endless(_, signal);
    };
    const started = [];
    assert.deepEqual(await run([first, second, async () => started.push('third')]), ['a', 'b']);
    assert.deepEqual(started, []);
  });

  it('are all stopped by the signal', async () => {
    const stopper = new AbortController();
    const running = run([endless, endless], { signal: stopper.signal });
    stopper.abort(new Error('Stopped.'));
    await assert.rejects(running, /Stopped/);
  });
});
