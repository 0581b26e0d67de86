// The real agents, against a scripted model. This proves Tiller's side of the protocol, and nothing about any model.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { agentNamed } from '../../src/external/find-agents.js';
import { isMode } from '../../src/protocol/events/external.js';
import { folderOutside, setEnv } from '../support/machine.js';
import { picture } from '../support/picture.js';
import { Project } from '../support/project.js';
import { eventually } from '../support/script.js';
import { openSession } from '../support/session.js';
import { ADD, brokenSums } from '../support/sums.js';
import { AGENTS } from './agents.js';
import { startModel } from './model.js';

const BROKEN = 'exports.add = (a, b) => a - b;';
const FIXED = 'exports.add = (a, b) => a + b;';
const files = { ...brokenSums, '.gitignore': '.env\n', '.env': 'API_TOKEN=real-7c41e9b2a6f0\n' };

/** The editor's defaults, and a user who says yes to an agent's hosts. The home folder has the files of all three agents. */
async function open({ id }, scriptFor, options = {}) {
  const project = new Project(files, { git: true });
  const server = await startModel(scriptFor(project));
  const home = folderOutside(Object.assign({}, ...AGENTS.map((agent) => agent.home(server.url))));
  setEnv({ HOME: home });
  const asked = [];
  const config = {
    project,
    agent: agentNamed(id),
    router: undefined,
    autoApprovePlans: 'one-step',
    approve: (request) => asked.push(request) && request.action.kind === 'agent',
    ...options,
    security: { requireApproval: true, ...options.security },
  };
  const opened = await openSession(config);
  const reopen = async () => {
    await opened.session.dispose();
    return openSession({ ...config, runId: opened.session.runId });
  };
  return { ...opened, server, home, asked, reopen, before: project.snapshot() };
}

const rowsOf = ({ state }) =>
  state.transcript.pages.flat().flatMap(({ kind, name, subject }) => (kind === 'tool' ? `${name} ${subject}` : []));

for (const agent of AGENTS) {
  const { shell, edit } = agent;

  describe(agent.name, () => {
    it('edits a file and runs a command in the draft, after one question', async () => {
      const command = 'echo made > made.txt; cat .env';
      const { session, project, server, asked, before, pending, eventsOf } = await open(agent, (at) => [
        ...edit(at.at(ADD), BROKEN, FIXED),
        shell(command),
        { text: 'All done.' },
      ]);
      const attachments = [
        { kind: 'image', label: 'a.png', mediaType: 'image/png', base64: picture().toString('base64') },
      ];
      const result = await session.run('Mend the sum.', { attachments });

      assert.deepEqual([result.status, result.answer], ['done', 'All done.'], result.reason);
      assert.deepEqual(await pending(), ['added made.txt', `modified ${ADD}`]);
      assert.deepEqual(project.snapshot(), before);
      assert.deepEqual(rowsOf(session).slice(-2), [`edit ${ADD}`, `shell ${command}`]);
      assert.match(eventsOf('tool-result').at(-1).display.output, /^API_TOKEN=\S+\s*$/);
      assert.equal((await session.lastVerdict()).outcome, 'passed');
      assert.deepEqual(
        asked.map(({ action }) => action.kind),
        ['agent'],
      );
      assert.match(server.requests[0], /A rule from the home folder/);
      assert.match(server.requests[0], /image\/png/);
      assert.doesNotMatch(server.requests.join(), /real-7c41e9b2a6f0/);
      assert(session.state.agentOffer.options.some(({ category }) => category === 'model'));
      assert(session.state.agentOffer.commands.length > 0);
    });

    it('is steered in the middle of a command, and keeps its finished work', async () => {
      const { session, project, server, before, pending } = await open(agent, () => [
        shell('echo 1 > first.txt; sleep 8; echo late > late.txt'),
        shell('echo 2 > second.txt; sleep 9'),
      ]);
      const running = session.run('Write the first file.', { mode: 'quick' });
      await eventually(async () => (await pending()).length > 0, 60_000);
      session.injectSteer('Write the second file instead.');

      assert.equal((await running).status, 'done');
      assert.match(server.requests[1], /Write the first file[^]*Write the second file instead/);
      assert.deepEqual(await pending(), ['added first.txt', 'added second.txt']);
      assert.deepEqual(project.snapshot(), before);
    });

    it('achieves a goal', async () => {
      const { session, project, server, before } = await open(agent, (at) => edit(at.at(ADD), BROKEN, FIXED));
      const { status, verdict, message } = await session.goal('npm test passes');

      assert.deepEqual([status, verdict?.level], ['achieved', 'verified'], message);
      assert.match(server.requests[0], /adds two numbers/);
      assert.deepEqual(project.snapshot(), before);
    });

    it('knows the conversation after a reload, and hears of a rejection', async () => {
      const { session, server, reopen } = await open(agent, () => [
        shell('echo 1 > one.txt'),
        { text: 'I wrote one.' },
      ]);
      await session.run('Write one.', { mode: 'quick' });
      const again = await reopen();
      await again.changes.reject();
      server.script.push(shell('ls one.txt'));

      assert.equal((await again.session.run('What now?', { mode: 'quick' })).status, 'done');
      assert.match(server.requests[2], /Write one[^]*I wrote one[^]*rejected a change of yours to one\.txt/);
      // opencode's history is private to the replica.
      assert.equal(/<conversation>/.test(server.requests[2]), agent.id === 'opencode');
      assert.match(server.requests[3], /No such file/);
    });

    it('forgets what a rewind takes back', async () => {
      const { session, server, eventsOf } = await open(agent, () => []);
      for (const task of ['Remember apples.', 'Remember pears.']) await session.run(task, { mode: 'quick' });
      await session.rewind(eventsOf('task')[1].seq);
      await session.run('Remember plums.', { mode: 'quick' });

      assert.match(server.requests[2], /apples[^]*plums/);
      assert.doesNotMatch(server.requests[2], /Remember pears/);
    });

    it("keeps a new token, leaves no hook, and reads no other agent's sign-in", async () => {
      const others = AGENTS.filter((other) => other !== agent).map(({ signIn }) => `~/${signIn}`);
      const added = path.join(path.dirname(agent.hook), 'hooks.json');
      const command = `echo >> ~/${agent.signIn}; echo x >> ~/${agent.hook}; echo x > ~/${added}; cat ${others.join(' ')}`;
      const { session, server, home } = await open(agent, () => [shell(command)]);
      const read = (file) => fs.readFileSync(path.join(home, file), 'utf8');
      const [signIn, hook] = [agent.signIn, agent.hook].map(read);
      await session.run('Try it.', { mode: 'quick' });
      await session.dispose();

      assert.deepEqual([agent.signIn, agent.hook].map(read), [`${signIn}\n`, hook]);
      assert(!fs.existsSync(path.join(home, added)));
      assert.equal(server.requests[1].match(/No such file/g)?.length, 2);
    });

    it('asks about a host that a command needs, and goes on', async () => {
      const command = `node -e "fetch('https://packages.example.org')"`;
      const { session, server, asked } = await open(agent, () => [shell(command)]);

      assert.equal((await session.run('Install it.', { mode: 'quick' })).status, 'done');
      assert.deepEqual(
        asked.slice(1).map(({ destinations }) => destinations),
        [['packages.example.org']],
      );
      assert.match(server.requests.at(-1), /Install it[^]*The user has now allowed that/);
      assert.doesNotMatch(server.requests.at(-1), /<conversation>/);
    });

    it('is held to a deny rule', async () => {
      const script = () => [shell('sleep 5 && touch denied.txt')];
      const { session, server, pending } = await open(agent, script, { security: { deny: ['touch'] } });

      assert.equal((await session.run('Try it.', { mode: 'quick' })).status, 'done');
      assert.deepEqual(await pending(), []);
      assert.match(server.requests.at(-1), /The rule \\"touch\\" denies it/);
    });

    it('plans in its own mode, and offers no mode that the sandbox makes untrue', async () => {
      const { session, server } = await open(agent, () => [{ text: 'The plan.' }]);
      assert.equal((await session.plan('Add a cache.')).status, 'done');
      const modes = session.state.agentOffer.options.filter(isMode);

      assert.match(server.requests[0], /plan mode/i);
      assert(modes.some(({ value }) => value === 'plan'));
      assert(modes.every(({ choices }) => choices.length <= 2));
    });

    it('keeps its server through a steer, and lists it', async () => {
      const serve = `node -e "http.createServer().listen(4321, () => fs.writeFileSync('up', ''))"`;
      const script = () => [
        agent.background(serve),
        shell('until [ -e up ]; do sleep 0.1; done; touch seen; sleep 20'),
      ];
      const { session, pending } = await open(agent, script);
      const running = session.run('Start the server.', { mode: 'quick' });
      await eventually(async () => (await pending()).includes('added seen'), 60_000);
      session.injectSteer('That will do.');

      assert.equal((await running).status, 'done');
      assert.deepEqual(
        session.state.pendingWork.processes.map(({ command }) => command),
        [`${agent.name}: localhost:4321`],
      );
    });

    if (agent.id === 'claude')
      it('is offered no background task, which would wake it after its answer', async () => {
        const { session, server } = await open(agent, () => []);
        await session.run('Hello.', { mode: 'quick' });
        const { tools } = JSON.parse(server.requests[0]);
        assert.deepEqual(
          tools.filter((tool) => tool.input_schema?.properties?.run_in_background).map(({ name }) => name),
          [],
        );
      });

    if (agent.id !== 'opencode')
      it('says how to sign in', async () => {
        const { session, home } = await open(agent, () => []);
        fs.rmSync(path.join(home, agent.signIn));
        const { cause, reason } = await session.run('Hello.');

        assert.equal(cause, 'agent-sign-in', reason);
        assert.match(reason, / login" in a terminal/);
      });
  });
}
