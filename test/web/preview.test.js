import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import { afterTest } from '../support/clean-up.js';
import { Project } from '../support/project.js';
import { edit, eventually, shell, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';
import { plainApp, START } from '../support/web.js';

const CHANGE = edit('index.html', 'Old', 'New');
const open = (session, command) => session.dispatch({ type: 'open-preview', command });
const textAt = async (url) => (await fetch(url)).text();

async function usersServer() {
  const server = http.createServer((_, response) => response.end("The user's own"));
  await once(server.listen(0, 'localhost'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return server.address().port;
}

describe('the preview', () => {
  for (const isolation of ['auto', 'off']) {
    it(`serves the draft beside the user's server on the same port, and follows a rejection, with isolation ${isolation}`, async () => {
      const port = await usersServer();
      const project = plainApp({ 'index.html': '<p>Old' }, port);
      const { session, changes, before } = await afterRun({ project, script: [CHANGE], security: { isolation } });
      const { url, version } = await open(session);
      assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/$/);
      assert.deepEqual([await textAt(url), await textAt(`http://localhost:${port}/`)], ['<p>New', "The user's own"]);

      await changes.reject();
      await eventually(() => session.state.preview.version > version);
      assert.deepEqual([await textAt(url), project.snapshot()], ['<p>Old', before]);
    });
  }

  it("follows the user's own edits", async () => {
    const { session, project } = await afterRun({ project: plainApp({ 'index.html': 'Old' }, 0), script: [] });
    const { url } = await open(session);
    project.write('index.html', 'Mine');
    session.dispatch({ type: 'file-changed', path: 'index.html' });
    await eventually(async () => (await textAt(url)) === 'Mine');
  });

  it('takes the server that the model started, and leaves it running when it closes', async () => {
    const { session, eventsOf } = await afterRun({
      project: plainApp({ 'index.html': 'Old' }, 0),
      script: [START, CHANGE],
    });
    const { url } = await open(session);
    assert.equal(await textAt(url), 'New');
    await session.dispatch({ type: 'close-preview' });
    await assert.rejects(fetch(url));
    assert.deepEqual(
      [eventsOf('process-start').length, eventsOf('process-end'), session.state.preview],
      [1, [], undefined],
    );
  });

  it('stops its own server when it closes, and ends with the session', async () => {
    const { session } = await afterRun({ project: plainApp({ 'index.html': 'Old' }, 0), script: [] });
    await open(session);
    await session.dispatch({ type: 'close-preview' });
    assert.deepEqual(session.state.pendingWork.processes, []);
    const { url } = await open(session);
    await session.dispose();
    await assert.rejects(fetch(url));
  });

  it('gives its server no network, and listens on the loopback alone', async () => {
    await needsSandbox('bubblewrap');
    const port = await usersServer();
    const server = `require('http').createServer((_, response) => fetch('http://localhost:${port}/').then(() => 'Reached', () => 'Kept out').then((text) => response.setHeader('content-type', 'text/html').end(text))).listen(3000);`;
    const { session } = await openSession({ files: { 'server.js': server }, security: { requireApproval: true } });
    const { url } = await open(session, 'node server.js');
    assert.equal(await textAt(url), 'Kept out');
    await assert.rejects(once(net.connect(new URL(url).port, '127.0.0.2'), 'connect'), /ECONNREFUSED/);
  });

  it("lets a page stand in a frame, and keeps a redirect from the user's own server", async () => {
    await needsSandbox('bubblewrap');
    const { session } = await openSession({ project: plainApp({ 'index.html': 'Old' }) });
    const { url } = await open(session);
    assert.equal((await fetch(url)).headers.get('x-frame-options'), null);
    assert.equal((await fetch(`${url}moved`, { redirect: 'manual' })).headers.get('location'), '/other.html');
  });

  it("refuses a foreign host, unless it is the port forwarder's", async () => {
    const { session } = await openSession({ project: plainApp({ 'index.html': 'Old' }, 0) });
    const { url } = await open(session);
    const statusFor = async (host) =>
      (await once(http.get(url, { headers: { host }, agent: false }), 'response'))[0].resume().statusCode;
    await session.dispatch({ type: 'open-preview', forwardedHost: 'port.editor.example' });
    assert.deepEqual([await statusFor('port.editor.example'), await statusFor('other.example')], [200, 403]);
  });

  it('outlasts an answer that is not valid HTTP', async () => {
    const answer =
      "(text.includes('/odd') ? 'HTTP/1.1 099 Odd' : 'HTTP/1.1 200 OK') + '\\r\\ncontent-type: text/html\\r\\n\\r\\nFine'";
    const server = `require('net').createServer((socket) => socket.on('error', () => {}).once('data', (text) => socket.end(${answer}))).listen(0);`;
    const { session } = await openSession({ files: { 'server.js': server } });
    const { url } = await open(session, 'node server.js');
    await assert.rejects(fetch(`${url}odd`));
    assert.equal(await textAt(url), 'Fine');
  });

  it('says that the server has stopped, and serves again once the model has started it anew', async () => {
    await needsSandbox('bubblewrap');
    const script = (_, turn) => (turn % 2 === 0 ? START : { text: 'Done.' });
    const { session } = await afterRun({ project: plainApp({ 'index.html': 'Old' }), script });
    const { url } = await open(session);
    await session.stopProcess(1);
    assert.match(await textAt(url), /server is not running/);
    await session.run('Start it again.', { mode: 'quick' });
    assert.equal(await textAt(url), 'Old');
  });

  it("gives a failed server's last words, and asks first without a sandbox", async () => {
    const answers = [false, true];
    const security = { requireApproval: true, isolation: 'off' };
    const project = plainApp({ 'server.js': "throw new Error('No database');" });
    const { session, eventsOf } = await openSession({ project, security, approve: () => answers.shift() });
    await assert.rejects(open(session), /did not approve/);
    assert.deepEqual(eventsOf('process-start'), []);
    await assert.rejects(open(session), /npm run dev ended before it served a page[^]*No database/);
  });

  it('has nothing to open in a project without an app', async () => {
    const { session } = await afterRun({ files: { 'a.js': '' }, script: [shell('true')] });
    assert.equal(await open(session), undefined);
  });
});

describe("a project's dev server", () => {
  const manifest = (scripts, dependencies) => JSON.stringify({ scripts, dependencies });
  const CASES = [
    [{ 'package.json': manifest({ dev: 'vite --open' }), 'pnpm-lock.yaml': '' }, 'pnpm run dev'],
    [{ 'package.json': `\ufeff${manifest({ dev: 'tsc -w', start: 'react-scripts start' })}` }, 'npm run start'],
    [{ 'package.json': manifest({ dev: 'next dev --turbopack' }) }, 'npm run dev -- -H 127.0.0.1'],
    [{ 'package.json': manifest({ start: 'node app.js' }, { express: '5' }) }, 'npm run start'],
    [{ 'package.json': manifest({ dev: 'vitest', start: 'vite build --watch' }) }, undefined],
    [{ 'package.json': manifest({ dev: 'tsup --watch' }, { vue: '3' }) }, undefined],
    [{ 'package.json': '{ broken' }, undefined],
    [{ 'my site/package.json': manifest({ dev: 'astro dev' }) }, "cd 'my site' && npm run dev"],
    [{ 'manage.py': 'from django.core import management' }, 'python3 manage.py runserver'],
    [{ 'index.html': '<p>' }, 'python3 -m http.server --bind 127.0.0.1 0'],
  ];

  it('is found by its scripts and files', async () => {
    for (const [files, command] of CASES) {
      const { session } = await openSession({ project: new Project(files) });
      assert.equal(await session.devServerCommand(), command, JSON.stringify(files));
    }
  });

  it('is that of the app which the draft changes or makes', async () => {
    const files = { 'apps/admin/package.json': manifest({ dev: 'vite' }), 'package.json': manifest({ dev: 'vite' }) };
    const { session } = await afterRun({ files, script: [write('apps/shop/package.json', manifest({ dev: 'vite' }))] });
    assert.equal(await session.devServerCommand(), 'cd apps/shop && npm run dev');
  });
});
