// The journeys of one process share a server and a browser, and where they can a window (see shared-window.js). Each
// journey gets its own files and settings, an empty home folder, and no chat.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { startCodeServer, writeSettings } from '../../scripts/code-server.js';
import {
  browserOptions,
  Editor,
  extensionsFolder,
  NO_MODEL_ENV,
  NO_MODEL_SETTINGS,
  PATIENCE_MS,
  startEditor,
  VIEWPORT,
} from '../../scripts/editor-driver.js';
import { LEAN_SETTINGS, linkBuiltIns, NO_OPTIMIZING } from '../support/lean-editor.js';
import { eventually } from '../support/script.js';
import { changeSettings, KEY_BINDINGS, layoutOf, moveInto, tidy } from './shared-window.js';

const SETTINGS = { ...NO_MODEL_SETTINGS, ...LEAN_SETTINGS, 'security.workspace.trust.enabled': false };

/** What the running server needs of its profile, and what an open window needs besides. */
const KEPT_FOR_SERVER = ['config.yaml', 'data/logs', 'data/code-server-ipc.sock', 'data/User/keybindings.json'];
const KEPT_FOR_WINDOW = [...KEPT_FOR_SERVER, 'data/User/settings.json', 'data/User/workspaceStorage'];

const scratch = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-journeys-')));
const folder = path.join(scratch, 'a project');
const env = { NODE_COMPILE_CACHE: path.join(scratch, 'compiled') };
let shared;

fs.mkdirSync(folder);
// A worker of a parallel run has no hook after its last file. When it exits, its server and its browser are killed.
if (!process.env.MOCHA_WORKER_ID) after(stopShared);
process.once('exit', () => {
  shared?.server.ended.kill();
  // An extension host writes its compile cache as it ends, which can be during the first try.
  const remove = () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  try {
    remove();
  } catch {
    remove();
  }
});

/**
 * An editor with the chat open on `project`, on its `workspaceFile`, or in an empty window. It returns before the window
 * is ready, so that a caller can close one that never gets there.
 *
 * - `isNew`: no earlier journey has used the window.
 * - `isLast`: no later journey gets it, because this one changes what `tidy` cannot put back.
 * - `extension`: the folder of another extension to run.
 * - `locale` and `env`: the editor's language and its variables. Either costs a server and a browser of its own.
 */
export async function openEditor({ project, workspaceFile, extension, locale, isNew, isLast, viewport, ...options }) {
  const settings = { ...SETTINGS, ...options.settings };
  if (locale || options.env) {
    const editor = await startEditor({
      settings,
      locale,
      env: { ...env, ...options.env },
      builtIns: await linkBuiltIns(scratch),
    });
    return { editor, opened: editor.open(project.cwd) };
  }

  const isOrdinary = project && !workspaceFile && !extension;
  if (shared?.layout && (isNew || !isOrdinary)) await closeWindow().catch(stopShared);
  shared ??= await startShared();
  const { server, page, profile } = shared;
  const editor = new Editor(page, server, profile, async ({ hasFailed }) => {
    // If a journey or the reset fails, the state of the server and the browser is unknown, so both start anew.
    if (hasFailed) return stopShared();
    await (isOrdinary && !isLast ? keepWindow(editor).catch(giveUpWindow) : closeWindow()).catch(stopShared);
  });

  const open = async () => {
    if (project) moveInto(folder, project);
    if (shared.layout) await changeSettings(editor, settings);
    else {
      await page.setViewportSize(VIEWPORT);
      writeSettings(server.settingsFile, settings);
      await editor.open(project?.at(workspaceFile ?? ''), { extension });
      shared.layout = await layoutOf(editor);
    }
    await page.setViewportSize(viewport ?? VIEWPORT);
  };
  return { editor, opened: open() };
}

async function startShared() {
  const profile = fs.mkdtempSync(path.join(scratch, 'profile-'));
  const extensions = await extensionsFolder();
  const builtIns = await linkBuiltIns(scratch);
  const browser = await browserOptions([NO_OPTIMIZING]);
  // Only a persistent context keeps compiled code. With no name, its folder is a temporary one.
  const [server, context] = await Promise.all([
    startCodeServer({
      profile,
      extensions,
      builtIns,
      asksForTrust: true,
      env: { ...env, ...NO_MODEL_ENV, HOME: profile },
    }),
    chromium.launchPersistentContext('', { ...browser, reducedMotion: 'reduce' }),
  ]);
  fs.writeFileSync(path.join(server.settingsFile, '../keybindings.json'), JSON.stringify(KEY_BINDINGS));
  context.setDefaultTimeout(PATIENCE_MS);
  return { profile, server, context, page: context.pages()[0] };
}

async function stopShared() {
  const stopping = shared;
  shared = undefined;
  await stopping?.context.close();
  await stopping?.server.stop();
}

async function keepWindow(editor) {
  await shared.page.setViewportSize(VIEWPORT);
  await tidy(editor, shared.layout);
  await shared.context.clearPermissions();
  // A chat that has left the page may still be writing its last files.
  await eventually(() => emptyProfile(KEPT_FOR_WINDOW));
}

function giveUpWindow(error) {
  console.warn(`The window could not be tidied, so the next journey opens another. ${error.stack}`);
  return closeWindow();
}

async function closeWindow() {
  const { server, context, page } = shared;
  shared.layout = undefined;
  for (const window of context.pages()) {
    // A window that is left, unlike one that is closed, always tells its extension host to end.
    await window.goto(`${server.url}/healthz`);
    if (window !== page) await window.close();
  }
  await eventually(() => server.extensionHosts().length === 0);

  await page.evaluate(() => globalThis.sessionStorage.clear());
  const devTools = await context.newCDPSession(page);
  const storageTypes = 'cookies,indexeddb,local_storage,file_systems';
  await devTools.send('Storage.clearDataForOrigin', { origin: server.url, storageTypes });
  await devTools.detach();
  await context.clearPermissions();
  emptyProfile(KEPT_FOR_SERVER);
}

function emptyProfile(kept, below = '.') {
  for (const name of fs.readdirSync(path.join(shared.profile, below))) {
    const entry = path.posix.join(below, name);
    if (kept.some((one) => one.startsWith(`${entry}/`))) emptyProfile(kept, entry);
    else if (!kept.includes(entry)) fs.rmSync(path.join(shared.profile, entry), { recursive: true, maxRetries: 5 });
  }
}
