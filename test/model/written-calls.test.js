import assert from 'node:assert/strict';
import { chunk } from '../../scripts/scripted-model.js';
import { ask } from '../support/provider-suite.js';
import { say, scriptedModel } from '../support/script.js';
import { afterRun, providerFor } from '../support/session.js';

const tagged = (name, input) => `<tool_call>\n${JSON.stringify({ name, arguments: input })}\n</tool_call>`;
/** A reply in pieces of three characters, from llama.cpp unless another fingerprint is given. */
const streamed = (text, fingerprint = 'b9000-3c585b3') => ({
  chunks: [...text.match(/[^]{1,3}/g).map((content) => chunk({ content })), chunk({}, 'stop')].map((each) => ({
    ...each,
    system_fingerprint: fingerprint,
  })),
});
const replyTo = async (...how) => ask(providerFor(await scriptedModel([streamed(...how)])));

describe('calls that llama.cpp leaves in the text', () => {
  it('are run, and go back as the model wrote them', async () => {
    const content = 'a </tool_call> b\n';
    const text = `Writing.\n${tagged('write', { path: 'a', content })}${tagged('write', { path: 'b', content })}`;
    const { model, pending, eventsOf } = await afterRun({ script: [streamed(text), say('Done.')] });
    assert.deepEqual([await pending(), eventsOf('reply')[0].text], [['added a', 'added b'], 'Writing.\n']);
    assert.match(model.requests[1].messages[2].content, /^Writing\.\n<tool_call>\n{"name": "write", .*"path":"a"/);
  });

  const call = tagged('read', { path: 'a' });
  for (const [what, text, fingerprint] of [
    ['in a block of code', `Such as:\n\`\`\`\n${call}\n\`\`\``],
    ['in a sentence', `It looks for ${call}`],
    ['broken', `${call}\n<tool_call>{"name": "read", "argu</tool_call>`],
    ['not closed', `${call}\n<tool_call>{"name": "read"}`],
    ['only the start of a tag', 'So:\n<tool'],
    ['from another server', call, 'fp_44709d6fcb'],
  ]) {
    it(`stay text if they are ${what}`, async () => {
      const reply = await replyTo(text, fingerprint);
      assert.deepEqual([reply.text, reply.calls], [text, []]);
    });
  }
});
