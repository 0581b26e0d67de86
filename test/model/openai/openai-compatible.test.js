import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { chunk } from '../../../scripts/scripted-model.js';
import { OpenAICompatibleProvider } from '../../../src/index.js';
import { afterTest } from '../../support/clean-up.js';
import { ask as askProvider } from '../../support/provider-suite.js';
import { say, scriptedModel } from '../../support/script.js';
import { providerFor } from '../../support/session.js';

const ask = (model, options, more) => askProvider(providerFor(model, options), more);

describe('the OpenAI-compatible provider', () => {
  it('changes to the Responses API when the server asks for it, and stays there', async () => {
    const model = await scriptedModel([{ status: 400, message: 'Tools for this model need /v1/responses.' }]);
    const provider = providerFor(model);
    await askProvider(provider);
    await askProvider(provider);
    assert.deepEqual(
      model.requests.map(({ path }) => path),
      ['/v1/chat/completions', '/v1/responses', '/v1/responses'],
    );
    assert.deepEqual([model.requests[1].store, model.requests[1].tools[0].strict], [false, false]);
  });

  for (const [api, field, message] of [
    ['chat', 'stream_options', 'Extra inputs are not permitted: stream_options'],
    ['responses', 'reasoning', 'Your organization must be verified to generate reasoning summaries.'],
    ['responses', 'include', 'Encrypted content is not supported with this model.'],
  ]) {
    it(`does without ${field} once the server has refused it`, async () => {
      const model = await scriptedModel((request) => (field in request ? { status: 400, message } : say('Hi')));
      const provider = providerFor(model, { api });
      await askProvider(provider);
      await askProvider(provider);
      assert.deepEqual(
        model.requests.map((request) => field in request),
        [true, false, false],
      );
    });
  }

  it('takes turns, and gives plain ids, for a server whose template demands it', async () => {
    const model = await scriptedModel([{ status: 500, message: 'Conversation roles must alternate user/assistant' }]);
    const user = (text) => ({ role: 'user', text });
    const call = { role: 'assistant', text: '', calls: [{ id: 'call_1', name: 'read', arguments: '{}' }] };
    await ask(
      model,
      {},
      { messages: [user('One'), user('Two'), call, { role: 'tool', callId: 'call_1', text: '' }, user('Three')] },
    );
    const { messages } = model.requests[1];
    assert.equal(messages.map(({ role }) => role).join(' '), 'system user assistant tool assistant user');
    assert.deepEqual([messages[1].content, /^[a-z\d]{9}$/.test(messages[3].tool_call_id)], ['One\n\nTwo', true]);
  });

  it('takes a whole answer from a server that does not stream', async () => {
    const body = { choices: [{ message: { content: 'Hi', tool_calls: [{ function: { name: 'read' } }] } }] };
    const { text, calls } = await ask(await scriptedModel([{ status: 200, body }]));
    assert.deepEqual([text, calls[0].name], ['Hi', 'read']);
  });

  it('follows a redirect, and takes no key to the other address', async () => {
    const other = await scriptedModel();
    const model = await scriptedModel([{ status: 307, headers: { location: `${other.url}/chat/completions` } }]);
    assert.equal((await ask(model, { apiKey: 'the-key' })).text, 'Done.');
    assert.equal(other.requests[0].headers.authorization, undefined);
  });

  it('sends the key of the moment with each request', async () => {
    const [model, keys] = [await scriptedModel(), ['first', 'second', undefined]];
    const provider = providerFor(model, { apiKey: async () => keys.shift() });
    while (keys.length > 0) await askProvider(provider);
    assert.deepEqual(
      model.requests.map(({ headers }) => headers.authorization),
      ['Bearer first', 'Bearer second', undefined],
    );
  });

  it('knows the price and window of a well-known hosted model, and not of its namesake elsewhere', () => {
    const [hosted, local] = ['https://api.openai.com/v1', 'https://models.example/v1'].map(
      (baseURL) => new OpenAICompatibleProvider({ baseURL, model: 'gpt-4o' }),
    );
    assert.deepEqual(
      [hosted.contextWindow, hosted.price.output, local.contextWindow, local.price],
      [128_000, 10, undefined, undefined],
    );
  });

  for (const [server, status, body, contextWindow] of [
    ['OpenAI', 400, { error: { message: 'Too long.', code: 'context_length_exceeded' } }, undefined],
    ['vLLM', 400, { object: 'error', message: "This model's maximum context length is 4096 tokens." }, 4096],
    [
      'Gemini',
      400,
      [{ error: { message: 'The input token count (9) exceeds the maximum number of tokens allowed (8).' } }],
      8,
    ],
    ['llama.cpp', 400, { error: { message: 'No room.', type: 'exceed_context_size_error', n_ctx: 2048 } }, 2048],
    ['LM Studio', 400, { error: 'The tokens to keep are greater than the context length.' }, undefined],
    ['a gateway', 413, 'Payload too large', undefined],
  ]) {
    it(`knows an overflow as ${server} says it`, async () => {
      await assert.rejects(ask(await scriptedModel([{ status, body }])), {
        fault: 'overflow',
        response: { status, contextWindow },
      });
    });
  }

  it('waits for each call of a server that finishes after every one', async () => {
    const chunks = [0, 1, 2, 3].map((index) =>
      chunk({ tool_calls: [{ index, function: { name: 'read' } }] }, 'tool_calls'),
    );
    assert.equal((await ask(await scriptedModel([{ chunks, wordMs: 800 }]))).calls.length, 4);
  });

  it('does not wait for a finished stream to close', async () => {
    assert.equal(
      (await ask(await scriptedModel([{ chunks: [chunk({ content: 'Hi' }, 'stop')], hold: true }]))).text,
      'Hi',
    );
  });

  for (const [what, reply, fault, message] of [
    ['a stream that is cut short', { chunks: [chunk({ content: 'Hi' })] }, 'server', /ended its reply early/],
    ['a stream that stalls', { chunks: [], hold: true }, 'server', /sent nothing for 0.3 s/],
    ['an unknown model', { status: 404, message: 'Nope' }, 'not-found', /no model "scripted"/],
    ['an overloaded server', { status: 503, message: 'Busy' }, 'server', /Busy/],
    [
      'an error in the stream',
      { chunks: [chunk({ content: 'Hi' }), { error: { code: 502, message: 'Upstream' } }] },
      'server',
      /Upstream/,
    ],
    [
      'an overflow in the stream',
      { chunks: [{ error: { code: 400, message: 'maximum context length is 9' } }] },
      'overflow',
      /too long/,
    ],
    ['an end mark with nothing before it', { chunks: ['data: [DONE]\n\n'] }, 'server', /ended its reply early/],
    [
      'a rate limit that speaks of tokens',
      { status: 429, message: 'Too many input tokens a minute' },
      'server',
      /a minute/,
    ],
    [
      'an empty account',
      { status: 429, body: { error: { message: 'Pay', code: 'insufficient_quota' } } },
      'quota',
      /out of credit/,
    ],
    [
      'a wrong key with status 400',
      { status: 400, body: [{ error: { message: 'Please pass a valid API key' } }] },
      'key',
      /API key/,
    ],
    ['a reply that the server aborts', { chunks: [chunk({ content: 'Half a' }, 'abort')] }, 'server', /abort/],
    ['a call that is announced and not sent', { chunks: [chunk({}, 'tool_calls')] }, 'server', /sent none/],
    ['a bad request', { status: 400, message: 'Too long' }, 'request', /Too long/],
  ]) {
    it(`names the fault of ${what}`, async () => {
      await assert.rejects(ask(await scriptedModel([reply]), { idleTimeoutMs: 300 }), { fault, message });
    });
  }

  it('names a server that cannot be reached', async () => {
    const model = await scriptedModel();
    model.close();
    await assert.rejects(ask(model), { fault: 'unreachable', message: /Cannot reach http:.*ECONNREFUSED/ });
  });

  it('names a wrong key and never shows it', async () => {
    const apiKey = 'sk-a-wrong-key';
    const model = await scriptedModel([{ status: 401, message: `Bad key ${apiKey}` }]);
    await assert.rejects(ask(model, { apiKey }), {
      fault: 'key',
      message: /refused the API key: 401 Bad key \[key\]$/,
    });
    assert.doesNotMatch(
      inspect(new OpenAICompatibleProvider({ baseURL: model.url, model: 'm', apiKey }), { depth: 9 }),
      /wrong-key/,
    );
  });

  it("sends nothing from the environment's OpenAI variables", async () => {
    const { env } = process;
    afterTest(() => (process.env = env));
    process.env = { ...env, OPENAI_API_KEY: 'secret', OPENAI_ORG_ID: 'secret', OPENAI_PROJECT_ID: 'secret' };
    const model = await scriptedModel();
    await ask(model);
    assert.doesNotMatch(JSON.stringify(model.requests[0].headers), /secret|authorization/);
  });

  it('refuses an address that is not HTTP or that holds a password', () => {
    for (const baseURL of ['localhost:11434', 'file:///v1', 'http://me:word@127.0.0.1/v1', '']) {
      assert.throws(
        () => new OpenAICompatibleProvider({ baseURL, model: 'm' }),
        ({ message }) => message.includes('base URL') && !message.includes('me:word'),
      );
    }
  });
});
