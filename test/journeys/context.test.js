import assert from 'node:assert/strict';
import { PNG } from 'pngjs';
import { picture } from '../support/picture.js';
import { edit, eventually, say } from '../support/script.js';
import { journey } from './journey.js';

const SUMS = 'export function addUp(a, b) {\n  return a - b;\n}\n\nexport const unrelated = 1;\n';

/** Has the page take a paste or a drop of these files and texts. */
function transfer(editor, type, { files = {}, texts = {} }) {
  const encoded = Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]);
  return editor.input.evaluate(
    (box, [type, files, texts]) => {
      const { DataTransfer, ClipboardEvent, DragEvent } = globalThis;
      const data = new DataTransfer();
      for (const [name, bytes] of files)
        data.items.add(new File([new Uint8Array(bytes)], name, { type: name.endsWith('png') ? 'image/png' : '' }));
      for (const [format, text] of Object.entries(texts)) data.setData(format, text);
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      box.dispatchEvent(new (type === 'paste' ? ClipboardEvent : DragEvent)(type, options));
    },
    [type, encoded, texts],
  );
}

function imageIn({ page }) {
  const preview = page.frameLocator('iframe.webview.ready[src*="extensionId=vscode.media-preview"]');
  return preview.frameLocator('#active-frame').locator('img');
}

describe('context', () => {
  it('is pasted or dropped, and says what it cannot take', async () => {
    const { editor, chat, model, project } = await journey({
      files: { 'a.txt': 'inside a', 'b.png': picture() },
      script: [say('Seen.'), { status: 400, message: 'unknown variant `image_url`' }],
    });
    await transfer(editor, 'paste', {
      files: { 'shot.png': picture(4000, 10), 'notes.txt': 'pasted', 'a.zip': '\0\0\0', '.env': 'A=1' },
    });
    await editor.notification('a.zip is neither text nor').waitFor();
    await editor.notification('.env may hold secrets').waitFor();
    const address = (file) => `vscode-remote://host${encodeURI(project.at(file))}`;
    await transfer(editor, 'drop', {
      texts: { 'application/vnd.code.uri-list': `${address('a.txt')}\r\n${address('b.png')}` },
    });
    await editor.button('Remove b.png').waitFor();

    // An attachment that opens leaves the focus in the input box, so the user types on without a click.
    for (const [name, shown, typed] of [
      ['shot.png', imageIn(editor), 'Look'],
      ['a.txt', editor.page.locator('.view-line', { hasText: /inside.a/ }), ' at them.'],
    ]) {
      await editor.button(name).click();
      await shown.waitFor();
      await editor.page.keyboard.type(typed);
    }
    assert.equal(await editor.input.inputValue(), 'Look at them.');
    await editor.page.keyboard.press('Enter');
    await chat.getByText('Seen.').waitFor();
    const [{ text }, ...images] = model.heard();
    assert.match(text, /notes\.txt">\npasted[^]*a\.txt">\ninside a/);
    const widths = images
      .slice(0, 2)
      .map(({ image_url: { url } }) => PNG.sync.read(Buffer.from(url.split(',')[1], 'base64')).width);
    assert.deepEqual(widths, [2000, 4]);

    await editor.say('Again.');
    await chat.getByText('scripted did not take the images').waitFor();
  });

  it('is pasted from the real clipboard, and dragged from the explorer by the mouse', async () => {
    const { editor, chat, model, shoot } = await journey({ files: { 'a.txt': 'inside a' }, script: [say('Seen.')] });
    const { page } = editor;
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await page.evaluate(
      (bytes) => {
        const image = new Blob([new Uint8Array(bytes)], { type: 'image/png' });
        return navigator.clipboard.write([new globalThis.ClipboardItem({ 'image/png': image })]);
      },
      [...picture()],
    );
    await editor.input.click();
    await page.keyboard.press('Control+v');
    await editor.button('Remove image.png').waitFor();

    await editor.run('View: Move View');
    await editor.answer(/^Select a View to Move/, 'Folders');
    await editor.answer(/^Select a Destination/, 'New Secondary Side Bar Entry');
    await page.getByRole('treeitem', { name: 'a.txt' }).hover();
    await editor.showChat();
    const { x, y } = await editor.input.boundingBox();
    await page.getByRole('treeitem', { name: 'a.txt' }).hover();
    await page.mouse.down();
    await page.mouse.move(x + 500, y, { steps: 5 });
    // The editor lets a page have a drop only while Shift is held.
    await page.keyboard.down('Shift');
    await page.mouse.move(x + 30, y + 5, { steps: 20 });
    await page.mouse.up();
    await page.keyboard.up('Shift');
    await editor.button('Remove a.txt').waitFor();
    await shoot('dragged');
    await editor.say('Look.');
    await chat.getByText('Seen.').waitFor();
    const [{ text }, image] = model.heard();
    assert.match(text, /a\.txt">\ninside a/);
    assert.match(image.image_url.url, /^data:image\/png/);
  });

  it('comes from the editor, the explorer and the lightbulb, and an edited selection opens inline', async () => {
    const { editor, chat, model, project, shoot } = await journey({
      files: { 'sums.js': SUMS, 'bad.json': '{ nope }' },
      settings: { 'tiller.mode': 'normal' },
      script: [say('It subtracts.'), edit('sums.js', 'a - b', 'a + b')],
    });
    const { page } = editor;
    const inMenu = async (...names) => {
      for (const name of names) {
        const item = page.locator('.monaco-menu').getByRole('menuitem', { name }).last();
        await item.hover();
        await page.waitForTimeout(400);
        await item.click();
      }
    };
    await editor.run('View: Show Explorer');
    await page.getByRole('treeitem', { name: 'sums.js' }).click({ button: 'right' });
    await inMenu(/^Tiller/, /^Explain/);
    await chat.getByText('It subtracts.').waitFor();
    assert.match(model.heard().join(), /<file name="sums.js">[^]*Explain sums\.js\.$/);

    await editor.openFile('sums.js');
    for (const key of ['ArrowDown', 'Shift+End']) await page.keyboard.press(key);
    await eventually(async () => {
      await page.locator('.lightBulbWidget:visible, .codicon-gutter-lightbulb').click();
      await page.locator('.action-widget').getByText('Edit with Tiller…').waitFor({ timeout: 3000 });
    });
    await page.keyboard.press('Escape');
    for (const key of ['Control+k', 'g']) await page.keyboard.press(key);
    await editor.answer('What should change?', 'Add instead.');
    await editor.lenses('Accept').waitFor();
    assert.equal(model.heard().at(-1), 'Edit sums.js:2: Add instead.');
    const shown = page.locator('.monaco-editor[data-uri^="tiller-inline"] .view-lines');
    assert.match(await shown.innerText(), /a\s-\sb;\s+return\sa\s\+\sb/);
    await shoot('inline-diff');
    assert.equal(project.read('sums.js'), SUMS);
    await page.keyboard.press('Alt+y');
    await shown.waitFor({ state: 'detached' });
    assert.equal(project.read('sums.js'), SUMS.replace('a - b', 'a + b'));

    await editor.openFile('bad.json');
    await page.locator('.squiggly-error').first().waitFor();
    await page.locator('.editor-instance .view-line').first().click({ button: 'right' });
    await inMenu(/^Tiller/, /^Fix/);
    await editor.button('Remove bad.json').waitFor();
    await eventually(async () => assert.match(await editor.input.inputValue(), /^Fix th.*\nbad\.json:1: /));
    await editor.openFile('sums.js');
    for (const key of ['Control+a', 'Control+k', 'a']) await page.keyboard.press(key);
    await editor.button('Remove sums.js:1-5').waitFor();
  });
});
