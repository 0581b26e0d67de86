// Opening a window costs more than most journeys do. So a window stays open for the next journey, which puts its own
// files into the same folder. Both sides of the hand-over are here.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { writeSettings } from '../../scripts/code-server.js';
import { eventually } from '../support/script.js';

const TIDY_MS = 10_000;
const TIDY_COMMANDS = [
  'workbench.action.closeQuickOpen',
  'workbench.action.terminal.killAll',
  'workbench.action.resetViewLocations',
  'workbench.action.closePanel',
  'workbench.action.closeAuxiliaryBar',
  'workbench.action.closeAllGroups',
  'tiller.newChat',
  'notifications.clearAll',
];

export const KEY_BINDINGS = [
  { key: 'ctrl+alt+f9', command: 'runCommands', args: { commands: TIDY_COMMANDS } },
  // code-server does not notice that another program has changed the user's settings. It reads them when it saves one.
  { key: 'ctrl+alt+f10', command: 'workbench.action.toggleMultiCursorModifier' },
];

/** A change of this setting asks for a restart, so a window keeps the value that it opened with. */
const TRUST = 'security.workspace.trust.enabled';

let settingsChanges = 0;

/** Replaces the user's settings in an open window. */
export async function changeSettings({ page, server }, settings) {
  const title = `Settings ${++settingsChanges}`;
  const { [TRUST]: trust } = JSON.parse(fs.readFileSync(server.settingsFile, 'utf8'));
  writeSettings(server.settingsFile, { ...settings, [TRUST]: trust, 'window.title': title });
  await eventually(async () => {
    await page.keyboard.press('Control+Alt+F10');
    await eventually(async () => assert.equal(await page.title(), title), 2000);
  });
}

/** Gives the project settings of its own. The window can miss a file in a new folder, so it is written until it is read. */
export async function changeWorkspaceSettings({ page }, project, settings) {
  const title = `Settings ${++settingsChanges}`;
  await eventually(() => {
    project.write('.vscode/settings.json', JSON.stringify({ ...settings, 'window.title': title }));
    return eventually(async () => assert.equal(await page.title(), title), 1000);
  });
}

/** Moves a project into the folder that the window has open. */
export function moveInto(folder, project) {
  for (const name of fs.readdirSync(folder)) fs.rmSync(path.join(folder, name), { recursive: true, maxRetries: 5 });
  for (const name of fs.readdirSync(project.cwd)) fs.renameSync(project.at(name), path.join(folder, name));
  project.cwd = folder;
}

export async function layoutOf({ page }) {
  const [sidebar, editors] = await Promise.all(
    ['.part.sidebar', '.part.editor'].map((part) => page.locator(part).boundingBox()),
  );
  // Not the top, where a banner may come and go.
  return { sidebar: sidebar.width, right: editors.x + editors.width, bottom: editors.y + editors.height };
}

/** Closes all that a journey has opened. Throws if anything is left, or if the window's parts do not get back to `layout`. */
export async function tidy(editor, layout) {
  const { page, chat, input } = editor;
  await page.keyboard.press('Control+Alt+F9');
  await closeOtherChats(editor);
  await clickAll(chat.locator('[role="switch"][aria-checked="true"]'));
  await input.fill('');
  if ((await layoutOf(editor)).sidebar !== layout.sidebar) await editor.widenSidebar(layout.sidebar);
  await page.mouse.move(0, 0);
  await page.keyboard.press('Control+Alt+F9');
  const left = [
    page.locator('.tabs-container .tab, .notification-toast, .monaco-dialog-box'),
    chat.locator('.transcript, nav.tabs, .states > *, .chips li, [role="switch"][aria-checked="true"]'),
  ];
  await eventually(async () => {
    assert.deepEqual(await Promise.all(left.map((things) => things.count())), [0, 0]);
    assert.deepEqual([await layoutOf(editor), await input.inputValue()], [layout, '']);
  }, TIDY_MS / 10);
}

/** Waits for a new chat, and closes every chat beside it. */
export async function closeOtherChats({ page, chat }) {
  await chat.locator('.welcome').waitFor({ timeout: TIDY_MS });
  await eventually(async () => {
    await clickAll(page.locator('.monaco-dialog-box .monaco-button', { hasText: 'Close Chat' }));
    await clickAll(chat.locator('nav.tabs [aria-current="false"] + button'));
    return (await chat.locator('nav.tabs').count()) === 0;
  }, TIDY_MS);
}

/** Unlike a click of the mouse, this does not wait for a button that has just gone. It gives each click time to work. */
function clickAll(buttons) {
  return buttons.evaluateAll((all) => {
    for (const button of all.filter(({ clickedAt = 0 }) => Date.now() - clickedAt > 2000))
      Object.assign(button, { clickedAt: Date.now() }).click();
  });
}
