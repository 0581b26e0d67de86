import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { afterTest } from '../support/clean-up.js';
import { eventually } from '../support/script.js';
import { configure, execute, play, putFiles, uriOf } from './window.js';

async function selectSecondLine(file) {
  putFiles({ [file]: 'one\r\nCHOSEN\r\nthree\r\n' });
  await vscode.window.showTextDocument(uriOf(file), { selection: new vscode.Range(1, 0, 2, 0) });
  afterTest(() => execute('workbench.action.closeAllEditors'));
  await eventually(() => vscode.window.activeTextEditor?.selection.start.line === 1);
}

describe('what the editor adds to the prompt', () => {
  it('is the open file, its selection and the errors, and Show Prompt shows it', async () => {
    const problems = vscode.languages.createDiagnosticCollection();
    afterTest(() => problems.dispose());
    const at = new vscode.Range(2, 0, 2, 1);
    problems.set(uriOf('chosen.txt'), [
      new vscode.Diagnostic(at, 'AN ERROR'),
      new vscode.Diagnostic(at, 'A HINT', vscode.DiagnosticSeverity.Hint),
    ]);
    await selectSecondLine('chosen.txt');
    const context = (await play()).heard().find((text) => text.includes('Open file'));
    assert.match(context, /chosen\.txt:2-2:\n<selection>\nCHOSEN\n<\/selection>[^]*chosen\.txt:3: AN ERROR$/);

    await execute('tiller.showPrompt');
    const shown = vscode.window.activeTextEditor.document.getText();
    assert.ok(shown.includes(context));
    assert.match(shown, /\d{3} {2}1\. System rules and tools\n +0 {2}2\. Configuration\n +\d+ {2}3\. Context/);
  });

  it('is nothing if the user says so', async () => {
    await configure('tiller.context.editor', false);
    await selectSecondLine('private.txt');
    assert.doesNotMatch((await play()).heard().join(), /Open file|CHOSEN/);
  });
});
