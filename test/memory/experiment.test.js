import assert from 'node:assert/strict';
import fs from 'node:fs';
import { SessionCatalog } from '../../src/index.js';
import { experimentResult } from '../../src/memory/experiment.js';
import { broken, CHECK, DOLLAR, mend, stepOf, textOf } from '../support/agents.js';
import { insightsOf, LESSON, LESSONS, lessonsSentIn, mendingIf, openLearning, pursue } from '../support/memory.js';
import { endless, eventually, read, say, together, write } from '../support/script.js';

const VARIANT = { kind: 'lesson', text: LESSON };
const knows = (request) => lessonsSentIn(request).includes(LESSON);
const summaryOf = ({ outcome, measure, with: present, without: absent }) =>
  `${outcome} ${measure ?? '-'} ${present.passed}/${present.runs} ${absent.passed}/${absent.runs}`;

/** A session that has recorded one goal, whose changes were then rejected. */
async function recorded(script, { maxAttempts, ...options } = {}) {
  const opened = await openLearning({ script, files: { ...broken, [LESSONS]: `- ${LESSON}\n` }, ...options });
  await pursue(opened, maxAttempts);
  await opened.changes.reject();
  return opened;
}

describe('an A/B test', () => {
  it('finds a lesson helpful without which the model fails, and leaves no trace in the project', async () => {
    const { memory, project, pending, session } = await recorded(mendingIf(knows), { provider: DOLLAR });
    const before = [project.snapshot(), session.getSession()];
    const experiment = await memory.test(VARIANT, 5);
    assert.equal(summaryOf(experiment), 'helpful pass-rate 5/5 0/5');
    assert.ok(experiment.with.passRate.low < 0.6 && experiment.without.passRate.high > 0.4);
    assert.deepEqual([experiment.with.costUsd.value, experiment.without.costUsd.value], [2, 1]);
    assert.deepEqual([project.snapshot(), session.getSession(), await pending()], [...before, []]);
  });

  it('flags a lesson with which the model fails, until the user removes it', async () => {
    const opened = await recorded(mendingIf((request) => !knows(request)));
    const standing = async () => {
      const { lessons, ineffective } = await insightsOf(opened);
      return [lessons[0].status, lessons[0].experiment.outcome, ineffective];
    };
    assert.equal(summaryOf(await opened.memory.test(VARIANT, 5)), 'harmful pass-rate 0/5 5/5');
    assert.deepEqual(await opened.memory.lessons(), [LESSON]);
    assert.equal(summaryOf(await opened.memory.test(VARIANT, 1)), 'too-few - 0/1 1/1');
    assert.deepEqual(await standing(), ['flagged', 'harmful', { found: 1, stopped: 0 }]);
    await opened.memory.remove(LESSON);
    assert.deepEqual(await standing(), ['tested', 'harmful', { found: 1, stopped: 1 }]);
  });

  it('is inconclusive about a lesson that makes one pass of difference', async () => {
    let misses = 1;
    const { memory } = await recorded(mendingIf((request) => knows(request) || misses-- <= 0));
    assert.equal(summaryOf(await memory.test(VARIANT, 5)), 'inconclusive - 5/5 4/5');
  });

  it('finds instructions helpful that save an attempt', async () => {
    const isTold = ({ messages }) => messages[0].content.includes('Look twice.');
    const { memory } = await recorded(
      mendingIf((request, attempt) => isTold(request) || attempt === 2),
      { maxAttempts: 2 },
    );
    const experiment = await memory.test({ kind: 'instructions', text: 'Look twice.' }, 5);
    assert.equal(summaryOf(experiment), 'helpful attempts 5/5 5/5');
    assert.deepEqual([experiment.with.attempts.value, experiment.without.attempts.value], [1, 2]);
  });

  it('counts no replay whose model fails, and so has too few', async () => {
    const { memory } = await recorded((request) =>
      knows(request) ? stepOf([mend], request) : { status: 400, message: 'No.' },
    );
    const experiment = await memory.test(VARIANT, 2);
    assert.deepEqual([summaryOf(experiment), experiment.uncounted], ['too-few - 2/2 0/0', 2]);
  });

  it('shows which replay has failed, and then gives the main agent what was said meanwhile', async () => {
    const { memory, session, model, eventsOf } = await recorded(mendingIf(knows));
    const testing = memory.test(VARIANT, 1);
    await eventually(() => eventsOf('agent').some(({ ordinal }) => ordinal));
    session.injectSteer('And one more thing.');
    assert.equal(summaryOf(await testing), 'too-few - 1/1 0/1');
    const outcomeOf = (id) => eventsOf('agent-state').find((event) => event.id === id && event.outcome).outcome;
    assert.deepEqual(
      eventsOf('agent').flatMap(({ id, ordinal }) =>
        ordinal ? `${ordinal.place}/${ordinal.count} ${outcomeOf(id)}` : [],
      ),
      ['1/2 failed', '2/2 done'],
    );
    assert.match(model.heard().join(), /And one more thing/);
  });

  it('ends at the budget or at a stop with what it has counted', async () => {
    let script = mendingIf(() => true);
    const opened = await recorded((request) => script(request), { provider: DOLLAR, budgetUsd: 4 });
    const { memory, model, session } = opened;
    assert.equal(summaryOf(await memory.test(VARIANT)), 'too-few - 1/1 1/1');

    script = (request) => (knows(request) ? endless('Hm') : stepOf([mend], request));
    const asked = model.requests.length;
    const testing = memory.test(VARIANT);
    await eventually(() => model.requests.slice(asked).some(knows));
    session.abort();
    assert.equal(summaryOf(await testing), 'too-few - 0/0 1/1');
  });

  for (const git of [true, false])
    it(`starts from the files of that time ${git ? 'in' : 'without'} a repository, and hides the lessons file`, async () => {
      const look = together(
        ...['kept.txt', 'edited.txt', 'pending.txt', 'later.txt', LESSONS].map((file) => read(file)),
      );
      let script = [write('pending.txt', 'pending then\n')];
      const files = {
        ...broken,
        'kept.txt': 'kept then\n',
        'edited.txt': 'old\n',
        [LESSONS]: `- Other.\n- ${LESSON}\n`,
      };
      const opened = await openLearning({ files, git, script: (request) => stepOf(script, request) });
      const { project, model } = opened;
      await opened.ask();
      project.write('edited.txt', 'edited then\n');
      script = [say(''), say(''), mend];
      assert.equal((await pursue(opened)).status, 'achieved');
      await opened.changes.accept();
      fs.rmSync(project.at('kept.txt'));
      for (const file of ['edited.txt', 'later.txt']) project.write(file, 'since\n');
      if (git) project.commit('Go on');

      script = [look, mend];
      assert.equal(summaryOf(await opened.memory.test(VARIANT, 1)), 'too-few - 1/1 1/1');
      const [without, present] = [model.requests.at(-4), model.requests.at(-1)];
      assert.deepEqual([without, present].map(lessonsSentIn), [['Other.'], ['Other.', LESSON]]);
      assert.deepEqual(textOf(without).match(/\w+ then$|since$|Mend state\.txt/gm), [
        'kept then',
        'edited then',
        'pending then',
      ]);
    });
});

describe('the cost of an A/B test', () => {
  it('is known up front from what its goals took, and is what it then spends', async () => {
    const { memory, model, eventsOf, project, session } = await recorded(
      mendingIf(() => true),
      { provider: DOLLAR },
    );
    await new SessionCatalog(project).fork(session.runId);
    const [asked, charged] = [model.requests.length, eventsOf('charge').length];
    const { goals, replays, costUsd } = await memory.costOfTest(2);
    assert.deepEqual([goals, replays, model.requests.length], [['The state is mended'], 4, asked]);
    assert.equal((await memory.costOfTest()).replays, 12);
    await memory.test(VARIANT, 2);
    assert.equal(
      costUsd,
      eventsOf('charge')
        .slice(charged)
        .reduce((sum, charge) => sum + charge.costUsd, 0),
    );
  });

  it('is unknown for a model without a price', async () => {
    const { memory } = await recorded([mend]);
    assert.equal((await memory.costOfTest()).costUsd, undefined);
  });

  it('covers a goal that was met only after a pause', async () => {
    const opened = await openLearning({
      script: [read('state.txt'), read('state.txt'), mend],
      maxIterations: 2,
      provider: DOLLAR,
    });
    assert.equal((await pursue(opened)).status, 'paused');
    await assert.rejects(opened.memory.costOfTest(), /none has been recorded/);
    assert.equal((await opened.session.goal()).status, 'achieved');
    assert.equal((await opened.memory.costOfTest(1)).costUsd, 2 * opened.eventsOf('charge').length);
  });

  it('is refused without a goal that needed work, and for a wrong number of runs', async () => {
    const { session, memory } = await openLearning({ files: { 'state.txt': 'mended\n' } });
    await session.goal('It is mended', { command: CHECK });
    await assert.rejects(memory.costOfTest(), /none has been recorded/);
    await assert.rejects(memory.test(VARIANT), /none has been recorded/);
    for (const runs of [0, 1.5, 51]) await assert.rejects(memory.costOfTest(runs), /from 1 to 50/);
    await assert.rejects(memory.test({ kind: 'lesson', text: ' ' }), /needs some text/);
  });
});

describe("an A/B test's outcome", () => {
  /** A replay is written as its attempts, negative if it failed. */
  const outcomeOf = (...sides) => {
    const [present, absent] = sides.map((side) => side.map((one) => ({ passed: one > 0, attempts: Math.abs(one) })));
    return experimentResult(VARIANT, { with: present, without: absent }).outcome;
  };

  it('is too few under five runs on either side, however clear they look', () => {
    assert.equal(outcomeOf([1, 1, 1, 1], [-1, -1, -1, -1, -1, -1]), 'too-few');
  });

  it('is harmful if the same passes take more attempts', () => {
    assert.equal(outcomeOf([3, 3, 2, 3, 3], [1, 1, 2, 1, 1]), 'harmful');
  });

  it('gives no credit for giving up sooner, or for fewer attempts with fewer passes', () => {
    assert.equal(outcomeOf([-1, -1, -1, -1, -1], [-3, -3, -3, -3, -3]), 'inconclusive');
    assert.equal(outcomeOf([1, 1, 1, 1, 1, -1], [3, 3, 3, 3, 3, 3]), 'inconclusive');
  });
});
