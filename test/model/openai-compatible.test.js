import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { chunk } from '../../scripts/scripted-model.js';
import { OpenAICompatibleProvider } from '../../src/index.js';
import { afterTest } from '../support/clean-up.js';
import { scriptedModel } from '../support/script.js';

async function ask(model, options, onText = () => {}) {
  const provider = new OpenAICompatibleProvider({ baseURL: model.url, model: 'scripted', ...options });
  const request = { system: 'Be brief.', tools: [], messages: [{ role: 'user', text: 'Hello' }] };
  return provider.complete(request, { signal: new AbortController().signal, onText });
}

const piece = (call) => chunk({ tool_calls: [call] });

describe('the OpenAI-compatible provider', () => {
  it('streams text and reports usage', async () => {
    const pieces = [];
    const reply = await ask(await scriptedModel([{ text: 'one two', wordMs: 1 }]), {}, (text) => pieces.push(text));
    assert.deepEqual([pieces, reply.text, reply.usage], [['one ', 'two'], 'one two', { input: 1000, output: 100 }]);
  });

  for (const [dialect, pieces] of Object.entries({
    'interleaved by index': [
      { index: 0, id: 'a', function: { name: 'read', arguments: '{"n"' } },
      { index: 1, id: 'b', function: { name: 'list', arguments: '{"n":2}' } },
      { index: 0, function: { arguments: ':1}' } },
    ],
    'with no index': [
      { id: 'a', function: { name: 'read', arguments: '{"n":1}' } },
      { id: 'b', function: { name: 'list', arguments: '{"n":2}' } },
    ],
    'with no id, and objects for arguments': [
      { index: 0, function: { name: 'read', arguments: { n: 1 } } },
      { index: 1, function: { name: 'list', arguments: { n: 2 } } },
    ],
  })) {
    it(`tells apart calls that come ${dialect}`, async () => {
      const { calls } = await ask(await scriptedModel([{ chunks: [...pieces.map(piece), chunk({}, 'stop')] }]));
      assert.deepEqual(
        calls.map((call) => call.name + call.arguments),
        ['read{"n":1}', 'list{"n":2}'],
      );
      assert.equal(new Set(calls.map(({ id }) => id).filter(Boolean)).size, 2);
    });
  }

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
      assert.throws(() => new OpenAICompatibleProvider({ baseURL, model: 'm' }), /base URL/);
    }
  });
});
