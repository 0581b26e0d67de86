import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { ModelRouter } from '../../src/model/router.js';
import { EditorModel } from '../../src/vscode/model/editor-model.js';
import { afterTest } from '../support/clean-up.js';
import { ask, behavesAsAProvider, route } from '../support/provider-suite.js';
import { eventually, say, write } from '../support/script.js';
import { configure, execute, onDisk } from './window.js';

const INFO = {
  id: 'one',
  name: 'One',
  family: 'one',
  version: '1',
  maxInputTokens: 50_000,
  maxOutputTokens: 1000,
  capabilities: { toolCalling: true, imageInput: true },
};

function inChatForm({ role, content }) {
  const [result] = content.filter((part) => part instanceof vscode.LanguageModelToolResultPart);
  if (result) return { role: 'tool', tool_call_id: result.callId, content: result.content[0].value };
  const calls = content.filter((part) => part instanceof vscode.LanguageModelToolCallPart);
  const text = content.map((part) => part.value).join('');
  const images = content
    .filter((part) => part instanceof vscode.LanguageModelDataPart)
    .map(({ mimeType, data }) => `data:${mimeType};base64,${Buffer.from(data).toString('base64')}`)
    .map((url) => ({ type: 'image_url', image_url: { url } }));
  return {
    role: role === vscode.LanguageModelChatMessageRole.User ? 'user' : 'assistant',
    content: images.length > 0 ? [{ type: 'text', text }, ...images] : text,
    tool_calls: calls.map(({ callId: id, name, input }) => ({
      id,
      function: { name, arguments: JSON.stringify(input) },
    })),
  };
}

/** Offers a scripted model through the editor, as Copilot offers its own. */
async function offer(script, options = {}) {
  const { model: id = 'one' } = options;
  const requests = [];
  const registration = vscode.lm.registerLanguageModelChatProvider('scripted', {
    provideLanguageModelChatInformation: () => [{ ...INFO, id }],
    provideTokenCount: () => 1,
    async provideLanguageModelChatResponse(_, messages, { tools }, progress) {
      const turn =
        requests.push({
          messages: messages.map(inChatForm),
          tools: tools.map(({ name, inputSchema }) => ({ name, parameters: inputSchema })),
        }) - 1;
      // As Copilot's router does.
      if (id === 'auto' && !messages.at(-1).content.some((part) => part instanceof vscode.LanguageModelTextPart))
        throw new Error('Auto mode needs a prompt or a command to route a request.');
      const { text = '', calls = [], wordMs = 0, until, message, error, usage } = script[turn] ?? say('Done.');
      if (message || error) throw error ?? new Error(message);
      for (const word of text.split(/(?<= )/).filter(Boolean)) {
        progress.report(new vscode.LanguageModelTextPart(word));
        await sleep(wordMs && 200);
      }
      await until;
      const counted = usage && { prompt_tokens: usage.input, completion_tokens: usage.output };
      if (counted) progress.report(new vscode.LanguageModelDataPart(Buffer.from(JSON.stringify(counted)), 'usage'));
      for (const [index, [name, input]] of calls.entries())
        progress.report(new vscode.LanguageModelToolCallPart(`call_${turn}_${index}`, name, input));
    },
  });
  afterTest(() => registration.dispose());
  await eventually(async () => (await vscode.lm.selectChatModels({ vendor: 'scripted' })).length === 1);
  return { requests, provider: new EditorModel({ vendor: 'scripted', model: 'one', ...options }) };
}

describe("a model of the editor's", () => {
  behavesAsAProvider(offer);

  it('tells its window, and is not asked again once the user has refused', async () => {
    const { provider } = await offer([{ error: vscode.LanguageModelError.NoPermissions('Declined') }]);
    await assert.rejects(ask(provider), { fault: 'request', message: /does not let Tiller use one: Declined/ });
    assert.equal(provider.contextWindow, 50_000);
  });

  it("gives Copilot's router the user's words to route a tool's result by", async () => {
    const { provider, requests } = await offer([], { model: 'auto' });
    const messages = [
      { role: 'user', text: 'Fix the rounding.' },
      { role: 'assistant', text: '', calls: [{ id: 'call_1', name: 'read', arguments: '{}' }] },
      { role: 'tool', callId: 'call_1', text: 'The file.' },
    ];
    const request = { system: 'Be brief.', tools: [], messages, userWords: messages[0].text };
    await provider.complete(request, { signal: new AbortController().signal, onText() {} });
    assert.match(requests[0].messages.at(-1).content, /No new message.*Fix the rounding/);
  });

  it('goes on without an image that the editor cannot decode', async () => {
    const { provider } = await offer([say('Hi')]);
    const message = { role: 'user', text: 'Look.', images: [{ mediaType: 'image/png', base64: 'iVBORw0KGgo=' }] };
    const { text, droppedImages } = await route(new ModelRouter([provider]), [message]);
    assert.deepEqual([text, droppedImages], ['Hi', true]);
  });

  it('names a spent quota, which is not worth another try', async () => {
    const error = Object.assign(new Error('You have reached your monthly limit.'), { name: 'ChatQuotaExceeded' });
    await assert.rejects(ask((await offer([{ error }])).provider), { fault: 'quota', message: /monthly limit/ });
  });

  it('is named if it is not there', async () => {
    await offer([]);
    await assert.rejects(ask(new EditorModel({ vendor: 'scripted', model: 'two' })), {
      fault: 'not-found',
      message: /"two"/,
    });
  });

  it('does a goal when the settings name it', async () => {
    await offer([write('by-the-editor.txt', 'Made\n')]);
    await configure('tiller.model.vendor', 'scripted');
    await configure('tiller.model.name', 'one');
    afterTest(() => execute('tiller.newChat'));
    await execute('tiller.runGoal', '`cat by-the-editor.txt` passes');
    await execute('tiller.acceptAll');
    assert.equal(onDisk('by-the-editor.txt'), 'Made\n');
  });
});
