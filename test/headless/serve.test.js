import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';
import { Home } from '../../src/store/home.js';
import { edit, endless, eventually, read, say, shell, write } from '../support/script.js';
import { ADD, brokenSums, fixAdd } from '../support/sums.js';
import { serving } from './serving.js';
import { setUp } from './tiller.js';

describe('tiller serve', () => {
  it('runs a goal, and has its changes reviewed and verified', async () => {
    const made = await setUp(brokenSums, [read(ADD), fixAdd, edit(ADD, '// Sums.', '// Adds.')]);
    const { open, post, get, send, until } = await serving(made);
    const session = await open();
    assert.equal((await post(`${session}/goals`, { text: 'npm test passes' })).code, 202);
    assert.equal((await until(session, 'result')).at(-1).status, 'achieved');
    const [comment, fix] = (await get(`${session}/changes`)).files[0].hunks.map(({ id }) => id);
    assert.match(await (await send('GET', `${session}/patch`)).text(), /^\+exports\.add = \(a, b\) => a \+ b;$/m);
    assert.equal((await post(`${session}/verify`, { command: 'npm test', hunks: [comment] })).level, 'rejected');
    assert.equal((await post(`${session}/accept`, { hunk: [fix] })).code, 400);
    assert.equal(made.project.read(ADD), brokenSums[ADD]);
    await post(`${session}/reject`, { hunks: [comment], comment: 'Keep comments.' });
    assert.equal((await post(`${session}/accept`, { hunks: [comment] })).code, 409);
    await post(`${session}/accept`, { hunks: [fix] });
    assert.equal(made.project.read(ADD), brokenSums[ADD].replace('a - b', 'a + b'));
  });

  it('steers, aborts and resumes, one run at a time', async () => {
    const made = await setUp({}, [endless('One'), endless('Two'), say('Three.')]);
    const { open, post, until } = await serving(made);
    const session = await open();
    assert.equal((await post(`${session}/steer`, { message: 'Early' })).code, 409);
    await post(`${session}/tasks`, { task: 'Explain' });
    await eventually(() => made.model.requests.length === 1);
    assert.equal((await post(`${session}/tasks`, { task: 'Another' })).code, 409);
    await post(`${session}/steer`, { message: 'Briefly' });
    await eventually(() => /Briefly/.test(made.model.heard().at(-1)));
    assert.equal((await post(`${session}/abort`)).result.status, 'aborted');
    await post(`${session}/resume`);
    assert.equal((await until(session, 'result')).at(-1).message, 'Three.');
  });

  it('shows an open question to a client that comes late, and takes one answer to it', async () => {
    const made = await setUp({}, [shell('echo one | rev', { hosts: ['api.test'] })]);
    const { open, get, post, until } = await serving(made);
    const session = await open();
    await post(`${session}/tasks`, { task: 'Go', mode: 'quick' });
    await eventually(async () => (await get(session)).question !== undefined);
    const { id, subject, reason } = (await until(session, 'question')).at(-1);
    assert.deepEqual([subject, reason], ['echo one | rev', 'network']);
    assert.equal((await post(`${session}/approve`, { id: 'another', answer: 'once' })).code, 409);
    assert.equal((await post(`${session}/approve`, { id, answer: 'once' })).code, 200);
    assert.equal((await post(`${session}/approve`, { id, answer: 'always' })).code, 409);
    await until(session, 'result');
    assert.match(made.model.results()[0], /eno/);
  });

  it('resumes events from Last-Event-ID with no gap and no repeat, also after a restart', async () => {
    const made = await setUp({}, [write('a.txt', 'a'), endless('Wait')]);
    const first = await serving(made);
    const session = await first.open();
    await first.post(`${session}/tasks`, { task: 'Go', mode: 'quick' });
    const before = await first.until(session, 'tool-start');
    await eventually(() => made.model.requests.length === 2);
    first.process.kill('SIGTERM');
    assert.equal((await first.process.ended).exitCode, 0);

    const second = await serving(made);
    await second.post(`${session}/resume`);
    const after = await second.until(session, 'result', before.at(-1).eventId);
    const ids = [...before, ...after].flatMap(({ eventId }) => eventId ?? []);
    assert.deepEqual(
      ids,
      Array.from({ length: (await second.get(session)).lastEventId }, (_, at) => String(at + 1)),
    );
    assert.deepEqual(after.at(-1).files, ['a.txt']);
    assert.equal((await second.get(`${session}/events`, { 'last-event-id': '9999' })).code, 400);
  });

  it('keeps a result through a close and a restart, until more work is done', async () => {
    const made = await setUp({}, [write('a.txt', 'a'), say('Written.'), say('Nothing more.')]);
    const first = await serving(made);
    const session = await first.open();
    await first.post(`${session}/tasks`, { task: 'Go', mode: 'quick' });
    await first.until(session, 'result');
    const { result, runId } = await first.get(session);
    assert.deepEqual([result.message, result.files], ['Written.', ['a.txt']]);
    await first.send('DELETE', session);
    assert.deepEqual((await first.get(session)).result, result);
    first.process.kill('SIGTERM');
    await first.process.ended;

    const second = await serving(made);
    assert.deepEqual((await second.until(session, 'result')).at(-1), { ...result, eventId: undefined });
    await second.send('DELETE', session);
    assert.equal((await made.start('resume', '--run', runId, 'What else is there?').ended).exitCode, 0);
    assert.equal((await second.get(session)).result, undefined);
  });

  it('keeps the result of a run that ended in an error', async () => {
    const { open, post, until, get, send } = await serving(await setUp());
    const session = await open();
    await post(`${session}/tasks`, { task: 'Go', check: 'a\0b' });
    const { message } = (await until(session, 'result')).at(-1);
    await send('DELETE', session);
    assert.deepEqual((await get(session)).result, { type: 'result', status: 'failed', message });
  });

  it('gives a result that cannot be stored as it is, and warns', async () => {
    const made = await setUp({}, [say('Nothing to do.')]);
    const { open, post, until, process } = await serving(made);
    const session = await open();
    const stored = new Home(made.project.cwd, made.project.home).session(path.basename(session));
    fs.mkdirSync(path.join(stored, 'results.jsonl'));
    await post(`${session}/tasks`, { task: 'Go', mode: 'quick' });
    assert.equal((await until(session, 'result')).at(-1).status, 'done');
    await process.sees(/will not outlast its session: EISDIR/);
  });

  it('takes a request with no body, or with one of unknown length', async () => {
    const { url, token } = await serving(await setUp());
    const statusOf = async (headers, body) => {
      const socket = net.connect(new URL(url).port, '127.0.0.1');
      const head = ['POST /sessions HTTP/1.1', 'Host: localhost', `Authorization: Bearer ${token}`, ...headers];
      socket.on('error', () => undefined).write(`${head.join('\r\n')}\r\n\r\n${body}`);
      const [reply] = await once(socket, 'data');
      socket.destroy();
      return Number(String(reply).split(' ')[1]);
    };
    const chunked = (text) =>
      statusOf(['Transfer-Encoding: chunked'], `${text.length.toString(16)}\r\n${text}\r\n0\r\n\r\n`);
    assert.deepEqual(
      [await statusOf([], ''), await chunked('{}'), await chunked(' '.repeat(2 ** 20 + 1))],
      [201, 201, 413],
    );
  });

  it('takes a weakened test only if it is told to', async () => {
    const test = 'test/add.test.js';
    const made = await setUp(brokenSums, [read(test), edit(test, "test('adds", "test.skip('adds")]);
    const { open, post, until } = await serving(made);
    const session = await open();
    await post(`${session}/goals`, { text: 'npm test passes', maxAttempts: 1 });
    await until(session, 'result');
    assert.match((await post(`${session}/accept`)).error, /flagged[^]*add\.test\.js/);
    assert.equal(made.project.read(test), brokenSums[test]);
    await post(`${session}/accept`, { flagged: true });
    assert.match(made.project.read(test), /test\.skip/);
  });

  it('verifies an answer', async () => {
    const { post } = await serving(await setUp());
    const newResponse = `# Title\n\n- one\n- two\n\n${'A paragraph of words. '.repeat(30)}\n\n\`\`\`js\ncode();\n\`\`\`\n`;
    const asked = { query: 'Why?', oldResponse: 'Because.', feedback: 5, asksModel: false };
    assert.equal((await post('/answers/verify', { ...asked, newResponse })).valid, true);
    assert.equal((await post('/answers/verify', { ...asked, newResponse: 'No.' })).valid, false);
  });

  it('listens on loopback, and lets in only its token, its hosts and its origins', async () => {
    const { url, token, get, send } = await serving(await setUp(), '--allow-origin', 'http://localhost:3000');
    assert.equal(new URL(url).hostname, '127.0.0.1');
    for (const authorization of ['', 'Bearer wrong', token])
      assert.equal((await get('/sessions', { authorization })).code, 401);
    for (const origin of ['http://localhost:3001', 'null'])
      assert.equal((await get('/sessions', { origin })).code, 403);
    const allowed = await send('GET', '/sessions', undefined, { origin: 'http://localhost:3000' });
    assert.deepEqual(
      [allowed.status, allowed.headers.get('access-control-allow-origin')],
      [200, 'http://localhost:3000'],
    );
    const headers = { host: 'rebound.example', authorization: `Bearer ${token}` };
    const [response] = await once(http.get(`${url}/sessions`, { headers, agent: false }), 'response');
    assert.equal(response.resume().statusCode, 403);
  });

  it('names the fault of a request', async () => {
    const { open, get, post, send } = await serving(await setUp());
    const session = await open();
    assert.match((await post(`${session}/tasks`, { task: ' ' })).error, /task/);
    assert.match((await (await send('POST', `${session}/tasks`, '{')).json()).error, /not JSON/);
    for (const route of ['/sessions/none', '/sessions/..%2F..', '/nothing']) assert.equal((await get(route)).code, 404);
    assert.equal((await post(`${session}/tasks`, { task: 'x'.repeat(2 ** 20) })).code, 413);
  });

  it('limits the rate, and lets no stranger use up that of the owner', async () => {
    const { get, send } = await serving(await setUp(), '--rate', '2');
    const codes = [];
    for (const headers of [...Array(3).fill({ authorization: '' }), {}, {}])
      codes.push((await get('/sessions', headers)).code);
    assert.deepEqual(codes, [401, 401, 429, 200, 200]);
    assert.ok(Number((await send('GET', '/sessions')).headers.get('retry-after')) > 0);
  });
});
