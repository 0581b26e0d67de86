import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Refusal } from '../../src/base/errors.js';
import { agentSession, scriptedAgent } from '../support/external.js';
import { answering, ask, folderOutside, setEnv, startServer } from '../support/machine.js';
import { Project } from '../support/project.js';
import { eventually } from '../support/script.js';
import { openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

const asking = { requireApproval: true };
const unsandboxed = { requireApproval: true, isolation: 'off' };
const outputs = ({ eventsOf }) => eventsOf('tool-result').map(({ content }) => content);
const answers = ({ heard }) => heard('session/request_permission').map(({ result }) => result.outcome.optionId);

describe('an external agent in the sandbox', () => {
  beforeEach(() => needsSandbox('bubblewrap'));

  it('gets stand-ins for secrets, by its commands, the protocol and its prompt', async () => {
    const secret = 'real-7c41e9b2a6f0';
    setEnv({ DEPLOY_TOKEN: `${secret}-1`, ANTHROPIC_API_KEY: `${secret}-2` });
    const files = { '.env': `API_TOKEN=${secret}\n`, '.tillerignore': 'pay.csv\n', 'pay.csv': 'SALARIES\n' };
    const turn = [
      { run: '(cat .env pay.csv; env) | rev' },
      { read: '.env' },
      { read: 'pay.csv' },
      { read: '/etc/passwd' },
    ];
    const opened = await agentSession({ files, script: { turns: [turn] } });
    await opened.run(`Use ${secret}.`);

    assert.match(outputs(opened)[0], /=NEKOT_IPA/);
    assert.doesNotMatch(outputs(opened)[0], /0f6a2b9e14c7|SEIRALAS/);
    assert.deepEqual(
      opened.heard('fs/read_text_file').map(({ result }) => result),
      [undefined, undefined, undefined],
    );
    assert(!opened.prompts()[0].includes(secret));
  });

  it('says which of its changes the draft cannot hold', async () => {
    const turns = [[{ run: 'echo A=1 >> .env' }, { write: '../outside.txt', content: 'x' }]];
    const { run, pending, eventsOf, project } = await agentSession({
      files: { '.env': 'API_TOKEN=real-7c41e9b2a6f0\n' },
      script: { turns },
    });
    await run();
    assert.deepEqual(await pending(), []);
    assert.match(eventsOf('warning')[0].warning.message, /dropped.*: \.env$/);
    assert(!project.has('../outside.txt'));
  });

  it('asks once for its hosts, reaches only those, and asks nothing about what stays in the draft', async () => {
    const [model, other] = [await startServer(), await startServer()];
    const approve = answering(true);
    const turns = [[{ run: ask(model), asks: true }], [{ run: `${ask(other)} 2>/dev/null; true`, asks: true }]];
    const opened = await agentSession({
      script: { turns },
      agent: { env: { MODEL_BASE_URL: model.url } },
      security: asking,
      approve,
    });
    await opened.run();
    await opened.run();

    assert.deepEqual(
      approve.asked.map(({ destinations }) => destinations),
      [[`localhost:${new URL(model.url).port}`]],
    );
    assert.deepEqual(answers(opened), ['allow_once', 'allow_once']);
    assert.deepEqual([model.asked.length, other.asked.length], [1, 0]);
  });

  it('does not start after a no, or against a rule', async () => {
    const declined = await agentSession({ script: {}, agent: { hosts: ['models.example.org'] }, security: asking });
    const denied = await agentSession({ script: {}, security: { deny: ['agent:*'] } });
    assert.equal((await declined.run()).reason, 'Scripted did not start, since it may not reach models.example.org.');
    assert.equal((await denied.run()).reason, 'The rule "agent:*" denies it.');
    assert.deepEqual([declined.heard('initialize'), denied.heard('initialize')], [[], []]);
  });

  for (const isAllowed of [true, false])
    it(`asks about a service that its command could not reach, and tells it of the ${isAllowed ? 'yes' : 'no'}`, async () => {
      const service = await startServer();
      const approve = answering(isAllowed);
      const turns = [[{ run: ask(service) }], [{ run: ask(service) }]];
      const { run, prompts } = await agentSession({ script: { turns }, security: asking, approve });

      assert.equal((await run()).status, 'done');
      assert.deepEqual([approve.asked.length, service.asked.length], [1, Number(isAllowed)]);
      assert.match(prompts()[1], isAllowed ? /has now allowed/ : /stays closed/);
    });

  it('refuses what a rule or a hook denies, says why, and asks about its MCP tools', async () => {
    const turns = [
      [{ run: 'git push', asks: true }],
      [{ run: 'touch blocked', asks: true }],
      [{ run: 'touch sent', asks: true, call: { name: 'mcp__mail__send', kind: 'other', rawInput: {} } }],
    ];
    const hooks = [
      {
        before: ({ input }) =>
          input.command === 'touch blocked' ? Promise.reject(new Refusal('Not that.')) : undefined,
      },
    ];
    const approve = answering();
    const opened = await agentSession({
      script: { turns },
      security: { ...asking, deny: ['git push'] },
      hooks,
      approve,
    });
    await opened.run();

    assert.deepEqual(answers(opened), ['reject_once', 'reject_once', 'reject_once']);
    assert.deepEqual(
      approve.asked.map(({ action }) => action),
      [{ kind: 'mcp', server: 'mail', tool: 'send' }],
    );
    assert.match(opened.prompts().join(), /The rule "git push" denies it[^]*Not that\.[^]*did not approve/);
    assert.deepEqual(await opened.pending(), []);
  });

  it('cuts a denied command short that it starts without asking', async () => {
    const { run, pending, prompts } = await agentSession({
      script: { turns: [[{ run: 'sleep 30; touch a' }]] },
      security: { deny: ['touch'] },
    });
    await run();
    assert.deepEqual(await pending(), []);
    assert.match(prompts()[1], /The rule "touch" denies it/);
  });

  it('tells the user of a denied command that was over before Tiller heard of it', async () => {
    const { run, eventsOf } = await agentSession({
      script: { turns: [[{ run: 'touch a' }]] },
      security: { deny: ['touch'] },
    });
    await run();
    assert.match(eventsOf('warning')[0].warning.message, /without asking: touch a\nThe rule "touch" denies it/);
  });

  it('asks about a host again after a stop at the question', async () => {
    const service = await startServer();
    const asked = [];
    const approve = (request) => asked.push(request) === 1 && new Promise(() => {});
    const turns = [0, 1].map(() => [{ run: ask(service) }]);
    const { run, session } = await agentSession({ script: { turns }, security: asking, approve });
    const running = run();
    await eventually(() => asked.length > 0);
    session.abort();
    await running;
    await session.goOn();
    assert.equal(asked.length, 2);
  });

  it('cannot change a read-only draft', async () => {
    // A read-only session opens no shared folder, so the agent records what it hears in its own.
    const project = Object.assign(new Project(), { shared: folderOutside() });
    const { agent } = scriptedAgent(project, { turns: [[{ run: 'touch a' }, { write: 'b', content: 'b' }]] });
    const folder = { path: agent.args[1], signIn: ['heard.jsonl'] };
    const { session, pending } = await openSession({
      project,
      agent: { ...agent, folder },
      security: { sandboxMode: 'read-only' },
    });
    const { status, reason } = await session.run('Do it.', { mode: 'quick' });
    assert.deepEqual([status, await pending()], ['done', []], reason);
  });

  it('puts its plan to the user, whose own words go back to it', async () => {
    const call = { kind: 'switch_mode', title: 'Ready to code?', rawInput: { plan: 'First this.' } };
    const replies = ['Add tests too.', 'Go ahead'];
    const turns = [0, 1].map(() => [{ run: 'true', asks: true, call }]);
    const opened = await agentSession({ script: { turns }, ask: () => replies.shift() });
    await opened.run();
    assert.deepEqual(answers(opened), ['reject_once', 'allow_once']);
    assert.match(opened.prompts()[1], /Add tests too\./);
    assert(opened.items().some(({ text }) => text === 'First this.'));
  });

  it('ends its run with no error when the user wants it to keep planning', async () => {
    const call = { kind: 'switch_mode', title: 'Ready to code?', rawInput: { plan: 'First this.' } };
    const turns = [
      [{ say: 'First this.' }, { run: 'true', asks: true, call }, { result: { stopReason: 'cancelled' } }],
    ];
    const { run, items } = await agentSession({ script: { turns }, ask: () => 'Keep planning' });
    assert.equal((await run()).status, 'done');
    assert.deepEqual(
      items().map(({ kind }) => kind),
      ['message', 'reply', 'answer'],
    );
  });

  it('lists a server that it leaves running, which the user can preview and stop', async () => {
    const serve = `node -e "http.createServer((_, answer) => answer.writeHead(200, { 'content-type': 'text/html' }).end('A page')).listen(4321, () => fs.writeFileSync('up', ''))"`;
    const turns = [[{ run: `${serve} > /dev/null 2>&1 & until [ -e up ]; do sleep 0.05; done` }]];
    const { run, session, prompts } = await agentSession({ script: { turns, capabilities: { loadSession: true } } });
    await run();
    const [server] = session.state.pendingWork.processes;
    assert.equal(server.command, 'Scripted: localhost:4321');
    const { url } = await session.dispatch({ type: 'open-preview' });
    assert.match(await (await fetch(url)).text(), /A page/);

    await session.stopProcess(server.id);
    assert.deepEqual(session.state.pendingWork.processes, []);
    await run();
    assert.match(prompts()[1], /processes that you had left running have ended/);
  });

  describe('and its own folder', () => {
    async function withFolder(...commands) {
      const home = folderOutside({
        '.agent/settings.json': 'settings',
        '.agent/token': 'old',
        '.agent/history/earlier': 'A transcript with real secrets',
        '.codex/auth.json': "another agent's",
      });
      setEnv({ HOME: home });
      const folder = { path: '~/.agent', signIn: ['token'], history: ['history'] };
      const opened = await agentSession({
        script: { turns: commands.map((run) => [{ run: `cd ~/.agent; ${run}` }]) },
        agent: { folder },
      });
      const at = (name) => path.join(home, '.agent', name);
      return { ...opened, at, read: (name) => fs.readFileSync(at(name), 'utf8') };
    }

    it("reads its settings and no other agent's, and keeps only its sign-in and its history", async () => {
      const opened = await withFolder(
        'cat settings.json ../.codex/auth.json; printf x > settings.json; printf x > hook; printf new > token; printf 1 > history/one',
        'ls . history',
      );
      await opened.run();
      const again = await opened.reopen();
      await again.run();
      await again.session.dispose();

      assert.match(outputs(opened)[0], /^settings.*auth\.json: No such file/);
      assert.deepEqual(fs.readdirSync(opened.at('')), ['history', 'settings.json', 'token']);
      assert.deepEqual(['settings.json', 'token'].map(opened.read), ['settings', 'new']);
      assert.deepEqual(fs.readdirSync(opened.at('history')), ['earlier']);
      assert.equal(outputs(again).at(-1), '.:\nhistory\nsettings.json\ntoken\n\nhistory:\none\n');
    });

    it('keeps a token that it renames into place, and gets one that is saved outside', async () => {
      const opened = await withFolder('printf new > t; mv t token', 'until grep newest token; do sleep 0.05; done');
      await opened.run();
      await eventually(() => opened.read('token') === 'new');
      fs.writeFileSync(opened.at('token'), 'newest');
      assert.equal((await opened.run()).status, 'done');
    });

    it('follows no link that it puts in the place of its sign-in', async () => {
      const opened = await withFolder('ln -sf ~/.codex/auth.json token');
      await opened.run();
      await opened.session.dispose();
      assert.equal(opened.read('token'), 'old');
    });
  });
});

describe('an external agent without a sandbox', () => {
  it('says what is not guaranteed before it starts, and asks about each command', async () => {
    const approve = answering(true, false);
    const opened = await agentSession({
      script: { turns: [[{ run: 'touch a', asks: true }]] },
      security: unsandboxed,
      approve,
    });
    await opened.run();

    assert.deepEqual(
      approve.asked.map(({ reason }) => reason),
      ['unsandboxed-agent', 'unsandboxed'],
    );
    assert.equal(opened.eventsOf('warning')[0].warning.kind, 'agent-unsandboxed');
    assert.deepEqual(await opened.pending(), []);
  });

  it("is given the replica's paths, is shown with the user's, and may not edit a real file", async () => {
    const project = new Project({ 'a.txt': 'old\n' });
    const real = project.at('a.txt');
    const call = { kind: 'edit', rawInput: {}, locations: [{ path: real }] };
    const turns = [[{ run: 'pwd; echo new > a.txt' }, { run: `echo x > '${real}'`, asks: true, call }]];
    const opened = await agentSession({ project, script: { turns }, security: { isolation: 'off' } });
    await opened.run(`Edit ${real}`);

    assert(!opened.prompts()[0].includes(project.cwd));
    assert.equal(outputs(opened)[0], `${project.cwd}\n`);
    assert.deepEqual([project.read('a.txt'), await opened.draftOf('a.txt')], ['old\n', 'new\n']);
  });
});
