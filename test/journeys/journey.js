import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { afterTest } from '../support/clean-up.js';
import { Project } from '../support/project.js';
import { eventually, scriptedModel } from '../support/script.js';
import { openEditor } from './shared-editor.js';
import { closeOtherChats } from './shared-window.js';

const FAILURES = 'out/failures';
/** Pictures of the way, for a person to look at. They are taken only with TILLER_SCENES=1. */
const SCENES = 'out/scenes';

/** A window with the VSIX installed and the chat open. A failure leaves a screenshot. See `openEditor` for the options. */
export async function newEditor(options = {}) {
  const { editor, opened } = await openEditor(options);
  afterTest(async ({ state, title }) => {
    // A journey that will be tried again has no state yet.
    if (state === undefined) console.warn(`Failed, and is tried once more: ${title}`);
    const hasFailed = state === 'failed' || state === undefined;
    try {
      if (!hasFailed) return;
      fs.mkdirSync(FAILURES, { recursive: true });
      await editor.page.screenshot({ path: path.join(FAILURES, `${title.replace(/\W+/g, '-').slice(0, 60)}.png`) });
    } finally {
      await editor.close({ hasFailed });
    }
  });
  await opened;
  return editor;
}

export const LAPTOP = { width: 1366, height: 768 };

/** Settings with which every command asks. */
export const unsandboxed = { 'tiller.security.sandboxMode': 'danger-full-access' };

/** The editor, open on a project, with a scripted model set up. `settings` may be a function of that model. */
export async function journey({
  files,
  git,
  project = new Project(files, { git }),
  script,
  server,
  settings,
  ...options
}) {
  const model = await scriptedModel(script, server);
  const editor = await newEditor({
    project,
    settings: {
      'tiller.model.baseUrl': model.url,
      'tiller.model.name': 'scripted',
      'tiller.mode': 'quick',
      'tiller.security.writable': project.openFolders,
      ...(typeof settings === 'function' ? settings(model) : settings),
    },
    ...options,
  });
  return { editor, model, project, chat: editor.chat, shoot: shooter(editor) };
}

/** Waits until the input box has this text. */
export function holds(editor, text) {
  return eventually(async () => assert.equal(await editor.input.inputValue(), text));
}

/** Closes all chats and opens one again from its log, as a reload does at many times the cost. */
export async function reopen(editor, title) {
  await editor.run('Tiller: New Chat');
  await closeOtherChats(editor);
  await editor.chat.locator('.starter', { hasText: title }).click();
  await editor.chat.locator('.transcript').waitFor();
}

export function shooter({ page }) {
  return async (name) => {
    if (process.env.TILLER_SCENES) await page.screenshot({ path: path.join(SCENES, `${name}.png`) });
  };
}

/** A promise that the test resolves when it is ready to go on. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
