import assert from 'node:assert/strict';
import { AnthropicProvider, ModelRouter } from '../../src/index.js';
import { withAnthropicRules } from '../support/anthropic-rules.js';
import { afterTest } from '../support/clean-up.js';
import { ask, IMAGE } from '../support/provider-suite.js';
import { read, say, scriptedModel, together } from '../support/script.js';
import { openSession } from '../support/session.js';

const claude = ({ url }, options) =>
  new AnthropicProvider({ baseURL: url.replace('/v1', ''), model: 'claude', ...options });
const [YES, NO] = [{ supported: true }, { supported: false }];
const described = (info) => ({
  pages: { '/v1/models/claude': info, '/v1/models': { data: [{ id: 'claude', ...info }] } },
});
const FILES = Object.fromEntries(
  Array.from({ length: 42 }, (_, n) => [`f${n}.txt`, `Some words of file ${n}.\n`.repeat(n < 30 ? 250 : 2)]),
);

describe("Anthropic's API", () => {
  it('serves at least 90% of the input from the cache, in 30 turns with steers and a reply of many calls', async () => {
    const many = together(...Array.from({ length: 12 }, (_, n) => read(`f${30 + n}.txt`)));
    const model = await scriptedModel(
      withAnthropicRules((_, turn) => {
        if (turn % 7 !== 6)
          return {
            reasoning: `Step ${turn}.`,
            ...(turn === 10 ? many : turn < 29 ? read(`f${turn}.txt`) : say('End')),
          };
        setImmediate(() => session.injectSteer(`Mind point ${turn}.`));
        return { text: 'I was about to', until: new Promise(() => {}) };
      }),
    );
    const opened = await openSession({ files: FILES, router: new ModelRouter([claude(model)]) });
    const { session } = opened;
    const { status } = await session.run('Read the files.', { mode: 'quick' });

    const usages = opened.eventsOf('reply').flatMap(({ usage }) => usage ?? []);
    const total = (field) => usages.reduce((sum, usage) => sum + (usage[field] ?? 0), 0);
    assert.deepEqual([status, model.requests.length, opened.eventsOf('steer').length], ['done', 30, 4]);
    assert.ok(total('cached') / total('input') >= 0.9, `${total('cached')} of ${total('input')}`);
    // Nothing that was cached is ever sent uncached again.
    assert.ok(usages.slice(1).every(({ cached }, index) => cached >= usages[index].input));
  });

  it('goes on after a compaction has made the signatures of earlier thinking invalid, with one refusal each time', async () => {
    let next = 0;
    const model = await scriptedModel(
      withAnthropicRules(() => ({ reasoning: 'On.', ...(next < 9 ? read(`f${next++}.txt`) : say('End')) })),
    );
    const router = new ModelRouter([claude(model, { contextWindow: 16_000 })]);
    const { session, eventsOf } = await openSession({ files: FILES, router });
    const { status } = await session.run('Read the files.', { mode: 'quick' });
    const compactions = eventsOf('pruned').length;
    assert.deepEqual([status, compactions > 0, model.requests.length], ['done', true, 10 + compactions]);
    assert.match(JSON.stringify(model.requests.at(-1).ownMessages), /"thinking":"On."/);
  });

  it("takes the window, the longest reply and the way of thinking from the model's description", async () => {
    const capabilities = { thinking: { ...YES, types: { adaptive: NO } }, image_input: NO };
    const model = await scriptedModel([], described({ max_input_tokens: 200_000, max_tokens: 8000, capabilities }));
    const provider = claude(model, { effort: 'high' });
    await ask(provider);
    const { max_tokens: longest, thinking } = model.requests[0];
    assert.deepEqual(
      [provider.contextWindow, longest, thinking],
      [200_000, 8000, { type: 'enabled', budget_tokens: 4000 }],
    );
    await assert.rejects(ask(provider, { messages: [{ role: 'user', text: 'Look', images: [IMAGE] }] }), /no images/);
    assert.deepEqual(await provider.listModels(), ['claude']);
  });

  it('lets a model think as it sees fit, if it can and no effort is chosen', async () => {
    const model = await scriptedModel(
      [],
      described({ capabilities: { thinking: { ...YES, types: { adaptive: YES } } } }),
    );
    await ask(claude(model));
    assert.deepEqual([model.requests[0].thinking.type, model.requests[0].output_config], ['adaptive', undefined]);
  });

  it('prices what is written to the cache above other input', async () => {
    const usage = { input: 10_000, output: 0, cached: 5000, cacheWritten: 4000 };
    const provider = claude(await scriptedModel([{ text: 'Hi', usage }]), {
      price: { input: 10, output: 0, cached: 1 },
    });
    const { session } = await openSession({ router: new ModelRouter([provider]) });
    assert.equal((await session.run('Hi', { mode: 'quick' })).spending.costUsd, 0.065);
  });

  it('reads an error in the middle of a stream', async () => {
    const chunks = [{ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } }];
    await assert.rejects(ask(claude(await scriptedModel([{ chunks }]))), {
      fault: 'server',
      message: /529 Overloaded$/,
    });
  });

  it("sends its key to its own address alone, and nothing from the environment's variables", async () => {
    const { env } = process;
    afterTest(() => (process.env = env));
    process.env = { ...env, ANTHROPIC_AUTH_TOKEN: 'secret', ANTHROPIC_CUSTOM_HEADERS: 'x-team: secret' };
    const other = await scriptedModel();
    const model = await scriptedModel([{ status: 307, headers: { location: `${other.url}/messages` } }]);
    await ask(claude(model, { apiKey: 'the-key' }));
    assert.deepEqual(
      [model, other].map(({ requests }) => requests[0].headers['x-api-key']),
      ['the-key', undefined],
    );
    assert.doesNotMatch(JSON.stringify(model.requests[0].headers), /secret/);
  });
});
