import assert from 'node:assert/strict';
import { say } from '../support/script.js';
import { holds, journey } from './journey.js';

describe('what keeps Tiller from working', () => {
  it('an untrusted workspace: nothing starts until it is trusted', async () => {
    const { editor, chat, model } = await journey({
      files: { a: '' },
      isNew: true,
      settings: { 'security.workspace.trust.enabled': true, 'security.workspace.trust.startupPrompt': 'never' },
    });
    await chat.getByText('This workspace is not trusted').waitFor();
    await editor.say('/goal `true` passes');
    await editor.notification('not trusted').waitFor();
    await holds(editor, '/goal `true` passes');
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
});
