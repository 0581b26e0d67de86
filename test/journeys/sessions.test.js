import assert from 'node:assert/strict';
import { edit, eventually, say, shell } from '../support/script.js';
import { gate, holds, journey } from './journey.js';

const lastWords = ({ messages }) => messages.findLast(({ role }) => role === 'user').content;

describe('chats', () => {
  it('run side by side, each with its own draft, text and review, also after a reload', async () => {
    const slow = gate();
    const { editor, chat, project, shoot } = await journey({
      files: { a: 'old\n' },
      script(request) {
        const word = /Write (\w+)/.exec(lastWords(request))[1];
        if (request.messages.at(-1).role === 'tool') return say(`Wrote ${word}.`);
        return { ...shell(`echo ${word} > a`), until: word === 'first' ? slow : undefined };
      },
    });
    const tab = (title) => chat.getByRole('navigation').getByRole('button', { name: title });
    await editor.say('Write first');
    await editor.button('Stop').waitFor();
    await editor.input.fill('For the first.');
    await editor.run('Tiller: New Chat');
    await tab(/^Write first, working/).waitFor();
    assert.equal(await editor.input.inputValue(), '');
    await editor.say('Write second');
    await editor.button('Review').click();
    await editor.tab('a (Draft) · Write second').waitFor();
    slow.open();
    await editor.notification('Write first: Tiller is done').waitFor();
    await editor.status.filter({ hasText: '2 hunks to review' }).waitFor();
    await shoot('two-chats');
    await editor.button('Edit and Run Again').click();
    await chat.getByLabel('Earlier message').fill('Half rewritten');
    await tab(/^Write first/).click();
    await chat.getByText('Wrote first.').waitFor();
    await tab(/^Write second/).click();
    assert.equal(await chat.getByLabel('Earlier message').inputValue(), 'Half rewritten');

    await editor.reload();
    await tab(/^Write first, 1 hunk/).click();
    await chat.getByText('Wrote first.').waitFor();
    assert.equal(await editor.input.inputValue(), 'For the first.');
    await editor.tab('Write second').waitFor({ state: 'detached' });
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('a'), 'first\n'));
    await editor.button('Close Write first').click();
    await chat.locator('.changes .trouble', { hasText: '1 conflict' }).waitFor();
    await chat.getByText('Wrote second.').waitFor();
  });

  it('are edited and run again, forked, renamed, exported, searched and deleted', async () => {
    const { editor, chat, model, shoot } = await journey({
      files: { a: 'old\n' },
      script: [
        say('About giraffes.'),
        edit('a', 'old', 'wrong'),
        say('Changed.'),
        edit('a', 'old', 'right'),
        say('Changed again.'),
      ],
    });
    const { page } = editor;
    await editor.say('Tell me.');
    await chat.getByText('About giraffes.').waitFor();
    await editor.say('Change a.');
    await chat.getByText('Changed.').waitFor();
    await editor.button('Edit and Run Again').last().click();
    await chat.getByLabel('Earlier message').fill('Change a well.');
    await shoot('edit-message');
    await chat.getByLabel('Earlier message').press('Enter');
    await chat.getByText('Changed again.').waitFor();
    assert.deepEqual(model.heard(), ['Tell me.', 'Change a well.']);

    await editor.say('/rename');
    await editor.answer('A name, or nothing to use the first message', 'Zoo');
    await editor.say('/export');
    await page.locator('.view-line', { hasText: '+right' }).waitFor();
    await page.locator('.view-line', { hasText: /#\sZoo/ }).waitFor();
    await editor.run('View: Revert and Close Editor');

    await editor.say('/fork');
    await editor.button('Close Fork of Zoo').waitFor();
    await editor.button('Reject All').click();
    await chat.getByRole('button', { name: 'Fork of Zoo', exact: true }).waitFor();
    await chat.getByRole('button', { name: 'Zoo, 1 hunk to review' }).click();
    await chat.locator('.changes').waitFor();
    await editor.button('Fork from Before This Message').first().click();
    await holds(editor, 'Tell me.');
    await editor.run('Tiller: Delete Chat…');
    await page.getByRole('button', { name: 'Delete', exact: true }).click();
    await editor.button('Close Zoo').click();

    await editor.run('Tiller: Chat History…');
    const rows = editor.quickInput.locator('.monaco-list-row');
    await editor.quickInput.getByPlaceholder('Search all that was said').fill('GIRAFFE');
    await rows.filter({ hasText: 'About giraffes.' }).nth(1).waitFor();
    assert.equal(await rows.count(), 2);
    await shoot('history');
    await editor.quickInput.getByPlaceholder('Search all that was said').fill('zebra');
    await rows.first().waitFor({ state: 'detached' });
    await editor.quickInput.getByPlaceholder('Search all that was said').fill('');
    await editor.pick('Zoo');
    await chat.getByText('1 file changed').waitFor();
  });
});
