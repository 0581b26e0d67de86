import assert from 'node:assert/strict';
import { edit, eventually, say, shell, together, write } from '../../support/script.js';
import { holds, journey } from '../journey.js';
import { closeOtherChats } from '../shared-window.js';

describe('a window of two folders', () => {
  it('keeps each chat to one, carries a request or a problem to the other, and loses no message to a reload', async () => {
    const folders = JSON.stringify({ folders: [{ path: 'frontend' }, { path: 'backend' }] });
    const { editor, chat, project, model, shoot } = await journey({
      workspaceFile: 'both.code-workspace',
      files: {
        'both.code-workspace': folders,
        'frontend/src/app.js': 'old\n',
        'backend/src/server.js': 'old\n',
        'backend/bad.json': '{ nope }',
      },
      script: [
        together(
          edit('src/app.js', 'old', 'new'),
          write('backend/src/server.js', 'new\n'),
          shell('mkdir -p backend/src && echo new > backend/src/server.js'),
        ),
        say('One half is done.'),
        edit('src/server.js', 'old', 'new'),
        say('The other half is done.'),
      ],
    });
    for (const name of ['app.js', 'server.js']) {
      await editor.input.pressSequentially(`@${name}`);
      await chat.getByRole('option', { name }).click();
      await chat.locator('.composer .chips li', { hasText: name }).waitFor();
    }
    await editor.input.pressSequentially('Renew both.');
    await editor.input.press('Enter');
    await chat.getByText('One half is done.').waitFor();
    await chat.getByText('1 file changed').waitFor();
    await chat.getByText('This chat changes only frontend').waitFor();
    assert.match(model.heard().join(), /name="src\/app.js"[^]*name="..\/backend\/src\/server.js"/);
    await shoot('two-folders');
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('frontend/src/app.js'), 'new\n'));

    await editor.button('Ask in backend').click();
    await chat.getByText('The other half is done.').waitFor();
    assert.match(model.heard().join(), /name="..\/frontend\/src\/app.js"[^]*name="src\/server.js"[^]*Renew both/);
    assert.equal(await editor.button('Ask in frontend').count(), 0);
    await shoot('two-folders-carried');
    await editor.pause();
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('backend/src/server.js'), 'new\n'));
    assert.equal(project.has('frontend/backend'), false);

    await editor.run('Tiller: New Chat');
    await closeOtherChats(editor);
    await editor.say('Hello.');
    await editor.quickInput.getByPlaceholder('Which folder').waitFor();
    await editor.pause();
    await editor.reload();
    await holds(editor, 'Hello.');
    await editor.input.press('Enter');
    await editor.pick('frontend');
    await chat.getByText('Done.').waitFor();

    await editor.input.fill('Half written');
    await editor.openFile('bad.json');
    await editor.page.locator('.squiggly-error').first().waitFor();
    await editor.run('Tiller: Fix');
    await editor.button('Close Hello.').waitFor();
    await eventually(async () => assert.match(await editor.input.inputValue(), /^Fix/));
    await editor.input.press('Enter');
    await eventually(() => assert.match(model.heard().join(), /<file name="bad.json">/));
  });
});
