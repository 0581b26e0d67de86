import assert from 'node:assert/strict';
import fs from 'node:fs';
import { edit, endless, eventually, read, say, shell, together, write } from '../support/script.js';
import { holds, journey, unsandboxed } from './journey.js';

describe('the chat', () => {
  it('asks before a command, shows its output as it runs, and remembers "always"', async () => {
    const waits = 'echo fir"st"; until [ -e "$HOME/go" ]; do sleep 0.05; done; echo seco"nd"';
    const { editor, chat, model } = await journey({
      files: { 'a.txt': 'inside a\n' },
      settings: unsandboxed,
      script: [
        read('a.txt'),
        shell('touch denied'),
        shell(waits),
        shell(waits),
        say('```js\nconst n = 1;\n```'),
        shell(waits),
      ],
    });
    await editor.say('Run things.');
    await chat.getByText('The sandbox is turned off').waitFor();
    await editor.button('Deny').click();
    await chat.locator('.approval', { hasText: 'until' }).waitFor();
    await editor.say('Typed while it asks.');
    await chat.locator('.message.queued').waitFor();
    await editor.button('Always Allow').click();
    await chat.locator('.step.running .output', { hasText: /^first$/ }).waitFor();
    fs.writeFileSync(`${editor.profile}/go`, '');
    await chat.locator('.hljs-keyword', { hasText: 'const' }).waitFor();
    assert.match(model.results()[1], /did not approve/);
    assert.match(model.results()[3], /^first\nsecond/);

    await chat.getByRole('button', { name: /Read a\.txt/ }).click();
    await chat.locator('.output', { hasText: 'inside a' }).waitFor();

    await editor.run('Tiller: Forget Permissions…');
    await editor.pick(waits);
    await editor.quickInput.getByRole('button', { name: 'OK' }).click();
    await editor.say('Once more.');
    await editor.button('Allow').waitFor();
  });

  it('queues a follow-up, steers from the palette, and gives back on Stop what was still queued', async () => {
    const { editor, chat, model } = await journey({ script: [endless('First reply'), endless('Second reply')] });
    await editor.say('Begin.');
    await chat.getByText('First reply').waitFor();
    await editor.say('Afterwards, tidy up.', 'Alt+Enter');
    await chat.getByText('Follows when the run is done').waitFor();
    await editor.run('Tiller: Steer…');
    await editor.answer('What should it do differently?', 'Go left.');
    await chat.getByText('Second reply').waitFor();
    assert.deepEqual(
      model.heard().map((text) => text.split('\n').at(-1)),
      ['Begin.', 'Go left.'],
    );

    await editor.input.fill('half typed');
    await editor.run('Tiller: Stop');
    await holds(editor, 'Afterwards, tidy up.\n\nhalf typed');
  });

  it('keeps its state when hidden and through a reload, until a new chat', async () => {
    const { editor, chat, project } = await journey({
      files: { a: 'old\n', 'notes.txt': '' },
      settings: { 'tiller.mode': 'auto' },
      script: [edit('a', 'old', 'new'), endless('Still going')],
    });
    await editor.say('/quick Change a.');
    await chat.getByText('Still going').waitFor();
    await editor.say('Queued.', 'Alt+Enter');
    await editor.input.pressSequentially('@notes');
    await chat.getByRole('option', { name: 'notes.txt' }).click();
    await editor.button('Remove notes.txt').waitFor();
    await editor.input.fill('Not sent.');
    await editor.run('View: Show Explorer');
    await editor.showChat();
    assert.equal(await editor.input.inputValue(), 'Not sent.');
    await editor.button('Review').click();
    await editor.lenses('Accept').waitFor();

    await editor.run('Developer: Reload Window');
    await chat.getByText('Stopped').waitFor();
    await holds(editor, 'Queued.\n\nNot sent.');
    await editor.button('Remove notes.txt').waitFor();
    assert.equal(await chat.getByLabel('Mode', { exact: true }).inputValue(), 'quick');
    await editor.lenses('Accept').waitFor();

    await editor.run('Tiller: New Chat');
    await chat.locator('.welcome').waitFor();
    await editor.tab('(Draft)').waitFor({ state: 'detached' });
    assert.equal(project.read('a'), 'old\n');
  });

  it('shows markup from the model, from files and from commands as text', async () => {
    const markup = '<img src="/leak" onerror="document.title=1">';
    const text = `${markup}\n\n![pixel](http://127.0.0.1/leak) [run](command:tiller.acceptAll) [js](javascript:alert(1)) [site](https://example.com/)`;
    const { editor, chat } = await journey({
      files: { 'a.html': markup },
      script: [
        together(
          read('a.html'),
          write('<b>bold.txt', markup),
          shell(`echo '${markup}' # \u202e`, { hosts: ['api.test'] }),
        ),
        say(text),
      ],
    });
    const requests = [];
    editor.page.on('request', (request) => requests.push(request.url()));
    await editor.say(markup);
    await chat.locator('.approval', { hasText: '\\u{202e}' }).waitFor();
    await editor.button('Allow').click();
    await chat.getByText('[run](command:tiller.acceptAll)').waitFor();
    for (const row of await chat.locator('.step .line').all())
      if ((await row.getAttribute('aria-expanded')) === 'false') await row.click();

    assert.equal(await chat.locator('.output', { hasText: markup }).count(), 3);
    assert.equal(await chat.locator('main img, main b').count(), 0);
    const links = await chat.locator('main a').evaluateAll((anchors) => anchors.map(({ href }) => href));
    assert.deepEqual(links, ['http://127.0.0.1/leak', 'https://example.com/']);
    assert.deepEqual(
      requests.filter((url) => url.includes('leak')),
      [],
    );
    assert.match(
      await chat.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content'),
      /^default-src 'none'/,
    );
  });

  it('reviews a deleted and a binary file, each as one hunk', async () => {
    const { editor, chat, project } = await journey({
      files: { 'a.txt': 'gone\n', 'b.bin': Buffer.from([0, 1]) },
      script: [shell("rm a.txt; printf '\\0\\2\\3' > b.bin")],
    });
    await editor.say('Change them.');
    await editor.expand('changes');
    await chat.locator('.file .line', { hasText: 'a.txt' }).click();
    await editor.page.getByText('Deletes the file').waitFor();
    await editor.clickLens('Accept', 0, 1);
    await editor.page.getByText('Replaces the whole file').waitFor();
    await editor.clickLens('Accept', 0, 1);
    await eventually(() =>
      assert.deepEqual([project.has('a.txt'), [...project.read('b.bin', null)]], [false, [0, 2, 3]]),
    );
  });
});
