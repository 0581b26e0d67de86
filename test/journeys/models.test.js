import assert from 'node:assert/strict';
import fs from 'node:fs';
import { call, endless, eventually, read, say, scriptedModel, shell, together, write } from '../support/script.js';
import { gate, journey } from './journey.js';

const settingsOf = (editor) => JSON.parse(fs.readFileSync(editor.server.settingsFile, 'utf8'));
const row = (chat, text) => chat.locator('.step .line', { hasText: text });

describe('models', () => {
  it('Set Up Model finds a local server, saves nothing for a model that calls no tool, and adds a fallback', async () => {
    const pages = {
      '/v1/models': { data: [{ id: 'talker' }, { id: 'worker' }] },
      '/props': { default_generation_settings: { n_ctx: 16_384 } },
    };
    const replyAside = ({ model }) => (model === 'talker' ? say('Pong!') : call('ping', { word: 'hello' }));
    const local = await scriptedModel([{ status: 500, message: 'Out of memory' }], { pages, replyAside });
    const {
      editor,
      chat,
      model: spare,
    } = await journey({ script: [say('From the spare.')], settings: { 'tiller.model.localServers': [local.url] } });

    await editor.run('Tiller: Set Up Model');
    await editor.pick('Local server');
    await editor.pick('talker');
    await editor.page.getByText('made no tool call').waitFor();
    assert.equal(settingsOf(editor)['tiller.model.name'], 'scripted');
    await editor.page.getByRole('button', { name: 'Choose Another' }).click();
    await editor.pick('worker');
    await editor.button('worker').waitFor();
    assert.equal(settingsOf(editor)['tiller.model.contextWindow'], 16_384);

    await editor.run('Tiller: Add a Fallback Model');
    await editor.pick('Another OpenAI-compatible server…');
    await editor.answer('Base URL', spare.url);
    await editor.answer('API key', '');
    await editor.pick('scripted');
    await editor.notification('falls back on scripted').waitFor();
    await editor.say('Hello.');
    await chat.getByText('From the spare.').waitFor();
    await row(chat, 'error 500. Tiller asks scripted instead.').click();
    await chat.getByText('Out of memory').waitFor();
    await chat.getByTitle('Requests with an unknown cost').waitFor();
  });

  it('shows reasoning folded, a retry, the cost, a pause at the budget and a pause for a circle', async () => {
    const costly = { reasoning: 'First line.\nHidden line.', ...read('a'), usage: { input: 200_000, output: 10 } };
    const { editor, chat } = await journey({
      files: { a: '' },
      script: (_, turn) =>
        [{ status: 429, message: 'Slow down', headers: { 'retry-after': '1' } }, costly][turn] ?? read('a'),
      settings: { 'tiller.model.price': { input: 10, output: 10 }, 'tiller.run.budgetUsd': 1.5 },
    });
    await editor.say('Go.');
    await row(chat, 'rate limit was reached.').waitFor();
    await chat.getByText('reached its budget of $1.5').waitFor();
    await chat.getByText('200K tokens · $2.00').waitFor();
    assert.equal(await chat.getByText('Hidden line.').count(), 0);
    await row(chat, /Thought\s*First line/).click();
    await chat.getByText('Hidden line.').waitFor();

    await editor.button('Continue').click();
    await row(chat, 'told the model that it is repeating itself').waitFor();
    await chat.getByText('going in circles').waitFor();
    await chat.locator('.spending').click();
    await editor.page
      .locator('.view-line', { hasText: /System.rules.and.tools/ })
      .first()
      .waitFor();
  });

  it('steers with a focus, shows held and released calls, and edits and withdraws what is queued', async () => {
    const released = gate();
    const { editor, chat, model } = await journey({
      script: [
        together(shell('true', { hosts: ['api.test'] }), write('a', 'A'), write('b', 'B')),
        call('release', { numbers: [1] }),
        { text: 'Nearly there', until: released },
        endless('On the follow-up'),
      ],
    });
    await editor.say('Begin.');
    await editor.button('Allow').waitFor();
    await editor.button('Set a Focus for Steers').click();
    await chat.getByPlaceholder('a file or a topic').fill('the docs');
    await editor.say('Only a.');
    await chat.locator('.message.queued', { hasText: 'focus: the docs' }).waitFor();
    await editor.button('Allow').click();
    await chat.getByText('Nearly there').waitFor();
    await chat.locator('.message:not(.queued)', { hasText: /Steer · focus: the docs.*Only a/ }).waitFor();
    await row(chat, /Write\s*b\s*held/).waitFor();
    await row(chat, /Write\s*a\s*\+1/).waitFor();
    assert.match(model.heard().at(-1), /Only a\.\n\nFocus on: the docs/);

    for (const text of ['Never mind.', 'Then tidy']) await editor.say(text, 'Alt+Enter');
    await chat.getByText('Then tidy').waitFor();
    await editor.button('Withdraw This Message').first().click();
    await chat.getByText('Never mind.').waitFor({ state: 'detached' });
    await editor.button('Edit This Message').click();
    await chat.getByLabel('Queued message').pressSequentially(' up.');
    await chat.getByLabel('Queued message').press('Enter');
    await chat.locator('.queued .words', { hasText: 'Then tidy up.' }).waitFor();
    released.open();
    await eventually(() => assert.deepEqual(model.heard().slice(2), ['Then tidy up.']));
  });

  it('shows a compaction, and warns of a server that drops part of the prompt', async () => {
    const files = Object.fromEntries(
      ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => [name, `${name} has some words\n`.repeat(300)]),
    );
    const script = Object.keys(files).map((name) => ({ ...read(name), usage: { input: 2000, output: 1 } }));
    const { editor, chat } = await journey({ files, script, settings: { 'tiller.model.contextWindow': 8000 } });
    await editor.say('Read them all.');
    await row(chat, 'shortened old tool output').first().waitFor();
    await chat.locator('.notice', { hasText: /drop part of the prompt.*Raise the server.s window/ }).waitFor();
    await editor.button('Open Settings').click();
    await editor.page.getByText('Base Url').first().waitFor();
  });
});
