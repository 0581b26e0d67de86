import assert from 'node:assert/strict';
import fs from 'node:fs';
import { notebook } from '../support/notebook.js';
import { rows } from '../support/project.js';
import { call, edit, eventually, say, shell, together } from '../support/script.js';
import { journey, LAPTOP } from './journey.js';

const draftLine = ({ page }, text) => page.locator('.editor.modified .view-line:visible', { hasText: text });

describe('a review', () => {
  it('takes selected lines, and sends comments on several hunks as one message, after a reload too', async () => {
    const { editor, chat, model, project, shoot } = await journey({
      viewport: LAPTOP,
      files: { 'a.txt': rows(9), 'b.txt': rows(9) },
      script: [
        together(edit('a.txt', 'row 3\n', 'row 3\nfirst\ndebug\nlast\n'), edit('b.txt', 'row 5', 'five')),
        say('Edited.'),
        say('Understood.'),
      ],
    });
    const { page } = editor;
    // Lines that take comments are marked in the gutter. In code-server that must not last: it garbles settings.json.
    const commentable = page.locator('.comment-diff-added');
    const comment = async (text) => {
      await page.locator('.review-widget .monaco-editor.focused').waitFor();
      await commentable.first().waitFor({ state: 'attached' });
      await page.keyboard.type(text);
      await shoot('comment-box');
      await page.keyboard.press('Control+Enter');
      await page.locator('.review-widget .comment-body', { hasText: text }).waitFor();
      await commentable.first().waitFor({ state: 'detached' });
    };
    await editor.say('Edit them.');
    await chat.getByText('Edited.').waitFor();
    await editor.run('Tiller: Review Changes');
    await editor.lenses('Accept').waitFor();
    await editor.pause();
    await draftLine(editor, 'debug').dblclick({ position: { x: 8, y: 8 } });
    await editor.lenses('Reject Selected Lines').waitFor();
    await shoot('selected-lines');
    await editor.lenses('Reject Selected Lines').click();
    await draftLine(editor, 'debug').waitFor({ state: 'detached' });

    assert.equal(await commentable.count(), 0);
    await editor.clickLens('Comment', 0, 1);
    await comment('Say why.');
    await page.keyboard.press('Alt+F5');
    await editor.tab('b.txt (Draft)').waitFor();
    await page.keyboard.press('Alt+m');
    await comment('Use a digit.');
    await editor.lenses('Accept').waitFor();
    await shoot('comments');
    assert.equal(model.requests.length, 2);

    await editor.run('Developer: Reload Window');
    await page.waitForEvent('load');
    await page.getByRole('button', { name: /Send 2 Comments/ }).click();
    await chat.getByText('Understood.').waitFor();
    await shoot('comments-sent');
    assert.match(
      model.heard().slice(1).join('\n'),
      /a\.txt:4: Say why\.\n> \+first\n> \+last\n\nb\.txt:5: Use a digit\.\n> -row 5\n> \+five/,
    );
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('a.txt'), rows(9).replace('row 3\n', '$&first\nlast\n')));
  });

  it("marks hunks in the user's own file, decides one from its hover, and follows the file when it moves", async () => {
    const name = '50% (a).txt';
    const { editor, chat, project, shoot } = await journey({
      viewport: LAPTOP,
      files: { [name]: rows(12) },
      script: [
        together(edit(name, 'row 3\n', '``` [x](command:y)\n'), edit(name, 'row 9\n', 'row 9\nadded\n')),
        say('Edited.'),
      ],
    });
    const { page } = editor;
    await editor.say('Edit it.');
    await chat.getByText('Edited.').waitFor();
    await editor.choose('50%', name);
    const icons = page.locator('.glyph-margin-widgets [class*="TextEditorDecorationType"]');
    await icons.nth(1).waitFor();
    await page.locator('.view-line', { hasText: /row.3/ }).hover({ position: { x: 20, y: 8 } });
    const hover = page.locator('.monaco-hover:visible');
    await hover.getByText('[x](command:y)').waitFor();
    await shoot('own-file');
    assert.deepEqual([await page.locator('.tab.dirty').count(), project.read(name)], [0, rows(12)]);
    await hover.getByRole('link', { name: 'Accept' }).click();
    const accepted = rows(12).replace('row 3', '``` [x](command:y)');
    await eventually(() => assert.equal(project.read(name), accepted));
    await icons.nth(1).waitFor({ state: 'detached' });

    // The editor's file watcher merges events of one path that come close together.
    await editor.pause();
    fs.renameSync(project.at(name), project.at('mine.txt'));
    await editor.openFile('mine.txt');
    await icons.first().waitFor();
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('mine.txt'), accepted.replace('row 9\n', '$&added\n')));
    assert.equal(project.has(name), false);
  });

  it("merges the user's edit into a renamed file, and offers to save before trying", async () => {
    const { editor, chat, project, shoot } = await journey({
      viewport: LAPTOP,
      files: { 'old.txt': rows(20), 'run.sh': 'true\n', 'gone.txt': 'x\n' },
      script: [
        shell('mv old.txt new.txt; sed -i s/row.15/fifteen/ new.txt; chmod +x run.sh; rm gone.txt'),
        say('Moved.'),
      ],
    });
    const { page } = editor;
    await editor.say('Move it.');
    await chat.getByText('Moved.').waitFor();
    await editor.openFile('old.txt');
    await page.keyboard.type('my ');
    await editor.run('Tiller: Review All Files');
    await editor.lensLabel('Deletes the file').waitFor();
    await editor.lensLabel('Renamed from old.txt').waitFor();
    await editor.lensLabel('Makes the file executable').waitFor();
    await editor.lenses('Accept File').waitFor();
    await shoot('renamed');

    await editor.run('Tiller: Try It');
    await page.getByText('Save old.txt first?').waitFor();
    await shoot('offer-to-save');
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    await eventually(() => assert.equal(project.read('new.txt'), `my ${rows(20).replace('row 15', 'fifteen')}`));
    await editor.tab('old.txt').waitFor({ state: 'detached' });
    await editor.tab('new.txt').waitFor();
    assert.equal(project.has('old.txt'), false);
  });

  it('says why Auto Try skipped a file with unsaved text, and offers to save before a patch', async () => {
    const { editor, chat, project, shoot } = await journey({
      viewport: LAPTOP,
      files: { 'page.txt': rows(5) },
      script: [edit('page.txt', 'row 4', 'four'), say('Edited.')],
    });
    const { page } = editor;
    const autoTry = chat.getByRole('switch', { name: 'Auto Try' });
    await editor.openFile('page.txt');
    await page.keyboard.type('my ');
    await autoTry.click();
    await editor.say('Change the page.');
    const skipped = editor.notification('not tried, because of unsaved text in page.txt');
    await skipped.waitFor();
    await shoot('auto-try-skipped');
    await editor.run('Tiller: Export Changes as a Patch…');
    await page.getByText('Save page.txt first?').waitFor();
    await page.getByRole('button', { name: 'Cancel', exact: true }).click();
    assert.equal(project.read('page.txt'), rows(5));

    await skipped.getByRole('button', { name: 'Save and Try' }).click();
    await eventually(() => assert.equal(project.read('page.txt'), `my ${rows(5).replace('row 4', 'four')}`));
    await autoTry.click();
    await editor.button('Keep All').click();
  });

  it('of a notebook goes cell by cell, with the choices for a conflict, and the model reads unsaved cells', async () => {
    const { editor, chat, model, project, shoot } = await journey({
      viewport: LAPTOP,
      files: { 'n.ipynb': notebook(['a = 1', 'b = 1', 'c = 1']) },
      script: [
        together(...['a', 'b', 'c'].map((name) => edit('n.ipynb', `${name} = 1`, `${name} = 2`))),
        say('Edited.'),
        call('read', { path: 'n.ipynb' }),
        say('Read.'),
      ],
    });
    const { page } = editor;
    await editor.say('Change them.');
    await chat.getByText('Edited.').waitFor();
    await editor.choose('n.ipynb', 'n.ipynb');
    await page.locator('.notebookOverlay .view-line', { hasText: /c.=.1/ }).click();
    await page.keyboard.press('End');
    await page.keyboard.type('00');
    await editor.run('Notebook: Insert Code Cell Below');
    await page.locator('.notebookOverlay .monaco-editor.focused', { hasNotText: /c.=/ }).waitFor();
    await page.keyboard.type('42');
    await editor.say('Read it.');
    await chat.getByText('Read.', { exact: true }).waitFor();

    await editor.run('Tiller: Review Changes');
    await editor.lensLabel('You changed this too').waitFor();
    await shoot('notebook-cells');
    await editor.clickLens('Keep Mine', 0, 1);
    await editor.clickLens('Reject', 0, 2);
    await editor.clickLens('Accept', 0, 1);
    await page.getByText('Save n.ipynb first?').waitFor();
    await page.getByRole('button', { name: 'Save', exact: true }).click();
    const sources = () => JSON.parse(project.read('n.ipynb')).cells.map(({ source }) => source.join(''));
    await eventually(() => assert.deepEqual(sources(), ['a = 1', 'b = 2', 'c = 100', '42']));
    assert.match(JSON.stringify(model.requests.at(-1).messages.at(-1)), /\\"42\\"/);
  });
});
