import assert from 'node:assert/strict';
import { Questions } from '../../src/vscode/chat/questions.js';

const PLAN = { steps: ['Fix the sign', 'Add a changelog'], check: 'npm test' };
const EDIT = { steps: ' Fix the sign\n\n', check: 'node --test ' };

/** `kept` stands for what the editor stores across a reload. */
function asking(request = { plan: PLAN }, kept = {}) {
  const questions = new Questions(() => {});
  questions.keepPlanEditsIn({ get: () => kept.value, set: (value) => (kept.value = structuredClone(value)) });
  const answer = questions.callbacks().approve(request);
  return { questions, answer, kept, edit: (edit) => questions.editPlan(questions.open.id, edit) };
}

describe('words typed while a plan waits', () => {
  it('approve it if they only agree', async () => {
    const { questions, answer } = asking();
    assert.equal(questions.answerInWords('yes, go ahead'), true);
    assert.equal(await answer, true);
  });

  it('send it back if they say more', async () => {
    const { questions, answer } = asking();
    questions.answerInWords('yes but use X');
    assert.deepEqual(await answer, { feedback: 'yes but use X' });
  });

  it('approve the plan as it stands in its editor', async () => {
    const { questions, answer, edit } = asking();
    edit(EDIT);
    questions.answerInWords('好的');
    assert.deepEqual(await answer, { steps: ['Fix the sign'], check: 'node --test' });
  });

  it('take the edits along when they send it back', async () => {
    const { questions, answer, edit } = asking();
    edit(EDIT);
    questions.answerInWords('Is that enough?');
    assert.match((await answer).feedback, /^Is that enough\?\n[^]*1\. Fix the sign\nCheck: node --test$/);
  });

  it('approve nothing while the editor holds no step', () => {
    const { questions, edit } = asking();
    edit({ steps: '\n', check: '' });
    assert.deepEqual([questions.answerInWords('yes'), questions.open.kind], [false, 'plan']);
  });
});

describe('words typed while a command waits', () => {
  for (const kind of ['command', 'handoff'])
    it(`approve no ${kind}`, () => {
      const { questions } = asking({ tool: 'shell', subject: 'rm -r x', action: { kind } });
      assert.deepEqual([questions.answerInWords('yes, go ahead'), questions.open.kind], [false, kind]);
    });
});

describe('the edits of a plan', () => {
  it('come back with the same plan after a reload, and with no other', () => {
    const { questions, edit, kept } = asking();
    edit(EDIT);
    questions.drop();
    assert.deepEqual(asking({ plan: PLAN }, kept).questions.open.edit, EDIT);
    assert.equal(asking({ plan: { steps: ['Another'] } }, kept).questions.open.edit, undefined);
  });

  it('are gone once they are cancelled or the plan is answered', () => {
    for (const end of [({ edit }) => edit(undefined), ({ questions }) => questions.answer(questions.open.id, 'no')]) {
      const asked = asking();
      asked.edit(EDIT);
      end(asked);
      assert.equal(asking({ plan: PLAN }, asked.kept).questions.open.edit, undefined);
    }
  });
});
