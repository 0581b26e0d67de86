import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createAgentSession } from '../../src/index.js';
import { agentSession, select } from '../support/external.js';
import { picture } from '../support/picture.js';
import { Project, rows } from '../support/project.js';
import { eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';

const image = { kind: 'image', label: 'a.png', mediaType: 'image/png', base64: picture().toString('base64') };

describe("an external agent's chat", () => {
  it('shows its thoughts, words, calls and plan as ordinary rows', async () => {
    const project = new Project({ 'a.txt': 'old\n' });
    const diff = { type: 'diff', path: project.at('a.txt'), oldText: 'old\n', newText: 'new\n' };
    const entries = ['pending', 'completed'].map((status) => ({ content: status, status, priority: 'low' }));
    const turn = [
      { think: 'Hm.' },
      { say: 'I will edit it.' },
      { update: 'plan', entries },
      { run: 'echo new > a.txt', call: { kind: 'edit', rawInput: {}, content: [diff] } },
      { run: 'echo oh no; false' },
      { update: 'usage_update', used: 10, size: 100, cost: { amount: 0.5, currency: 'USD' } },
      { say: 'It is ' },
      { say: 'done.' },
      { result: { stopReason: 'end_turn', usage: { inputTokens: 7, outputTokens: 3, cachedReadTokens: 2 } } },
    ];
    const { run, items, session } = await agentSession({ project, script: { turns: [turn] } });
    const { status, answer, toolCalls, spending } = await run();

    assert.deepEqual([status, answer, toolCalls], ['done', 'It is done.', 2]);
    assert.deepEqual([spending.input, spending.output, spending.costUsd], [9, 3, 0.5]);
    assert.deepEqual(session.state.transcript.context, { tokens: 10, window: 100 });
    const [, reply, checklist, edit, command, last] = items();
    assert.deepEqual([reply.reasoning, reply.text, last.text], ['Hm.', 'I will edit it.', 'It is done.']);
    assert.deepEqual(checklist, { kind: 'checklist', steps: ['completed', 'pending'], done: 1 });
    assert.deepEqual([edit.name, edit.subject, edit.body], ['edit', 'a.txt', '-old\n+new']);
    assert.deepEqual([command.name, command.state, command.body], ['shell', 'error', 'oh no\n']);
  });

  it('turns its writes into hunks while its command still runs', async () => {
    const script = { turns: [[{ run: 'echo 1 > one.txt; sleep 60' }]] };
    const { run, pending, session, project } = await agentSession({ script });
    const running = run();
    await eventually(async () => assert.deepEqual(await pending(), ['added one.txt']));
    session.abort();
    assert.equal((await running).status, 'aborted');
    assert(!project.has('one.txt'));
  });

  it('stages what it writes through the protocol, with the line ends of the file, and its commands see that', async () => {
    const turn = [{ read: 'a.txt' }, { write: 'a.txt', content: 'one\n2\n' }, { run: 'cp a.txt b.txt' }];
    const { run, draftOf, heard } = await agentSession({
      files: { 'a.txt': 'one\r\ntwo\r\n' },
      script: { turns: [turn] },
    });
    await run();
    assert.equal(heard('fs/read_text_file')[0].result.content, 'one\ntwo\n');
    assert.deepEqual([await draftOf('a.txt'), await draftOf('b.txt')], ['one\r\n2\r\n', 'one\r\n2\r\n']);
  });

  it('merges a write through the protocol with what the user has saved since its read', async () => {
    const project = new Project({ 'a.txt': rows(9) });
    const wait = {
      run: `touch '${project.shared}/read'; until [ -e '${project.shared}/go' ]; do sleep 0.05; done`,
      call: { kind: 'think' },
    };
    const write = (line) => ({ write: 'a.txt', content: `${rows(9)}${line}\n` });
    const turns = [[{ read: 'a.txt' }, wait, write('by the agent'), write('unaware of the merge')]];
    const { run, draftOf, heard, prompts } = await agentSession({ project, script: { turns } });
    const running = run();
    await eventually(() => project.has('../shared/read'));
    project.write('a.txt', `by the user\n${rows(9)}`);
    project.write('../shared/go', '');
    await running;
    assert.equal(await draftOf('a.txt'), `by the user\n${rows(9)}by the agent\n`);
    assert.match(JSON.stringify(heard('fs/write_text_file')[1].error), /a\.txt\. Read them again/);
    await run();
    assert.match(prompts()[1], /last looked: a\.txt\. /);
  });

  it('loses no later write of a command whose hunk the user accepts meanwhile', async () => {
    const script = { turns: [[{ run: 'exec 3>>log.txt; echo a >&3; sleep 3; echo b >&3' }]] };
    const { run, pending, changes, draftOf } = await agentSession({ script });
    const running = run();
    await eventually(async () => (await pending()).length > 0);
    await changes.accept();
    await running;
    assert.equal(await draftOf('log.txt'), 'a\nb\n');
  });

  it('stages an ignored file that it edits, and not one that its command builds', async () => {
    const project = new Project({ '.gitignore': '*.local\n', 'a.local': 'old\n' }, { git: true });
    const call = { kind: 'edit', rawInput: {}, locations: [{ path: 'a.local' }] };
    const turns = [[{ run: 'echo new > a.local', call }, { run: 'echo built > b.local' }]];
    const { run, pending, draftOf } = await agentSession({ project, script: { turns } });
    const { status, reason } = await run();
    assert.equal(status, 'done', reason);
    assert.deepEqual([await pending(), await draftOf('a.local')], [['modified a.local'], 'new\n']);
  });

  for (const isolation of ['auto', 'off'])
    it(`stages each of its edits of an ignored file, with isolation ${isolation}`, async () => {
      const project = new Project({ '.gitignore': 'local/\n', 'local/a': 'old\n' }, { git: true });
      const call = { kind: 'edit', rawInput: {}, locations: [{ path: 'local/a' }] };
      const edit = (line) => ({ run: `sleep 0.3; echo ${line} >> local/a; echo built > local/b`, call });
      const { run, pending, draftOf } = await agentSession({
        project,
        security: { isolation },
        script: { turns: [[edit(1), edit(2)]] },
      });
      await run();
      await run();
      assert.deepEqual([await pending(), await draftOf('local/a')], [['modified local/a'], 'old\n1\n2\n']);
    });

  it('keeps its edit of an ignored file that the user has just saved unchanged', async () => {
    const project = new Project({ '.gitignore': '*.local\n', 'a.local': 'old\n' }, { git: true });
    const call = { kind: 'edit', rawInput: {}, locations: [{ path: 'a.local' }] };
    const edit = `touch '${project.shared}/begun'; until [ -e '${project.shared}/go' ]; do sleep 0.05; done; echo new > a.local`;
    const { run, draftOf } = await agentSession({ project, script: { turns: [[{ run: edit, call }]] } });
    const running = run();
    await eventually(() => project.has('../shared/begun'));
    project.write('a.local', 'old\n');
    project.write('../shared/go', '');
    await running;
    assert.equal(await draftOf('a.local'), 'new\n');
  });

  it('gets attachments and the open file, and images if it takes them', async () => {
    const attachments = [{ kind: 'file', label: 'notes.txt', text: 'Some notes.' }, image];
    const script = { capabilities: { promptCapabilities: { image: true } } };
    const editorContext = () => ({ openFile: 'open.txt' });
    const seeing = await agentSession({ script, editorContext, files: { 'open.txt': '' } });
    const blind = await agentSession({ script: {} });
    for (const { run } of [seeing, blind]) await run('Look.', { attachments });

    const typesOf = ({ heard }) => heard('session/prompt')[0].params.prompt.map(({ type }) => type);
    assert.deepEqual([typesOf(seeing), typesOf(blind)], [['image', 'text'], ['text']]);
    assert.match(seeing.prompts()[0], /Some notes\.[^]*Look\.$/);
    assert.match(seeing.prompts()[0], /open\.txt/);
    assert.equal(blind.eventsOf('warning')[0].warning.kind, 'no-images');
  });

  it("is told of rejections and edits once, and finds the user's files as they are now", async () => {
    const turns = [[{ run: 'echo 1 > one.txt' }], [{ run: 'cat one.txt user.txt' }]];
    const { run, changes, project, prompts, eventsOf } = await agentSession({ script: { turns } });
    await run('First.');
    await changes.reject();
    project.write('user.txt', 'by the user\n');
    await run('Second.');
    await run('Third.');

    assert.match(prompts()[1], /rejected a change of yours to one\.txt/);
    assert.match(prompts()[1], /has changed these files since you last looked: user\.txt\./);
    assert.doesNotMatch(prompts()[1], /First|<tiller>/);
    assert.match(eventsOf('tool-result')[1].content, /one\.txt: No such file[^]*by the user/);
    assert.equal(prompts()[2], 'Third.');
  });

  it('is told of the files whose content has changed, and of no others', async () => {
    const files = { 'src/saved.txt': 'same\n', 'src/edited.txt': 'old\n', 'gone/removed.txt': 'old\n' };
    const { run, project, prompts } = await agentSession({ files, script: {} });
    await run('First.');
    project.write('src/saved.txt', 'same\n');
    project.write('src/edited.txt', 'new\n');
    project.write('new/added.txt', 'new\n');
    fs.rmSync(project.at('gone'), { recursive: true });
    await run('Second.');
    project.write('src/edited.txt', 'new\n');
    await run('Third.');

    assert.match(prompts()[1], /last looked: gone\/removed\.txt, new\/added\.txt, src\/edited\.txt\. /);
    assert.equal(prompts()[2], 'Third.');
  });

  it("is told of the user's edits to files that it has written, but not of an accept", async () => {
    const turn = [{ run: 'echo 1 > one.txt; echo 2 > two.txt' }, { write: 'three.txt', content: '3\n' }];
    const { run, changes, project, prompts } = await agentSession({ script: { turns: [turn] } });
    await run('First.');
    await changes.accept();
    project.write('two.txt', 'by the user\n');
    project.write('three.txt', 'by the user\n');
    await run('Second.');

    assert.match(prompts()[1], /last looked: three\.txt, two\.txt\. /);
  });

  it('is told of an edit that follows a rejection which was undone', async () => {
    const turns = [[{ run: 'echo agent >> a.txt' }]];
    const { run, changes, project, prompts } = await agentSession({ files: { 'a.txt': rows(9) }, script: { turns } });
    await run('First.');
    await changes.reject();
    await changes.undo();
    project.write('a.txt', `by the user\n${rows(9)}`);
    await run('Second.');

    assert.match(prompts()[1], /^The user has changed these files since you last looked: a\.txt\. /);
  });

  it('hears of a rejection between two calls of a turn', async () => {
    const project = new Project();
    const turns = [
      [
        { run: 'echo 1 > one.txt' },
        { run: `until [ -e '${project.shared}/go' ]; do sleep 0.05; done` },
        { run: 'sleep 60' },
      ],
    ];
    const { run, changes, pending, prompts } = await agentSession({ project, script: { turns } });
    const running = run();
    await eventually(async () => (await pending()).length > 0);
    await changes.reject();
    project.write('../shared/go', '');

    assert.equal((await running).status, 'done');
    assert.match(prompts()[1], /rejected a change of yours to one\.txt[^]*Go on/);
    assert.deepEqual(await pending(), []);
  });

  it("gets the host's options and the user's choices, also after a reload", async () => {
    const configOptions = [select('model', 'model', ['small', 'large']), select('mode', 'mode', ['build', 'plan'])];
    const first = await agentSession({ script: { configOptions }, agent: { options: { model: 'large' } } });
    const valuesSent = () => first.heard('session/set_config_option').map(({ params }) => params.value);
    await first.run();
    first.session.dispatch({ type: 'set-agent-option', id: 'mode', value: 'plan' });
    assert.throws(() => first.session.dispatch({ type: 'set-agent-option', id: 'mode', value: 'x' }), /build, plan/);
    await first.run();
    assert.deepEqual(valuesSent(), ['large', 'plan']);

    await (await first.reopen()).run();
    assert.deepEqual(valuesSent(), ['large', 'plan', 'large', 'plan']);
  });

  it('says so if it lacks a model that the host names', async () => {
    const configOptions = [select('model', 'model', ['small', 'large'])];
    const { run, eventsOf } = await agentSession({ script: { configOptions }, agent: { options: { model: 'huge' } } });
    await run();
    assert.equal(
      eventsOf('warning')[0].warning.message,
      'It does not offer huge, so it uses small. It offers: small, large',
    );
  });

  it('sets the model of an agent that lists its models in the older form', async () => {
    const models = { currentModelId: 'a', availableModels: ['a', 'b'].map((modelId) => ({ modelId, name: modelId })) };
    const { run, heard } = await agentSession({ script: { models }, agent: { options: { model: 'b' } } });
    await run();
    assert.deepEqual(
      heard('session/set_model').map(({ params }) => params.modelId),
      ['b'],
    );
  });

  it('plans in its own mode for a task from /plan', async () => {
    const { session, heard, prompts } = await agentSession({
      script: { configOptions: [select('how', 'other', ['work', 'plan'])] },
    });
    assert.equal((await session.plan('Add a cache.')).status, 'done');
    assert.equal(heard('session/set_config_option')[0].params.value, 'plan');
    assert.match(prompts()[0], /wants a plan first[^]*Add a cache\.$/);
  });

  it('shows a list of things to do that comes as a call', async () => {
    const call = { kind: 'other', rawInput: { todos: [{ content: 'Test it', status: 'pending' }] } };
    const { run, items } = await agentSession({ script: { turns: [[{ run: 'true', call }, { say: 'Done.' }]] } });
    await run();
    assert.deepEqual(items().slice(1, -1), [{ kind: 'checklist', steps: ['Test it'], done: 0 }]);
  });

  it('is ended if it goes on by itself after its answer', async () => {
    const { run, eventsOf } = await agentSession({ script: { turns: [[{ later: [{ run: 'sleep 60' }] }]] } });
    await run();
    await eventually(() => assert.match(eventsOf('warning')[0].warning.message, /went on by itself/));
  });

  it('follows a mode that the agent changes itself', async () => {
    const modes = { currentModeId: 'a', availableModes: ['a', 'b'].map((id) => ({ id, name: id })) };
    const turns = [[{ update: 'current_mode_update', currentModeId: 'a' }]];
    const { run, heard, session } = await agentSession({ script: { modes, turns }, agent: { options: { mode: 'b' } } });
    await run();
    await run();
    assert.equal(heard('session/set_mode').length, 1);
    assert.equal(session.state.agentOffer.options[0].value, 'a');
  });

  it('gets one of its own commands with only its attachments, and the rest with the next message', async () => {
    const { run, prompts } = await agentSession({ script: { commands: [{ name: 'review', description: 'Reviews' }] } });
    await run('/review the tests', { attachments: [{ kind: 'open-file', label: 'a.txt', text: '' }] });
    await run('/review', { attachments: [{ kind: 'file', label: 'b.txt', text: 'Some text.' }] });
    await run('/tmp is full');
    assert.equal(prompts()[0], '/review the tests');
    assert.match(prompts()[1], /^\/review\n[^]*Some text\./);
    assert.match(prompts()[2], /^<tiller>[^]*<\/tiller>\n\n\/tmp is full$/);
  });

  it("hands the conversation to Tiller's own model, and takes it back", async () => {
    const turns = [[{ say: 'I will look.' }, { run: 'echo seen' }, { say: 'I looked.' }]];
    const own = await agentSession({ script: { turns } });
    await own.run('First.');
    await own.session.dispose();
    const { session, model, config } = await openSession({
      project: own.project,
      runId: own.session.runId,
      script: [say('By the model.')],
    });
    await session.run('Second.', { mode: 'quick' });
    config.agent = own.agent;
    await session.run('Third.', { mode: 'quick' });

    assert.deepEqual(model.faults, []);
    assert.match(JSON.stringify(model.requests[0].messages), /First\..*echo seen.*I looked\..*Second\./);
    assert.match(own.prompts()[1], /First\.[^]*I looked\.[^]*Second\.[^]*By the model\.[^]*Third\.$/);
  });

  it('works with an agent whose options are malformed', async () => {
    const { run } = await agentSession({ script: { modes: {}, configOptions: [{ type: 'select' }] } });
    assert.equal((await run()).status, 'done');
  });

  it('needs a router or an agent', () => {
    const { cwd, home } = new Project();
    assert.throws(() => createAgentSession({ cwd, home }), /needs a `router` or an `agent`/);
  });
});
