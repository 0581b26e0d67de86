import assert from 'node:assert/strict';
import * as z from 'zod';
import { createDefaultRegistry, defineTool } from '../../src/index.js';
import { picture } from '../support/picture.js';
import { call, endless, eventually, read, say, together, write } from '../support/script.js';
import { afterRun, openSession } from '../support/session.js';

const toolWith = (more) =>
  defineTool({
    name: 'look',
    description: 'Looks at a file.',
    schema: z.object({ file: z.string() }),
    subject: () => '',
    action: () => ({ kind: 'read' }),
    execute: () => Promise.resolve({ content: 'Seen.' }),
    ...more,
  });
const withTool = (more) => createDefaultRegistry().register(toolWith(more));
const delegate = (role) => call('delegate', { tasks: [{ role, task: 'Look around.' }] });
const toolsIn = (request) => request.tools.map((tool) => tool.function.name);

describe('a tool that describes itself', () => {
  it('gets its label into the session, and the rules of its paths into the prompt', async () => {
    const label = { icon: 'eye', verb: 'Look' };
    const { session, model } = await afterRun({
      files: { 'lib/AGENTS.md': 'Use tabs in lib.', 'lib/a.js': '' },
      tools: withTool({ label: () => label, paths: ({ file }) => [file] }),
      script: [call('look', { file: 'lib/a.js' })],
    });
    assert.deepEqual(session.toolLabels().look, label);
    assert.match(model.heard().join('\n'), /Use tabs in lib/);
  });

  it('can return an image, which follows all the results of its reply', async () => {
    const image = { type: 'image', mediaType: 'image/png', base64: picture().toString('base64') };
    const execute = () => Promise.resolve({ content: [{ type: 'text', text: 'A page.' }, image] });
    const { model, project, session } = await afterRun({
      files: { a: 'a\n' },
      tools: withTool({ execute }),
      script: [together(call('look', { file: 'a' }), read('a'))],
    });
    const [first, second, images] = model.requests.at(-1).messages.slice(-3);
    assert.deepEqual([first.content, second.role, images.role], ['A page.', 'tool', 'user']);
    assert.equal(images.content[1].image_url.url, `data:image/png;base64,${image.base64}`);

    const before = session.getSession();
    await session.dispose();
    assert.deepEqual((await openSession({ project, runId: session.runId })).session.getSession(), before);
  });

  it('keeps its image when a steer holds the call and the model releases it', async () => {
    const image = { type: 'image', mediaType: 'image/png', base64: picture().toString('base64') };
    const tools = withTool({ action: () => ({ kind: 'write' }), execute: () => Promise.resolve({ content: [image] }) });
    const script = [call('look', { file: 'a' }), call('release', { numbers: [1] })];
    const { session, model, eventsOf } = await openSession({ tools, script });
    session.subscribe(
      ({ type }) => type === 'reply' && eventsOf('queued').length === 0 && session.injectSteer('Go on'),
    );
    await session.run('Look', { mode: 'quick' });
    assert.equal(eventsOf('tool-result')[0].status, 'held');
    assert.equal(model.requests.at(-1).messages.at(-1).content[1].type, 'image_url');
  });

  for (const [forSubagents, isGiven] of [
    [undefined, true],
    ['never', false],
  ])
    it(`is ${isGiven ? 'given to' : 'kept from'} a sub-agent if it says ${forSubagents}`, async () => {
      const { model } = await afterRun({ tools: withTool({ forSubagents }), script: [delegate('execute')] });
      assert.deepEqual(
        model.requests.slice(0, 2).map((request) => toolsIn(request).includes('look')),
        [true, isGiven],
      );
    });
});

describe('a sub-agent', () => {
  it("gets a steer's attachments and its focus", async () => {
    const { session, model } = await openSession({ script: [delegate('explore'), endless('I look'), say('Seen.')] });
    const running = session.run('Look', { mode: 'quick' });
    await eventually(() => model.requests.length === 2);
    const attachments = [{ kind: 'file', label: 'a.js', text: 'const attached = 1;' }];
    session.injectSteer('See this', 'the parser', { attachments });
    await running;
    assert.ok(!toolsIn(model.requests[2]).includes('delegate'));
    assert.match(JSON.stringify(model.requests[2].messages), /const attached = 1;/);
    assert.match(JSON.stringify(model.requests[2].messages), /the parser/);
  });

  it('is judged by the thresholds that the session has now', async () => {
    const script = ({ messages }) => (messages.at(-1).role === 'tool' ? say('Done.') : write('mended', ''));
    const levelWith = async (thresholds) => {
      const { session } = await openSession({ script });
      session.updateThresholds(thresholds);
      return (await session.compare('Mend it', { command: 'test -f mended', attempts: 1 })).attempts[0].level;
    };
    assert.deepEqual([await levelWith({}), await levelWith({ confidence: 1 })], ['verified', 'unproven']);
  });
});

describe('work that nobody looks at', () => {
  it('is held back if it changes what the model may do', async () => {
    const { session, changes } = await afterRun({ files: { a: '' }, script: [write('lib/.tillerignore', '')] });
    assert.equal((await changes.list()).length, 1);
    assert.match((await session.reasonsToHold()).join('\n'), /lib\/\.tillerignore decides what the model may do/);
  });
});
