import assert from 'node:assert/strict';
import fc from 'fast-check';
import { toChatRequest } from '../../../src/model/openai/chat-request.js';
import { encodeBody, EncodedList, encodeItems } from '../../../src/model/openai/encoded-body.js';
import { scriptedModel } from '../../support/script.js';
import { providerFor } from '../../support/session.js';

describe("a request's body", () => {
  it('is what JSON.stringify makes, whatever its memory held before', () => {
    const text = fc.string({ unit: 'binary' });
    let spare;
    fc.assert(
      fc.property(text, fc.array(fc.array(fc.oneof(text, fc.jsonValue()))), (model, runs) => {
        const fields = { absent: undefined, model, messages: new EncodedList(runs.map(encodeItems)), tools: [model] };
        const body = encodeBody(Object.entries(fields), spare);
        spare = body.buffer;
        assert.equal(String(body), JSON.stringify({ ...fields, messages: runs.flat() }));
      }),
    );
  });

  it('spells a message anew for another server, and for one that has turned strict', () => {
    const id = 'call.with:marks';
    const calls = [{ id, name: 'read', arguments: '{}' }];
    const messages = [
      { role: 'assistant', text: '', calls, opaque: { provider: 'own', data: { reasoning_content: 'Hm' } } },
      { role: 'tool', callId: id, text: 'Done' },
    ];
    const sent = (provider, isStrict, all = messages) => {
      const body = toChatRequest(
        { system: '', tools: [], messages: all },
        { model: 'm', server: {}, provider, uses: (feature) => feature !== 'free-turns' || !isStrict },
      );
      return String(encodeBody(Object.entries(body)));
    };
    for (const [provider, isStrict] of [['own'], ['other'], ['other', true], ['own']])
      assert.equal(sent(provider, isStrict), sent(provider, isStrict, structuredClone(messages)));
    assert.notEqual(sent('own'), sent('other'));
  });

  it('is its own when requests to one provider overlap', async () => {
    const model = await scriptedModel(Array(4).fill({ text: 'Yes' }));
    const provider = providerFor(model);
    const ask = (text) =>
      provider.complete(
        { system: '', tools: [], messages: [{ role: 'user', text }] },
        { signal: new AbortController().signal, onText() {} },
      );
    await ask('The first, which is the longest');
    await Promise.all(['a', 'b', 'c'].map(ask));
    const asked = model.requests.slice(1).map(({ messages }) => messages.at(-1).content);
    assert.deepEqual(asked.sort(), ['a', 'b', 'c']);
  });
});
