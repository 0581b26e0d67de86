import assert from 'node:assert/strict';
import * as z from 'zod';
import { chunk } from '../../scripts/scripted-model.js';
import { createDefaultRegistry } from '../../src/index.js';
import { call, eventually, read, say, shell, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const asking = { requireApproval: true, isolation: 'off' };

describe('the tool pipeline', () => {
  it('answers a bad call with what is wrong, and goes on', async () => {
    const broken = { index: 0, id: 'x', function: { name: 'read', arguments: '{"path":' } };
    const { model, result } = await afterRun({
      script: [
        together(call('fly', {}), call('edit', { path: 'a' })),
        { chunks: [chunk({ tool_calls: [broken] }, 'tool_calls')] },
      ],
    });
    const [unknown, incomplete, garbled] = model.results();
    assert.match(unknown, /no tool named "fly".*read, search, list, edit, write, shell/);
    assert.match(incomplete, /old_string/);
    assert.match(garbled, /not JSON/);
    assert.equal(result.status, 'done');
  });

  it('takes null for an argument that is left out', async () => {
    const { model } = await afterRun({ files: { a: 'text' }, script: [read('a', { offset: null })] });
    assert.deepEqual(model.results(), ['1\ttext']);
  });

  it('asks for commands alone, and runs none that is not approved', async () => {
    const asked = [];
    const { pending, model } = await afterRun({
      security: asking,
      approve: ({ subject }) => asked.push(subject) === 1,
      script: [write('a', ''), shell('touch yes'), shell('touch no')],
    });
    assert.deepEqual(asked, ['touch yes', 'touch no']);
    assert.deepEqual(await pending(), ['added a', 'added yes']);
    assert.match(model.results()[2], /did not approve/);
  });

  it('takes the lack of anyone to ask for a no', async () => {
    const { pending } = await afterRun({ security: asking, script: [shell('touch no')] });
    assert.deepEqual(await pending(), []);
  });

  it('keeps "always" for later sessions in the same workspace only', async () => {
    const script = [shell('touch made')];
    const { project } = await afterRun({ security: asking, approve: () => 'always', script });
    assert.deepEqual(await (await afterRun({ project, security: asking, script })).pending(), ['added made']);
    assert.deepEqual(await (await afterRun({ home: project.home, security: asking, script })).pending(), []);
  });

  it('lets Stop end a wait for approval', async () => {
    let isAsked = false;
    const approve = () => new Promise(() => (isAsked = true));
    const { session } = await openSession({ security: asking, approve, script: [shell('true'), say('Back.')] });
    const running = session.run('Go.', { mode: 'quick' });
    await eventually(() => isAsked);
    session.abort();
    assert.equal((await running).status, 'aborted');
    assert.equal((await session.run('Again.', { mode: 'quick' })).answer, 'Back.');
  });

  it('runs hooks around a tool, adds their words, and lets one block', async () => {
    const tools = createDefaultRegistry().register({
      name: 'echo',
      description: 'Echoes.',
      schema: z.object({ word: z.string() }),
      subject: ({ word }) => word,
      action: () => ({ kind: 'read' }),
      execute: async ({ word }) => ({ content: word }),
    });
    const hook = {
      before({ input }, risk) {
        if (input.word === 'bad') throw new Error('Blocked.');
        return `before, ${risk}`;
      },
      after: (_, { content }) => `after ${content}`,
    };
    const { model } = await afterRun({
      tools,
      hooks: [hook],
      script: [call('echo', { word: 'hi' }), call('echo', { word: 'bad' })],
    });
    assert.deepEqual(model.results(), ['hi\n\nbefore, low\n\nafter hi', 'Error: Blocked.']);
  });
});
