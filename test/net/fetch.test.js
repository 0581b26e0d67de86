import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import zlib from 'node:zlib';
import { fetchOverHttp } from '../../src/net/fetch.js';
import { afterTest } from '../support/clean-up.js';
import { setEnv, startServer } from '../support/machine.js';

describe("Tiller's own fetch", () => {
  for (const [encoding, body, text] of [
    ['gzip', zlib.gzipSync('text'), 'text'],
    ['deflate', zlib.deflateSync('text'), 'text'],
    ['br', zlib.brotliCompressSync('text'), 'text'],
    ['gzip', Buffer.alloc(0), ''],
  ]) {
    it(`reads "${text}" in the encoding ${encoding}`, async () => {
      const { url } = await startServer((_, response) => response.setHeader('content-encoding', encoding).end(body));
      assert.equal(await (await fetchOverHttp(url)).text(), text);
    });
  }

  it('names a status that is none of the standard', async () => {
    const { url } = await startServer((_, response) => response.writeHead(999).end());
    await assert.rejects(fetchOverHttp(url), /answered 999/);
  });

  it('can be stopped while a proxy says nothing, and hangs up', async () => {
    const proxy = net.createServer();
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => proxy.close());
    setEnv({ https_proxy: `http://127.0.0.1:${proxy.address().port}`, no_proxy: 'other.test' });
    const stopper = new AbortController();
    const stopped = assert.rejects(fetchOverHttp('https://models.test', { signal: stopper.signal }), {
      name: 'AbortError',
    });
    const [socket] = await once(proxy, 'connection');
    stopper.abort();
    await Promise.all([stopped, once(socket.resume(), 'close')]);
  });
});
