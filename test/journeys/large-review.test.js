import assert from 'node:assert/strict';
import { rows } from '../support/project.js';
import { edit, eventually, say, shell, together, write } from '../support/script.js';
import { journey, LAPTOP } from './journey.js';

const CHANGED_ROWS = [5, 15, 25, 35, 45];
const pathOf = (file) => `packages/application/src/features/part${String(file).padStart(2, '0')}/index.txt`;
/** No two hunks are alike. */
const withChanged = (file, changed) =>
  changed.reduce((text, row) => text.replace(`row ${row}\n`, `file${file}line${row}\n`), rows(50));
const positionOf = ({ page }, text) => page.locator('[id="tiller.tiller.tiller.position"]', { hasText: text });
const positionIs = (editor, text) => positionOf(editor, text).waitFor();
const lineWith = (page, text) => page.locator('.editor.modified .view-line', { hasText: text });

async function isLineOnScreen(page, text) {
  const { y, height } = await page.locator('.multiDiffEditor').boundingBox();
  const box = await lineWith(page, text).boundingBox();
  return box.y > y && box.y + box.height < y + height;
}

describe('a large review', () => {
  it('goes through 60 files and 300 hunks by keyboard, and writes exactly what was accepted', async () => {
    const files = [...Array(60).keys()];
    const { editor, chat, project, shoot } = await journey({
      viewport: LAPTOP,
      files: Object.fromEntries(files.map((file) => [pathOf(file), rows(50)])),
      script: [together(...files.map((file) => write(pathOf(file), withChanged(file, CHANGED_ROWS)))), say('Edited.')],
    });
    const { keyboard } = editor.page;
    await editor.say('Edit them all.');
    await chat.getByText('Edited.').waitFor();
    await keyboard.press('F1');
    await keyboard.type('Tiller: Review All Files');
    await editor.row('Tiller: Review All Files').waitFor();
    await keyboard.press('Enter');

    const accepted = files.map(() => []);
    const decide = async (key, file, hunk) => {
      const position = positionOf(editor, `Hunk ${hunk + 1} of 5, file ${file + 1} of 60`);
      await position.waitFor();
      // Faster than this, presses count as a held key.
      await editor.page.waitForTimeout(130);
      await keyboard.press(key);
    };
    for (const file of files) {
      if (file === 2) await positionIs(editor, 'file 3').then(() => shoot('all-files'));
      const oneByOne = process.env.TILLER_RUNS || file % 15 === 0 ? 5 : Number(file % 5 === 0);
      for (const [hunk, row] of CHANGED_ROWS.slice(0, oneByOne).entries()) {
        const isAccepted = (file + hunk) % 3 > 0;
        await decide(isAccepted ? 'Alt+y' : 'Alt+n', file, hunk);
        if (isAccepted) accepted[file].push(row);
      }
      if (oneByOne === 5) continue;
      await decide(file % 4 > 0 ? 'Shift+Alt+y' : 'Shift+Alt+n', file, oneByOne);
      if (file % 4 > 0) accepted[file].push(...CHANGED_ROWS.slice(oneByOne));
    }
    await editor.tab("Tiller's Draft").waitFor({ state: 'detached' });
    assert.deepEqual(
      files.map((file) => project.read(pathOf(file))),
      files.map((file) => withChanged(file, accepted[file])),
    );

    // Undo works with no diff open, and shows what came back.
    await keyboard.press('Alt+u');
    await editor.tab('index.txt (Draft)').waitFor();
    assert.equal(project.read(pathOf(59)), withChanged(59, process.env.TILLER_RUNS ? accepted[59] : []));
  });

  it('takes every key of a user who reads each file first', async () => {
    const files = [0, 1, 2, 3, 4];
    const { editor, chat, project } = await journey({
      viewport: LAPTOP,
      // The lines above each hunk are folded away.
      files: Object.fromEntries(files.map((file) => [pathOf(file), rows(50)])),
      script: [together(...files.map((file) => write(pathOf(file), withChanged(file, [25])))), say('Edited.')],
    });
    await editor.say('Edit them all.');
    await chat.getByText('Edited.').waitFor();
    await editor.button('Review').click();
    for (const file of files) {
      await positionIs(editor, `file ${file + 1} of 5`);
      await editor.page.waitForTimeout(1500);
      await editor.page.keyboard.press('Alt+y');
      await eventually(() => assert.equal(project.read(pathOf(file)), withChanged(file, [25])));
    }
  });

  it('goes on after a diff was closed before it was drawn', async () => {
    const { editor, chat } = await journey({
      files: { a: rows(20_000), b: rows(5) },
      script: [shell('sed -i "0~7s/row/line/" a; echo more >> b'), say('Edited.')],
    });
    await editor.say('Edit both.');
    await chat.getByText('Edited.').waitFor();
    // The moment in which the editor compares the two sides depends on the machine.
    for (const ms of [20, 50, 100, 200]) {
      const closed = editor.tab('a (Draft)').evaluate(async (tab, delay) => {
        await new Promise((resolve) => setTimeout(resolve, delay));
        tab.dispatchEvent(new globalThis.MouseEvent('auxclick', { button: 1 }));
      }, ms);
      await Promise.all([editor.run('Tiller: Review Changes'), closed]);
      await editor.tab('a (Draft)').waitFor({ state: 'detached' });
    }
    await editor.button('Review').click();
    await editor.tab("Tiller's Draft").waitFor();
  });

  it('only shows a hunk that the page has scrolled away, and marks a decided file as done', async () => {
    const files = [0, 1, 2, 3];
    const changed = (file) => withChanged(file, CHANGED_ROWS.slice(1, 4));
    const { editor, chat, project, shoot } = await journey({
      viewport: LAPTOP,
      files: Object.fromEntries(files.map((file) => [pathOf(file), rows(50)])),
      script: [together(...files.map((file) => write(pathOf(file), changed(file)))), say('Edited.')],
    });
    const { page } = editor;
    const scrollUp = async (turns) => {
      await page.waitForTimeout(1500);
      await page.locator('.multiDiffEditor').hover();
      for (let turn = 0; turn < turns; turn++) await page.mouse.wheel(0, -120);
      await editor.pause();
    };
    await editor.say('Edit them all.');
    await chat.getByText('Edited.').waitFor();
    await editor.button('Review').click();
    await editor.lenses('Accept File').first().waitFor();
    await editor.pause();
    for (let step = 1; step <= 6; step++) {
      await page.keyboard.press('Alt+F5');
      await positionIs(editor, `Hunk ${(step % 3) + 1} of 3, file ${Math.floor(step / 3) + 1} of 4`);
    }

    await scrollUp(20);
    await page.keyboard.press('Shift+Alt+y');
    await page.waitForTimeout(1500);
    assert.equal(project.read(pathOf(2)), rows(50));
    await page.keyboard.press('Shift+Alt+y');
    await positionIs(editor, 'Hunk 1 of 3, file 4 of 4');
    assert.equal(project.read(pathOf(2)), changed(2));
    await scrollUp(3);
    await page.locator('.editor.modified .view-line [class*="TextEditorDecorationType"]').first().waitFor();
    await shoot('file-done');
  });

  it('brings the next hunk into sight after a click in a file at the edge of the page', async () => {
    const files = [...Array(8).keys()];
    const { editor, chat, project } = await journey({
      viewport: LAPTOP,
      files: Object.fromEntries(files.map((file) => [pathOf(file), rows(50)])),
      script: [together(...files.map((file) => write(pathOf(file), withChanged(file, [15, 35])))), say('Edited.')],
    });
    const { page } = editor;
    const isOnScreen = (text) => isLineOnScreen(page, text);
    await editor.say('Edit them all.');
    await chat.getByText('Edited.').waitFor();
    await editor.button('Review').click();
    await editor.lenses('Accept File').first().waitFor();
    await editor.pause();
    await eventually(async () =>
      assert.deepEqual(await Promise.all(['file1line15', 'file1line35'].map(isOnScreen)), [true, false]),
    );
    const { x, y } = await lineWith(page, 'file1line15').boundingBox();
    await page.mouse.click(x + 20, y + 8);
    await positionIs(editor, 'Hunk 1 of 2, file 2 of 8');
    await page.keyboard.press('Alt+y');
    await positionIs(editor, 'Hunk 2 of 2, file 2 of 8');
    await eventually(() => isOnScreen('file1line35'));

    // A scroll just after a key counts too.
    for (const position of ['1 of 2, file 3', '2 of 2, file 3', '1 of 2, file 4', '2 of 2, file 4']) {
      await editor.pause();
      await page.keyboard.press('Alt+F5');
      await positionIs(editor, `Hunk ${position} of 8`);
    }
    for (let turn = 0; turn < 8; turn++) await page.mouse.wheel(0, -120);
    await page.waitForTimeout(1500);
    await page.keyboard.press('Alt+y');
    await eventually(() => isOnScreen('file3line35'));
    assert.deepEqual(
      [1, 3].map((file) => project.read(pathOf(file))),
      [withChanged(1, [15]), rows(50)],
    );
  });

  it('keeps the hunk in sight after typing, a long deleted file, a quick scroll down and a collapse', async () => {
    const files = [...Array(14).keys()];
    const others = files.filter((file) => file !== 1);
    const { editor, chat, project } = await journey({
      viewport: LAPTOP,
      files: Object.fromEntries(files.map((file) => [pathOf(file), rows(80)])),
      script: [
        together(
          ...others.map((file) => edit(pathOf(file), 'row 25\n', `file${file}line25\n`)),
          shell(`rm ${pathOf(1)}`),
        ),
        say('Edited.'),
      ],
    });
    const { page } = editor;
    const acceptAndGoTo = async (file) => {
      await page.keyboard.press('Alt+y');
      await positionIs(editor, `file ${file + 1} of 14`);
    };
    await editor.say('Edit them all.');
    await chat.getByText('Edited.').waitFor();
    await editor.button('Review').click();
    await positionIs(editor, 'file 1 of 14');
    await editor.pause();
    await page.keyboard.type('my ');
    await acceptAndGoTo(1);
    await page.waitForTimeout(1500);
    assert.equal(await editor.tab('index.txt').count(), 0);
    await acceptAndGoTo(2);
    await page.waitForTimeout(1500);
    assert.ok(await isLineOnScreen(page, 'file2line25'));

    await page.locator('.multiDiffEditor').hover();
    await acceptAndGoTo(3);
    for (let turn = 0; turn < 16; turn++) await page.mouse.wheel(0, 120);
    await page.waitForTimeout(1500);
    await page.keyboard.press('Alt+y');
    await eventually(() => isLineOnScreen(page, 'file3line25'));

    // A key shows the hunk of a collapsed file too.
    await editor.pause();
    await page.locator('.multiDiffEntry', { hasText: 'file3line25' }).locator('.collapse-button a').click();
    await lineWith(page, 'file3line25').waitFor({ state: 'hidden' });
    await editor.pause();
    await page.keyboard.press('Alt+y');
    await eventually(() => isLineOnScreen(page, 'file3line25'));
    assert.deepEqual([project.has(pathOf(1)), project.read(pathOf(3))], [false, rows(80)]);
  });

  it('takes eight quick presses for eight decisions, and a held key for one', async () => {
    const files = [0, 1, 2];
    const { editor, chat, project, shoot } = await journey({
      viewport: LAPTOP,
      files: Object.fromEntries(files.map((file) => [pathOf(file), rows(50)])),
      script: [together(...files.map((file) => write(pathOf(file), withChanged(file, CHANGED_ROWS)))), say('Edited.')],
    });
    const { page } = editor;
    await editor.say('Edit them all.');
    await chat.getByText('Edited.').waitFor();
    await editor.run('Tiller: Review Changes');
    await editor.lenses('Accept').first().waitFor();
    await shoot('one-diff');
    for (let press = 0; press < 8; press++) await Promise.all([page.keyboard.press('Alt+y'), page.waitForTimeout(390)]);
    await positionIs(editor, 'Hunk 4 of 5, file 2 of 3');

    await editor.pause();
    await page.keyboard.down('Alt');
    await page.keyboard.down('y');
    await page.waitForTimeout(400);
    for (let repeat = 0; repeat < 20; repeat++) await page.keyboard.down('y');
    for (const key of ['y', 'Alt']) await page.keyboard.up(key);
    await editor.pause();
    await positionIs(editor, 'Hunk 5 of 5, file 2 of 3');

    // A key just after typing decides the hunk with what was typed.
    await page.keyboard.type('my ');
    await page.keyboard.press('Alt+y');
    await positionIs(editor, 'Hunk 1 of 5, file 3 of 3');
    assert.deepEqual(
      files.map((file) => project.read(pathOf(file))),
      [withChanged(0, CHANGED_ROWS), withChanged(1, CHANGED_ROWS).replace('file1line45', 'my $&'), rows(50)],
    );
  });

  it('decides a rename across 16 files at once, apart from the hunk that differs', async () => {
    const names = [...Array(16).keys()].map((file) => `src/use${file}.js`);
    const source = (file) =>
      `import { getUser } from './users.js';\n\nexport async function show${file}(id) {\n  const user = await getUser(id + ${file});\n  return user.name;\n}\n`;
    const { editor, chat, project, shoot } = await journey({
      viewport: LAPTOP,
      files: Object.fromEntries(names.map((name, file) => [name, source(file)])),
      script: [
        edit(names[7], 'id + 7', 'id - 7'),
        say('Subtracted.'),
        shell('sed -i s/getUser/fetchUser/ src/*'),
        say('Renamed.'),
      ],
    });
    await editor.say('Subtract the 7.');
    await chat.getByText('Subtracted.').waitFor();
    // The tree is folded away with the rows that it had before the rename.
    await editor.run('Tiller: Focus on Changes View');
    await editor.changeRow(/^use7\.js/).waitFor();
    await editor.page.getByRole('button', { name: /^Changes.* Section/ }).click();
    await editor.say('Rename getUser.');
    await chat.getByText('Renamed.').waitFor();
    await editor.run('Tiller: Review Changes');
    await editor.lenses('Show Them').first().click();
    await editor.changeRow(/^31× getUser → fetchUser, 16 files/).waitFor();
    await editor.changeRow(/^use0\.js:4, const user = await fetchUser/).waitFor();
    await shoot('alike');
    await editor.lenses('Accept 31 Alike').first().click();

    await editor.tab('use7.js (Draft)').waitFor();
    const renamed = (file) => source(file).replaceAll('getUser', 'fetchUser');
    await eventually(() =>
      assert.deepEqual(
        names.map((name) => project.read(name)),
        names.map((_, file) => (file === 7 ? source(7).replace('getUser', 'fetchUser') : renamed(file))),
      ),
    );
  });
});
