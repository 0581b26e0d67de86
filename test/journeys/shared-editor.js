// The journeys of one process share a server and a browser, whose caches of compiled code make a window open quickly.
// Each journey gets a new window and extension host, an empty home folder, and empty storage on both sides.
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
import { builtInExtensionsFolder } from '../../scripts/programs.js';
import { eventually } from '../support/script.js';

/** The built-in extensions that journeys need. Each of the others would add to the start of every window. */
const BUILT_INS = [
  ...['git', 'git-base', 'ipynb', 'json-language-features', 'media-preview', 'theme-defaults'],
  ...['javascript', 'json', 'log', 'markdown-basics', 'python'],
];
const NO_ANIMATION = { 'workbench.reduceMotion': 'on', 'editor.cursorBlinking': 'solid' };
/** A window does not live long enough to gain from V8's optimizing compilers. */
const NO_OPTIMIZING = '--js-flags=--max-opt=1';

/** What the running server needs of its profile. */
const KEPT = ['config.yaml', 'data', 'data/logs', 'data/code-server-ipc.sock'];

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-journeys-'));
const env = { NODE_COMPILE_CACHE: path.join(scratch, 'compiled') };
let shared;

// A worker of a parallel run has no hook after its last file. When it exits, its server and its browser are killed.
if (!process.env.MOCHA_WORKER_ID) after(stopShared);
process.once('exit', () => {
  shared?.server.ended.kill();
  fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

/**
 * Any option but `settings` and `viewport` costs a server and a browser of its own. Those are the options of
 * `startEditor`, and `moreBuiltIns`.
 */
export async function openEditor({ settings: given, viewport = VIEWPORT, ...own } = {}) {
  const settings = { ...NO_MODEL_SETTINGS, ...NO_ANIMATION, ...given };
  if (Object.keys(own).length > 0)
    return startEditor({ settings, viewport, env, builtIns: await linkBuiltIns(own.moreBuiltIns), ...own });

  shared ??= await startShared();
  const { server, page, profile } = shared;
  writeSettings(server.settingsFile, settings);
  await page.setViewportSize(viewport);
  // If a journey or the reset fails, the state of the server and the browser is unknown, so both start anew.
  return new Editor(page, server, profile, ({ hasFailed }) =>
    hasFailed ? stopShared() : reset(shared).catch(stopShared),
  );
}

async function linkBuiltIns(more = []) {
  const all = await builtInExtensionsFolder();
  if (!all) return undefined;
  const folder = fs.mkdtempSync(path.join(scratch, 'built-in-'));
  for (const name of ['node_modules', ...BUILT_INS, ...more])
    fs.symlinkSync(path.join(all, name), path.join(folder, name));
  return folder;
}

async function startShared() {
  const profile = fs.mkdtempSync(path.join(scratch, 'profile-'));
  const extensions = await extensionsFolder();
  const builtIns = await linkBuiltIns();
  const { executablePath, args } = await browserOptions();
  // Only a persistent context keeps compiled code. With no name, its folder is a temporary one.
  const [server, context] = await Promise.all([
    startCodeServer({ profile, extensions, builtIns, env: { ...env, ...NO_MODEL_ENV, HOME: profile } }),
    chromium.launchPersistentContext('', { executablePath, args: [...args, NO_OPTIMIZING], reducedMotion: 'reduce' }),
  ]);
  context.setDefaultTimeout(PATIENCE_MS);
  return { profile, server, context, page: context.pages()[0] };
}

async function stopShared() {
  const stopping = shared;
  shared = undefined;
  await stopping?.context.close();
  await stopping?.server.stop();
}

async function reset({ profile, server, context, page }) {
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

  const entries = ['.', 'data'].flatMap((folder) =>
    fs.readdirSync(path.join(profile, folder)).map((name) => path.posix.join(folder, name)),
  );
  for (const entry of entries.filter((one) => !KEPT.includes(one)))
    fs.rmSync(path.join(profile, entry), { recursive: true, maxRetries: 5 });
}
