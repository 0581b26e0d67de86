import assert from 'node:assert/strict';
import { notebook } from '../support/notebook.js';
import { rows } from '../support/project.js';
import { edit, eventually, say, together } from '../support/script.js';
import { journey } from './journey.js';

/** Each row gets a word of its own, so that no hunks are alike. */
const editRows = (file, ...numbers) => together(...numbers.map((n) => edit(file, `row ${n}\n`, `new${n}\n`)));
const withNew = (count, ...numbers) =>
  numbers.reduce((text, n) => text.replace(`row ${n}\n`, `new${n}\n`), rows(count));

describe('a decision', () => {
  it('by key is on the hunk that is shown, in the tree and after Review All Files', async () => {
    const { editor, chat, project, shoot } = await journey({
      files: { 'a.txt': rows(30), 'b.txt': rows(200) },
      script: [
        together(editRows('a.txt', 2, 21, 27), editRows('b.txt', 10, 25, 40, 55, 70, 85, 100, 190)),
        say('Edited.'),
      ],
    });
    const { page } = editor;
    const line = (text) => page.locator('.editor.modified .view-line:visible', { hasText: new RegExp(`^new${text}$`) });
    const isSelected = (label) => editor.changeRow(label).and(page.locator('.focused.selected')).waitFor();
    const decide = (key = 'Alt+y') => editor.pause().then(() => page.keyboard.press(key));
    const holds = (a, b) =>
      eventually(() =>
        assert.deepEqual([project.read('a.txt'), project.read('b.txt')], [withNew(30, ...a), withNew(200, ...b)]),
      );
    await editor.say('Edit them.');
    await chat.getByText('Edited.').waitFor();
    await editor.run('Tiller: Focus on Changes View');
    const toggleChat = () => page.locator('.sidebar .pane-header .twisty-container').first().click();
    await toggleChat();

    await editor.changeRow(/^a\.txt, /).click();
    await editor.lenses('Accept').first().waitFor();
    for (const key of ['End', 'ArrowLeft', 'Home', 'ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
    await isSelected('a.txt Line 21,');
    await editor.tab('a.txt (Draft)').waitFor();
    await shoot('tree-by-keys');
    await decide();
    await holds([21], []);
    await isSelected('a.txt Line 27,');

    // Typing a row's first letter moves the focus and leaves the selection behind.
    await editor.changeRow('a.txt Line 21,').waitFor({ state: 'detached' });
    await editor.changeRow('a.txt Line 2,').click();
    await page.keyboard.type('L');
    await decide();
    await isSelected('a.txt Line 27,');
    await holds([21], []);
    await decide();
    await holds([21, 27], []);
    await isSelected('a.txt Line 2,');
    await editor.pause();

    // Among all files, a key only shows a hunk that the page has scrolled away.
    await editor.run('Tiller: Review All Files');
    await editor.lenses('Accept File').first().waitFor();
    await page.waitForTimeout(1500);
    await page.locator('.multiDiffEditor').hover();
    for (let turn = 0; turn < 30; turn++) await page.mouse.wheel(0, 120);
    await decide();
    await editor.pause();
    await shoot('scrolled-back');
    await holds([21, 27], []);
    await editor.run('View: Close All Editors');
    await editor.changeRow('b.txt Line 100,').click();
    await line(100).waitFor();
    await page.keyboard.press('Enter');
    await page.locator('.editor.modified .monaco-editor.focused').waitFor();
    await decide();
    await holds([21, 27], [100]);

    await line(190).waitFor();
    await decide('Alt+u');
    await line(100).waitFor();
    await holds([21, 27], []);
    await toggleChat();
  });

  it('on a notebook writes the cells that its diff shows', async () => {
    const { editor, chat, project, shoot } = await journey({
      files: { 'n.ipynb': notebook(['a = 1', 'b = 1', 'c = 1']) },
      script: [
        together(edit('n.ipynb', 'a = 1', 'a = 2'), edit('n.ipynb', 'b = 1', 'b = 2')),
        say('First.'),
        edit('n.ipynb', 'c = 1', 'c = 2'),
        say('Second.'),
      ],
    });
    const { page } = editor;
    const diff = page.locator('.notebook-text-diff-editor');
    const cell = (text) => diff.locator('.editor.modified .view-line', { hasText: text });
    await editor.say('Change a and b.');
    await chat.getByText('First.').waitFor();
    await editor.button('Review').click();
    await editor.titleButton('Open as Notebook').click();
    await cell(/b.=.2/).waitFor();
    await editor.say('And c.');
    await cell(/c.=.2/).waitFor();
    await chat.getByText('+3 −3').first().waitFor();

    await diff.getByRole('button', { name: 'Revert Input' }).first().click();
    await chat.getByText('+2 −2').first().waitFor();
    await cell(/b.=.2/).click();
    await page.keyboard.press('End');
    await page.keyboard.type('0 + 1', { delay: 200 });
    // A click in the moment when the typed text reaches the draft is refused, as for any hunk that has just changed.
    await page.locator('.tab.dirty').waitFor({ state: 'detached' });
    await editor.pause();
    await shoot('notebook-diff');
    await editor.pause();
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('n.ipynb'), notebook(['a = 1', 'b = 20 + 1', 'c = 2'])));
    await editor.tab('(Draft)').waitFor({ state: 'detached' });
  });

  it('that went into unsaved text outlasts a reload, and is undone when the text is discarded', async () => {
    const { editor, chat, model, project, shoot } = await journey({
      files: { 'f.txt': rows(9) },
      git: true,
      script: [editRows('f.txt', 5), say('Edited.'), say('Understood.')],
    });
    const { page } = editor;
    await editor.say('Edit it.');
    await chat.getByText('Edited.').waitFor();
    await editor.openFile('f.txt');
    await page.keyboard.type('typed ');
    await editor.tab('f.txt').and(page.locator('.dirty')).waitFor();
    await editor.button('Accept All').click();
    await chat.getByText('Accepted in f.txt').waitFor();

    // The editor backs up unsaved text a second after it has changed.
    await page.waitForTimeout(2000);
    await editor.run('Developer: Reload Window');
    await page.waitForEvent('load');
    await page.locator('.view-line', { hasText: /new5/ }).waitFor();
    await chat.getByText('Accepted in f.txt').waitFor();

    await editor.run('View: Close Editor');
    await page.getByRole('button', { name: "Don't Save" }).click();
    await chat.getByText('1 file changed').waitFor();
    await shoot('unsaved-text-discarded');
    assert.deepEqual([await chat.getByText('Accepted in').count(), project.read('f.txt')], [0, rows(9)]);
    await editor.say('Go on.');
    await chat.getByText('Understood.').waitFor();
    assert.match(model.heard().join('\n'), /f\.txt had gone into unsaved text/);
    await editor.button('Accept All').click();
    await eventually(() => assert.equal(project.read('f.txt'), withNew(9, 5)));
  });
});
