import assert from 'node:assert/strict';
import { endless, say } from './script.js';

const TOOL = {
  name: 'read',
  description: 'Reads.',
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
};
const HELLO = { role: 'user', text: 'Hello' };

export function ask(
  provider,
  { messages = [HELLO], signal = new AbortController().signal, onText = () => {}, onReasoning } = {},
) {
  return provider.complete({ system: 'Be brief.', tools: [TOOL], messages }, { signal, onText, onReasoning });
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
    const { name, parameters } = requests[0].tools[0].function ?? requests[0].tools[0];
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
