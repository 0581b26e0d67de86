import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { usersPolicy } from '../../src/store/home.js';
import { afterTest } from '../support/clean-up.js';
import { setUp } from './tiller.js';

/** A project whose check needs a service on the loopback. */
async function withService() {
  const requests = [];
  const server = http.createServer((request, response) => response.end(void requests.push(request.url)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  const { port } = server.address();
  const check = `require('http').get('http://127.0.0.1:${port}/', { agent: false }, (reply) => reply.resume());\n`;
  return { ...(await setUp({ 'check.js': check }, [])), port, requests };
}

const GOAL = ['goal', 'It passes', '--check', 'node check.js'];

describe('A check in the command line', () => {
  it('reaches a service only if --allow names it', async () => {
    const { tiller, port, requests } = await withService();
    const refused = await tiller(...GOAL);
    assert.deepEqual([refused.exitCode, requests], [1, []]);
    assert.match(refused.stderr, new RegExp(`network:localhost:${port}[^]*--allow`));
    const allowed = await tiller(...GOAL, '--allow', `network:localhost:${port}`, '--allow', 'npm test');
    assert.deepEqual([allowed.exitCode, requests], [0, ['/']]);
  });

  it('asks at a terminal, and names what a yes opens', async () => {
    const { sitAt, port } = await withService();
    const terminal = sitAt(...GOAL);
    await terminal.sees(new RegExp(`It may reach: localhost:${port}[^]*\\[y\\]es`));
    terminal.type('y\r');
    assert.equal((await terminal.ended).exitCode, 0);
  });

  it('runs without a sandbox only if --allow names it', async () => {
    const { tiller, project, requests } = await withService();
    fs.mkdirSync(project.home);
    fs.writeFileSync(usersPolicy(project.home), JSON.stringify({ isolation: 'off' }));
    assert.deepEqual([(await tiller(...GOAL)).exitCode, requests], [1, []]);
    assert.equal((await tiller(...GOAL, '--allow', 'node check.js')).exitCode, 0);
  });
});
