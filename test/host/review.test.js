import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { rows } from '../support/project.js';
import { edit, eventually, together, write } from '../support/script.js';
import { execute, onDisk, play, putFiles, tabs, typeInto } from './window.js';

const cursor = () => {
  const { document, selection } = vscode.window.activeTextEditor;
  return `${document.uri.path}:${selection.active.line + 1}`;
};

async function lenses() {
  const found = await execute('vscode.executeCodeLensProvider', vscode.window.activeTextEditor.document.uri);
  return found.map(({ range, command }) => ({
    ...command,
    text: `${range.start.line + 1} ${command.title.replace(/^\$\(\S+\)\s/, '')}`,
  }));
}

const lensTexts = async () => (await lenses()).map(({ text }) => text);
const click = (lens) => execute(lens.command, ...lens.arguments);
const editRows = (file, ...numbers) => together(...numbers.map((n) => edit(file, `row ${n}\n`, `new ${n}\n`)));

describe('review', () => {
  it('puts Accept and Reject on every hunk, and closes the diff after the last', async () => {
    putFiles({ 'lens.txt': rows(9) });
    await play(editRows('lens.txt', 2), edit('lens.txt', 'row 5', '  row 5'), edit('lens.txt', 'row 9\n', ''));
    await execute('tiller.reviewChanges');
    assert.deepEqual(await lensTexts(), [
      '2 Accept',
      '2 Reject',
      '5 Accept',
      '5 Reject',
      '5 Only whitespace changes',
      '9 Accept',
      '9 Reject',
    ]);

    const [acceptFirst, , , rejectSecond, , acceptThird] = await lenses();
    for (const lens of [acceptThird, rejectSecond]) await click(lens);
    assert.deepEqual(tabs(), ['lens.txt (Draft)']);
    await click(acceptFirst);
    assert.equal(onDisk('lens.txt'), rows(8).replace('row 2', 'new 2'));
    await eventually(() => assert.deepEqual(tabs(), []));
  });

  it('moves from hunk to hunk across files, both ways and around', async () => {
    putFiles({ 'move/a.txt': rows(9), 'move/b.txt': rows(9) });
    await play(editRows('move/a.txt', 2, 7), editRows('move/b.txt', 4));
    const visited = [];
    for (const command of [
      'nextHunk',
      'nextHunk',
      'nextHunk',
      'nextHunk',
      'previousHunk',
      'previousHunk',
      'previousHunk',
    ]) {
      await execute(`tiller.${command}`);
      visited.push(cursor().replace('/move/', ''));
    }
    assert.deepEqual(visited, ['a.txt:2', 'a.txt:7', 'b.txt:4', 'a.txt:2', 'b.txt:4', 'a.txt:7', 'a.txt:2']);
  });

  it('decides the hunk at the cursor and goes on to the next, in the next file too', async () => {
    putFiles({ 'keys/a.txt': rows(9), 'keys/b.txt': rows(9) });
    await play(edit('keys/a.txt', 'row 2\n', 'x\ny\nz\n'), editRows('keys/a.txt', 7), editRows('keys/b.txt', 4, 6));
    await execute('tiller.reviewChanges');
    await execute('tiller.rejectHunk');
    assert.equal(cursor(), '/keys/a.txt:7');
    await execute('tiller.acceptHunk');
    assert.equal(cursor(), '/keys/b.txt:4');
    await execute('tiller.rejectFile');
    assert.deepEqual([onDisk('keys/a.txt'), onDisk('keys/b.txt')], [rows(9).replace('row 7', 'new 7'), rows(9)]);
    await eventually(() => assert.deepEqual(tabs(), []));
  });

  it('shows a hunk that is off the screen instead of accepting it', async () => {
    putFiles({ 'far.txt': rows(900) });
    await play(editRows('far.txt', 800));
    await execute('tiller.reviewChanges');
    await execute('cursorTop');
    await eventually(() => vscode.window.activeTextEditor.visibleRanges[0].start.line === 0);
    await execute('tiller.acceptHunk');
    assert.deepEqual([cursor(), onDisk('far.txt')], ['/far.txt:800', rows(900)]);
  });

  it("offers a choice where the user's typing overlaps a hunk", async () => {
    putFiles({ 'both.txt': rows(5) });
    await play(editRows('both.txt', 3));
    const document = await typeInto('both.txt', 2, 'my ');
    await execute('tiller.acceptAll');
    assert.match(document.getText(), /my row 3/);
    await execute('tiller.reviewChanges');
    assert.deepEqual(await lensTexts(), ['3 Keep Mine', "3 Take Tiller's", '3 You changed this too']);
    await click((await lenses())[1]);
    assert.equal(document.getText(), rows(5).replace('row 3', 'new 3'));
  });

  it('copes with a new file whose name is awkward in a URI', async () => {
    const file = 'new/50% #1 ü.txt';
    await play(write(file, 'text\n'));
    await execute('tiller.reviewChanges');
    assert.deepEqual(await lensTexts(), ['1 Accept', '1 Reject', '1 New file']);
    await execute('tiller.acceptHunk');
    assert.equal(onDisk(file), 'text\n');
  });

  it('shows all files in one editor until nothing is pending', async () => {
    await play(write('all/a.txt', 'a\n'), write('all/b.txt', 'b\n'));
    await execute('tiller.reviewAllFiles');
    await eventually(() => assert.match(String(tabs()), /^Tiller's Draft/));
    await execute('tiller.acceptAll');
    await eventually(() => assert.deepEqual(tabs(), []));
  });
});
