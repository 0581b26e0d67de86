import assert from 'node:assert/strict';
import { ModelRouter } from '../../src/model/router.js';
import { endless, say } from './script.js';

const TOOL = {
  name: 'read',
  description: 'Reads.',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
};
/** One black pixel. */
export const IMAGE = {
  mediaType: 'image/png',
  base64: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==',
};
const HELLO = { role: 'user', text: 'Hello' };

export function ask(
  provider,
  { messages = [HELLO], signal = new AbortController().signal, onText = () => {}, onReasoning } = {},
) {
  return provider.complete({ system: 'Be brief.', tools: [TOOL], messages }, { signal, onText, onReasoning });
}

export function route(router, messages, onRetry = () => {}) {
  const options = { signal: new AbortController().signal, onText() {}, onRetry };
  return router.complete({ system: 'Be brief.', tools: [TOOL], messages }, options);
}

/**
 * What every provider must do. `open(script, options)` gives one whose model follows the script, and `requests`: what
 * that model was sent, with its messages in the chat API's form.
 */
export function behavesAsAProvider(open) {
  it('streams text as it comes', async () => {
    const { provider } = await open([{ text: 'one two', wordMs: 30 }]);
    const pieces = [];
    const { text, calls } = await ask(provider, { onText: (piece) => pieces.push(piece) });
    assert.deepEqual([pieces, text, calls], [['one ', 'two'], 'one two', []]);
  });

  it('sends the rules first, and the tools with their schemas', async () => {
    const { provider, requests } = await open([say('Hi')]);
    await ask(provider);
    const { name, input_schema: schema, parameters = schema } = requests[0].tools[0].function ?? requests[0].tools[0];
    assert.deepEqual(
      requests[0].messages.map(({ content }) => content),
      ['Be brief.', 'Hello'],
    );
    assert.deepEqual([name, parameters], [TOOL.name, TOOL.parameters]);
  });

  it('takes two calls, and sends them back with their results', async () => {
    const { provider, requests } = await open([
      {
        text: 'Looking.',
        calls: [
          ['read', { path: 'ä' }],
          ['read', {}],
        ],
      },
      say('Seen'),
    ]);
    const reply = await ask(provider);
    assert.deepEqual(
      reply.calls.map((call) => call.name + call.arguments),
      ['read{"path":"ä"}', 'read{}'],
    );

    const results = reply.calls.map(({ id }, index) => ({ role: 'tool', callId: id, text: `result ${index}` }));
    await ask(provider, { messages: [HELLO, { role: 'assistant', ...reply }, ...results] });
    const [said, ...answers] = requests[1].messages.slice(2);
    assert.equal(said.content, 'Looking.');
    assert.deepEqual(
      said.tool_calls.map(({ id }) => id),
      answers.map((answer) => answer.tool_call_id),
    );
    assert.deepEqual(
      answers.map(({ content }) => content),
      ['result 0', 'result 1'],
    );
  });

  it("takes over another provider's history, without its private data, odd ids or broken JSON", async () => {
    const { provider, requests } = await open([say('Hi')]);
    const call = { id: `functions.read:${'0'.repeat(60)}`, name: 'read', arguments: '{"path":"ha' };
    const opaque = { provider: 'another', data: { reasoning_content: 'private', items: [{ type: 'private' }] } };
    await ask(provider, {
      messages: [
        HELLO,
        { role: 'assistant', text: '', calls: [call], opaque },
        { role: 'tool', callId: call.id, text: 'No.' },
      ],
    });
    const [
      {
        tool_calls: [sent],
      },
      result,
    ] = requests[0].messages.slice(2);
    assert.match(sent.id, /^\w{9}$/);
    assert.deepEqual([sent.function.arguments, result.tool_call_id], ['{}', sent.id]);
    assert.doesNotMatch(JSON.stringify(requests), /private/);
  });

  it("shows the model the images of a tool's result", async () => {
    const { provider, requests } = await open([say('A cat')]);
    await ask(provider, {
      messages: [
        HELLO,
        { role: 'assistant', text: '', calls: [{ id: 'call_1', name: 'read', arguments: '{}' }] },
        { role: 'tool', callId: 'call_1', text: 'An image.' },
        { role: 'user', text: 'The image.', images: [IMAGE] },
      ],
    });
    assert.deepEqual(requests[0].messages.at(-1).content, [
      { type: 'text', text: 'The image.' },
      { type: 'image_url', image_url: { url: `data:image/png;base64,${IMAGE.base64}` } },
    ]);
  });

  it('tells a model that refuses an image that it is left out, and still offers the next image', async () => {
    const { provider, requests } = await open([{ status: 400, message: 'Could not process image' }]);
    const router = new ModelRouter([provider]);
    const [first, second] = [1, 2].map(() => ({ role: 'user', text: 'Look.', images: [{ ...IMAGE }] }));
    assert.equal((await route(router, [first])).droppedImages, true);
    await route(router, [first, { role: 'assistant', text: 'I cannot see it.', calls: [] }, second]);
    const [, refused, , next] = requests[2].messages;
    assert.match(refused.content, /images are left out/);
    assert.equal(next.content[1].type, 'image_url');
  });

  it('reports the tokens that the server counted', async () => {
    const usage = { input: 900, output: 10 };
    assert.deepEqual((await ask((await open([{ text: 'Hi', usage }])).provider)).usage, usage);
  });

  it('waits out a rate limit for as long as its text says', async () => {
    const limit = { status: 429, message: 'Rate limit reached. Please try again in 20ms.' };
    const { provider } = await open([...Array(6).fill(limit), say('Hi')]);
    const delays = [];
    const { text } = await route(new ModelRouter([provider]), [HELLO], (_, delayMs) => delays.push(delayMs));
    assert.deepEqual([text, delays.length, delays.every((ms) => ms <= 20)], ['Hi', 6, true]);
  });

  it('stops at once when it is aborted, though the model goes on', async () => {
    const { provider } = await open([endless('So far')]);
    const steer = new AbortController();
    await assert.rejects(ask(provider, { signal: steer.signal, onText: () => steer.abort() }));
  });

  it('has one limit for the first token and another for silence after it', async () => {
    const { provider } = await open([endless(''), endless('So far')], {
      firstTokenTimeoutMs: 1500,
      idleTimeoutMs: 200,
    });
    await assert.rejects(ask(provider), { fault: 'server', message: /nothing for 1.5 s\.$/ });
    await assert.rejects(ask(provider), { fault: 'server', message: /nothing for 0.2 s in the middle/ });
  });

  it('tells a fault that may pass from a prompt that is too long', async () => {
    const { provider } = await open([
      { status: 503, message: 'Busy' },
      { status: 400, message: 'prompt is too long: 9 tokens > 8 maximum' },
    ]);
    await assert.rejects(ask(provider), { fault: 'server', message: /Busy/ });
    await assert.rejects(ask(provider), (error) => error.fault === 'overflow' && error.response.contextWindow === 8);
  });
}
