import assert from 'node:assert/strict';
import { Progress } from '../../src/headless/terminal/progress.js';
import { stateAfter } from '../../src/protocol/state/state.js';
import { call, read, together, write } from '../support/script.js';
import { openSession } from '../support/session.js';

const writes = (count) => Array.from({ length: count }, (_, n) => write(`file${n}`, ''));
const corrections = ({ eventsOf }) => eventsOf('note').flatMap(({ correction }) => correction ?? []);

async function beforeItsPlan(options) {
  const opened = await openSession({ security: { requireApproval: true }, ...options });
  return { ...opened, result: await opened.session.run('Write the files', { mode: 'normal' }) };
}

function rowsOf({ events }) {
  const { transcript } = stateAfter(events);
  return transcript.pages
    .flat()
    .filter(({ kind }) => kind === 'tool')
    .map(({ state }) => state);
}

function terminalLinesOf({ events }) {
  const lines = [];
  const { write: realWrite } = process.stderr;
  process.stderr.write = (text) => lines.push(text);
  try {
    const progress = new Progress((show) => show(), true);
    for (const event of events.filter(({ type }) => type === 'tool-result')) progress.apply(event);
  } finally {
    process.stderr.write = realWrite;
  }
  return lines;
}

describe('a call that waits for a plan', () => {
  it('is no failure to the model, the chat or the terminal', async () => {
    const opened = await beforeItsPlan({ script: writes(4) });
    assert.deepEqual(rowsOf(opened), Array(4).fill('gated'));
    assert.deepEqual([corrections(opened), await opened.pending()], [[], []]);
    assert.match(opened.model.results()[0], /^Not run\. .*plan/);
    assert.ok(opened.eventsOf('tool-result').every(({ fault }) => fault === undefined));
    assert.match(terminalLinesOf(opened)[0], /not run yet/);
  });

  it('is no failure if it came with a plan that the user then edited', async () => {
    const opened = await beforeItsPlan({
      script: [together(call('plan', { steps: ['Write three'] }), ...writes(3))],
      approve: () => ({ steps: ['Write one'] }),
    });
    assert.deepEqual([rowsOf(opened), corrections(opened)], [Array(3).fill('gated'), []]);
    assert.match(opened.model.results()[1], /The user edited the plan/);
  });

  it('does not hide the real failures around it', async () => {
    const opened = await beforeItsPlan({ script: [read('x'), write('a', ''), read('y'), write('b', ''), read('z')] });
    assert.deepEqual(corrections(opened), ['errors']);
    const note = opened.eventsOf('note').find(({ correction }) => correction);
    assert.ok(note.seq > opened.eventsOf('tool-result').at(-1).seq, 'The third real failure is the last call.');
  });

  it('pauses a model that never plans, without saying that its calls failed', async () => {
    const { result } = await beforeItsPlan({ script: writes(30) });
    assert.deepEqual([result.status, result.cause, result.iterations], ['paused', 'stalled', 9]);
    assert.doesNotMatch(result.reason, /fail/);
  });
});

describe('a call that a steer holds', () => {
  it('is no failure, and leads to no correction', async () => {
    const opened = await openSession({
      script: [together(call('list', {}), ...writes(3))],
      hooks: [{ after: () => void opened.session.injectSteer('Wait.') }],
    });
    await opened.session.run('Write the files', { mode: 'quick' });
    assert.deepEqual([rowsOf(opened), corrections(opened)], [['ok', 'held', 'held', 'held'], []]);
  });
});
