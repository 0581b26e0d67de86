import assert from 'node:assert/strict';
import { AgentLog } from '../../src/loop/agent-log.js';
import { Questions } from '../../src/session/questions.js';
import { PlanEdits } from '../../src/vscode/chat/plan-edits.js';
import { call, eventually, shell, write } from '../support/script.js';
import { openSession } from '../support/session.js';
import { needsSandbox } from '../support/systems.js';

const PLAN = { steps: ['Fix the sign', 'Add a changelog'], check: 'npm test' };
const EDIT = { steps: ' Fix the sign\n\n', check: 'node --test ' };

/** A session whose first question is open. */
async function asking(step = call('plan', PLAN), { mode = 'normal', ...options } = {}) {
  const security = { requireApproval: true };
  const opened = await openSession({ script: [step], questions: 'all', security, ...options });
  const { session, eventsOf } = opened;
  const finished = options.runId ? session.goOn() : session.run('Fix it', { mode });
  await eventually(() => session.state.question !== undefined);
  const type = async (text, planEdit) => (await session.dispatch({ type: 'send', text, planEdit })).as;
  return { ...opened, finished, type, answered: () => eventsOf('plan')[0] };
}

describe('words typed while a plan waits', () => {
  it('approve it if they only agree', async () => {
    await needsSandbox();
    const { type, answered } = await asking();
    assert.equal(await type('yes, go ahead'), 'answer');
    assert.deepEqual([answered().answer, answered().steps], ['approved', PLAN.steps]);
  });

  it('send it back if they say more', async () => {
    const { type, answered } = await asking();
    await type('yes but use X');
    assert.deepEqual([answered().answer, answered().feedback], ['sent-back', 'yes but use X']);
  });

  it('approve the plan as it stands in its editor', async () => {
    await needsSandbox();
    const { type, answered } = await asking();
    await type('好的', EDIT);
    assert.deepEqual([answered().steps, answered().check], [['Fix the sign'], 'node --test']);
  });

  it('take the edits along when they send it back', async () => {
    const { type, answered } = await asking();
    await type('Is that enough?', EDIT);
    assert.match(answered().feedback, /^Is that enough\?\n[^]*1\. Fix the sign\nCheck: node --test$/);
  });

  it('approve nothing while the editor holds no step', async () => {
    const { type, session } = await asking();
    assert.deepEqual([await type('yes', { steps: '\n', check: '' }), session.state.question.kind], ['steer', 'plan']);
  });
});

describe('a plan that is sent back', () => {
  it('takes the place of the plan that the first change stood for', async () => {
    const script = [write('a.js', ''), call('plan', PLAN)];
    const { session, type } = await asking(undefined, { script, autoApprovePlans: 'one-step' });
    assert.deepEqual(session.state.task.plan.steps, []);
    await type('No, smaller');
    assert.equal(session.state.task.plan, undefined);
  });
});

describe('words typed while a command waits', () => {
  for (const [kind, step] of [
    ['command', shell('true', { secrets: true })],
    ['handoff', call('handoff', { command: 'true' })],
  ])
    it(`approve no ${kind}`, async () => {
      const { type, session } = await asking(step, { mode: 'quick' });
      assert.deepEqual([await type('yes, go ahead'), session.state.question.action.kind], ['steer', kind]);
    });
});

describe('an open question', () => {
  it('keeps no question behind it from being given up', async () => {
    const questions = new Questions(new AgentLog(undefined, { redactAll: (event) => event }, {}));
    void questions.prompts.ask({ text: 'Which?' }, new AbortController().signal);
    const over = new AbortController();
    const waits = questions.keepWaiting({ command: 'sleep 9', limitMs: 1 }, over.signal);
    over.abort();
    assert.equal(await waits, false);
  });

  it('is told to every listener before its end, though an earlier listener answers at once', async () => {
    const { session, events } = await openSession({ script: [call('ask', { question: 'Which?' })], questions: 'all' });
    session.subscribe(({ type, id }) => type === 'question' && session.dispatch({ type: 'answer', id, answer: 'no' }));
    await session.run('Ask', { mode: 'quick' });
    assert.deepEqual(
      events.map(({ type }) => type).filter((type) => type.startsWith('question')),
      ['question', 'question-closed'],
    );
  });

  it('takes no answer that was meant for another', async () => {
    const { session } = await asking();
    assert.equal(session.dispatch({ type: 'answer', id: 'another', answer: 'once' }), false);
    assert.equal(session.state.question.kind, 'plan');
  });

  it('is closed, and not approved, when the run is stopped', async () => {
    const { session, eventsOf, project } = await asking(call('handoff', { command: 'touch ran' }), { mode: 'quick' });
    const { id } = session.state.question;
    await session.dispatch({ type: 'stop' });
    assert.deepEqual([session.state.question, eventsOf('approval')], [undefined, []]);
    assert.equal(session.dispatch({ type: 'answer', id, answer: 'once' }), false);
    assert.equal(project.has('ran'), false);
  });
});

describe('the edits of a plan', () => {
  /** `kept` stands for what the editor stores across a reload. */
  const editsOf = ({ session }, kept) =>
    new PlanEdits(session, { get: () => kept.value, set: (_, value) => (kept.value = structuredClone(value)) });

  it('come back with the same plan after a reload, and with no other', async () => {
    const kept = {};
    const first = await asking();
    editsOf(first, kept).set(first.session.state.question.id, EDIT);
    await first.session.dispose();
    const reloaded = await asking(undefined, { project: first.project, runId: first.session.runId });
    assert.deepEqual(editsOf(reloaded, kept).current, EDIT);
    assert.equal(editsOf(await asking(call('plan', { steps: ['Another'] })), kept).current, undefined);
  });

  it('are gone once they are cancelled or the plan is answered', async () => {
    const cancel = (edits, id) => edits.set(id, undefined);
    const refuse = (_, id, { session, finished }) => session.dispatch({ type: 'answer', id, answer: 'no' }) && finished;
    for (const end of [cancel, refuse]) {
      const kept = {};
      const asked = await asking();
      const edits = editsOf(asked, kept);
      const { id } = asked.session.state.question;
      edits.set(id, EDIT);
      assert.deepEqual(kept.value.edit, EDIT);
      await end(edits, id, asked);
      assert.equal(kept.value, undefined);
    }
  });
});
