import assert from 'node:assert/strict';
import { ModelRouter, verifyEvolution } from '../../src/index.js';
import { broken, mend, openWithModels, preferring, textOf } from '../support/agents.js';
import { endless, eventually, read, say, scriptedModel, shell, together } from '../support/script.js';
import { openSession, providerFor } from '../support/session.js';

const [HEADING, LIST, CODE, PARAGRAPHS] = ['# Title', '- an item', '```sh\n# no heading\n- no item\n```', 'One.'];
const answerOf = (length, ...blocks) => `${blocks.join('\n\n')}\n\n`.padEnd(length, 'x');
const sound = (length) => answerOf(length, HEADING, LIST);
const statusOf = (verdict, name) => verdict.dimensions.find((dimension) => dimension.name === name).status;
const opinion = (choice) =>
  say(`completeness: ${choice}\nusefulness: **${choice}**\n**clarity:** ${choice}\nremark: So.`);
const reviewer =
  (choice, ...words) =>
  (request) =>
    textOf(request).includes('<attempt') ? preferring(...words)(request) : opinion(choice);

const evolve = (newResponse, { old = newResponse, feedback, ...options } = {}) =>
  verifyEvolution({ query: 'Why?', oldResponse: old, newResponse, feedback }, options);

async function routerOf(...replies) {
  const models = await Promise.all(replies.map((replyAside) => scriptedModel([], { replyAside })));
  return new ModelRouter(models.map((model, index) => providerFor(model, { model: `model-${index}` })));
}

describe('verifying an evolution', () => {
  it('requires 500 characters', async () => {
    const verdicts = [await evolve(sound(499)), await evolve(sound(500))];
    assert.deepEqual(
      verdicts.map((one) => [statusOf(one, 'checks'), one.confidence]),
      [
        ['fail', 0.1],
        ['pass', 0.4],
      ],
    );
  });

  it('requires a structure of 0.6, from headings, lists, paragraphs and code', async () => {
    for (const [blocks, status, score] of [
      [[], 'fail', '0.0'],
      [[HEADING, PARAGRAPHS], 'fail', '0.5'],
      [[CODE, PARAGRAPHS], 'fail', '0.4'],
      [[HEADING, LIST], 'pass', '0.6'],
      [[HEADING, LIST, CODE, PARAGRAPHS], 'pass', '1.0'],
    ]) {
      const verdict = await evolve(answerOf(600, ...blocks).replaceAll('\n', '\r\n'));
      assert.deepEqual(
        [verdict.dimensions[1].status, verdict.dimensions[1].detail],
        [status, `Its score is ${score}.`],
      );
      assert.equal(verdict.confidence, status === 'pass' ? 0.4 : 0);
    }
  });

  it('adds 0.2 for a fifth more length and 0.3 for a rating of 4, and is valid from 0.7', async () => {
    for (const [length, feedback, expected] of [
      [599, 3, [0.4, false, []]],
      [600, undefined, [0.6, false, ['length']]],
      [599, 4, [0.7, true, ['feedback']]],
      [600, 5, [0.9, true, ['length', 'feedback']]],
    ]) {
      const { confidence, valid, improvements } = await evolve(sound(length), { old: sound(500), feedback });
      assert.deepEqual([confidence, valid, improvements], expected);
    }
  });

  it('adds 0.2 for a better quality, and skips an opinion that cannot be had', async () => {
    for (const [reply, expected] of [
      [opinion('new'), ['pass', 0.6]],
      [opinion('same'), ['fail', 0.4]],
      [{ status: 500, message: 'Down.' }, ['skipped', 0.4]],
    ]) {
      const verdict = await evolve(sound(500), { router: await routerOf(() => reply) });
      assert.deepEqual([statusOf(verdict, 'quality'), verdict.confidence], expected);
    }
  });

  it('adds 0.2 for a place in the top two, and leaves out a rival that is late', async () => {
    const rivals = [() => say('Alpha'), () => say('Beta'), () => endless('Gamma')];
    for (const [order, expected] of [
      [
        ['Gamma', 'Alpha', 'Title'],
        ['pass', 'Place 2 of 3.', 0.6],
      ],
      [
        ['Alpha', 'Beta'],
        ['fail', 'Place 3 of 3.', 0.4],
      ],
    ]) {
      const router = await routerOf(reviewer('same', ...order), ...rivals);
      const { dimensions, confidence } = await evolve(sound(500), { router, thresholds: { rivalTimeoutMs: 1000 } });
      assert.deepEqual([dimensions[3].status, dimensions[3].detail, confidence], expected);
    }
  });

  it('caps the confidence at 1', async () => {
    const router = await routerOf(reviewer('new', 'Title'), () => say('Alpha'));
    const { confidence, improvements } = await evolve(sound(900), { old: 'No.', feedback: 5, router });
    assert.deepEqual([confidence, improvements], [1, ['length', 'quality', 'rivals', 'feedback']]);
  });

  it('takes other thresholds and weights, but still wants one improvement', async () => {
    const thresholds = { minCharacters: 3, minStructure: 0, rating: 2, confidence: 0.5, weights: { required: 0.5 } };
    const verdicts = [await evolve('Yes.', { thresholds }), await evolve('Yes.', { thresholds, feedback: 2 })];
    assert.deepEqual(
      verdicts.map(({ valid, confidence }) => [valid, confidence]),
      [
        [false, 0.5],
        [true, 0.8],
      ],
    );
  });

  it('refuses wrong thresholds and ratings', async () => {
    for (const thresholds of [{ confidence: 2 }, { minLength: 1 }, { rivalTimeoutMs: 2 ** 31 }])
      await assert.rejects(evolve('Yes.', { thresholds }), /Wrong thresholds/);
    await assert.rejects(evolve('Yes.', { feedback: 6 }), /Wrong input/);
  });
});

describe('improving an answer', () => {
  it('finds a short answer better, if the reviewer does and it beats a rival', async () => {
    const replyAside = (request) =>
      textOf(request).includes('<question>') ? say('A rival says.') : reviewer('new', 'Port 80')(request);
    const { session, models } = await openWithModels(
      { own: [say('It may be one of several ports.'), say('Port 80.')], rival: [] },
      { server: { replyAside } },
    );
    await session.run('Which port?', { mode: 'quick' });
    const { answer, verdict } = await session.improveAnswer('Be brief');
    assert.deepEqual([answer, verdict.valid, verdict.improvements], ['Port 80.', true, ['quality', 'rivals']]);
    assert.match(models.own.heard().at(-1), /Be brief/);
    assert.match(textOf(models.rival.sideRequests[0]), /Which port\?/);
  });

  it('weighs it against the question together with its steers', async () => {
    const { session, model } = await openSession({ script: [endless('Well'), say('Old.'), say('New.')] });
    const running = session.run('Which structure fits a cache?', { mode: 'quick' });
    await eventually(() => model.requests.length === 1);
    session.injectSteer('Shorter, please.');
    await running;
    await session.improveAnswer();
    assert.match(textOf(model.sideRequests[0]), /<task>\nWhich structure fits a cache\?\n\nShorter, please.\n<\/task>/);
  });

  it('can read but not change files, while the work that goes on after it can', async () => {
    const script = [say('Old.'), together(read('state.txt'), mend, shell('touch made')), say('New.'), mend];
    const { session, eventsOf, pending } = await openSession({ files: broken, script });
    await session.run('Why?', { mode: 'quick' });
    await session.improveAnswer();
    assert.deepEqual(
      [eventsOf('tool-result').map(({ status }) => status), await pending()],
      [['ok', 'gated', 'gated'], []],
    );
    await session.goOn();
    assert.deepEqual(await pending(), ['modified state.txt']);
  });

  it('has a reviewer that starts again when it is steered', async () => {
    const replyAside = (request) => (textOf(request).includes('Mind the tone') ? opinion('old') : endless(''));
    const { session, model, eventsOf } = await openSession({
      script: [say('Old.'), say('New.')],
      server: { replyAside },
    });
    await session.run('Why?', { mode: 'quick' });
    const running = session.improveAnswer();
    await eventually(() => model.sideRequests.length === 1);
    session.agents.steer(eventsOf('agent').find(({ role }) => role === 'verify').id, 'Mind the tone');
    assert.equal(statusOf((await running).verdict, 'quality'), 'fail');
  });

  it('needs an answer', async () => {
    const { session } = await openSession();
    assert.match((await session.improveAnswer()).reason, /no answer to improve/);
  });
});
