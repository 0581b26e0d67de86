import assert from 'node:assert/strict';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { ModelRouter } from '../../src/index.js';
import { endless, eventually, read, say, scriptedModel, together, write } from '../support/script.js';
import { afterRun, openSession, providerFor } from '../support/session.js';

const WINDOW = 8000;
const provider = { contextWindow: WINDOW };
const prose = (n, lines = 100) => `Part ${n} goes on with a few more words\n`.repeat(lines);
const numbered = (text) =>
  text
    .split(/^/m)
    .map((line, index) => `${index + 1}\t${line}`)
    .join('');
const files = {
  'AGENTS.md': 'THE RULE',
  'sub/AGENTS.md': 'THE NESTED RULE',
  ...Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`sub/${n}`, prose(n)])),
};
const textOf = ({ messages, tools }) =>
  [
    JSON.stringify(tools),
    ...messages.flatMap(({ content, tool_calls: calls = [] }) => [
      content,
      ...calls.map((call) => call.function.arguments),
    ]),
  ].join('\n');
const sizeOf = (request) => countTokens(textOf(request));
const overflow = { status: 400, message: 'The prompt is too long.' };

const reading = (_, turn) => (turn < 20 ? read(`sub/${turn}`) : say('End.'));
/** No pruning makes room for these, since it is the calls that are large. */
const writing = (_, turn) => (turn < 20 ? write(`sub/new${turn}`, prose(turn)) : say('End.'));

function assertAllFit({ model }) {
  assert.deepEqual(model.faults, []);
  assert.deepEqual(
    [...model.requests, ...model.sideRequests].map(sizeOf).filter((size) => size > WINDOW),
    [],
  );
}

describe('compaction', () => {
  it('drops old tool output first, asks no model for that, and does it seldom', async () => {
    const opened = await afterRun({ files, provider, script: reading });
    assertAllFit(opened);
    assert.deepEqual(
      [opened.result.answer, opened.model.sideRequests.length, opened.model.results().at(-1)],
      ['End.', 0, numbered(prose(19))],
    );
    assert.match(
      opened.model.results()[0],
      /^1\tPart 0.*\n.*\n\[Lines 3-99 of this text were removed to save room.\]\n100\t.*\n$/,
    );
    assert.ok(opened.eventsOf('pruned').length < 10);
  });

  for (const [how, replyAside] of Object.entries({
    works: () => say('THE NOTES'),
    fails: () => ({ status: 500, message: 'No' }),
    'is empty': () => say(''),
    'runs on': () => endless('THE NOTES '.repeat(9000)),
  })) {
    it(`keeps the user's words, the rules, the goal and the changed files when the summary ${how}`, async () => {
      const script = (request, turn) => {
        if (turn === 2) opened.session.injectSteer('THE STEER');
        return writing(request, turn);
      };
      const opened = await openSession({
        files,
        provider,
        script,
        server: { replyAside },
        steering: { interrupts: false },
      });
      const { achieved } = await opened.session.goal('THE GOAL', { command: 'cat sub/new19' });
      assertAllFit(opened);
      const last = textOf(opened.model.requests.at(-1));
      for (const kept of [
        /THE RULE/,
        /THE NESTED RULE/,
        /THE STEER/,
        /THE GOAL/,
        /cat sub\/new19/,
        /sub\/new0, sub\/new1,/,
      ])
        assert.match(last, kept);
      assert.match(last, /- write "sub\/new\d+": Created/);
      assert.equal(last.match(/pending changes in/g).length, 1);

      const hasNotes = ['works', 'runs on'].includes(how);
      assert.deepEqual([achieved, last.includes('THE NOTES')], [true, hasNotes]);
      assert.ok(opened.eventsOf('summarised').length > 2);
      assert.equal(opened.model.sideRequests.length, hasNotes ? opened.eventsOf('summarised').length : 2);
      assert.equal(opened.model.sideRequests[0].tools, undefined);
    });
  }

  it('has the summary written by its own model, within its window, and counts what that takes', async () => {
    const [main, cheap] = [await scriptedModel(writing), await scriptedModel()];
    const router = new ModelRouter([providerFor(main, provider)], 'ordered', 0, {
      summary: [providerFor(cheap, { contextWindow: 1000 })],
    });
    const { result } = await afterRun({ files, router });
    assert.deepEqual(
      [main.sideRequests.length, result.spending.requests],
      [0, main.requests.length + cheap.sideRequests.length],
    );
    assert.ok(cheap.sideRequests.length > 0 && cheap.sideRequests.every((request) => sizeOf(request) < 1000));
  });

  for (const [what, work] of Object.entries({ reading, writing })) {
    it(`learns the window from a server's refusal while ${what}`, async () => {
      let turn = 0;
      const { result, model } = await afterRun({
        files,
        script: (request) => (sizeOf(request) > WINDOW ? overflow : work(request, turn++)),
      });
      assert.deepEqual([result.answer, model.requests.length], ['End.', 22]);
    });
  }

  it('cuts results that are too large even on their own, and drops a call that is', async () => {
    const opened = await afterRun({
      files,
      provider,
      script: [together(...Array.from({ length: 20 }, (_, n) => read(`sub/${n}`))), write('huge', prose(0, 2000))],
    });
    assertAllFit(opened);
    assert.deepEqual([opened.result.status, await opened.pending()], ['done', ['added huge']]);
  });

  it("cuts the output of a goal's check like a tool's, and keeps the goal", async () => {
    const opened = await openSession({ provider: { contextWindow: 4000 } });
    await opened.session.goal('THE GOAL', { command: 'seq 99999; false', maxAttempts: 2 });
    assert.deepEqual(
      opened.model.requests.map((request) => [sizeOf(request) < 4000, textOf(request).includes('THE GOAL')]),
      [
        [true, true],
        [true, true],
      ],
    );
  });

  it('has a long file read in pages that suit the window', async () => {
    const { model } = await afterRun({ files: { long: prose(0, 1500) }, provider, script: [read('long')] });
    assert.match(model.results()[0], /Lines 1-\d{3} of 1500/);
  });

  it("fails with the cause, and without asking twice, if the user's own words do not fit", async () => {
    const { session, model } = await openSession({ script: [overflow, say('Larger now.')] });
    const { status, cause } = await session.run(prose(0, 2000), { mode: 'quick' });
    assert.deepEqual([status, cause, model.requests.length], ['failed', 'overflow', 1]);
    assert.equal((await session.goOn()).answer, 'Larger now.');
  });

  it('still shows the model its results when the rules fill most of the window', async () => {
    const { model, result } = await afterRun({
      files: { 'AGENTS.md': prose(0, 530), a: prose(1, 10) },
      provider,
      script: [read('a')],
    });
    assert.deepEqual([result.status, model.results(), model.sideRequests], ['done', [numbered(prose(1, 10))], []]);
  });

  it('fails before any request if the window is too small for the tools', async () => {
    const { model, result } = await afterRun({ provider: { contextWindow: 128 } });
    assert.deepEqual([result.cause, model.requests], ['overflow', []]);
    assert.match(result.reason, /window of about 128/);
  });

  it('does not hide a circle', async () => {
    const { result, eventsOf } = await afterRun({ files: { a: prose(0, 200) }, provider, script: () => read('a') });
    assert.deepEqual([result.cause, result.iterations <= 10, eventsOf('pruned').length > 1], ['stalled', true, true]);
  });

  it('gives way to a steer while the summary is written', async () => {
    const replyAside = (_, turn) => (turn === 0 ? endless('') : say('Notes'));
    const { session, model } = await openSession({ files, provider, script: writing, server: { replyAside } });
    const running = session.run('Begin.', { mode: 'quick' });
    await eventually(() => model.sideRequests.length === 1);
    session.injectSteer('THE STEER');
    assert.equal((await running).answer, 'End.');
    assert.match(model.heard().join(), /Begin\.[^]*THE STEER/);
  });

  it('is the same after a reload, and is undone by a rewind', async () => {
    const { session, project, eventsOf } = await afterRun({ files, provider, script: writing });
    const { messages } = session.getSession();
    await session.dispose();
    const later = await openSession({ project, runId: session.runId });
    assert.deepEqual(JSON.stringify(later.session.getSession().messages), JSON.stringify(messages));
    await later.session.rewind(eventsOf('task')[0].seq);
    assert.deepEqual(later.session.getSession().messages, []);
  });
});

describe('windows of different sizes', () => {
  const busy = { status: 503, message: 'Busy', headers: { 'retry-after-ms': '1' } };
  const strict = (request) => (sizeOf(request) > WINDOW ? overflow : say('From the spare.'));

  async function withSpare(script, spareScript, [ofMain, ofSpare], task = 'Begin.') {
    const [main, spare] = [await scriptedModel(script), await scriptedModel(spareScript)];
    const { session, eventsOf } = await openSession({
      files,
      router: new ModelRouter([providerFor(main, ofMain), providerFor(spare, ofSpare)]),
    });
    return {
      main,
      spare,
      answer: (await session.run(task, { mode: 'quick' })).answer,
      prunes: eventsOf('pruned').length,
    };
  }

  for (const [window, ofSpare] of Object.entries({ known: provider, unknown: {} })) {
    it(`cost nothing of the past for one fault, where the spare's small window is ${window}`, async () => {
      const { answer, prunes } = await withSpare((_, turn) => (turn === 12 ? busy : reading(_, turn)), strict, [
        {},
        ofSpare,
      ]);
      assert.deepEqual([answer, prunes], ['End.', 0]);
    });

    it(`bring a compaction if the main model stays down, and the spare's is ${window}`, async () => {
      const spareScript = (request, turn) => (turn === 0 ? busy : strict(request));
      const { answer } = await withSpare((_, turn) => (turn >= 12 ? busy : reading(_, turn)), spareScript, [
        {},
        ofSpare,
      ]);
      assert.equal(answer, 'From the spare.');
    });

    it(`give a task that cannot shrink to the larger one, where the small one is ${window}`, async () => {
      const { answer } = await withSpare(strict, [say('From the large one.')], [ofSpare, {}], prose(0, 2000));
      assert.equal(answer, 'From the large one.');
    });
  }
});

describe('a server that silently cuts the prompt', () => {
  const warnings = async (limit) => {
    const script = (request, turn) => ({
      ...reading(request, turn),
      usage: { input: Math.min(sizeOf(request), limit), output: 1 },
    });
    return (await afterRun({ files, script })).eventsOf('warning').map(({ warning }) => [warning.kind, warning.read]);
  };

  it('brings one warning', async () => assert.deepEqual(await warnings(4096), [['prompt-cut', 4096]]));
  it('is noticed by a count that stays level', async () =>
    assert.deepEqual(await warnings(16_000), [['prompt-cut', 16_000]]));
  it('is not suspected where the counts are honest', async () => assert.deepEqual(await warnings(Infinity), []));
});
