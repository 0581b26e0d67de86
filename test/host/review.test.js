import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { afterTest } from '../support/clean-up.js';
import { rows } from '../support/project.js';
import { edit, eventually, shell, together, write } from '../support/script.js';
import { configure, deliberately, execute, onDisk, play, putFiles, tabs, typeInto, uriOf } from './window.js';

const cursor = () => {
  const { document, selection } = vscode.window.activeTextEditor;
  return `${document.uri.path}:${selection.active.line + 1}`;
};

async function lenses() {
  const found = await execute('vscode.executeCodeLensProvider', vscode.window.activeTextEditor.document.uri);
  return found
    .filter(({ command }) => !/^(Comment|Hunk \d)|Alike|Show Them|Reject \d/.test(command.title))
    .map(({ range, command }) => ({
      ...command,
      text: `${range.start.line + 1} ${command.title.replace(/^\$\(\S+\)\s/, '')}`,
    }));
}

const lensTexts = async () => (await lenses()).map(({ text }) => text);
const click = (lens) => deliberately(lens.command, ...lens.arguments);
const editRows = (file, ...numbers) => together(...numbers.map((n) => edit(file, `row ${n}\n`, `new ${n}\n`)));

describe('review', () => {
  it('puts Accept and Reject on every hunk, and closes the diff after the last', async () => {
    await configure('diffEditor.useInlineViewWhenSpaceIsLimited', false);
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
    await deliberately('tiller.rejectHunk');
    assert.equal(cursor(), '/keys/a.txt:7');
    await deliberately('tiller.acceptHunk');
    assert.equal(cursor(), '/keys/b.txt:4');
    await deliberately('tiller.rejectFile');
    assert.deepEqual([onDisk('keys/a.txt'), onDisk('keys/b.txt')], [rows(9).replace('row 7', 'new 7'), rows(9)]);
    await eventually(() => assert.deepEqual(tabs(), []));
  });

  it('shows a hunk that is off the screen instead of accepting it', async () => {
    putFiles({ 'far.txt': rows(900) });
    await play(editRows('far.txt', 800));
    await execute('tiller.reviewChanges');
    await execute('cursorTop');
    await eventually(() => vscode.window.activeTextEditor.visibleRanges[0].start.line === 0);
    await deliberately('tiller.acceptHunk');
    assert.deepEqual([cursor(), onDisk('far.txt')], ['/far.txt:800', rows(900)]);
  });

  it("offers a choice where the user's typing overlaps a hunk", async () => {
    putFiles({ 'both.txt': rows(5) });
    await play(editRows('both.txt', 3));
    const document = await typeInto('both.txt', 2, 'my ');
    await execute('tiller.acceptAll');
    assert.match(document.getText(), /my row 3/);
    await execute('tiller.reviewChanges');
    assert.deepEqual(await lensTexts(), [
      '2 Keep Mine',
      "2 Take Tiller's",
      '2 Ask Tiller to Redo',
      '2 You changed this too',
    ]);
    await click((await lenses())[1]);
    assert.equal(document.getText(), rows(5).replace('row 3', 'new 3'));
  });

  it('copes with a new file whose name is awkward in a URI', async () => {
    const file = 'new/50% #1 ü.txt';
    await play(write(file, 'text\n'));
    await execute('tiller.reviewChanges');
    assert.deepEqual(await lensTexts(), ['1 Accept', '1 Reject', '1 New file']);
    await deliberately('tiller.acceptHunk');
    assert.equal(onDisk(file), 'text\n');
  });

  it('shows all files in one editor until nothing is pending', async () => {
    await play(write('all/a.txt', 'a\n'), write('all/b.txt', 'b\n'));
    await execute('tiller.reviewAllFiles');
    await eventually(() => assert.match(String(tabs()), /^Tiller's Draft/));
    await execute('tiller.acceptAll');
    await eventually(() => assert.deepEqual(tabs(), []));
  });

  it('takes a held key for one decision', async () => {
    putFiles({ 'held.txt': rows(9) });
    await play(editRows('held.txt', 2, 4, 6));
    await execute('tiller.reviewChanges');
    await deliberately('tiller.nextHunk');
    await Promise.all([1, 2, 3].map(() => execute('tiller.acceptHunk')));
    assert.equal(onDisk('held.txt'), rows(9).replace('row 4', 'new 4'));
  });

  it('asks the model to redo a hunk that is in conflict', async () => {
    putFiles({ 'redo.txt': rows(5) });
    const model = await play(editRows('redo.txt', 3), { text: 'Done.' }, edit('redo.txt', 'mine', 'mine and new'));
    putFiles({ 'redo.txt': rows(5).replace('row 3', 'mine') });
    await execute('tiller.reviewChanges');
    await click((await lenses())[2]);
    await eventually(() => model.requests.length === 4);
    assert.match(model.heard().slice(-2).join('\n'), /rejected[^]*-mine\n\+new 3[^]*edited redo.txt near line 3/);
  });

  it("takes what is typed on the draft's side, unformatted and with no need to save", async () => {
    await configure('files.trimTrailingWhitespace', true);
    putFiles({ 'typed.txt': 'kept  \r\nold\nend\r\n' });
    await play(edit('typed.txt', 'old', 'new'));
    await execute('tiller.reviewChanges');
    const editor = vscode.window.activeTextEditor;
    for (const word of ['very ', 'my ']) {
      await editor.edit((change) => change.insert(new vscode.Position(1, 0), word));
      await eventually(async () => !editor.document.isDirty && (await lenses()).length === 2);
    }
    assert.equal(onDisk('typed.txt'), 'kept  \r\nold\nend\r\n');
    await deliberately('tiller.acceptFile');
    assert.equal(onDisk('typed.txt'), 'kept  \r\nmy very new\nend\r\n');
  });

  it('formats nothing when the draft is saved by hand', async () => {
    await configure('[plaintext]', { 'editor.formatOnSave': true });
    let formats = 0;
    const provideDocumentFormattingEdits = () => {
      formats++;
      return [vscode.TextEdit.insert(new vscode.Position(0, 0), 'formatted ')];
    };
    const formatter = vscode.languages.registerDocumentFormattingEditProvider(
      { pattern: '**/formatted.txt' },
      { provideDocumentFormattingEdits },
    );
    afterTest(() => formatter.dispose());
    putFiles({ 'formatted.txt': rows(5) });
    await play(editRows('formatted.txt', 4));
    await execute('tiller.reviewChanges');
    await execute('workbench.action.files.save');
    await eventually(() => vscode.window.activeTextEditor.document.getText().startsWith('row 1'));
    await execute('tiller.nextHunk');
    await execute('type', { text: 'my ' });
    await execute('workbench.action.files.save');
    await deliberately('tiller.acceptFile');
    assert.equal(onDisk('formatted.txt'), rows(5).replace('row 4', 'my new 4'));
    assert.ok(formats > 0);
  });

  it('brings back a hunk of a renamed file that went into unsaved text which is then discarded', async () => {
    putFiles({ 'before.txt': rows(20) });
    await play(shell('mv before.txt after.txt'), editRows('after.txt', 15));
    await typeInto('before.txt', 0, 'my ');
    await execute('tiller.reviewChanges');
    await execute('tiller.nextHunk');
    await deliberately('tiller.acceptHunk');
    assert.match((await vscode.window.showTextDocument(uriOf('before.txt'))).document.getText(), /^my [^]*new 15/);
    await execute('workbench.action.revertAndCloseActiveEditor');
    await eventually(async () => {
      await execute('tiller.acceptAll');
      assert.equal(onDisk('after.txt'), rows(20).replace('row 15', 'new 15'));
    });
  });

  it('loses nothing that is typed while the draft is being saved', async () => {
    await play(write('quick.txt', '.\n'));
    await execute('tiller.reviewChanges');
    const editor = vscode.window.activeTextEditor;
    const pauses = [290, 300, 310, 320, 330, 345, 360, 380, 400, 430];
    for (const pause of pauses) {
      await execute('type', { text: `${pause} ` });
      await sleep(pause);
    }
    await eventually(async () => !editor.document.isDirty && (await lenses()).length > 0);
    await deliberately('tiller.acceptFile');
    assert.equal(onDisk('quick.txt'), `${pauses.join(' ')} .\n`);
  });

  it('stays open when typing takes away the last hunk for a moment', async () => {
    putFiles({ 'pause.txt': 'word\n' });
    await play(edit('pause.txt', 'word', 'xword'));
    await execute('tiller.reviewChanges');
    await execute('deleteRight');
    await sleep(1500);
    await execute('type', { text: 's' });
    await eventually(async () => (await lenses()).length === 2);
    await deliberately('tiller.acceptFile');
    assert.equal(onDisk('pause.txt'), 'sword\n');
    await eventually(() => assert.deepEqual(tabs(), []));
  });

  it('undoes an accept and a reject', async () => {
    putFiles({ 'undo.txt': rows(3) });
    await play(editRows('undo.txt', 2));
    for (const command of ['acceptAll', 'undo', 'rejectAll', 'undo', 'reviewChanges'])
      await deliberately(`tiller.${command}`);
    assert.deepEqual([onDisk('undo.txt'), await lensTexts()], [rows(3), ['1 Accept', '1 Reject']]);
  });

  it('keeps tried hunks listed, each with Keep and Revert', async () => {
    putFiles({ 'try.txt': rows(9) });
    await play(editRows('try.txt', 2, 7));
    await execute('tiller.tryIt');
    assert.match(onDisk('try.txt'), /new 2[^]*new 7/);
    await execute('tiller.reviewChanges');
    assert.deepEqual(
      [tabs(), await lensTexts()],
      [['try.txt (Applied Temporarily)'], ['1 Keep', '1 Revert', '6 Keep', '6 Revert']],
    );
    await deliberately('tiller.takeBackHunk');
    await deliberately('tiller.keepHunk');
    assert.equal(onDisk('try.txt'), rows(9).replace('row 7', 'new 7'));
    await eventually(() => assert.deepEqual(tabs(), []));
  });

  it('exports a patch', async () => {
    await play(write('exported.txt', 'text\n'));
    await execute('tiller.exportPatch', uriOf('out.patch'));
    assert.match(onDisk('out.patch'), /^\+\+\+ b\/exported.txt\n@@ -0,0 \+1 @@\n\+text\n/m);
  });
});
