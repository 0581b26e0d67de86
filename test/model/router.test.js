import assert from 'node:assert/strict';
import { ModelRouter, OpenAICompatibleProvider } from '../../src/index.js';
import { say, scriptedModel } from '../support/script.js';

async function provider(model, script, options) {
  return new OpenAICompatibleProvider({ baseURL: (await scriptedModel(script)).url, model, ...options });
}

function ask(router, retries = []) {
  const options = { signal: new AbortController().signal, onText() {}, onRetry: (reason) => retries.push(reason) };
  return router.complete({ system: '', tools: [], messages: [] }, options);
}

describe('the router', () => {
  it('tries again after a fault that may pass', async () => {
    const retries = [];
    const reply = await ask(
      new ModelRouter([await provider('a', [{ status: 503, message: 'Busy' }, say('Here')])]),
      retries,
    );
    assert.deepEqual([reply.text, retries.length], ['Here', 1]);
  });

  it('does not try a wrong key twice', async () => {
    await assert.rejects(ask(new ModelRouter([await provider('a', [{ status: 401, message: 'No' }])])), {
      fault: 'key',
    });
  });

  it('falls over to the next provider', async () => {
    const router = new ModelRouter([await provider('a', [{ status: 500, message: 'Down' }]), await provider('b')]);
    assert.equal((await ask(router)).model, 'b');
  });

  it('ranks by cost or by capability, and prices the reply', async () => {
    const large = await provider('large', [], { price: { input: 9, output: 9 }, contextWindow: 900 });
    const cheap = await provider('cheap', [], { price: { input: 1, output: 10 }, contextWindow: 100 });
    const { model, costUsd } = await ask(new ModelRouter([large, cheap], 'cost'));
    assert.deepEqual([model, costUsd], ['cheap', 0.002]);
    assert.equal((await ask(new ModelRouter([cheap, large], 'capability'))).model, 'large');
  });
});
