import assert from 'node:assert/strict';
import { ModelRouter } from '../../src/index.js';
import { APIS } from '../../src/model/servers.js';
import { ask as askProvider, behavesAsAProvider } from '../support/provider-suite.js';
import { read, scriptedModel, together } from '../support/script.js';
import { afterRun, openSession, providerFor } from '../support/session.js';

const ask = (model, options) => askProvider(providerFor(model, options));
const OLLAMA_PAGES = { pages: { '/api/show': { capabilities: ['tools', 'vision', 'thinking'] } } };
const serverOf = (script) => scriptedModel(script, OLLAMA_PAGES);

for (const api of APIS) {
  describe(`the ${api} API`, () => {
    behavesAsAProvider(async (script, options) => {
      const model = await serverOf(script);
      return { provider: providerFor(model, { api, ...options }), requests: model.requests };
    });

    // Ollama reports no cached tokens, and sends a call only when it is whole.
    const itUnlessOllama = api === 'ollama' ? () => {} : it;

    itUnlessOllama('reports usage, with what was cached', async () => {
      const usage = { input: 900, output: 10, cached: 800 };
      assert.deepEqual((await ask(await serverOf([{ text: 'Hi', usage }]), { api })).usage, usage);
    });

    itUnlessOllama('marks the call in which the token limit was reached, even if its JSON is whole', async () => {
      const { calls } = await ask(await serverOf([{ ...together(read('a'), read('b')), isCutOff: true }]), {
        api,
      });
      assert.deepEqual(
        calls.map(({ isCutOff }) => isCutOff),
        [undefined, true],
      );
    });

    it('shows reasoning and sends it back, also after a reload, and to no other model', async () => {
      const script = [{ reasoning: 'I need a.', ...read('a') }];
      const { session, model, project, eventsOf } = await afterRun({
        script,
        server: OLLAMA_PAGES,
        provider: { api },
      });
      assert.deepEqual([eventsOf('reasoning')[0].text, eventsOf('reply')[0].reasoning], ['I need a.', 'I need a.']);
      await session.dispose();
      for (const name of ['scripted', 'another']) {
        const router = new ModelRouter([providerFor(model, { api, model: name })]);
        await (await openSession({ project, router, runId: session.runId })).session.run('More.', { mode: 'quick' });
      }
      assert.deepEqual(
        model.requests.map((request) => JSON.stringify(request).includes('I need a.')),
        [false, true, true, false],
      );
    });
  });
}
