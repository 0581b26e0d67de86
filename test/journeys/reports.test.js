import assert from 'node:assert/strict';
import fs from 'node:fs';
import { chunk } from '../../scripts/scripted-model.js';
import { call, eventually, read, say, scriptedModel, shell, together } from '../support/script.js';
import { inspect } from './inspect.js';
import { gate, journey } from './journey.js';

const settingOf = ({ server }, name) =>
  JSON.parse(fs.readFileSync(server.settingsFile, 'utf8'))[`tiller.model.${name}`];

describe('a wait for the model', () => {
  it('says what it is for and how long it has lasted', async () => {
    const started = gate();
    const { editor, chat, shoot } = await journey({
      script: [
        () => started.then(() => ({ chunks: [chunk({ content: 'Void' })] })),
        { status: 429, message: 'Slow down', headers: { 'retry-after': '2' } },
        { chunks: [chunk({ content: 'The first half' })], hold: true },
      ],
    });
    const activity = (text) => chat.locator('.activity', { hasText: text });
    await editor.say('Go.');
    await activity(/Waiting for the model to begin… \d+ s/).waitFor();
    await shoot('slow-start');
    started.open();
    await chat.getByText("The model's reply broke off.").waitFor();
    await chat.getByText("The server's rate limit was reached.").click();
    await chat.getByText('429 Slow down').waitFor();
    await activity(/Waiting for the rest of the reply… \d+ s/).waitFor();
    const isCutOff = (rows) => rows.map((row) => row.scrollWidth > row.clientWidth);
    assert.deepEqual(await chat.locator('.sentence .text').evaluateAll(isCutOff), [false, false]);
    await inspect({ editor, chat, shoot }, 'waiting');
    await editor.button('Stop').click();
    await chat.locator('.activity').waitFor({ state: 'detached' });
  });
});

describe("a sub-agent's wait", () => {
  it('is told on its row, and Go to the End goes once the closed row fits', async () => {
    const reads = Array.from({ length: 60 }, (_, at) => read(`${at}.txt`));
    const trip = await journey({
      files: Object.fromEntries(reads.map((_, at) => [`${at}.txt`, 'Text'])),
      script: [
        call('delegate', { tasks: [{ role: 'explore', task: 'Read them all' }] }),
        together(...reads),
        { status: 429, message: 'Slow down', headers: { 'retry-after': '50' } },
      ],
    });
    const { editor, chat } = trip;
    await editor.say('Go.');
    await chat
      .locator('.agent')
      .getByText(/rate limit was reached\. Asking again in \d+ s/)
      .waitFor();
    await inspect(trip, 'agent-waiting');

    const row = chat.locator('.agent .line').first();
    await row.click();
    await eventually(() => chat.locator('.transcript').evaluate(({ scrollTop }) => scrollTop > 0));
    await editor.pause();
    await chat.locator('.transcript').evaluate((scroller) => scroller.scrollTo({ top: 0 }));
    await editor.button('Go to the End').waitFor();
    await row.click();
    await editor.button('Go to the End').waitFor({ state: 'detached' });
    await editor.button('Stop').click();
  });
});

describe('Set Up Model', () => {
  it("goes back with what was typed, finds /v1, keeps a key to its origin, and keeps each model's effort", async () => {
    const other = await scriptedModel([], { model: 'other', key: 'the-key' });
    const { editor, model, shoot } = await journey({ settings: { 'tiller.model.effort': 'high' } });
    const { quickInput } = editor;
    const back = () => quickInput.getByRole('button', { name: /^Back/ }).click();
    const holds = (placeholder, text) =>
      eventually(async () => assert.equal(await quickInput.getByPlaceholder(placeholder).inputValue(), text));
    const { origin } = new URL(other.url);

    await editor.run('Tiller: Set Up Model');
    await editor.pick('Another OpenAI-compatible server…');
    await editor.answer('Base URL', origin);
    await editor.answer('API key', 'the-ke');
    await quickInput.getByText('refused the API key').waitFor();
    await holds('API key', 'the-ke');
    await shoot('set-up-key');
    await back();
    await holds('Base URL', origin);
    await editor.answer('Base URL', model.url);
    await holds('API key', '');
    await back();
    await editor.answer('Base URL', origin);
    await holds('API key', 'the-ke');
    await editor.answer('API key', 'the-key');
    await quickInput.getByText(`Tiller found the API at ${other.url}.`).waitFor();
    await shoot('set-up-models');
    await back();
    await holds('API key', 'the-key');
    await back();
    await holds('Base URL', origin);
    await back();
    await editor.pick('Another OpenAI-compatible server…');
    await holds('Base URL', origin);
    await editor.page.keyboard.press('Enter');
    await holds('API key', 'the-key');
    await editor.page.keyboard.press('Enter');
    await editor.pick('other');
    await editor.button('other').waitFor();
    assert.deepEqual([settingOf(editor, 'baseUrl'), settingOf(editor, 'effort')], [other.url, undefined]);

    await editor.run('Tiller: Set Up Model');
    await editor.pick('Another OpenAI-compatible server…');
    await editor.answer('Base URL', model.url);
    await editor.answer('API key', '');
    await editor.pick('scripted');
    await editor.button('scripted').waitFor();
    await editor.button(/Reasoning effort: High/).waitFor();
  });

  it('keeps a typed name after a failed test, and completes the address of a server that lists no models', async () => {
    const replyAside = () => ({ status: 400, message: 'Who?' });
    const server = await scriptedModel([], { replyAside, pages: { '/v1/models': 'Not a list' } });
    const { editor, shoot } = await journey({ settings: { 'workbench.colorTheme': 'Dark Modern' } });
    const name = editor.quickInput.getByPlaceholder("The model's name");
    await editor.run('Tiller: Add a Fallback Model');
    await editor.pick('Another OpenAI-compatible server…');
    await editor.answer('Base URL', new URL(server.url).origin);
    await editor.answer('API key', '');
    await editor.answer("The model's name", 'mien');
    await editor.page.getByRole('button', { name: 'Choose Another' }).click();
    await name.and(editor.page.locator(':focus')).waitFor();
    assert.equal(await name.inputValue(), 'mien');
    await shoot('set-up-name');
    await name.press('Enter');
    await editor.page.getByRole('button', { name: 'Save Anyway' }).click();
    await eventually(() => assert.deepEqual(settingOf(editor, 'fallbacks'), [{ name: 'mien', baseUrl: server.url }]));
  });

  it('leads from a wrong path back to the address, by Enter alone', async () => {
    const { editor, model, shoot } = await journey({});
    const { host } = new URL(model.url);
    await editor.run('Tiller: Add a Fallback Model');
    await editor.pick('Another OpenAI-compatible server…');
    await editor.answer('Base URL', `${host}/v2`);
    await editor.answer('API key', '');
    await editor.quickInput.getByText('has no list of models (404)').waitFor();
    await editor.answer("The model's name", 'mine');
    await editor.page.getByRole('button', { name: 'Change Address' }).waitFor();
    await shoot('set-up-wrong-path');
    await editor.page.keyboard.press('Enter');
    await eventually(async () =>
      assert.equal(await editor.quickInput.getByPlaceholder('Base URL').inputValue(), `http://${host}/v2`),
    );
    await editor.page.keyboard.press('Escape');
    assert.equal(settingOf(editor, 'fallbacks'), undefined);
  });
});

describe('the reply to a plan', () => {
  it('is found in the history, and is in the export beside folded output', async () => {
    const { editor, chat, shoot } = await journey({
      script: [
        shell('echo one; echo two; exit 3'),
        call('plan', { steps: ['Paint the wall', 'Let it dry'] }),
        say('## Paint\n\nA `List<T>` of </details> colours:\n\n```js\nconst left = "open";'),
      ],
      settings: { 'tiller.mode': 'normal' },
    });
    await editor.say('Change the <wall>.');
    await editor.button('Approve').waitFor();
    await editor.say('No, use *ochre* instead.');
    await chat.getByText('colours:').waitFor();
    await editor.button('Stop').waitFor({ state: 'detached' });

    await editor.run('Tiller: Chat History…');
    await editor.quickInput.getByPlaceholder('Search all that was said').fill('ochre');
    const row = editor.quickInput.locator('.monaco-list-row', { hasText: 'use *ochre* instead' });
    await row.hover();
    await row.getByLabel('Export as Markdown').click();
    for (const text of [/failed.with.exit.code.3/, /You,.in.reply.to.the.plan/, /use.\\\*ochre/])
      await editor.page.locator('.view-line', { hasText: text }).waitFor();
    await shoot('export');
    await editor.run('View: Revert and Close Editor');
  });
});
