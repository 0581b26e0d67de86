import assert from 'node:assert/strict';
import { findServers, listModels, loadedWindow } from '../../../src/model/http/discovery.js';
import { callsTools } from '../../../src/model/probe.js';
import { say, scriptedModel } from '../../support/script.js';
import { providerFor } from '../../support/session.js';

describe('asking a server about itself', () => {
  it('lists its models, with their windows where it names them', async () => {
    const data = [
      { id: 'b', max_model_len: 4096 },
      { id: 'a', context_length: null },
    ];
    const { url } = await scriptedModel([], { pages: { '/v1/models': { data } } });
    assert.deepEqual(await listModels(url), [
      { model: 'a', contextWindow: undefined },
      { model: 'b', contextWindow: 4096 },
    ]);
  });

  it('finds the servers that run and need no key', async () => {
    const [running, locked, other, stopped] = await Promise.all(
      [{}, { key: 'k' }, { pages: { '/v1/models': 'A web app' } }, {}].map((options) => scriptedModel([], options)),
    );
    stopped.close();
    const found = await findServers([stopped.url, locked.url, other.url, running.url, 'nonsense']);
    assert.deepEqual(
      found.map(({ baseURL }) => baseURL),
      [running.url],
    );
  });

  for (const [server, pages, expected] of [
    ['llama.cpp', { '/props': { default_generation_settings: { n_ctx: 8192 } } }, 8192],
    [
      'Ollama',
      {
        '/api/ps': {
          models: [
            { name: 'x', context_length: 1 },
            { name: 'm:latest', context_length: 4096 },
          ],
        },
      },
      4096,
    ],
    ['LM Studio', { '/api/v0/models': { data: [{ id: 'm', loaded_context_length: 2048 }] } }, 2048],
    ['any other', {}, undefined],
  ]) {
    it(`learns the window that ${server} server has loaded a model with`, async () => {
      assert.equal(await loadedWindow((await scriptedModel([], { pages })).url, 'm'), expected);
    });
  }

  it('tells a model that calls tools from one that only talks', async () => {
    const models = [await scriptedModel(), await scriptedModel([], { replyAside: () => say('ping!') })];
    const { signal } = new AbortController();
    assert.deepEqual(await Promise.all(models.map((model) => callsTools(providerFor(model), signal))), [true, false]);
  });
});
