import assert from 'node:assert/strict';
import fc from 'fast-check';
import { chunk } from '../../../scripts/scripted-model.js';
import { CallAssembler } from '../../../src/model/calls.js';
import { ThinkTags } from '../../../src/model/think-tags.js';
import { chatBodyFor } from '../../support/chat-body.js';
import { ask } from '../../support/provider-suite.js';
import { scriptedModel } from '../../support/script.js';
import { providerFor } from '../../support/session.js';

const [A, B] = ['{"n":1}', '{"n":2}'];

function assemble(pieces, messages = []) {
  const calls = new CallAssembler();
  for (const [index, id, name, text] of pieces) calls.add({ index, id, name, arguments: text });
  return calls.finish({ messages });
}

describe('pieces of calls', () => {
  for (const [dialect, [pieces, ...expected]] of Object.entries({
    'interleaved by index': [
      [
        [0, 'a', 'read', '{"n"'],
        [1, 'b', 'list', B],
        [0, null, null, ':1}'],
      ],
      `read${A}`,
      `list${B}`,
    ],
    'interleaved by id alone': [
      [
        [null, 'a', 'read', '{"n"'],
        [null, 'b', 'list', B],
        [null, 'a', null, ':1}'],
      ],
      `read${A}`,
      `list${B}`,
    ],
    'with neither index nor id': [
      [
        [null, null, 'read', A],
        [null, null, 'read', B],
      ],
      `read${A}`,
      `read${B}`,
    ],
    'with one index and one id for all': [
      [
        [0, 'a', 'read', A],
        [0, 'a', 'read', B],
      ],
      `read${A}`,
      `read${B}`,
    ],
    'with one id for two indexes': [
      [
        [0, 'a', 'read', A],
        [1, 'a', 'read', B],
      ],
      `read${A}`,
      `read${B}`,
    ],
    'with a new id on every piece': [
      [
        [0, 'a', 'read', '{"n"'],
        [0, 'b', 'read', ':1}'],
      ],
      `read${A}`,
    ],
    'with a new index on every piece': [
      [
        [0, 'a', 'read', ''],
        [1, null, null, '{"n"'],
        [2, null, null, ':1}'],
      ],
      `read${A}`,
    ],
    'with empty strings for what is not new': [
      [
        [0, 'a', 'read', ''],
        [0, '', '', A],
        [1, '', '', ''],
      ],
      `read${A}`,
    ],
    'with the name in parts': [
      [
        [0, 'a', 're', ''],
        [0, null, 'ad', A],
      ],
      `read${A}`,
    ],
    'with the name last': [
      [
        [0, 'a', null, A],
        [0, null, 'read', ''],
      ],
      `read${A}`,
    ],
    'with a namespace or a control token in the name': [
      [
        [0, 'a', 'functions.read', A],
        [1, 'b', 'list<|channel|>x', B],
      ],
      `read${A}`,
      `list${B}`,
    ],
    'with no arguments, or null': [
      [
        [0, 'a', 'list', ''],
        [1, 'b', 'list', 'null'],
      ],
      'list{}',
      'list{}',
    ],
    'with objects for arguments': [[[0, 'a', 'read', { n: 1 }]], `read${A}`],
    'with arguments encoded twice': [[[0, 'a', 'read', JSON.stringify(A)]], `read${A}`],
    'with a placeholder before the arguments': [
      [
        [0, 'a', 'read', '{}'],
        [0, null, null, A],
      ],
      `read${A}`,
    ],
    'with all the arguments so far each time': [
      [
        [0, 'a', 'read', '{"n"'],
        [0, null, null, A],
      ],
      `read${A}`,
    ],
    'with the whole call again at the end': [
      [
        [0, 'a', 'read', '{"n"'],
        [0, null, null, ':1}'],
        [0, 'a', 'read', A],
      ],
      `read${A}`,
    ],
    'cut off, and then followed by another': [
      [
        [0, 'a', 'read', '{"n":1'],
        [0, 'b', 'read', B],
      ],
      'read{"n":1',
      `read${B}`,
    ],
    'cut off just after an inner object': [
      [
        [0, 'a', 'read', '{"x":'],
        [0, null, null, A],
      ],
      `read{"x":${A}`,
    ],
  })) {
    it(`are put together when they come ${dialect}`, () => {
      const calls = assemble(pieces);
      assert.deepEqual(
        calls.map((call) => call.name + call.arguments),
        expected,
      );
      assert.equal(new Set(calls.map(({ id }) => id).filter(Boolean)).size, expected.length);
    });
  }

  it('get a new id if the conversation has used theirs', () => {
    assert.match(assemble([[0, 'call_0', 'read', A]], [{ role: 'tool', callId: 'call_0' }])[0].id, /^\w{9}$/);
  });

  it('give the same calls however they are cut, and whichever fields the server leaves out or repeats', () => {
    const call = fc.record({
      name: fc.constantFrom('read', 'edit'),
      input: fc.dictionary(fc.string(), fc.jsonValue(), { minKeys: 1 }),
      size: fc.integer({ min: 1, max: 30 }),
    });
    const habit = fc.constantFrom('right', 'same', 'absent');
    const server = fc.record({ index: habit, id: habit, repeats: fc.boolean() });
    const property = fc.property(
      fc.uniqueArray(call, { minLength: 1, maxLength: 4, selector: ({ input }) => JSON.stringify(input) }),
      server,
      (calls, { index, id, repeats }) => {
        const pieces = calls.flatMap(({ name, input, size }, n) =>
          JSON.stringify(input)
            .match(new RegExp(`[^]{1,${size}}`, 'g'))
            .map((text, at) => {
              const [ownIndex, ownId] = [{ right: n, same: 0 }[index], { right: `id${n}`, same: 'id' }[id]];
              return at === 0 || repeats ? [ownIndex, ownId, name, text] : [ownIndex, null, null, text];
            }),
        );
        assert.deepEqual(
          assemble(pieces).map((made) => made.name + made.arguments),
          calls.map(({ name, input }) => name + JSON.stringify(input)),
        );
      },
    );
    fc.assert(property, { seed: 4, numRuns: 500 });
  });
});

describe('reasoning', () => {
  async function roundTrip(...chunks) {
    const model = await scriptedModel([{ chunks: [...chunks, 'data: [DONE]\n\n'] }]);
    const provider = providerFor(model);
    const reply = await ask(provider);
    const results = reply.calls.map(({ id }) => ({ role: 'tool', callId: id, text: '' }));
    await ask(provider, { messages: [{ role: 'assistant', ...reply }, ...results, { role: 'user', text: 'More' }] });
    return { reply, sent: model.requests[1].messages[1] };
  }

  it("goes back in OpenRouter's blocks, each joined and with its signature", async () => {
    const block = { type: 'reasoning.text', index: 0 };
    const sealed = { type: 'reasoning.encrypted', data: 'x' };
    const pieces = [{ ...block, text: 'One ' }, { ...block, text: 'two' }, { ...block, signature: 's' }, sealed];
    const { reply, sent } = await roundTrip(
      ...pieces.map((piece) => chunk({ reasoning: piece.text, reasoning_details: [piece] })),
      chunk({ content: 'Hi' }),
    );
    assert.deepEqual(
      [reply.reasoning, sent.reasoning_details],
      ['One two', [{ ...block, text: 'One two', signature: 's' }, sealed]],
    );
  });

  it("goes back on Gemini's call, and empty to DeepSeek", async () => {
    const extra = { google: { thought_signature: 's' } };
    const { sent } = await roundTrip(
      chunk({ reasoning_content: '', tool_calls: [{ function: { name: 'read' }, extra_content: extra }] }),
    );
    assert.deepEqual([sent.tool_calls[0].extra_content, sent.reasoning_content], [extra, '']);
  });

  it("is stood in for where a server demands it of another model's call", () => {
    const request = {
      system: '',
      tools: [],
      messages: [{ role: 'assistant', text: '', calls: [{ id: 'a', name: 'read', arguments: '{}' }] }],
    };
    const sentTo = (host) => JSON.stringify(chatBodyFor(`https://${host}`, { request }));
    assert.match(sentTo('generativelanguage.googleapis.com'), /thought_signature/);
    assert.match(sentTo('api.deepseek.com'), /"reasoning_content":""/);
    assert.doesNotMatch(sentTo('elsewhere.example'), /thought_signature|reasoning_content/);
  });

  it('is taken out of a leading think block, however that is cut, and from no other', () => {
    for (const [whole, expected] of [
      ['\n<think>a <b> c</think>\n\nHi <think>', ['Hi <think>', 'a <b> c']],
      ['<think>never closed', ['', 'never closed']],
      [' <thin air', [' <thin air', '']],
      ['<', ['<', '']],
    ]) {
      for (let size = 1; size <= whole.length; size++) {
        const got = ['', ''];
        const tags = new ThinkTags(
          (text) => (got[0] += text),
          (text) => (got[1] += text),
        );
        for (let at = 0; at < whole.length; at += size) tags.add(whole.slice(at, at + size));
        tags.end();
        assert.deepEqual(got, expected);
      }
    }
  });
});
