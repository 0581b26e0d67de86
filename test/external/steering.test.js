import assert from 'node:assert/strict';
import { resumeAgentSession, SessionCatalog } from '../../src/index.js';
import { agentSession } from '../support/external.js';
import { eventually } from '../support/script.js';

const FIRST = { run: 'echo 1 > first.txt; sleep 60' };
const untilStaged = ({ pending }) => eventually(async () => (await pending()).length > 0);

describe('steering an external agent', () => {
  it('cancels its turn and goes on in the same session, with its finished work', async () => {
    const opened = await agentSession({ script: { turns: [[FIRST], [{ run: 'echo 2 > second.txt' }]] } });
    const { run, session, pending, prompts, heard } = opened;
    const running = run();
    await untilStaged(opened);
    session.followUp('Then tidy up.');
    session.injectSteer('Write the second file.');

    assert.equal((await running).status, 'done');
    assert.deepEqual(await pending(), ['added first.txt', 'added second.txt']);
    assert.deepEqual(opened.items().find(({ kind }) => kind === 'tool').summary, { kind: 'stopped' });
    assert.match(prompts()[1], /^The user steers you[^]*Write the second file\.$/);
    assert.deepEqual([prompts()[2], heard('initialize').length], ['Then tidy up.', 1]);
  });

  it('ends an agent that ignores the cancel, and starts it afresh with the conversation', async () => {
    const { run, session, prompts, events } = await agentSession({
      script: { turns: [[{ say: 'Begun.' }, { hang: true }]] },
    });
    const running = run('The task.');
    await eventually(() => events.some(({ type }) => type === 'text'));
    session.injectSteer('The steer.');

    assert.equal((await running).status, 'done');
    assert.match(prompts()[1], /<user>\nThe task\.\n<\/user>\n<assistant>\nBegun\.[^]*The steer\.$/);
  });

  it('ends a command that the agent leaves running after a cancel', async () => {
    const turns = [
      [{ run: 'echo 1 > first.txt; until [ -e go ]; do sleep 0.05; done; touch late' }],
      [{ run: 'touch go; sleep 0.5' }],
    ];
    const opened = await agentSession({ script: { turns, leavesCommands: true } });
    const running = opened.run();
    await untilStaged(opened);
    opened.session.injectSteer('Do something else.');
    await running;
    assert.deepEqual(await opened.pending(), ['added first.txt', 'added go']);
  });

  it('goes on after a stop and a reload in the session that the agent loads, whose replay is not shown', async () => {
    const first = await agentSession({ script: { turns: [[FIRST]], capabilities: { loadSession: true } } });
    const running = first.run('The task.');
    await untilStaged(first);
    first.session.abort();
    assert.equal((await running).status, 'aborted');

    const { session, prompts, heard, items, pending } = await first.reopen();
    assert.equal((await session.goOn()).status, 'done');
    const [earlier, later] = heard('session/prompt').map(({ params }) => params.sessionId);
    assert.equal(later, earlier);
    assert.doesNotMatch(prompts()[1], /The task/);
    assert.match(prompts()[1], /Go on from where you stopped\.$/);
    assert.doesNotMatch(JSON.stringify(items()), /replayed/);
    assert.deepEqual(await pending(), ['added first.txt']);
  });

  it('gives a fork a session of its own', async () => {
    const { run, session, config, heard } = await agentSession({ script: { capabilities: { loadSession: true } } });
    await run('First.');
    const fork = await resumeAgentSession(await new SessionCatalog(config).fork(session.runId), config);
    await fork.run('Second.', { mode: 'quick' }).finally(() => fork.dispose());
    assert.deepEqual([heard('session/new').length, heard('session/load').length], [2, 0]);
  });

  it('starts it afresh after a rewind, without what was taken back', async () => {
    const turns = [[{ run: 'touch apples' }], [{ run: 'touch plums' }], [{ run: 'ls' }]];
    const { run, session, prompts, eventsOf, heard } = await agentSession({
      script: { turns, capabilities: { loadSession: true } },
    });
    await run('First.');
    await run('Second.');
    await session.rewind(eventsOf('task')[1].seq);
    await run('Third.');

    assert.equal(heard('session/load').length, 0);
    assert.match(prompts()[2], /First\.[^]*touch apples[^]*Third\.$/);
    assert.doesNotMatch(prompts()[2], /Second|plums/);
    assert.equal(eventsOf('tool-result').at(-1).content, 'apples\n');
  });
});
