// The window that the host suite runs in, and the folder that is open in it.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { DOUBLE_CLICK_MS } from '../../src/vscode/review/repeat-guard.js';
import { afterTest } from '../support/clean-up.js';
import { scriptedModel } from '../support/script.js';

export const folder = vscode.workspace.workspaceFolders[0].uri;
export const execute = (command, ...args) => vscode.commands.executeCommand(command, ...args);
/** Decisions in quick succession count as a double click. */
export const deliberately = (command, ...args) => sleep(DOUBLE_CLICK_MS + 50).then(() => execute(command, ...args));
export const uriOf = (file) => vscode.Uri.joinPath(folder, file);
export const onDisk = (file, encoding = 'utf8') => fs.readFileSync(uriOf(file).fsPath, encoding);
export const tabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs).map(({ label }) => label);

/** The editor remembers closed files for a while, so each test uses names of its own. */
export function putFiles(files) {
  for (const [file, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(uriOf(file).fsPath), { recursive: true });
    fs.writeFileSync(uriOf(file).fsPath, content);
  }
}

/** Types at the start of a line, without saving. */
export async function typeInto(file, line, text) {
  const editor = await vscode.window.showTextDocument(uriOf(file), { preview: false });
  await editor.edit((edit) => edit.insert(new vscode.Position(line, 0), text));
  afterTest(async () => {
    if (editor.document.isClosed) return;
    await vscode.window.showTextDocument(editor.document);
    await execute('workbench.action.revertAndCloseActiveEditor');
  });
  return editor.document;
}

export async function configure(name, value) {
  const update = (to) => vscode.workspace.getConfiguration().update(name, to, vscode.ConfigurationTarget.Global);
  afterTest(() => update(undefined));
  await update(value);
}

/** Has the extension play a script, as the one attempt at a goal that cannot be met. */
export async function play(...script) {
  const model = await scriptedModel(script);
  await configure('tiller.model.baseUrl', model.url);
  await configure('tiller.model.name', 'scripted');
  await configure('tiller.goal.maxAttempts', 1);
  afterTest(async () => {
    await execute('tiller.stop');
    await execute('tiller.rejectAll');
    await execute('tiller.keepAll');
    await execute('tiller.newChat');
  });
  await execute('tiller.runGoal', '`exit 1` passes');
  return model;
}
