import assert from 'node:assert/strict';
import { chunk } from '../../scripts/scripted-model.js';
import { ask } from '../support/provider-suite.js';
import { say, scriptedModel } from '../support/script.js';
import { providerFor } from '../support/session.js';

const shown = (length, more) => ({ '/api/show': { model_info: { 'qwen3.context_length': length }, ...more } });
const FINGERPRINTED = {
  chunks: [{ ...chunk({ content: 'From part of the prompt' }, 'stop'), system_fingerprint: 'fp_ollama' }],
};

describe("Ollama's API", () => {
  for (const [what, pages, options, expected] of [
    ['32,768 tokens for a model that has more', shown(262_144), {}, 32_768],
    ["the model's own, if that is smaller", shown(8192), {}, 8192],
    ["the Modelfile's, if that is larger", shown(262_144, { parameters: 'top_k 20\nnum_ctx    65536' }), {}, 65_536],
    [
      'the loaded one, if that is larger',
      { ...shown(262_144), '/api/ps': { models: [{ name: 'scripted:latest', context_length: 100_000 }] } },
      {},
      100_000,
    ],
    ['the one in the settings', shown(262_144), { contextWindow: 12_000 }, 12_000],
  ]) {
    it(`sets the window to ${what}, and lets nothing be dropped`, async () => {
      const model = await scriptedModel([], { pages });
      const provider = providerFor(model, { api: 'ollama', ...options });
      await ask(provider);
      const { options: sent, truncate, shift } = model.requests[0];
      assert.deepEqual([sent.num_ctx, provider.contextWindow, truncate, shift], [expected, expected, false, false]);
    });
  }

  it('halves a window that does not fit in memory', async () => {
    const tooLarge = { status: 500, message: 'model requires more system memory (9 GiB) than is available (6 GiB)' };
    const model = await scriptedModel(({ options }) => (options.num_ctx > 10_000 ? tooLarge : say('Hi')), {
      pages: shown(131_072),
    });
    const provider = providerFor(model, { api: 'ollama' });
    await ask(provider);
    assert.equal(provider.contextWindow, 8192);
  });

  it('is used as soon as a server on any port turns out to be Ollama', async () => {
    const model = await scriptedModel([FINGERPRINTED, say('From the whole prompt')], { pages: shown(8192) });
    const provider = providerFor(model);
    assert.equal((await ask(provider)).text, 'From the whole prompt');
    await ask(provider);
    assert.deepEqual(
      model.requests.map(({ path }) => path),
      ['/v1/chat/completions', '/api/chat', '/api/chat'],
    );
  });

  it('is given up behind a gateway that passes on only the chat API', async () => {
    const model = await scriptedModel(() => FINGERPRINTED);
    const provider = providerFor(model);
    await ask(provider);
    await ask(provider);
    assert.equal(model.requests.length, 3);
  });
});
