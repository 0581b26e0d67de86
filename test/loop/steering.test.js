import assert from 'node:assert/strict';
import { SteerQueue } from '../../src/index.js';
import { edit, endless, eventually, read, say, shell, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

/** Starts a run and returns once text is streaming. */
async function inMidReply(options) {
  const opened = await openSession(options);
  const running = opened.session.run('Begin.');
  await eventually(() => opened.eventsOf('text').some(({ text }) => text === 'So far'));
  return { ...opened, running };
}

describe('a steer', () => {
  it('cancels the reply, keeps its text and the finished work, and is in the next request', async () => {
    const { session, running, model, pending, eventsOf } = await inMidReply({
      script: [write('kept', ''), endless('So far', write('stale', ''))],
    });
    session.injectSteer('Turn left.', 'the docs');
    assert.equal((await running).status, 'done');
    const [cut, steer] = model.requests[2].messages.slice(-2);
    assert.deepEqual(cut, { role: 'assistant', content: 'So far' });
    assert.match(steer.content, /Turn left\.[^]*the docs/);
    assert.deepEqual(await pending(), ['added kept']);
    assert.deepEqual(
      eventsOf('steer').map(({ turn, message }) => [turn, message]),
      [[3, 'Turn left.']],
    );
  });

  it('lets a running command finish and reads run, and holds back writes that have not started', async () => {
    const { session, model, pending } = await openSession({
      files: { a: 'text' },
      script: [together(shell('touch done'), read('a'), edit('a', 'text', 'stale'))],
      hooks: [{ before: ({ tool }) => void (tool.name === 'shell' && session.injectSteer('Wait.')) }],
    });
    await session.run('Begin.');
    assert.deepEqual(await pending(), ['added done']);
    assert.equal(model.results()[1], 'text');
    assert.match(model.results()[2], /^Not run/);
  });

  it('can come from a source that someone else fills', async () => {
    const steerSource = new SteerQueue();
    const { running, model } = await inMidReply({ steerSource, script: [endless('So far')] });
    steerSource.push('First.');
    steerSource.push({ message: 'Second.' });
    await running;
    assert.deepEqual(
      model.heard().map((text) => text.split('\n').at(-1)),
      ['Begin.', 'First.', 'Second.'],
    );
  });
});

describe('a follow-up', () => {
  it('waits until the run would have finished, one at a time', async () => {
    const { session, model } = await openSession({ script: [write('a', ''), say('One'), say('Two'), say('Three')] });
    const running = session.run('Begin.');
    session.followUp('Next.');
    session.followUp('Last.');
    assert.equal((await running).answer, 'Three');
    assert.deepEqual(
      model.requests.map(({ messages }) => messages.filter(({ role }) => role === 'user').length),
      [1, 1, 2, 3],
    );
  });
});

describe('stopping', () => {
  it('hands back what was queued, and leaves the session usable', async () => {
    const { session, running, model } = await inMidReply({ script: [endless('So far'), say('Back.')] });
    session.followUp('Later.');
    session.injectSteer('Now.');
    session.abort();
    const { status, unsent } = await running;
    assert.deepEqual([status, unsent.map(({ message }) => message)], ['aborted', ['Now.', 'Later.']]);
    assert.equal((await session.run('Again.')).answer, 'Back.');
    assert.deepEqual(model.heard(), ['Begin.', 'Again.']);
  });

  it('ends a command, stages what it did, and answers the calls after it', async () => {
    const { session, eventsOf, pending } = await openSession({
      script: [together(shell('touch a; echo on; sleep 300'), write('b', ''))],
    });
    const running = session.run('Begin.');
    await eventually(() => eventsOf('output').length > 0);
    session.abort();
    assert.equal((await running).status, 'aborted');
    assert.deepEqual(await pending(), ['added a']);
    assert.equal((await session.goOn()).status, 'done');
  });
});

describe('the loop', () => {
  it('pauses at its limit of turns, and can go on', async () => {
    const { result, session } = await afterRun({
      maxIterations: 2,
      script: [write('a', ''), write('b', ''), say('End.')],
    });
    assert.deepEqual([result.status, result.cause, result.iterations, result.toolCalls], ['paused', 'turns', 2, 2]);
    assert.equal((await session.goOn()).answer, 'End.');
  });

  it('only ever adds to the end of a request, so that a prompt cache hits', async () => {
    const { session, model } = await afterRun({ script: [write('a', '1'), read('a')] });
    await session.run('More.');
    const last = model.requests.at(-1);
    for (const { messages, tools } of model.requests)
      assert.deepEqual([messages, tools], [last.messages.slice(0, messages.length), last.tools]);
  });
});
