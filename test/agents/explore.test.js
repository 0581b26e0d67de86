import assert from 'node:assert/strict';
import { broken, CHECK, mend, stepOf, textOf } from '../support/agents.js';
import { call, endless, eventually, say } from '../support/script.js';
import { openSession } from '../support/session.js';
import { brokenSums } from '../support/sums.js';

const byRole = (scripts) => (request) =>
  stepOf(scripts[/Your role is to (\w+)/.exec(textOf(request))?.[1] ?? 'main'] ?? [], request);
const requestOf = ({ model }, role) => model.requests.find((one) => textOf(one).includes(`Your role is to ${role}`));
const submit = call('plan', { steps: ['Mend it'], check: CHECK });
const WRONG_KEY = { status: 401, message: 'Wrong key.' };
const asking = { requireApproval: true, isolation: 'off' };

describe('exploring', () => {
  it('follows failing checks, problems and TODOs to goals, and changes nothing', async () => {
    const goals = [{ text: 'Handle zero', command: 'node zero.js' }, { text: 'Tidy up' }];
    const opened = await openSession({
      files: { ...brokenSums, 'src/zero.js': '// TODO: handle zero\n' },
      script: byRole({ explore: [call('propose', { goals }), say('The sign is wrong.')] }),
    });
    const problems = [{ path: 'src/add.js', line: 5, severity: 'error', message: 'An odd operator' }];
    const result = await opened.session.explore('', { problems });
    assert.deepEqual([result.status, result.answer, await opened.pending()], ['done', 'The sign is wrong.', []]);
    assert.match(
      textOf(requestOf(opened, 'explore')),
      /adds two numbers[^]*An odd operator[^]*src\/zero\.js:1: \/\/ TODO/,
    );
    assert.deepEqual(
      opened.eventsOf('proposals')[0].goals.map(({ text, command }) => [text, command]),
      [
        ['npm test passes', 'npm test'],
        ['Handle zero', 'node zero.js'],
        ['Tidy up', undefined],
      ],
    );
  });

  it('runs no check that the user declines', async () => {
    const opened = await openSession({ files: brokenSums, security: asking, approve: () => false });
    await opened.session.explore();
    assert.deepEqual([opened.eventsOf('check'), opened.eventsOf('proposals')[0].goals], [[], []]);
  });

  it("fails with its model's fault", async () => {
    const { session } = await openSession({ files: broken, script: () => WRONG_KEY });
    for (const result of [await session.explore(), await session.plan('Mend')])
      assert.deepEqual([result.status, /Wrong key/.test(result.reason)], ['failed', true]);
  });
});

describe('planning', () => {
  const scripts = { explore: [say('It is in state.txt.')], plan: [submit], main: [mend] };

  it('drafts from findings, takes feedback, and has the main agent carry out the approved plan', async () => {
    const answers = [{ feedback: 'Too vague' }, true, true];
    const opened = await openSession({
      files: broken,
      script: byRole({ ...scripts, plan: [submit, submit] }),
      security: asking,
      autoApprovePlans: 'always',
      approve: () => answers.shift(),
    });
    assert.equal((await opened.session.plan('Mend the state')).status, 'done');
    assert.deepEqual(
      opened.eventsOf('plan').map(({ answer }) => answer),
      ['sent-back', 'approved'],
    );
    assert.match(textOf(requestOf(opened, 'plan')), /It is in state\.txt/);
    assert.match(textOf(opened.model.requests.at(-1)), /It is in state\.txt[^]*1\. Mend it/);
    assert.equal((await opened.session.lastVerdict()).level, 'verified');
  });

  it('builds on an exploration that has just been made', async () => {
    const opened = await openSession({ files: broken, script: byRole({ ...scripts, plan: [say('Which state?')] }) });
    await opened.session.explore();
    assert.equal((await opened.session.plan('Mend the state')).answer, 'Which state?');
    assert.deepEqual(
      opened.eventsOf('agent').map(({ role }) => role),
      ['explore', 'plan'],
    );
    assert.match(textOf(requestOf(opened, 'plan')), /It is in state\.txt/);
    assert.deepEqual(await opened.pending(), []);
  });

  it('tells the planner what the user said during the exploration', async () => {
    const explore = [(request) => (textOf(request).includes('Keep it small') ? say('Found.') : endless(''))];
    const opened = await openSession({ files: broken, script: byRole({ ...scripts, explore }) });
    const running = opened.session.plan('Mend the state');
    await eventually(() => opened.model.requests.length === 1);
    opened.session.injectSteer('Keep it small');
    await running;
    assert.match(textOf(requestOf(opened, 'plan')), /Keep it small/);
  });

  it('is not held up by a question of an earlier task that was stopped', async () => {
    const opened = await openSession({
      files: broken,
      script: byRole({ ...scripts, main: [call('ask', { question: 'Which?' })] }),
      ask: () => new Promise(() => opened.session.abort()),
    });
    await opened.session.run('Earlier', { mode: 'quick' });
    await opened.session.plan('Mend the state');
    assert.equal(opened.eventsOf('plan').length, 1);
  });
});
