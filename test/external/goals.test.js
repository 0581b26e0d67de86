import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelRouter } from '../../src/index.js';
import { agentSession, scriptedAgent } from '../support/external.js';
import { Project } from '../support/project.js';
import { eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';
import { ADD, brokenSums, fixAdd, TEST, workingSums } from '../support/sums.js';

const replace = (file, from, to) => ({ run: `sed 's/${from}/${to}/' ${file} > new && mv new ${file}` });
const FIX = replace(ADD, 'a - b', 'a + b');
const SKIP = replace(TEST, '^test(.adds', "test.skip('\\''adds");

describe('goals and verdicts with an external agent', () => {
  it('gives it the failure, and does not take its word', async () => {
    const turns = [[{ say: 'All tests pass now.' }], [FIX]];
    const { session, prompts } = await agentSession({ files: brokenSums, script: { turns } });
    const { status, attempts, verdict } = await session.goal('npm test passes');
    assert.deepEqual([status, attempts, verdict.level], ['achieved', 2, 'verified']);
    for (const prompt of prompts()) assert.match(prompt, /adds two numbers/);
  });

  it('flags a test that it skips', async () => {
    const { session } = await agentSession({ files: brokenSums, script: { turns: [[SKIP]] } });
    assert.equal((await session.goal('npm test passes', { maxAttempts: 1 })).status, 'qualified');
  });

  it('checks an ordinary task with no plan, and sends a failure back', async () => {
    const turns = [[replace(ADD, 'a + b', 'a * b')], [replace(ADD, 'a . b', 'b + a')]];
    const { run, session, prompts } = await agentSession({
      files: workingSums,
      script: { turns },
      security: { requireApproval: true },
      approve: () => true,
    });
    assert.equal((await run('Rewrite the sum.', { mode: 'normal' })).status, 'done');
    assert.doesNotMatch(prompts()[0], /call plan/i);
    assert.match(prompts()[1], /adds two numbers/);
    assert.equal((await session.lastVerdict()).outcome, 'passed');
  });

  it("flags a command that takes away the user's uncommitted work, and not a deliberate edit of it", async () => {
    const project = new Project({ 'a.txt': 'one\n', 'b.txt': 'one\n', ...workingSums }, { git: true });
    for (const file of ['a.txt', 'b.txt']) project.write(file, 'one\nwork of the user\n');
    const call = { kind: 'edit', rawInput: {}, locations: [{ path: 'b.txt' }] };
    const turns = [[{ run: 'git checkout a.txt' }], [{ run: 'echo one > b.txt', call }]];
    const { run, eventsOf, prompts } = await agentSession({ project, script: { turns } });
    await run();
    await run();
    assert.deepEqual(
      eventsOf('work-removed').map(({ path }) => path),
      ['a.txt'],
    );
    assert.match(prompts()[1], /takes away the user's uncommitted work in: a\.txt/);
  });

  it("ranks agents and Tiller's own loop by the tests, and leaves out an agent that is missing", async () => {
    const project = new Project(brokenSums);
    const rivalAgents = [
      scriptedAgent(project, { name: 'Cheat', turns: [[SKIP]] }).agent,
      scriptedAgent(project, { name: 'Honest', turns: [[FIX]] }).agent,
      { command: 'no-such-agent' },
    ];
    const script = [{ calls: [['edit', { ...fixAdd.calls[0][1], new_string: 'a * b' }]] }, say('Done.')];
    const { session, draftOf, eventsOf } = await openSession({ project, rivalAgents, script });
    const { winner, attempts } = await session.compare('Mend the sum.', { command: 'npm test' });

    assert.equal(winner, 'Honest');
    assert.deepEqual(attempts.map(({ model }) => model).sort(), ['Cheat', 'Honest', 'scripted']);
    assert.match(await draftOf(ADD), /a \+ b/);
    assert.match(eventsOf('warning')[0].warning.message, /no-such-agent was not found/);
  });

  it('raises no alarm while it stashes the work for a test run', async () => {
    const project = new Project({ 'a.txt': 'one\n' }, { git: true });
    project.write('a.txt', 'one\nwork of the user\n');
    const turns = [[{ run: 'git -c user.name=a -c user.email=a@example.com stash; sleep 2; git stash pop' }]];
    const { run, eventsOf, pending } = await agentSession({ project, script: { turns } });
    await run();
    assert.match(eventsOf('tool-result')[0].content, /Dropped/);
    assert.deepEqual([eventsOf('work-removed'), await pending()], [[], []]);
    assert.deepEqual(
      eventsOf('note').map(({ text }) => text),
      ["The user's uncommitted changes at the start: M a.txt"],
    );
  });

  it('pauses in the middle of a turn at the budget, and charges each dollar once', async () => {
    const router = new ModelRouter([{ model: 'unused', complete: () => assert.fail() }], 'ordered', 1);
    const total = (amount) => ({ update: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } });
    const turns = [[total(2), { run: 'sleep 60' }], [total(2.5)]];
    const first = await agentSession({ script: { turns, capabilities: { loadSession: true } }, router });
    const { status, cause } = await first.run();
    assert.deepEqual([status, cause], ['paused', 'budget']);

    const { session } = await first.reopen();
    assert.equal((await session.goOn()).spending.costUsd, 0.5);
  });

  it('ends its background commands at a stop during the check', async () => {
    const project = new Project(workingSums);
    const beat = `(while :; do echo >> '${project.shared}/beats'; sleep 0.05; done) > /dev/null 2>&1 &`;
    const { run, session, eventsOf } = await agentSession({
      project,
      script: { turns: [[{ run: `touch a.js; ${beat}` }]] },
    });
    const running = run('Do it.', { check: 'sleep 60' });
    await eventually(() => eventsOf('goal-start').length > 0);
    session.abort();
    await running;
    const beats = project.read('../shared/beats');
    await sleep(300);
    assert.equal(project.read('../shared/beats'), beats);
  });
});
