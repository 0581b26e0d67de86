import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelRouter, OpenAICompatibleProvider } from '../../src/index.js';
import { chunk } from '../../scripts/scripted-model.js';
import { endless, read, say, scriptedModel, write } from '../support/script.js';
import { afterRun, providerFor } from '../support/session.js';

async function provider(model, script, options) {
  return new OpenAICompatibleProvider({ baseURL: (await scriptedModel(script)).url, model, ...options });
}

function ask(router, retries = [], more = {}) {
  const options = {
    signal: new AbortController().signal,
    onText() {},
    onRetry: (...retry) => retries.push(retry),
    ...more,
  };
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
    const cheap = await provider('cheap', [{ text: 'Hi', usage: { input: 1000, output: 100 } }], {
      price: { input: 1, output: 10 },
      contextWindow: 100,
    });
    const { model, costUsd } = await ask(new ModelRouter([large, cheap], 'cost'));
    assert.deepEqual([model, costUsd], ['cheap', 0.002]);
    assert.equal((await ask(new ModelRouter([cheap, large], 'capability'))).model, 'large');
  });

  it('times each provider, and then prefers the quickest', async () => {
    const slow = await provider('slow', () => sleep(300, say('Hi')));
    const router = new ModelRouter([slow, await provider('quick')], 'latency');
    const models = [(await ask(router)).model, (await ask(router)).model, (await ask(router)).model];
    assert.deepEqual(models, ['slow', 'quick', 'quick']);
  });

  for (const [form, headers] of Object.entries({
    seconds: () => ({ 'retry-after': '30' }),
    milliseconds: () => ({ 'retry-after-ms': '30000' }),
    'a date': () => ({ 'retry-after': new Date(Date.now() + 30_000).toUTCString() }),
  })) {
    it(`waits as long as the server asks, in ${form}, unless it is aborted`, async () => {
      const router = new ModelRouter([
        await provider('a', [() => ({ status: 429, message: 'Slow', headers: headers() })]),
      ]);
      const stop = new AbortController();
      await assert.rejects(ask(router, [], { signal: stop.signal, onRetry: (_, delayMs) => stop.abort(delayMs) }));
      assert.equal(Math.round(stop.signal.reason / 10_000), 3);
    });
  }

  it('says so when a server asks for a wait of an hour, and names each fault', async () => {
    const limited = await provider('a', [{ status: 429, message: 'Slow', headers: { 'retry-after': '3600' } }]);
    const router = new ModelRouter([limited, await provider('b', [{ status: 401, message: 'Who?' }])]);
    await assert.rejects(ask(router), { fault: 'server', message: /Slow[^]*Who\?[^]*60 minutes/ });
  });

  it('fails over in mid-conversation, and does not wait for the failed model at every turn', async () => {
    const [first, second] = [
      await scriptedModel([write('a', '1'), { status: 500, message: 'Down' }]),
      await scriptedModel([read('a')]),
    ];
    const router = new ModelRouter([providerFor(first), providerFor(second, { model: 'spare', api: 'responses' })]);
    const { result, eventsOf } = await afterRun({ router });
    assert.deepEqual([result.status, first.requests.length, second.results().at(-1)], ['done', 2, '1\t1']);
    assert.deepEqual(
      eventsOf('retry').map(({ next, delayMs }) => [next, delayMs]),
      [['spare', 0]],
    );
  });

  it("asks a role's own model first, and the main one if that fails", async () => {
    const roles = { summary: [await provider('cheap', [say('Hi'), { status: 503, message: 'Busy' }])] };
    const router = new ModelRouter([await provider('main')], 'ordered', 0, roles);
    const models = [];
    for (const role of ['main', 'summary', 'summary']) models.push((await ask(router, [], { role })).model);
    assert.deepEqual(models, ['main', 'cheap', 'main']);
  });

  it('refuses a strategy or a budget that means nothing', async () => {
    const providers = [await provider('a')];
    assert.throws(() => new ModelRouter(providers, 'cheapest'), /"cheapest" is not one of/);
    assert.throws(() => new ModelRouter(providers, 'cost', NaN), /budget/);
  });
});

describe('what a run spends', () => {
  const price = { input: 10, output: 100, cached: 1 };
  const usage = { input: 10_000, output: 1000, cached: 9000 };

  it('counts cached tokens at their own price, and pauses at the budget', async () => {
    const { result, session } = await afterRun({
      provider: { price },
      budgetUsd: 0.2,
      script: [
        { ...write('a', ''), usage },
        { ...write('b', ''), usage },
      ],
    });
    assert.deepEqual([result.status, result.cause], ['paused', 'budget']);
    assert.deepEqual(result.spending, {
      requests: 2,
      input: 20_000,
      cached: 18_000,
      output: 2000,
      costUsd: 0.238,
      unpriced: 0,
      estimated: 0,
    });
    assert.equal((await session.goOn()).status, 'done');
  });

  it('takes the cost that the server reports', async () => {
    const chunks = [
      chunk({ content: 'Hi' }, 'stop'),
      { usage: { prompt_tokens: 2000, completion_tokens: 1, cost: 0.5 } },
    ];
    assert.equal((await afterRun({ provider: { price }, script: [{ chunks }] })).result.spending.costUsd, 0.5);
  });

  it('is unknown without a price, and a budget then brings one warning', async () => {
    const { result, eventsOf } = await afterRun({ budgetUsd: 1, script: [write('a', '')] });
    assert.deepEqual([result.spending.unpriced, eventsOf('charge')[0].costUsd], [2, undefined]);
    assert.deepEqual(
      eventsOf('warning').map(({ warning }) => warning),
      [{ kind: 'no-price', model: 'scripted' }],
    );
  });

  it('includes a reply that broke off inside a call', async () => {
    const chunks = [chunk({ tool_calls: [{ function: { name: 'write', arguments: 'word '.repeat(5000) } }] })];
    const { spending } = (await afterRun({ script: [{ chunks }] })).result;
    assert.deepEqual([spending.requests, spending.output >= 5000], [2, true]);
  });

  it('is estimated for a reply that broke off, and nothing for one that was refused', async () => {
    const { eventsOf } = await afterRun({
      provider: { price, idleTimeoutMs: 300 },
      script: [endless('So far'), { status: 503, message: 'Busy', headers: { 'retry-after-ms': '1' } }],
    });
    assert.deepEqual(
      eventsOf('charge').map(({ isEstimate, costUsd }) => [isEstimate, costUsd > 0]),
      [
        [true, true],
        [undefined, true],
      ],
    );
  });
});
