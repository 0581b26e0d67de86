import assert from 'node:assert/strict';
import fs from 'node:fs';
import { Editor } from '../../../scripts/editor-driver.js';
import { edit, endless, say } from '../../support/script.js';
import { gate, holds, journey, shooter } from '../journey.js';

/** A second window on the same address, which shares the first one's stored state. */
async function anotherWindow({ page, server, profile }) {
  const opened = page.context().waitForEvent('page');
  await page.evaluate((url) => void globalThis.open(url, '_blank', 'noopener'), page.url());
  const editor = new Editor(await opened, server, profile);
  await editor.showChat();
  return editor;
}

describe('a second window', () => {
  it('takes a chat over only when told to, and no message is lost on the way', async () => {
    const slow = gate();
    const { editor, chat, model, shoot } = await journey({
      isLast: true,
      files: { a: 'old\n' },
      script: [
        { ...edit('a', 'old', 'new'), text: 'Starting.', until: slow },
        say('Finished.'),
        endless('Thinking on.'),
        say('Back again.'),
      ],
    });
    await editor.say('Change a.');
    await chat.getByText('Starting.').waitFor();
    await editor.pause();
    const second = await anotherWindow(editor);
    await second.chat.locator('.starter', { hasText: 'Change a.' }).click();
    await second.chat.getByText('This chat is open in another window').waitFor();
    slow.open();
    for (const window of [chat, second.chat]) await window.getByText('Finished.').waitFor();
    await shooter(second)('second-window');

    await editor.say('Go on.');
    await chat.getByText('Thinking on.').waitFor();
    await editor.say('And then this.', 'Alt+Enter');
    await chat.locator('.message.queued').waitFor();
    await second.button('Move It Here').click();
    await second.chat.getByText('1 file changed').waitFor();
    await chat.getByText('This chat was moved to another window').waitFor();
    await holds(editor, 'And then this.');
    await editor.input.press('Enter');
    await editor.notification('can only read').waitFor();
    await holds(editor, 'And then this.');
    await shoot('chat-moved');

    await editor.button('Move It Here').click();
    await chat.getByText('1 file changed').waitFor();
    await editor.input.press('Enter');
    await editor.input.press('Enter');
    await chat.getByText('Back again.').waitFor();
    await holds(editor, '');
    assert.equal(model.heard().join().split('And then this.').length, 2);

    await editor.button('Stop').waitFor({ state: 'detached' });
    await editor.input.pressSequentially('@a');
    await chat.getByRole('option', { name: 'a', exact: true }).click();
    await chat.locator('.composer .chips li').waitFor();
    fs.appendFileSync(editor.logFile(), '{"torn');
    await editor.say('Not stored.');
    await editor.button('Open It Again').click();
    await chat.getByText('1 file changed').waitFor();
    await holds(editor, 'Not stored.');
    assert.equal(await chat.locator('.composer .chips li').count(), 1);
  });
});
