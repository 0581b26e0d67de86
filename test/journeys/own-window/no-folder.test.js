import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Project } from '../../support/project.js';
import { say, scriptedModel } from '../../support/script.js';
import { holds, newEditor } from '../journey.js';

describe('what keeps Tiller from working', () => {
  it('no folder, then no model: each is named with its next step, and the message survives', async () => {
    const [project, model] = [new Project(), await scriptedModel([say('Hello there.')], { key: 'the-right-key' })];
    const editor = await newEditor();
    await editor.chat.getByText('No folder is open').waitFor();
    await editor.say('Say hello.');
    await editor.notification('No folder is open').waitFor();
    await holds(editor, 'Say hello.');

    await editor.button('Open Folder').click();
    await editor.quickInput.locator('.monaco-list-row').first().waitFor();
    await editor.quickInput.locator('input[type="text"]').fill(`${project.cwd}/`);
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.page.waitForURL(/folder=/);
    await editor.showChat();
    await editor.chat.getByText('No model is set up').waitFor();
    await holds(editor, 'Say hello.');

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
});
