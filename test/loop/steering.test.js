import assert from 'node:assert/strict';
import { SteerQueue } from '../../src/index.js';
import { call, edit, endless, eventually, read, say, shell, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

/** Starts a run and returns once text is streaming. */
async function inMidReply(options) {
  const opened = await openSession(options);
  const running = opened.session.run('Begin.', { mode: 'quick' });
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
    await session.run('Begin.', { mode: 'quick' });
    assert.deepEqual(await pending(), ['added done']);
    assert.equal(model.results()[1], '1\ttext');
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

describe('a held call', () => {
  /** The user steers while the first call runs. */
  async function afterSteer(script, options) {
    let steers = 1;
    const opened = await openSession({
      script: [together(write('first', ''), write('a', 'A'), shell('cat a > b'), write('c', '')), ...script],
      hooks: [{ before: () => void (steers-- > 0 && opened.session.injectSteer('Not c.')) }],
      ...options,
    });
    await opened.session.run('Begin.', { mode: 'quick' });
    return opened;
  }

  it('runs when it is released, in its old order, and only once', async () => {
    const { model, pending, draftOf } = await afterSteer([
      call('release', { numbers: [2, 1] }),
      call('release', { numbers: [1] }),
    ]);
    assert.deepEqual(
      model
        .results()
        .slice(1, 4)
        .map((text) => /held as number (\d)/.exec(text)[1]),
      ['1', '2', '3'],
    );
    assert.deepEqual([await pending(), await draftOf('b')], [['added a', 'added b', 'added first'], 'A']);
    assert.match(model.results()[4], /^Call 1: Created a[^]*Call 2: \[exit code 0/);
    assert.match(model.results()[5], /No such call is held. Those that are: 3\./);
  });

  it('still needs its approval', async () => {
    const { model, pending } = await afterSteer([call('release', { numbers: [2] })], {
      security: { requireApproval: true, isolation: 'off' },
    });
    assert.match(model.results()[4], /did not approve/);
    assert.deepEqual(await pending(), ['added first']);
  });

  it('outlasts a reload, and not a new task', async () => {
    const { session, project } = await afterSteer([]);
    await session.dispose();
    const later = await openSession({
      project,
      runId: session.runId,
      script: [call('release', { numbers: [1] }), say('One'), call('release', { numbers: [3] })],
    });
    await later.session.goOn();
    await later.session.run('Something else.', { mode: 'quick' });
    assert.deepEqual(await later.pending(), ['added a', 'added first']);
  });

  it('does not arise if steers are set not to interrupt', async () => {
    const { pending, model } = await afterSteer([], { steering: { interrupts: false } });
    assert.equal((await pending()).length, 4);
    assert.match(model.requests[1].messages.at(-1).content, /Not c\./);
  });
});

describe('the queue', () => {
  const lastWords = ({ messages }) =>
    messages
      .filter(({ role }) => role === 'user')
      .map(({ content }) => content.split('\n').at(-1))
      .join();

  it('can give steers one at a time, and those that wait cancel nothing', async () => {
    const { session, running, model, pending } = await inMidReply({
      steering: { steerMode: 'one-at-a-time' },
      script: [endless('So far'), write('a', '')],
    });
    for (const text of ['1', '2', '3']) session.injectSteer(text);
    await running;
    assert.deepEqual(model.requests.map(lastWords), ['Begin.', 'Begin.,1', 'Begin.,1,2', 'Begin.,1,2,3']);
    assert.deepEqual(await pending(), ['added a']);
  });

  it('can give follow-ups all at once', async () => {
    const { session, model } = await openSession({ steering: { followUpMode: 'all' } });
    for (const text of ['1', '2']) session.followUp(text);
    await session.run('Begin.', { mode: 'quick' });
    assert.deepEqual(model.requests.map(lastWords), ['Begin.', 'Begin.,1,2']);
  });

  it('lets a message be edited or withdrawn until it is delivered', async () => {
    const { session, model, eventsOf } = await openSession();
    session.injectSteer('1');
    session.injectSteer('2');
    session.followUp('3');
    session.followUp('4');
    const [one, two, three, four] = eventsOf('queued').map(({ queued }) => queued.id);
    const changes = [
      session.withdraw(one),
      session.editQueued(two, 'two'),
      session.editQueued(three, 'three'),
      session.withdraw(four),
    ];
    assert.deepEqual(await Promise.all(changes), [true, true, true, true]);
    await assert.rejects(session.editQueued(two, ' '), /needs some text/);
    await session.run('Begin.', { mode: 'quick' });
    assert.equal(lastWords(model.requests.at(-1)), 'Begin.,two,three');
    assert.deepEqual([await session.withdraw(two), await session.editQueued(three, 'late')], [false, false]);
  });
});

describe('a follow-up', () => {
  it('waits until the run would have finished, one at a time', async () => {
    const { session, model } = await openSession({ script: [write('a', ''), say('One'), say('Two'), say('Three')] });
    const running = session.run('Begin.', { mode: 'quick' });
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
    assert.equal((await session.run('Again.', { mode: 'quick' })).answer, 'Back.');
    assert.deepEqual(model.heard(), ['Begin.', 'Again.']);
  });

  it('ends a command, stages what it did, and answers the calls after it', async () => {
    const { session, eventsOf, pending } = await openSession({
      script: [together(shell('touch a; echo on; sleep 300'), write('b', ''))],
    });
    const running = session.run('Begin.', { mode: 'quick' });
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
    await session.run('More.', { mode: 'quick' });
    const last = model.requests.at(-1);
    for (const { messages, tools } of model.requests)
      assert.deepEqual([messages, tools], [last.messages.slice(0, messages.length), last.tools]);
  });
});
