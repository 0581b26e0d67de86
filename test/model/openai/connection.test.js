import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { chunk } from '../../../scripts/scripted-apis.js';
import { OpenAICompatibleProvider } from '../../../src/model/openai/openai-compatible.js';

const REPLY = `data: ${JSON.stringify(chunk({ content: 'Yes' }, 'stop'))}\n\ndata: [DONE]\n\n`;

describe('the connection to a server', () => {
  let server;
  afterEach(() => server.close().closeAllConnections());

  /** `answer(response, count)` gets the number of requests that its connection has had. */
  async function serve(answer) {
    const counts = new Map();
    server = http.createServer(({ socket }, response) => {
      counts.set(socket, (counts.get(socket) ?? 0) + 1);
      answer(response, counts.get(socket));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const provider = new OpenAICompatibleProvider({ baseURL: `http://127.0.0.1:${server.address().port}`, model: 'm' });
    async function ask() {
      const options = { signal: new AbortController().signal, onText() {} };
      const { text } = await provider.complete({ system: '', tools: [], messages: [] }, options);
      await sleep(50);
      return text;
    }
    return { ask, counts };
  }

  it('serves one request after another', async () => {
    const { ask, counts } = await serve((response) => response.write(REPLY, () => response.end()));
    assert.deepEqual([await ask(), await ask(), [...counts.values()]], ['Yes', 'Yes', [2]]);
  });

  it('is made anew if the server has given it up', async () => {
    const { ask, counts } = await serve((response, count) => (count > 1 ? response.destroy() : response.end(REPLY)));
    assert.deepEqual([await ask(), await ask(), [...counts.values()]], ['Yes', 'Yes', [2, 1]]);
  });

  it('is not tried again if it was new', async () => {
    const { ask, counts } = await serve((response) => response.destroy());
    await assert.rejects(ask(), { fault: 'unreachable' });
    assert.equal(counts.size, 1);
  });

  it('is closed if the server leaves a whole reply open', async () => {
    const { ask, counts } = await serve((response) => response.write(REPLY));
    assert.equal(await ask(), 'Yes');
    const [socket] = counts.keys();
    if (!socket.destroyed) await once(socket, 'close');
  });
});
