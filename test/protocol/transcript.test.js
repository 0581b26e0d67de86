import assert from 'node:assert/strict';
import { chunk } from '../../scripts/scripted-model.js';
import { stateAfter } from '../../src/protocol/state/state.js';
import { call, edit, read, say, shell, together } from '../support/script.js';
import { afterRun, everydaySession, openSession } from '../support/session.js';
import { brokenSums, fixAdd, skipTest } from '../support/sums.js';
import { needsSandbox } from '../support/systems.js';

const outline = (events) =>
  stateAfter(events)
    .transcript.pages.flat()
    .map((item) => [item.kind, item.text ?? item.name ?? item.outcome, item.state].filter(Boolean).join(' '));

describe('the transcript', () => {
  it('has one item for each message, reply and call, and is the same from the log alone', async () => {
    const calls = together(read('a'), edit('a', '1', '2'), shell('echo hi; sleep 0.2'), call('fly', {}));
    const { events } = await afterRun({ files: { a: '1\n' }, script: [{ ...calls, text: 'I will look.', wordMs: 1 }] });
    assert.deepEqual(outline(events), [
      'message Do the task.',
      'reply I will look. whole',
      'tool read ok',
      'tool edit ok',
      'tool shell ok',
      'tool fly error',
      'reply Done. whole',
    ]);
    assert.deepEqual(
      stateAfter(events.filter(({ seq }) => seq)).transcript.pages.flat(),
      stateAfter(events).transcript.pages.flat(),
    );
  });

  it('shows a handoff below the checks that it waited for, and the reason why it was sent back', async () => {
    await needsSandbox();
    const script = [skipTest, call('handoff', { command: 'git commit -qam work' })];
    const { session, events } = await everydaySession({ files: brokenSums, git: true, script });
    await session.run('Fix the failing test and commit it');
    const items = stateAfter(events).transcript.pages.flat();
    const at = items.findIndex(({ name }) => name === 'handoff');
    assert.deepEqual([items[at - 2].kind, items[at - 1].about, items[at].state], ['check', 'sent-back', 'gated']);
    assert.match(items[at - 1].subject, /^Skips a test/);
  });

  it('shows a plan and an answer in the place of their calls', async () => {
    const script = [call('ask', { question: 'Which?' }), call('plan', { steps: ['Think'] }), say('Thought.')];
    const { events, session } = await openSession({ script, ask: () => 'This' });
    await session.run('Fix it', { mode: 'normal' });
    assert.deepEqual(outline(events), ['message Fix it', 'answer', 'plan', 'reply Thought. whole']);
  });

  it('drops the text of a reply that is tried again', async () => {
    const { events } = await afterRun({ script: [{ chunks: [chunk({ content: 'Void' })] }, say('Whole')] });
    assert.deepEqual(outline(events).slice(1), ['remark', 'reply Whole whole']);
  });

  it('says that the work is not checked only until another command checks it', async () => {
    await needsSandbox();
    const files = { ...brokenSums, 'package.json': JSON.stringify({ scripts: { test: 'no-such-runner' } }) };
    const { session, events } = await everydaySession({ files, script: [fixAdd] });
    const saysSo = () => outline(events).includes('outcome not-run');
    await session.run('Fix add');
    const before = saysSo();
    await session.verify({ command: 'node --test' });
    assert.deepEqual([before, saysSo()], [true, false]);
  });

  it('says so when a run ends with an error, or with nothing', async () => {
    const { events, session } = await afterRun({ script: [{ status: 401, message: 'No.' }, say('')] });
    await session.goOn();
    assert.deepEqual(outline(events).slice(1), ['outcome key', 'outcome silent']);
  });
});

describe("a goal's progress", () => {
  it('is left to the verdict once it is decided, and is blocked until the next task', async () => {
    const { session, events } = await openSession();
    const progress = () => stateAfter(events).goal;
    await session.goal('Fail', { command: 'false', maxAttempts: 1 });
    assert.deepEqual([progress().step, progress().isBlocked], ['decided', true]);
    await session.run('Something else', { mode: 'quick' });
    assert.equal(progress().isBlocked, false);
  });
});
