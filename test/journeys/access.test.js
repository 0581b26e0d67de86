import assert from 'node:assert/strict';
import { call, edit, eventually, say, shell, together } from '../support/script.js';
import { inspect } from './inspect.js';
import { journey } from './journey.js';

const REPLY = [
  '## Found it\n\nIn `a.js:1`, see [the docs](https://example.com/).',
  '```js\n// Adds up.\nfunction sum(a) { return a + 1 + "text" + Math.PI; }\n```',
  '| a | b |\n| - | - |\n| 1 | 2 |\n\n> A quote',
].join('\n\n');

describe('the chat, for everyone,', () => {
  it('has no serious violation in any theme at 250 px, and works by keyboard alone', async () => {
    const opened = await journey({
      files: { 'a.js': 'old\n' },
      viewport: { width: 1200, height: 1300 },
      settings: { 'tiller.model.contextWindow': 20_000 },
      script: [
        {
          text: REPLY,
          ...together(
            edit('a.js', 'old', 'new'),
            shell('echo a.js:1; exit 1'),
            call('checklist', { steps: ['Edit', 'Install'], done: 1 }),
          ),
        },
        shell('true', { hosts: ['api.test'] }),
        say('It is changed.'),
        { status: 401, message: 'No.' },
      ],
    });
    const { editor, chat, project } = opened;
    const { keyboard } = editor.page;
    const tabTo = async (name, key = 'Shift+Tab') => {
      await eventually(async () => {
        await keyboard.press(key);
        assert.equal(await editor.button(name).and(chat.locator(':focus')).count(), 1);
      });
      await keyboard.press('Enter');
    };
    // It starts in the editor, since only a move of the focus shows that the command has run.
    const focusChat = async () => {
      await editor.openFile('a.js');
      await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor();
      for (const key of ['Control+k', 't']) await keyboard.press(key);
      await editor.page.locator('.editor-instance .monaco-editor.focused').waitFor({ state: 'detached' });
      await editor.input.and(chat.locator(':focus')).waitFor();
    };
    await editor.widenSidebar(250);
    await inspect(opened, 'welcome');

    await focusChat();
    await inspect(opened, 'completions', async () => {
      await editor.input.fill('');
      await keyboard.type('/goal `grep -q new a.js` @a.j');
      await chat.getByRole('option', { name: 'a.js' }).waitFor();
    });
    await keyboard.press('Enter');
    await editor.button('Remove a.js').waitFor();
    await keyboard.press('Enter');
    await editor.button('Allow').waitFor();
    await inspect(opened, 'running');

    await focusChat();
    await tabTo('Allow');
    await editor.input.and(chat.locator(':focus')).waitFor();
    await chat
      .locator('[aria-live="polite"]')
      .getByLabel('The run is over. 1 hunk to review. It is changed.')
      .waitFor({ state: 'attached' });
    await editor.run('Tiller: Fork Chat');
    await editor.button('Close Fork of `grep -q new a.js` @a.js').waitFor();
    await editor.say('More.');
    await editor.button('Set Up Model').waitFor();
    await inspect(opened, 'ended');
    await focusChat();
    await tabTo('Accept All');
    await eventually(() => assert.equal(project.read('a.js'), 'new\n'));
  }).timeout(240_000);
});
