import assert from 'node:assert/strict';
import fs from 'node:fs';
import { ask } from '../../support/provider-suite.js';
import { scriptedModel } from '../../support/script.js';
import { afterRun, providerFor } from '../../support/session.js';

const recorded = (name) => fs.readFileSync(`test/fixtures/llama-cpp/${name}`, 'utf8');
/** In pieces that pay no heed to where an event ends. */
const replayed = (name) => ({ chunks: recorded(name).match(/[^]{1,700}/g), wordMs: 1 });

describe("llama.cpp's own streams", () => {
  for (const [api, cached, output] of [
    ['chat', 2794, 55],
    ['responses', 2822, 54],
  ]) {
    it(`make a whole run through the ${api} API`, async () => {
      const { result, draftOf } = await afterRun({
        provider: { api },
        script: [replayed(`${api}-call.sse`), replayed(`${api}-answer.sse`)],
      });
      assert.equal(await draftOf('hello.txt'), 'Fair winds');
      assert.match(result.answer, /^The tool created .* "Fair winds"\.$/);
      assert.deepEqual(result.spending, {
        requests: 2,
        input: 2862,
        cached,
        output,
        costUsd: 0,
        unpriced: 2,
        estimated: 0,
      });
    });
  }

  it('tell the window when a prompt is too long', async () => {
    const model = await scriptedModel([{ status: 400, body: JSON.parse(recorded('overflow.json')) }]);
    await assert.rejects(ask(providerFor(model)), {
      fault: 'overflow',
      response: { status: 400, contextWindow: 8192 },
    });
  });
});
