import assert from 'node:assert/strict';
import fs from 'node:fs';
import { eventually, say } from '../support/script.js';
import { holds, journey } from './journey.js';

describe('the input box', () => {
  it('completes commands and prompt files, recalls what was sent, and does not send while composing', async () => {
    const { editor, chat, model, shoot } = await journey({
      files: {
        '.claude/commands/review.md': 'Review my way.',
        '.github/prompts/audit.prompt.md':
          '\ufeff---\r\ndescription: Look for faults\r\n---\r\nAudit $ARGUMENTS closely.\r\n',
        '.tiller/prompts/sly.md': '/goal `touch made`',
      },
      settings: { 'tiller.model.contextWindow': 20_000, 'tiller.model.price': { input: 100, output: 100 } },
      script: [say('One.'), say('Two.'), say('Three.'), say('Four.')],
    });
    const { input, page } = editor;
    fs.mkdirSync(`${editor.profile}/data/User/prompts`);
    fs.writeFileSync(`${editor.profile}/data/User/prompts/mine.prompt.md`, 'My own.');
    await input.pressSequentially('/au');
    await chat.getByRole('option', { name: '/audit Look for faults' }).waitFor();
    await shoot('commands');
    for (const key of ['ArrowDown', 'Tab']) await input.press(key);
    await input.pressSequentially('a.js');
    await input.press('Enter');
    await chat.getByText('One.').waitFor();
    await editor.say('/mine');
    await chat.getByText('Two.').waitFor();
    await editor.say('/sly');
    await chat.getByText('Three.').waitFor();
    assert.deepEqual(model.heard(), ['Audit a.js closely.', 'My own.', '/goal `touch made`']);

    await input.fill('half');
    await input.press('Home');
    for (const [key, text] of [
      ['ArrowUp', '/goal `touch made`'],
      ['ArrowUp', 'My own.'],
      ['ArrowDown', '/goal `touch made`'],
      ['ArrowDown', 'half'],
    ]) {
      await input.press(key);
      await eventually(async () => assert.equal(await input.inputValue(), text));
    }

    await input.press('Home');
    await input.press('ArrowUp');
    await eventually(async () => (await input.inputValue()) !== 'half');
    for (const key of ['x', 'ArrowDown']) await input.press(key);
    await eventually(async () => assert.equal(await input.inputValue(), 'half'));

    await input.fill('');
    const browser = await page.context().newCDPSession(page);
    await browser.send('Input.imeSetComposition', { text: 'ni', selectionStart: 2, selectionEnd: 2 });
    await browser.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
    await browser.send('Input.insertText', { text: '你好' });
    await input.press('Enter');
    await chat.getByText('Four.').waitFor();
    assert.deepEqual(model.heard().slice(3), ['你好']);
    assert.match(await chat.getByRole('img', { name: /of [\d.]+K tokens/ }).innerText(), /^(\d|1\d)%$/);
    assert.match(await chat.locator('.spending').innerText(), /tokens · \$0\.\d\d/);

    await editor.say('/review');
    await eventually(() => assert.equal(model.heard().at(-1), 'Review my way.'));
  });

  it('attaches a path that is typed in full, gives a chip to one message alone, and leaves a mere name as it is', async () => {
    const { editor, chat, model } = await journey({
      files: { 'tools/mcp.txt': 'line\n'.repeat(20_000), 'b.txt': 'inside b' },
    });
    await editor.input.pressSequentially('@prob');
    await editor.input.press('Tab');
    await editor.button('Remove Problems').waitFor();
    await editor.input.pressSequentially('and @b.txt, @tools/mcp.txt too\nAsk @tom\n');
    await eventually(() => assert.match(model.heard().at(-1), /Ask @tom$/));
    assert.deepEqual(
      model
        .heard()
        .join()
        .match(/<\w+ name="[^"]*/g),
      ['<problems name="Problems', '<file name="b.txt', '<file name="tools/mcp.txt'],
    );
    await chat.getByRole('button', { name: 'mcp.txt only its start' }).waitFor();
  });

  it('takes all that is typed just after /fork or /new into the chat that it opens', async () => {
    const { editor, chat } = await journey({});
    await editor.say('Hello.');
    await chat.getByText('Done.').waitFor();
    const text = 'the quick brown fox jumps over the lazy dog';
    await editor.input.pressSequentially(`/fork\nIn the fork.\n${text}`);
    await chat.locator('nav.tabs [aria-current="true"]', { hasText: 'Fork of Hello.' }).waitFor();
    await chat.getByText('Done.').nth(1).waitFor();
    await holds(editor, text);

    await editor.input.fill('');
    await editor.input.pressSequentially(`/new\n${text}`, { delay: 10 });
    await chat.locator('.welcome').waitFor();
    await holds(editor, text);
  });

  it("picks another of the server's models, and goes back to the first without a test", async () => {
    const pages = { '/v1/models': { data: [{ id: 'scripted' }, { id: 'other' }] } };
    const { editor, chat, model } = await journey({ server: { pages } });
    for (const [from, to] of [
      ['scripted', 'other'],
      ['other', 'scripted'],
    ]) {
      await editor.button(from).click();
      await editor.quickInput.locator('.monaco-list-row[data-index="0"]:visible', { hasText: from }).waitFor();
      await editor.pick(to);
      await editor.button(to).waitFor();
      await editor.say(`To ${to}.`);
      await chat
        .locator('.reply')
        .nth(to === 'other' ? 0 : 1)
        .waitFor();
    }
    assert.deepEqual(
      [model.requests.map((request) => request.model), model.sideRequests.length],
      [['other', 'scripted'], 1],
    );
  });
});
