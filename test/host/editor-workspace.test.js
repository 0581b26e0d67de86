import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { EditorWorkspace } from '../../src/vscode/editor/editor-workspace.js';
import { afterTest } from '../support/clean-up.js';
import { latin1, rows } from '../support/project.js';
import { edit, eventually, read } from '../support/script.js';
import { configure, deliberately, execute, folder, onDisk, play, putFiles, typeInto, uriOf } from './window.js';

describe("the editor's files", () => {
  it('are read with their unsaved text, and an accept goes into that text without saving it', async () => {
    putFiles({ 'unsaved.txt': `\ufeff${rows(5).replaceAll('\n', '\r\n')}` });
    const saved = onDisk('unsaved.txt');
    const document = await typeInto('unsaved.txt', 0, 'typed\n');
    const model = await play(read('unsaved.txt'), edit('unsaved.txt', 'row 4', 'four'));
    assert.equal(model.results()[0].replace(/^\d+\t/gm, ''), `typed\n${rows(5)}`);

    await execute('tiller.acceptAll');
    assert.equal(document.getText(), 'typed\r\nrow 1\r\nrow 2\r\nrow 3\r\nfour\r\nrow 5\r\n');
    assert.deepEqual([document.isDirty, onDisk('unsaved.txt')], [true, saved]);
    await vscode.window.showTextDocument(document);
    await execute('undo');
    await eventually(() => assert.match(document.getText(), /^typed[^]*row 4/));
  });

  it('get exact bytes when they are open and saved, and no save action runs', async () => {
    await configure('files.trimTrailingWhitespace', true);
    putFiles({ 'mixed.txt': latin1('caf\xe9  \r\nold\nend\r\n') });
    const { document } = await vscode.window.showTextDocument(uriOf('mixed.txt'));
    await play(edit('mixed.txt', 'old', 'new'));
    await execute('tiller.acceptAll');
    assert.equal(onDisk('mixed.txt', 'latin1'), 'caf\xe9  \r\nnew\nend\r\n');
    await eventually(() => assert.match(document.getText(), /new/));
    await execute('workbench.action.closeAllEditors');
  });

  it('are edited and shown in the encoding that the editor uses for each', async () => {
    putFiles({ 'legacy.txt': latin1('\xe4\xe0\n') });
    await vscode.workspace.openTextDocument(uriOf('legacy.txt'), { encoding: 'windows1251' });
    await play(edit('legacy.txt', 'да', 'нет'));
    await execute('tiller.reviewChanges');
    assert.equal(vscode.window.activeTextEditor.document.getText(), 'нет\n');
    await deliberately('tiller.acceptFile');
    assert.equal(onDisk('legacy.txt', 'latin1'), '\xed\xe5\xf2\n');
  });

  it('refuse a write over text that was typed after they were read', async () => {
    putFiles({ 'race.txt': 'old\n' });
    const workspace = new EditorWorkspace(folder);
    const seen = await workspace.read('race.txt');
    const document = await typeInto('race.txt', 0, 'typed ');
    await assert.rejects(
      workspace.write('race.txt', { type: 'file', bytes: Buffer.from('new\n') }, seen),
      /changed just now/,
    );
    assert.deepEqual([document.getText(), onDisk('race.txt')], ['typed old\n', 'old\n']);
  });

  /** Rewrites row 3 of an open file, and types at a line before the editor can have loaded that. */
  async function typeJustAfterWrite(file, line) {
    putFiles({ [file]: rows(5) });
    const editor = await vscode.window.showTextDocument(uriOf(file));
    afterTest(() => execute('workbench.action.revertAndCloseActiveEditor'));
    const workspace = new EditorWorkspace(folder);
    const version = { type: 'file', bytes: Buffer.from(rows(5).replace('row 3', 'written')) };
    await workspace.write(file, version, await workspace.read(file));
    await editor.edit((change) => change.insert(new vscode.Position(line, 0), 'typed '));
    return { workspace, document: editor.document };
  }

  it('keep a write and a keystroke that came before the editor had loaded it, and save without a question', async () => {
    const { workspace, document } = await typeJustAfterWrite('unwatched/merged.txt', 0);
    const both = `typed ${rows(5).replace('row 3', 'written')}`;
    await eventually(async () => assert.equal((await workspace.read('unwatched/merged.txt')).bytes.toString(), both));
    assert.deepEqual([await document.save(), onDisk('unwatched/merged.txt')], [true, both]);
  });

  it('withdraw such a write if the keystroke is on its lines', async () => {
    const { workspace, document } = await typeJustAfterWrite('unwatched/withdrawn.txt', 2);
    await eventually(() => assert.equal(onDisk('unwatched/withdrawn.txt'), rows(5)));
    assert.deepEqual(
      [await workspace.holdsUnsavedWrite('unwatched/withdrawn.txt'), document.getText()],
      [false, rows(5).replace('row 3', 'typed row 3')],
    );
  });
});
