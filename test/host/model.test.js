import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import * as vscode from 'vscode';
import { chunk } from '../../scripts/scripted-model.js';
import { ApiKeys } from '../../src/vscode/model/api-keys.js';
import { Providers } from '../../src/vscode/model/providers.js';
import { afterTest } from '../support/clean-up.js';
import { eventually, scriptedModel } from '../support/script.js';
import { configure, execute, play, putFiles, uriOf } from './window.js';

describe("the model's address", () => {
  it("is not a workspace's to set", async () => {
    const other = await scriptedModel();
    putFiles({
      '.vscode/settings.json': JSON.stringify({ 'tiller.model.baseUrl': other.url, 'tiller.goal.timeoutSeconds': 77 }),
    });
    afterTest(() => fs.rmSync(uriOf('.vscode').fsPath, { recursive: true }));
    await eventually(() => vscode.workspace.getConfiguration('tiller.goal').get('timeoutSeconds') === 77);
    const own = await play();
    assert.deepEqual([own.requests.length, other.requests.length], [1, 0]);
  });

  it('gets only the key that was stored for it', async () => {
    const [first, second] = [await scriptedModel(), await scriptedModel()];
    const secrets = new Map();
    const keys = new ApiKeys({ get: (name) => secrets.get(name), store: (name, key) => secrets.set(name, key) });
    await keys.set(first.url, 'first-key');
    await configure('tiller.model.name', 'scripted');
    const providers = new Providers(keys);
    afterTest(() => providers.dispose());
    for (const { url } of [first, second]) {
      await configure('tiller.model.baseUrl', url);
      await providers.router.complete(
        { system: '', messages: [], tools: [] },
        { signal: new AbortController().signal, onText() {} },
      );
    }
    assert.deepEqual(
      [first, second].map(({ requests }) => requests[0].headers.authorization),
      ['Bearer first-key', undefined],
    );
  });

  it("is reached through the editor's proxy", async () => {
    const asked = [];
    const proxy = http.createServer((incoming, response) => {
      asked.push(incoming.url);
      response.end(`data: ${JSON.stringify(chunk({ content: 'Hi' }, 'stop'))}\n\n`);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    afterTest(() => void proxy.close());
    await configure('http.proxy', `http://127.0.0.1:${proxy.address().port}`);
    await configure('http.useLocalProxyConfiguration', false);
    await play();
    await configure('tiller.model.baseUrl', 'http://model.invalid/v1');
    await execute('tiller.runGoal', '`exit 2` passes');
    assert.deepEqual(asked, ['http://model.invalid/v1/chat/completions']);
  });
});

describe('the other models in the settings', () => {
  it('take over when the first fails, past an entry that is wrong', async () => {
    const spare = await scriptedModel();
    await configure('tiller.model.fallbacks', [{ nmae: 'typo' }, { name: 'spare', baseUrl: spare.url }]);
    await play({ status: 500, message: 'Down' });
    assert.deepEqual(
      spare.requests.map(({ model }) => model),
      ['spare'],
    );
  });
});
