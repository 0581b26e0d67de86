import assert from 'node:assert/strict';
import { chatBodyFor } from '../support/chat-body.js';
import { ask } from '../support/provider-suite.js';
import { say, scriptedModel } from '../support/script.js';
import { providerFor } from '../support/session.js';

const FIELDS = ['reasoning_effort', 'reasoning', 'thinking', 'chat_template_kwargs', 'output_config', 'think'];
const effortIn = (body) => Object.fromEntries(Object.entries(body).filter(([name]) => FIELDS.includes(name)));
const ADAPTIVE = { type: 'adaptive', display: 'summarized' };

describe('a reasoning effort', () => {
  for (const [host, effort, expected] of [
    ['openrouter.ai', 'high', { reasoning: { effort: 'high' } }],
    ['openrouter.ai', 'off', { reasoning: { effort: 'none' } }],
    ['generativelanguage.googleapis.com', 'low', { reasoning_effort: 'low' }],
    ['api.deepseek.com', 'high', { thinking: { type: 'enabled' }, reasoning_effort: 'high' }],
    ['api.deepseek.com', 'off', { thinking: { type: 'disabled' } }],
    ['localhost:8080', 'off', { reasoning_effort: 'none', chat_template_kwargs: { enable_thinking: false } }],
    ['localhost:8080', undefined, {}],
  ]) {
    it(`of ${effort} reaches ${host} in its own form`, () => {
      assert.deepEqual(effortIn(chatBodyFor(`https://${host}/v1`, { effort })), expected);
    });
  }

  for (const [options, expected] of [
    [{ api: 'responses', effort: 'high' }, { reasoning: { effort: 'high', summary: 'auto' } }],
    [{ api: 'responses', model: 'gpt-5.2' }, { reasoning: { effort: 'medium', summary: 'auto' } }],
    [
      { api: 'anthropic', effort: 'low' },
      { thinking: ADAPTIVE, output_config: { effort: 'low' } },
    ],
    [{ api: 'anthropic', effort: 'off' }, { thinking: { type: 'disabled' } }],
    [{ api: 'ollama', effort: 'high' }, { think: 'high' }],
    [{ api: 'ollama', effort: 'off' }, { think: false }],
  ]) {
    it(`is sent for ${JSON.stringify(options)}`, async () => {
      const model = await scriptedModel([], { pages: { '/api/show': { capabilities: ['thinking'] } } });
      await ask(providerFor(model, options));
      assert.deepEqual(effortIn(model.requests[0]), expected);
    });
  }

  for (const [options, message, expected] of [
    [
      { api: 'responses', effort: 'off' },
      "Unsupported value: 'none' is not supported with the 'gpt-5' model.",
      { reasoning: { effort: 'low', summary: 'auto' } },
    ],
    [
      { api: 'responses', effort: 'high' },
      'Your organization must be verified to generate reasoning summaries.',
      { reasoning: { effort: 'high' } },
    ],
    [{ effort: 'low' }, "property 'chat_template_kwargs' is unsupported", { reasoning_effort: 'low' }],
    [
      { api: 'anthropic', effort: 'medium' },
      'adaptive thinking is not supported on this model',
      { thinking: { type: 'enabled', budget_tokens: 8192 } },
    ],
  ]) {
    it(`comes as near as it can after "${message}"`, async () => {
      const model = await scriptedModel([{ status: 400, message }, say('Hi')]);
      await ask(providerFor(model, options));
      assert.deepEqual(effortIn(model.requests[1]), expected);
    });
  }

  it('must be one of the four', async () => {
    const model = await scriptedModel();
    assert.throws(() => providerFor(model, { effort: 'max' }), /"max" is not one of the efforts: off, low/);
  });
});
