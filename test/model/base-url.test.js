import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { askAtBaseUrl, baseUrlIn, baseUrlsLike } from '../../src/model/http/base-url.js';
import { listModels } from '../../src/model/http/discovery.js';
import { callsTools } from '../../src/model/probe.js';
import { afterTest } from '../support/clean-up.js';
import { scriptedModel } from '../support/script.js';
import { providerFor } from '../support/session.js';

const LIST = [200, '{"data":[{"id":"m"}]}'];
const list = (baseURL, key) => askAtBaseUrl(baseURL, (url) => listModels(url, key));

/** `answer` gives a status, a body and headers. */
async function serving(answer) {
  const asked = [];
  const server = http.createServer((incoming, response) => {
    asked.push(incoming);
    const [status, body, headers] = answer(incoming);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => void server.close().closeAllConnections());
  const { port } = server.address();
  return { origin: `http://127.0.0.1:${port}`, port, asked };
}

describe('an address without /v1', () => {
  for (const [what, elsewhere] of Object.entries({
    'a 404': [404, '{}'],
    'a web page': [200, '<html></html>', { 'content-type': 'text/html' }],
    'an error with status 200': [200, '{"error":"Unexpected endpoint"}'],
    'a refusal of the key': [403, '{}'],
  })) {
    it(`is completed if the server answers it with ${what}`, async () => {
      const { origin } = await serving(({ url }) => (url === '/llm/v1/models' ? LIST : elsewhere));
      const { baseURL, value } = await list(`${origin}/llm`);
      assert.deepEqual([baseURL, value[0].model], [`${origin}/llm/v1`, 'm']);
    });
  }

  it('stays as it is if it works, or if nothing works', async () => {
    const working = await serving(() => LIST);
    const empty = await serving(() => [404, '{}']);
    assert.deepEqual([(await list(working.origin)).baseURL, working.asked.length], [working.origin, 1]);
    const { baseURL, error } = await list(empty.origin);
    assert.deepEqual([baseURL, error.fault], [empty.origin, 'not-found']);
  });

  it('reports the wrong key, and not the wrong path', async () => {
    const { origin } = await serving(({ url }) => [url === '/v1/models' ? 401 : 404, '{}']);
    assert.equal((await list(origin, 'wrong')).error.fault, 'key');
  });

  it('is completed by the test call, if the list of models did not show that it is missing', async () => {
    const { url } = await scriptedModel([], { pages: { '/models': { data: [] } } });
    const { signal } = new AbortController();
    const found = await askAtBaseUrl(new URL(url).origin, (one) => callsTools(providerFor({ url: one }), signal));
    assert.deepEqual(found, { baseURL: url, value: true });
  });

  it("gets a known host's usual path first, and nothing if it names a version", () => {
    const firstFor = (typed) => baseUrlsLike(baseUrlIn(typed))[0];
    assert.equal(firstFor('https://openrouter.ai/'), 'https://openrouter.ai/api/v1');
    assert.equal(firstFor('http://box.test:11434'), 'http://box.test:11434/v1');
    assert.equal(firstFor('https://mine.openai.azure.com'), 'https://mine.openai.azure.com/openai/v1');
    assert.deepEqual(['localhost:8080/v1', '127.0.0.1', 'localhost.a.test', '10.0.0.2:8000/'].map(baseUrlIn), [
      'http://localhost:8080/v1',
      'http://127.0.0.1',
      'https://localhost.a.test',
      'https://10.0.0.2:8000',
    ]);
    assert.deepEqual(['0.0.0.0:8000', 'gpu:8000'].map(baseUrlIn), ['http://0.0.0.0:8000', 'https://gpu:8000']);
    for (const typed of ['sk-proj-AbC123xyz', '11434', 'http//localhost:8080', '/v1'])
      assert.equal(baseUrlIn(typed), typed);
    assert.deepEqual(baseUrlsLike(baseUrlIn(' https://a.test/v4/chat/completions ')), ['https://a.test/v4']);
  });

  it('never leads to another origin', () => {
    for (const typed of [
      'https://a.test//b.test',
      'https://a.test?x=@b.test',
      'https://a.test\\@b.test',
      'https://a.test#',
    ])
      assert.deepEqual([...new Set(baseUrlsLike(typed).map((url) => new URL(url).origin))], ['https://a.test'], typed);
  });
});

describe('a key', () => {
  it('follows a redirect within its origin', async () => {
    const { origin, asked } = await serving(({ url }) =>
      url === '/models' ? [307, '', { location: '/moved' }] : LIST,
    );
    await listModels(origin, 'the-key');
    assert.equal(asked[1].headers.authorization, 'Bearer the-key');
  });

  it('does not follow a redirect to a subdomain, and the error says so', async () => {
    // Every name stands for the test's own server.
    const usual = http.globalAgent;
    http.globalAgent = new http.Agent({ lookup: (_, __, done) => done(null, [{ address: '127.0.0.1', family: 4 }]) });
    afterTest(() => void (http.globalAgent = usual));
    const { port, asked } = await serving(({ headers: { host } }) =>
      host.startsWith('sub.') ? [401, '{}'] : [307, '', { location: `http://sub.${host}/v1/models` }],
    );
    for (const api of ['chat', 'anthropic'])
      await assert.rejects(listModels(`http://models.test:${port}/v1`, 'the-key', { api }), {
        message: /redirects to http:\/\/sub\.models\.test:\d+\. The key goes only/,
      });
    assert.deepEqual(
      asked.map(({ headers }) => headers.authorization ?? headers['x-api-key']),
      ['Bearer the-key', undefined, 'the-key', undefined],
    );
  });
});
