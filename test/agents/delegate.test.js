import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { broken, byTask, DOLLAR, endOf, mend, openWithModels, statesOf, textOf, toolsOf } from '../support/agents.js';
import { Project } from '../support/project.js';
import { call, endless, eventually, read, say, shell, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';

const delegate = (...tasks) => call('delegate', { tasks: tasks.map(([role, task]) => ({ role, task })) });
const requestsOn = ({ model }, task) =>
  model.requests.filter(({ messages }) => messages.some(({ role, content }) => role === 'user' && content === task));
const stepsOf = ({ eventsOf }, type) =>
  eventsOf('agent-step').flatMap(({ event }) => (event.type === type ? event : []));

async function begin(scripts, { mode = 'quick', ...options } = {}) {
  const opened = await openSession({ files: broken, script: byTask(scripts), ...options });
  return { ...opened, running: opened.session.run('Lead', { mode }) };
}

async function lead(scripts, options) {
  const opened = await begin(scripts, options);
  return { ...opened, result: await opened.running };
}

/** Two agents whose first replies never end. */
async function twoAtWork() {
  const waiting = (request) => (textOf(request).includes('Turn left') ? say('Turned.') : endless(''));
  const opened = await begin({
    Lead: [delegate(['explore', 'First'], ['explore', 'Second'])],
    First: [waiting],
    Second: [waiting],
  });
  await eventually(() => opened.model.requests.length === 3);
  return { ...opened, ids: opened.eventsOf('agent').map(({ id }) => id) };
}

describe('delegating', () => {
  it('runs agents side by side, each knowing only its task, and hands back their reports', async () => {
    let asked = 0;
    const onceBothHaveAsked = (text) => () => (asked++, { text, until: eventually(() => asked === 2) });
    const opened = await lead({
      Lead: [delegate(['explore', 'First'], ['Plan', 'Second'])],
      First: [onceBothHaveAsked('Found one.')],
      Second: [onceBothHaveAsked('Planned two.')],
    });
    assert.match(
      opened.model.results()[0],
      /"explore" outcome="done">\nFound one\.[^]*"plan" outcome="done">\nPlanned/,
    );
    assert.doesNotMatch(textOf(requestsOn(opened, 'First')[0]), /Lead|Second/);
    assert.match(textOf(requestsOn(opened, 'First')[0]), /Your role is to explore/);
    for (const { id } of opened.eventsOf('agent'))
      assert.deepEqual(statesOf(opened, id), ['initialising', 'running', 'completed', 'shut-down']);
  });

  it('lets an executing agent change the draft, but neither delegate nor ask', async () => {
    const opened = await lead({ Lead: [delegate(['execute', 'Part'])], Part: [mend] });
    assert.deepEqual([await opened.pending(), opened.project.read('state.txt')], [['modified state.txt'], 'broken\n']);
    const tools = toolsOf(requestsOn(opened, 'Part')[0]);
    assert.deepEqual(
      ['edit', 'delegate', 'ask', 'handoff'].filter((tool) => tools.includes(tool)),
      ['edit'],
    );
  });

  it('gives a reading role no way to write', async () => {
    const opened = await lead({
      Lead: [delegate(['explore', 'Part'])],
      Part: [together(read('state.txt'), mend, write('new', ''), shell('touch other'))],
    });
    assert.deepEqual(
      stepsOf(opened, 'tool-result').map(({ status }) => status),
      ['ok', 'error', 'error', 'error'],
    );
    assert.deepEqual(await opened.pending(), []);
  });

  for (const [when, options] of [
    ['before its plan is approved', { mode: 'normal', security: { requireApproval: true } }],
    ['as a viewer', { security: { role: 'viewer' } }],
  ]) {
    it(`can send out only readers ${when}`, async () => {
      const script = { Lead: [delegate(['execute', 'Part']), delegate(['explore', 'Look'])], Part: [mend] };
      const { eventsOf, pending } = await lead(script, options);
      assert.deepEqual([eventsOf('agent').map(({ role }) => role), await pending()], [['explore'], []]);
    });
  }

  it("holds an agent to its parent's deny rules", async () => {
    const opened = await lead(
      { Lead: [delegate(['execute', 'Part'])], Part: [shell('touch denied'), shell('echo > allowed')] },
      { security: { deny: ['touch *'] } },
    );
    assert.deepEqual(await opened.pending(), ['added allowed']);
  });

  it("spends from its parent's budget", async () => {
    const { result, model, eventsOf } = await lead(
      { Lead: [delegate(['explore', 'Part'])], Part: [read('state.txt'), call('list', {}), read('none')] },
      { provider: DOLLAR, budgetUsd: 2.5 },
    );
    assert.deepEqual([result.status, result.cause, result.spending.costUsd], ['paused', 'budget', 3]);
    assert.equal(model.requests.length, 3);
    assert.match(eventsOf('tool-result')[0].content, /outcome="paused"/);
  });

  it('names the agent that asks for an approval', async () => {
    const asked = [];
    const { eventsOf, pending } = await lead(
      { Lead: [delegate(['execute', 'Part'])], Part: [shell('touch made')] },
      { security: { requireApproval: true, isolation: 'off' }, approve: (request) => (asked.push(request), false) },
    );
    assert.deepEqual(
      asked.map(({ subject, agent }) => [subject, agent.id, agent.role, agent.task]),
      [['touch made', eventsOf('agent')[0].id, 'execute', 'Part']],
    );
    assert.deepEqual(await pending(), []);
  });

  it('starts nobody if one of the roles is unknown, and names those that there are', async () => {
    const { model, eventsOf } = await lead({ Lead: [delegate(['execute', 'Part'], ['verify', 'Other'])] });
    assert.match(model.results()[0], /no role "verify"\. The roles are: execute, explore, plan\./);
    assert.deepEqual(eventsOf('agent'), []);
  });

  it('reports an agent whose model fails, and goes on', async () => {
    const { result, model } = await lead({
      Lead: [delegate(['explore', 'Part'])],
      Part: [{ status: 401, message: 'Wrong key.' }],
    });
    assert.deepEqual([result.status, /outcome="failed"/.test(model.results()[0])], ['done', true]);
  });
});

describe('an agent at work', () => {
  it('is steered or stopped by itself, and then takes no more', async () => {
    const opened = await twoAtWork();
    const { session, ids, model, running } = opened;
    assert.equal(session.agents.steer(ids[0], 'Turn left'), true);
    const firstRow = () => session.state.transcript.pages.flat().find(({ kind }) => kind === 'agent');
    assert.deepEqual(firstRow().steer, { text: 'Turn left', isRead: false });
    await eventually(() => firstRow().steer.isRead);
    await session.agents.stop(ids[1]);
    assert.equal((await running).status, 'done');
    assert.match(model.results()[0], /"done">\nTurned\.[^]*"stopped"/);
    assert.doesNotMatch(model.heard().at(-1), /Turn left/);
    assert.deepEqual(
      ids.map((id) => session.agents.steer(id, 'More')),
      [false, false],
    );
  });

  it('hears a steer for its parent, and so does the parent', async () => {
    const { session, model, running } = await twoAtWork();
    session.injectSteer('Turn left');
    await running;
    assert.equal(model.results()[0].match(/Turned\./g).length, 2);
    assert.match(model.heard().at(-1), /Turn left/);
  });

  for (const ending of ['abort', 'dispose']) {
    it(`has shut down after the session's ${ending}`, async () => {
      const opened = await twoAtWork();
      await opened.session[ending]();
      assert.equal((await opened.running).status, 'aborted');
      for (const id of opened.ids)
        assert.deepEqual([endOf(opened, id).outcome, statesOf(opened, id).at(-1)], ['stopped', 'shut-down']);
    });
  }

  it('is found stopped when the session is resumed from the log that a crash left', async () => {
    const { session, project, ids } = await twoAtWork();
    const log = session.getEventLog().path;
    const left = path.join(project.parent, 'left');
    fs.cpSync(path.dirname(log), left, { recursive: true });
    await session.dispose();
    fs.copyFileSync(path.join(left, path.basename(log)), log);
    fs.cpSync(left, path.dirname(log), { recursive: true, filter: (file) => !file.includes('lock') });

    const resumed = await openSession({ project, runId: session.runId });
    for (const id of ids)
      assert.deepEqual(statesOf(resumed, id), ['initialising', 'running', 'completed', 'shut-down']);
    assert.equal((await resumed.session.run('Go on', { mode: 'quick' })).status, 'done');
    assert.deepEqual(resumed.model.faults, []);
  });
});

describe("the user's own roles", () => {
  const AUDITOR = '\ufeff---\r\ndescription: Audits: all of it\r\ntools: Read, Grep\r\n---\r\nYou audit.\r\n';
  const usersRole = (project, name, text) => {
    fs.mkdirSync(path.join(project.home, 'agents'), { recursive: true });
    fs.writeFileSync(path.join(project.home, 'agents', name), text);
  };

  for (const [where, save] of [
    ['the project', (project) => project.write('.tiller/agents/Code Auditor.md', AUDITOR)],
    ["another product's folder", (project) => project.write('.github/agents/code-auditor.agent.md', AUDITOR)],
    ['their home', (project) => usersRole(project, 'code-auditor.md', AUDITOR)],
  ]) {
    it(`are read from ${where}, with a byte order mark and CRLF`, async () => {
      const project = new Project(broken);
      save(project);
      const opened = await lead({ Lead: [delegate(['code-auditor', 'Part'])] }, { project });
      const [request] = requestsOn(opened, 'Part');
      assert.match(textOf(opened.model.requests[0]), /- code-auditor: Audits: all of it$/m);
      assert.match(textOf(request), /You audit\./);
      assert.deepEqual([toolsOf(request).sort(), opened.eventsOf('warning')], [['read', 'release', 'search'], []]);
    });
  }

  it('run on the model that they name', async () => {
    const files = { '.tiller/agents/scout.md': '---\nmodel: small\n---\nYou scout.' };
    const scripts = { large: [delegate(['scout', 'Part'])], small: [say('Scouted.')] };
    const { session, models, eventsOf } = await openWithModels(scripts, { files });
    await session.run('Lead', { mode: 'quick' });
    assert.deepEqual([eventsOf('agent')[0].model, /Scouted/.test(models.large.results()[0])], ['small', true]);
  });

  it('have their faults told once', async () => {
    const files = {
      '.tiller/agents/empty.md': '---\ndescription: Nothing\n---\n',
      '.tiller/agents/odd.md': '---\ntools: [read, teleport]\nmodel: absent\n---\nYou are odd.',
    };
    const { session, eventsOf } = await lead({}, { files });
    await session.run('Again', { mode: 'quick' });
    const [empty, odd, ...more] = eventsOf('warning').map(({ warning }) => warning.message);
    assert.match(empty, /empty\.md: It has no instructions/);
    assert.match(odd, /odd\.md: An agent cannot have teleport\..*No model named absent/);
    assert.deepEqual(more, []);
  });

  it('replace a built-in role from their home, but never from a project', async () => {
    const project = new Project({ '.tiller/agents/explore.md': 'The project explores.' });
    usersRole(project, 'plan.md', 'The user plans.');
    const opened = await lead({ Lead: [delegate(['explore', 'First'], ['plan', 'Second'])] }, { project });
    assert.doesNotMatch(textOf(requestsOn(opened, 'First')[0]), /The project explores/);
    assert.match(textOf(requestsOn(opened, 'Second')[0]), /The user plans/);
    assert.match(opened.eventsOf('warning')[0].warning.message, /cannot replace the role explore/);
  });
});
