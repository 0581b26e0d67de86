import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { afterTest } from '../support/clean-up.js';
import { eventually } from '../support/script.js';
import { execute, play, putFiles, uriOf } from './window.js';

async function selectSecondLine(file) {
  putFiles({ [file]: 'one\r\nCHOSEN\r\nthree\r\n' });
  await vscode.window.showTextDocument(uriOf(file), { selection: new vscode.Range(1, 0, 2, 0) });
  afterTest(() => execute('workbench.action.closeAllEditors'));
  await eventually(() => vscode.window.activeTextEditor?.selection.start.line === 1);
}

describe('the prompt', () => {
  it('has nothing of the editor for a goal from the palette, which shows no chips, and Show Prompt shows it', async () => {
    await selectSecondLine('chosen.txt');
    const heard = (await play()).heard();
    assert.doesNotMatch(heard.join(), /CHOSEN/);

    await execute('tiller.showPrompt');
    const shown = vscode.window.activeTextEditor.document.getText();
    assert.ok(shown.includes(heard.at(-1)));
    assert.match(shown, /\d{3} {2}1\. System rules and tools\n +0 {2}2\. Configuration\n +\d+ {2}3\. Context/);
  });
});
