import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { eventually, say, shell } from '../support/script.js';
import { journey } from './journey.js';

describe('the first copy, in the editor', () => {
  it('is made while the user types, and serves this chat and the next', async () => {
    const name = 'copied-while-typing';
    const command = shell('cat a');
    const { editor, chat, model, project } = await journey({
      files: { a: 'first\n', [`node_modules/${name}`]: '' },
      script: [command, say('One.'), command, say('Two.')],
    });
    const cache = path.join(editor.profile, '.cache/tiller');
    const copies = () =>
      fs
        .readdirSync(cache)
        .flatMap((pool) =>
          ['wb0', 'wb1'].map((slot) =>
            path.join(cache, pool, slot, 't', path.basename(project.cwd), 'node_modules', name),
          ),
        )
        .filter(fs.existsSync);

    await editor.input.pressSequentially('Look');
    await eventually(() => assert.equal(copies().length, 1));
    const { ctimeMs } = fs.statSync(copies()[0]);
    assert.equal(model.requests.length, 0);

    project.write('a', 'saved\n');
    await editor.input.press('Enter');
    await chat.getByText('One.').waitFor();
    assert.match(model.results()[0], /^saved\n/);

    await editor.run('Tiller: New Chat');
    await editor.say('Again.');
    await chat.getByText('Two.').waitFor();
    assert.deepEqual(
      copies().map((copy) => fs.statSync(copy).ctimeMs),
      [ctimeMs],
    );
  });
});

describe('a chat that has a stash, in the editor', () => {
  it('stays open beside a new chat, and asks before it closes', async () => {
    const { editor, chat, shoot } = await journey({
      files: { a: 'first\n' },
      git: true,
      script: [
        shell('echo second > a; git -c user.name=T -c user.email=t@example.com stash'),
        say('Stashed.'),
        say('Other.'),
      ],
    });
    await editor.say('Put it aside');
    await chat.getByText('Stashed.').waitFor();
    await chat.getByRole('button', { name: 'Stop' }).waitFor({ state: 'detached' });
    await editor.run('Tiller: New Chat');
    await editor.say('Something else');
    await chat.getByText('Other.').waitFor();
    const close = chat.getByRole('button', { name: 'Close Put it aside' });
    await close.click();
    const dialog = editor.page.locator('.monaco-dialog-box', { hasText: 'stashes that it made' });
    await dialog.waitFor();
    await shoot('close-with-stash');
    await dialog.getByRole('button', { name: 'Close Chat' }).click();
    await close.waitFor({ state: 'detached' });
  });
});
