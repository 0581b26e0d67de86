import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import path from 'node:path';
import { afterTest } from '../support/clean-up.js';
import { startProxy, startServer } from '../support/machine.js';
import { scratchFolder } from '../support/project.js';
import { call, say } from '../support/script.js';
import { freePort, setUp } from './tiller.js';

/** The model behind TLS, with a company's certificate for the name models.test. */
async function withTls(model) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => path.join(scratchFolder(), name));
  const subject = ['-subj', '/CN=office', '-addext', 'subjectAltName=DNS:models.test,IP:127.0.0.1'];
  execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert, ...subject], {
    stdio: 'pipe',
  });
  const server = https.createServer({ key: fs.readFileSync(key), cert: fs.readFileSync(cert) }, (request, response) => {
    const { method, headers, url } = request;
    request.pipe(
      http.request(new URL(url, model.url), { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      ),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return { cert, port: server.address().port };
}

describe("On a company's network, the command", () => {
  it('reaches its model and a page through the proxy, with its login, and trusts the certificate of the system', async () => {
    const [proxy, page] = [await startProxy(), await startServer()];
    const url = `http://docs.test:${page.port}/guide`;
    const { tiller, env, model } = await setUp({}, [call('fetch', { url }), say('Read.')]);
    const { cert, port } = await withTls(model);
    const address = `http://me:100%sure%21@127.0.0.1:${proxy.port}`;
    Object.assign(env, {
      OPENAI_BASE_URL: `https://models.test:${port}/v1`,
      https_proxy: address,
      HTTP_PROXY: address,
      SSL_CERT_FILE: cert,
    });
    const { stdout, stderr } = await tiller('run', `Read ${url}`, '--mode', 'quick');
    assert.deepEqual([stdout, model.results()], ['Read.\n', ['served']], stderr);
    assert.deepEqual([...new Set(proxy.asked)], [`models.test:${port}`, `docs.test:${page.port}`]);
    assert.deepEqual([...new Set(proxy.logins)], [`Basic ${btoa('me:100%sure!')}`]);
  });

  it('sends one well-formed request for a plain HTTP model through the proxy', async () => {
    const proxy = await startProxy();
    const { tiller, env, model } = await setUp({}, [say('Here.')]);
    env.OPENAI_BASE_URL = model.url.replace('127.0.0.1', 'models.test');
    env.HTTP_PROXY = `http://127.0.0.1:${proxy.port}`;
    const { stdout, stderr } = await tiller('run', 'Talk');
    assert.deepEqual([stdout, model.requests.length], ['Here.\n', 1], stderr);
  });

  it('reaches a model on this machine directly', async () => {
    const { tiller } = await setUp({}, [say('Here.')], { env: { HTTP_PROXY: `http://127.0.0.1:${await freePort()}` } });
    assert.equal((await tiller('run', 'Talk')).stdout, 'Here.\n');
  });

  it('names the remedy for a certificate that nothing trusts, and sends nothing', async () => {
    const { tiller, env, model } = await setUp({}, []);
    env.OPENAI_BASE_URL = `https://127.0.0.1:${(await withTls(model)).port}/v1`;
    assert.match((await tiller('run', 'Talk')).stderr, /self-signed certificate\. .*NODE_EXTRA_CA_CERTS/);
    assert.equal(model.requests.length, 0);
  });

  for (const [status, expected] of [
    [407, /the proxy wants a login/],
    [403, /the proxy answered 403/],
  ]) {
    it(`blames the proxy for its own answer ${status}, and keeps its password out of the message`, async () => {
      const proxy = http
        .createServer()
        .on('connect', (_, client) => client.end(`HTTP/1.1 ${status} No\r\nContent-Length: 0\r\n\r\n`));
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      afterTest(() => proxy.close());
      const env = {
        OPENAI_BASE_URL: 'https://models.test/v1',
        HTTPS_PROXY: `me:hush@127.0.0.1:${proxy.address().port}`,
      };
      const { stderr } = await (await setUp({}, [], { env })).tiller('run', 'Talk');
      assert.match(stderr, expected);
      assert.match(stderr, /proxy in use is 127\.0\.0\.1:\d+\. Check HTTPS_PROXY/);
      assert.doesNotMatch(stderr, /hush/);
    });
  }
});
