import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { edit, read, together } from '../support/script.js';
import { afterRun } from '../support/session.js';

/** The first read is slow. Gives the order in which calls begin and end, and their results. */
async function orderIn(toolExecution) {
  const order = [];
  const number = ({ id }) => id.at(-1);
  const hook = {
    before: (call) => void order.push(`+${number(call)}`),
    after: (call) => sleep(number(call) === '0' ? 300 : 0).then(() => void order.push(`-${number(call)}`)),
  };
  const script = [together(read('a'), read('b'), edit('a', 'A', 'new'), read('a'))];
  const { model } = await afterRun({ toolExecution, script, files: { a: 'A', b: 'B' }, hooks: [hook] });
  return [order.join(' '), model.results().toSpliced(2, 1)];
}

describe('the calls of one reply', () => {
  it('run with reads side by side and changes in order, and are answered in order', async () => {
    assert.deepEqual(await orderIn(undefined), ['+0 +1 -1 -0 +2 -2 +3 -3', ['1\tA', '1\tB', '1\tnew']]);
  });

  it('run one after another in sequential mode', async () => {
    assert.deepEqual(await orderIn('sequential'), ['+0 -0 +1 -1 +2 -2 +3 -3', ['1\tA', '1\tB', '1\tnew']]);
  });
});
