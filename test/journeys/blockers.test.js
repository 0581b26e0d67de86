import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Project } from '../support/project.js';
import { eventually, say, scriptedModel } from '../support/script.js';
import { journey, newEditor } from './journey.js';

const stillTyped = (editor, text) => eventually(async () => assert.equal(await editor.input.inputValue(), text));

describe('what keeps Tiller from working', () => {
  it('no folder, then no model: each is named with its next step, and the message survives', async () => {
    const [project, model] = [new Project(), await scriptedModel([say('Hello there.')], { key: 'the-right-key' })];
    const editor = await newEditor();
    await editor.chat.getByText('No folder is open').waitFor();
    await editor.say('Say hello.');
    await editor.notification('No folder is open').waitFor();
    await stillTyped(editor, 'Say hello.');

    await editor.button('Open Folder').click();
    await editor.quickInput.locator('.monaco-list-row').first().waitFor();
    await editor.quickInput.locator('input[type="text"]').fill(`${project.cwd}/`);
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.page.waitForURL(/folder=/);
    await editor.showChat();
    await editor.chat.getByText('No model is set up').waitFor();
    await stillTyped(editor, 'Say hello.');

    await editor.button('Set Up Model').click();
    await editor.pick('Another OpenAI-compatible server…');
    await editor.answer('Base URL', `${model.url}/chat/completions`);
    await editor.answer('API key', 'a-wrong-key');
    await editor.quickInput.getByText('refused the API key').waitFor();
    await editor.answer('API key', 'the-right-key');
    await editor.pick('scripted');
    await editor.chat.getByText('No model is set up').waitFor({ state: 'detached' });
    await editor.input.press('Enter');
    await editor.chat.getByText('Hello there.').waitFor();

    const settings = fs.readFileSync(editor.server.settingsFile, 'utf8');
    assert.ok(settings.includes(model.url));
    assert.doesNotMatch(settings, /right-key/);
  });

  it('a wrong key and an unreachable server: each is named, and Try Again sends the same message', async () => {
    const { editor, chat, model } = await journey({
      script: [{ status: 401, message: 'Unknown key.' }, say('Got it.')],
    });
    await editor.say('My message.');
    await chat.getByText('The API key is wrong or missing').waitFor();
    await editor.button('Set Up Model').waitFor();
    await editor.button('Try Again').click();
    await chat.getByText('Got it.').waitFor();
    assert.deepEqual(model.heard(), ['My message.']);

    model.close();
    await editor.say('Another.');
    await chat.locator('.notice', { hasText: /cannot be reached.*ECONNREFUSED.*Try Again/ }).waitFor();
  });

  it('an untrusted workspace: nothing starts until it is trusted', async () => {
    const { editor, chat, model } = await journey({
      files: { a: '' },
      isNew: true,
      isLast: true,
      settings: { 'security.workspace.trust.enabled': true, 'security.workspace.trust.startupPrompt': 'never' },
    });
    await chat.getByText('This workspace is not trusted').waitFor();
    await editor.say('/goal `true` passes');
    await editor.notification('not trusted').waitFor();
    await stillTyped(editor, '/goal `true` passes');
    assert.equal(await chat.locator('.transcript').count(), 0);

    await editor.button('Manage Workspace Trust').click();
    await editor.page
      .getByRole('button', { name: /^Trust( |,|$)/ })
      .first()
      .click();
    await chat.getByText('This workspace is not trusted').waitFor({ state: 'detached' });
    await editor.input.press('Enter');
    await chat.getByText('The check passes already').waitFor();
    assert.equal(model.requests.length, 0);
  });
});
