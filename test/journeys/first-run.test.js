import assert from 'node:assert/strict';
import { Project } from '../support/project.js';
import { edit, eventually, say, scriptedModel, shell } from '../support/script.js';
import { gate, journey, newEditor, shooter } from './journey.js';

describe('the first run', () => {
  it('leads from the tour to a model at hand, a goal, and an accepted hunk', async () => {
    const model = await scriptedModel([edit('a', 'old', 'new'), say('Fixed.')]);
    const project = new Project({ a: 'old\n', 'package.json': '{ "scripts": { "test": "grep -q new a" } }' });
    const editor = await newEditor({ project, isNew: true, settings: { 'tiller.model.localServers': [model.url] } });
    const shoot = shooter(editor);
    await editor.button('Take the Tour').click();
    await editor.page.getByText('Connect a model').first().waitFor();
    await editor.chat.getByRole('button', { name: /^Use Local server/ }).waitFor();
    await shoot('first-run');

    await editor.chat.getByRole('button', { name: /^Use Local server/ }).click();
    await editor.button('Make npm test pass').waitFor();
    await shoot('starters');
    await editor.button('Make npm test pass').click();
    await editor.status.filter({ hasText: 'Tiller · 1 hunk to review' }).click();
    await editor.clickLens('Accept', 0, 1);
    await eventually(() => assert.equal(project.read('a'), 'new\n'));
    await editor.status.filter({ hasText: /^\s*Tiller\s*$/ }).waitFor();
  });

  it('calls only when the chat is hidden and needs the user, and shows its state in the status bar and a badge', async () => {
    const [first, second] = [gate(), gate()];
    const { editor, chat } = await journey({
      files: { a: 'old\n' },
      script: [
        shell('true', { hosts: ['api.test'] }),
        { ...shell('echo', { hosts: ['api.test'] }), until: first },
        { ...edit('a', 'old', 'new'), until: second },
      ],
    });
    const badge = editor.page.locator('.activitybar [aria-label^="Tiller"] .badge-content:visible');
    // The log lasts as long as the window.
    const logged = editor.page.locator('.part.panel .view-line', { hasText: 'edit: ok' });
    for (const command of ['Tiller: Show Log', 'View: Clear Output']) await editor.run(command);
    await eventually(async () =>
      assert.equal((await editor.page.locator('.part.panel .view-lines').innerText()).trim(), ''),
    );
    await editor.run('View: Toggle Panel Visibility');
    await editor.say('Go.');
    await editor.status.filter({ hasText: 'waiting for you' }).waitFor();
    await editor.button('Allow').click();
    await editor.status.filter({ hasText: 'working' }).waitFor();
    assert.equal(await editor.notification('Tiller').count(), 0);

    await editor.run('View: Show Explorer');
    first.open();
    await badge.filter({ hasText: '1' }).waitFor();
    await editor.notification('waiting for your answer').getByRole('link', { name: 'Show Chat' }).click();
    await editor.button('Allow').click();
    await chat.locator('.approval').waitFor({ state: 'detached' });
    await editor.run('View: Show Explorer');
    await badge.waitFor({ state: 'detached' });
    second.open();
    await editor.notification('Tiller is done: 1 hunk to review').waitFor();
    await badge.filter({ hasText: '1' }).waitFor();
    await editor.run('Tiller: Accept All');
    // Sooner than the notification would go by itself.
    await editor.notification('Tiller is done').waitFor({ state: 'detached', timeout: 8000 });

    await editor.run('Tiller: Show Log');
    await logged.waitFor();
  });
});
