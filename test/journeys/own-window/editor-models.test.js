import assert from 'node:assert/strict';
import path from 'node:path';
import { say } from '../../support/script.js';
import { journey } from '../journey.js';

describe('Set Up Model', () => {
  it("takes one of the editor's models, and has Azure's address filled in", async () => {
    const { editor, chat, model } = await journey({
      extension: path.join(import.meta.dirname, 'models-extension'),
      script: [say('From the server.')],
    });
    await editor.page.getByText('A model is on offer').waitFor();
    await editor.run('Tiller: Set Up Model');
    await editor.pick('scripted');
    await editor.pick('Scripted One');
    await editor.button('one').waitFor();
    await editor.say('Who is there?');
    await chat.getByText('From the editor.').waitFor();

    await editor.run('Tiller: Set Up Model');
    await editor.pick('Azure');
    const address = editor.quickInput.getByPlaceholder('Base URL');
    await address.pressSequentially('mine');
    assert.equal(await address.inputValue(), 'https://mine.openai.azure.com/openai/v1');
    await editor.answer('Base URL', model.url);
    await editor.answer('API key', '');
    await editor.pick('scripted');
    await editor.button('scripted').waitFor();
    await editor.say('And now?');
    await chat.getByText('From the server.').waitFor();
  });
});
