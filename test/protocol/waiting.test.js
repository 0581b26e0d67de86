import assert from 'node:assert/strict';
import { chunk } from '../../scripts/scripted-model.js';
import { ModelRouter } from '../../src/index.js';
import { stateAfter } from '../../src/protocol/state/state.js';
import { describeActivity } from '../../src/protocol/transcript/activity-words.js';
import { wordsOfOutcome } from '../../src/protocol/transcript/notice-words.js';
import { wordsOfRemark } from '../../src/protocol/transcript/remark-words.js';
import { endless, eventually, say, scriptedModel, shell } from '../support/script.js';
import { afterRun, openSession, providerFor } from '../support/session.js';

const itemsOf = (events) => stateAfter(events).transcript.pages.flat();
const retriesIn = (events) => itemsOf(events).filter(({ about }) => about === 'retry');
const rowsOf = (events) => retriesIn(events).map((item) => wordsOfRemark(item).sentence);
const limited = (message) => ({ status: 429, message, headers: { 'retry-after-ms': '1' } });

/** A run that has come to this kind of state, and stays there. */
async function stuckIn(kind, reply) {
  const opened = await openSession({ script: [reply] });
  void opened.session.run('Go.', { mode: 'quick' });
  await eventually(() => opened.session.state.run.kind === kind);
  return { ...opened, run: opened.session.state.run };
}

describe('the row of a retry', () => {
  for (const [failure, reply, sentence, provider] of [
    ['a rate limit', limited('Slow down'), "The server's rate limit was reached."],
    ['an error status', { status: 503, message: 'Busy' }, 'The server answered with error 503.'],
    ['a stream that ends early', { chunks: [chunk({ content: 'Half' })] }, "The model's reply broke off."],
    ['an error in the stream', { chunks: [{ error: { message: 'Lost' } }] }, "The model's reply broke off."],
    ['no start', endless(''), 'The model did not begin its reply within 1 s.', { firstTokenTimeoutMs: 1000 }],
    [
      'a silence',
      endless('Half'),
      'The model sent nothing for 1 s in the middle of its reply.',
      { idleTimeoutMs: 1000, firstTokenTimeoutMs: 30_000 },
    ],
  ]) {
    it(`tells of ${failure} in sentences`, async () => {
      const { events } = await afterRun({ script: [reply, say('Here.')], provider });
      assert.equal(rowsOf(events)[0], sentence);
    });
  }

  it("is one row for a failure that repeats, and keeps the server's words", async () => {
    const { events } = await afterRun({ script: ['First', 'Second', 'Second'].map(limited) });
    assert.deepEqual(rowsOf(events), ["The server's rate limit was reached. That is 3 times in a row."]);
    assert.match(retriesIn(events)[0].body, /^.*429 First\n.*429 Second$/);
  });

  it('says why another model takes over', async () => {
    const stopped = await scriptedModel();
    const locked = await scriptedModel([], { key: 'k' });
    const spare = await scriptedModel();
    stopped.close();
    const providers = Object.entries({ stopped, locked, spare }).map(([model, one]) => providerFor(one, { model }));
    const { events } = await afterRun({ router: new ModelRouter(providers) });
    assert.deepEqual(rowsOf(events), [
      'The server could not be reached. Tiller asks locked instead.',
      'The API key is wrong or missing. Tiller asks spare instead.',
    ]);
  });

  it('is a sentence for a stored retry that names no failure', () => {
    const events = [{ type: 'retry', reason: 'http://a/v1 ended its reply early.', delayMs: 12_000 }];
    assert.deepEqual(rowsOf(events), ['The request to the model failed.']);
  });
});

describe('the line of a run that waits', () => {
  it('times a slow start', async () => {
    const { run } = await stuckIn('waiting', endless(''));
    const text = 'Waiting for the model to begin…';
    assert.deepEqual(describeActivity(run, run.since + 1000), { text, elapsed: undefined });
    assert.deepEqual(describeActivity(run, run.since + 75_000), { text, elapsed: '1 min 15 s' });
  });

  it('times a silence in the middle of a reply, and is absent while words come', async () => {
    const { run } = await stuckIn('replying', endless('Half'));
    assert.equal(describeActivity(run, run.heardAt + 1000), undefined);
    assert.deepEqual(describeActivity(run, run.heardAt + 12_000), {
      text: 'Waiting for the rest of the reply…',
      elapsed: '12 s',
    });
  });

  it('does not take a long tool call for a silence', async () => {
    const piece = chunk({ tool_calls: [{ index: 0, id: 'a', function: { name: 'write', arguments: '{"path":' } }] });
    const { run, events } = await stuckIn('replying', { chunks: [piece], hold: true });
    const later = stateAfter([...events, { type: 'replying', part: 'call', heardAt: run.heardAt + 20_000 }]).run;
    assert.deepEqual(describeActivity(later, later.heardAt), {
      text: 'The model is writing a tool call…',
      elapsed: '20 s',
    });
  });

  it('counts down after a rate limit, and then times the new request', async () => {
    const { run, events } = await stuckIn('retrying', { status: 429, message: 'Try again in 4m0s.' });
    assert.deepEqual(rowsOf(events), ["The server's rate limit was reached."]);
    assert.equal(describeActivity(run, run.until - 61_000).text, 'Asking again in 1 min 1 s');
    assert.deepEqual(describeActivity(run, run.until + 9000), {
      text: 'Waiting for the model to begin…',
      elapsed: '9 s',
    });
  });
});

describe('a run that ends with its session', () => {
  it('is not said to be stopped by the user', async () => {
    const { session, events, eventsOf } = await openSession({ script: [shell('echo begun; sleep 60')] });
    void session.run('Go.', { mode: 'quick' });
    await eventually(() => eventsOf('output').length > 0);
    await session.dispose();
    assert.equal(eventsOf('tool-result')[0].content, 'begun\n[stopped]');
    assert.match(wordsOfOutcome(itemsOf(events).at(-1)).detail, /closed or reloaded/);
  });
});
