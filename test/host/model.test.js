import assert from 'node:assert/strict';
import fs from 'node:fs';
import * as vscode from 'vscode';
import { ConfiguredProvider } from '../../src/vscode/model/configured-provider.js';
import { Keys } from '../../src/vscode/model/keys.js';
import { afterTest } from '../support/clean-up.js';
import { eventually, scriptedModel } from '../support/script.js';
import { configure, play, putFiles, uriOf } from './window.js';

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
    const keys = new Keys({ get: (name) => secrets.get(name), store: (name, key) => secrets.set(name, key) });
    await keys.set(first.url, 'first-key');
    await configure('tiller.model.name', 'scripted');
    for (const { url } of [first, second]) {
      await configure('tiller.model.baseUrl', url);
      await new ConfiguredProvider(keys).complete(
        { system: '', messages: [], tools: [] },
        { signal: new AbortController().signal, onText() {} },
      );
    }
    assert.deepEqual(
      [first, second].map(({ requests }) => requests[0].headers.authorization),
      ['Bearer first-key', undefined],
    );
  });
});
