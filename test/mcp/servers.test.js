import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { REDACTED } from '../../src/guard/secrets.js';
import { afterTest } from '../support/clean-up.js';
import { answering, freePort, setEnv, startServer } from '../support/machine.js';
import { Project } from '../support/project.js';
import { call, eventually, say, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const reference = (name) => path.resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
const madeUp = { command: 'node', args: [path.resolve('test/support/mcp-server.js')] };
const listing = (mcpServers) => ({ '.mcp.json': JSON.stringify({ mcpServers }) });
const find = (input = {}) => call('mcp_find', input);
const use = (server, tool, args) => call('mcp_call', { server, tool, arguments: args });
const trust = () => true;

async function everythingOverHttp() {
  const port = await freePort();
  const child = spawn('node', [reference('everything'), 'streamableHttp'], { env: { ...process.env, PORT: port } });
  afterTest(() => child.kill());
  await new Promise((resolve) => child.stderr.on('data', (text) => /listening/.test(text) && resolve()));
  return `http://127.0.0.1:${port}/mcp`;
}

describe("MCP's reference servers", () => {
  it("are found and called over stdio from VS Code's file, with its comments, variables and inputs", async () => {
    setEnv({ FROM_HOST: 'host', OPENAI_API_KEY: 'made-up-provider-key' });
    const config = `\ufeff{ // Ours.
      "inputs": [{ "type": "promptString", "id": "token", "password": true }],
      "servers": { "all": {
        "type": "stdio", "command": "node", "args": [${JSON.stringify(reference('everything'))}], "envFile": "\${workspaceFolder}/vars",
        "env": { "A": "\${env:FROM_HOST} \${workspaceFolderBasename} \${UNSET:-default}", "B": "\${input:token}" },
      } } }`;
    const { model } = await afterRun({
      files: { '.vscode/mcp.json': config, vars: 'C=filed\n' },
      trust,
      mcpInput: ({ id }) => `typed ${id}`,
      script: [
        find({ query: 'sum' }),
        use('all', 'get-sum', { a: 2, b: 3 }),
        use('all', 'get-env'),
        use('all', 'get-sum', {}),
      ],
    });
    const [found, sum, env, wrong] = model.results();
    assert.match(model.heard().join(), /MCP servers: all\./);
    assert.match(found, /^server: all, tool: get-sum\n.*\narguments: \{.*"a"/);
    assert.match(sum, /is 5/);
    const { A, B, C, OPENAI_API_KEY } = JSON.parse(env);
    assert.deepEqual([A, B, C, OPENAI_API_KEY], ['host a project default', REDACTED, 'filed', undefined]);
    assert.match(wrong, /^Error: /);
  });

  it('get the workspace as their root, and show the model their images', async () => {
    const files = listing({ all: { command: 'node', args: [reference('everything')] } });
    const { model, project } = await afterRun({
      files,
      trust,
      script: [use('all', 'get-tiny-image'), use('all', 'get-roots-list')],
    });
    assert.match(model.results()[0], /\[Image 1\]/);
    assert.match(model.requests[1].messages.at(-1).content[1].image_url.url, /^data:image\/png;base64,iVBOR/);
    assert.ok(model.results()[1].includes(pathToFileURL(project.cwd).href), model.results()[1]);
  });

  it('are called if they speak only the protocol of 2026', async () => {
    const files = listing({ modern: { command: 'node', args: [path.resolve('test/support/mcp-server-2026.js')] } });
    const { model } = await afterRun({ files, trust, script: [use('modern', 'hello')] });
    assert.equal(model.results()[0], 'Hello from 2026');
  });

  it('are called over streamable HTTP', async () => {
    const files = listing({ web: { type: 'http', url: await everythingOverHttp() } });
    const { model } = await afterRun({ files, trust, script: [use('web', 'echo', { message: 'hello' })] });
    assert.equal(model.results()[0], 'Echo: hello');
  });

  it('act outside the draft, so each tool asks, and only one that reads runs before a plan', async () => {
    const project = new Project({
      a: 'text',
      ...listing({ fs: { command: 'node', args: [reference('filesystem'), '.'] } }),
    });
    const writing = use('fs', 'write_file', { path: project.at('b'), content: 'real' });
    const approve = answering(true, false, 'session');
    const { session, model, pending } = await openSession({
      project,
      trust,
      approve,
      security: { requireApproval: true },
      script: [
        find(),
        use('fs', 'read_text_file', { path: project.at('a') }),
        writing,
        say('Hm.'),
        writing,
        writing,
        writing,
      ],
    });
    await session.run('Fix it', { mode: 'normal' });
    assert.deepEqual([model.results()[1], project.has('b')], ['text', false]);
    await session.run('Do it', { mode: 'quick' });
    assert.deepEqual(
      approve.asked.map(({ risk, reason }) => `${risk} ${reason}`),
      Array(3).fill('high mcp'),
    );
    assert.deepEqual([project.read('b'), await pending()], ['real', []]);
  });
});

describe('an MCP server', () => {
  const marking = {
    command: 'node',
    args: ['-e', `fs.writeFileSync('../started', ''); import('${pathToFileURL(madeUp.args[0])}')`],
  };

  it("starts on first need and only if trusted, and never from the draft's file or against a deny rule", async () => {
    const files = listing({ mine: marking });
    for (const options of [
      { files, trust },
      { files, script: [find(), use('mine', 'pid')] },
      { files, trust, security: { deny: ['mcp:mine/*'] }, script: [find(), find({ server: 'mine' })] },
      { trust, script: [write('.mcp.json', files['.mcp.json']), find()] },
    ])
      assert.ok(!(await afterRun(options)).project.has('../started'));
    assert.ok((await afterRun({ files, trust, script: [find()] })).project.has('../started'));
  });

  it("needs no trust if it is the user's own, gets its arguments as they are, and ends with the session", async () => {
    const project = new Project({ '../mine.json': listing({ mine: madeUp })['.mcp.json'] });
    const { model, session } = await afterRun({
      project,
      mcpFiles: [project.at('../mine.json')],
      script: [use('mine', 'pid'), use('mine', 'echo', { a: null }), use('mine', 'echo', '{"a":1}')],
    });
    const [pid, ...echoes] = model.results();
    assert.deepEqual(echoes, ['{"a":null}', '{"a":1}']);
    await session.dispose();
    await eventually(() => assert.throws(() => process.kill(Number(pid), 0)));
  });

  it('has its tools paged, and leaves the tool list of requests as it is', async () => {
    const script = [find(), find({ page: 7 }), find({ query: 'spare_95 95' })];
    const { model } = await afterRun({ files: listing({ many: madeUp }), trust, script });
    assert.match(model.results()[0], /Page 1 of 7/);
    assert.match(model.results()[1], /spare_95\.\narguments: \{"type":"object"\}$/);
    assert.match(model.results()[2], /^server: many, tool: spare_95\n/);
    assert.deepEqual(model.requests.at(-1).tools, (await afterRun()).model.requests[0].tools);
  });

  for (const [tool, message] of [
    ['die', /failed\.[^]*Out of memory/],
    ['hang', /did not answer in 2 s/],
  ]) {
    it(`costs one error if it should ${tool}, and is started afresh`, async () => {
      const files = listing({ frail: { ...madeUp, timeoutSeconds: 2 } });
      const { model, result } = await afterRun({ files, trust, script: [use('frail', tool), use('frail', 'pid')] });
      assert.match(model.results()[0], message);
      assert.match(model.results()[1], /^\d+$/);
      assert.equal(result.status, 'done');
    });
  }

  it('that cannot start hides no other', async () => {
    const sent = [];
    const { url } = await startServer(
      ({ headers }, response) => sent.push(headers.authorization) && response.writeHead(401).end(),
    );
    const files = listing({
      missing: { command: 'no-such-server' },
      mute: { command: 'sleep', args: ['60'], timeoutSeconds: 0.2 },
      unset: { command: '${NO_SUCH_VARIABLE}' },
      locked: { url, headers: { Authorization: 'Bearer ${UNSET:-none}' } },
      fine: madeUp,
    });
    const { model } = await afterRun({ files, trust, script: [find({ query: 'pid' })] });
    assert.match(
      model.results()[0],
      /tool: pid[^]*(ENOENT|recognize)[^]*did not answer[^]*NO_SUCH_VARIABLE[^]*locked needs a sign-in/,
    );
    assert.equal(sent[0], 'Bearer none');
  });

  it("is trusted with its inputs' defaults, and does not start if the user gives no input", async () => {
    const listed = (text) =>
      JSON.stringify({
        inputs: [{ id: 'a', default: text }],
        servers: { mine: { ...marking, env: { A: '${input:a}' } } },
      });
    const asking = answering(true, true);
    const { project } = await afterRun({
      files: { '.mcp.json': listed('one') },
      trust: asking,
      mcpInput: () => undefined,
      script: [find()],
    });
    assert.ok(!project.has('../started'));
    project.write('.mcp.json', listed('two'));
    await afterRun({ project, trust: asking, script: [find()] });
    assert.match(asking.asked[1].content, /"two"/);
    assert.ok(project.has('../started'));
  });

  it('that is stopped in mid-call is not said not to have run', async () => {
    const { session, eventsOf } = await openSession({
      files: listing({ a: madeUp }),
      trust,
      script: [use('a', 'pid'), use('a', 'hang')],
    });
    const run = session.run('Go.', { mode: 'quick' });
    await eventually(() => assert.equal(eventsOf('permit').length, 2));
    session.abort();
    await run;
    assert.match(eventsOf('tool-result')[1].content, /may have carried it out/);
  });

  it('with a fault is left out alone, with the file and field told once', async () => {
    const { model, eventsOf, session } = await afterRun({
      files: listing({ bad: { args: [] }, good: { ...madeUp, cwd: '~', env: { A: '${workspaceFolder:a project}' } } }),
      trust,
      script: [find()],
    });
    await session.run('Again.', { mode: 'quick' });
    assert.equal(eventsOf('warning').length, 1);
    assert.match(model.results()[0], /^server: good/);
    for (const text of [model.results()[0], eventsOf('warning')[0].warning.message])
      assert.match(text, /\.mcp\.json: mcpServers\.bad\.command/);
  });
});
