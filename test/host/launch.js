// Runs the suite of this folder inside a real extension host: desktop VS Code where it can be had, else code-server.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { format } from 'node:util';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { startCodeServer } from '../../scripts/code-server.js';
import { findOrDownload, wantsDesktop } from '../../scripts/desktop-editor.js';
import { launchBrowser, removeProfile } from '../../scripts/editor-driver.js';
import { LEAN_SETTINGS, linkBuiltIns, NO_OPTIMIZING } from '../support/lean-editor.js';

const TIME_LIMIT_MS = 600_000;
const WORKBENCH_CHATTER = /^(\[|Resolv|Creating a socket|Ignoring fetching|Updating additional)/;

const extension = process.cwd();
const modelsExtension = path.resolve('test/host/models-extension');
const suite = path.resolve('out/host-suite.cjs');
const profile = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-host-')));
const folder = path.join(profile, 'a project');
fs.mkdirSync(path.join(folder, '.vscode'), { recursive: true });
// In that folder the editor never notices a write by itself, so a test can type before it has.
const settings = { 'files.watcherExclude': { '**/unwatched/**': true } };
fs.writeFileSync(path.join(folder, '.vscode', 'settings.json'), JSON.stringify(settings));

await build({
  entryPoints: ['test/host/suite.js'],
  outfile: suite,
  bundle: true,
  platform: 'node',
  external: ['vscode', 'mocha'],
  // Its default build loads its parts in a way that cannot be bundled.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  loader: { '.md': 'text' },
  logLevel: 'warning',
});
const desktop = wantsDesktop() ? (await findOrDownload())?.program : undefined;
if (!desktop && process.env.TILLER_EDITOR === 'desktop') process.exit(1);
console.log(`The host suite runs in ${desktop ? 'desktop VS Code' : 'code-server'}.`);
process.exitCode = await (desktop ? runOnDesktop(desktop) : runInCodeServer()).finally(() => removeProfile(profile));

function runOnDesktop(vscodeExecutablePath) {
  const launchArgs = [folder, '--disable-extensions', '--user-data-dir', path.join(profile, 'data')];
  return runTests({
    vscodeExecutablePath,
    launchArgs,
    extensionDevelopmentPath: [extension, modelsExtension],
    extensionTestsPath: suite,
  });
}

async function runInCodeServer() {
  // A browser takes only one extension under development.
  fs.cpSync(modelsExtension, path.join(profile, 'extensions', 'models'), { recursive: true });
  const builtIns = await linkBuiltIns(profile);
  const server = await startCodeServer({ profile, builtIns, settings: LEAN_SETTINGS, env: { HOME: profile } });
  const browser = await launchBrowser([NO_OPTIMIZING]);
  try {
    const page = await browser.newPage({ reducedMotion: 'reduce' });
    let finish;
    const exited = new Promise((resolve) => (finish = resolve));
    await page.exposeFunction('codeAutomationExit', finish);
    await page.exposeFunction('codeAutomationLog', (_, args) => {
      const line = format(...args);
      if (!WORKBENCH_CHATTER.test(line)) console.log(line);
    });

    const payload = server.payload({ extensionDevelopmentPath: extension, extensionTestsPath: suite });
    await page.goto(`${server.url}/?folder=${encodeURIComponent(folder)}&${payload}`);
    const code = await Promise.race([exited, sleep(TIME_LIMIT_MS, undefined, { ref: false })]);
    if (code === undefined) throw new Error(`The host suite did not finish in ${TIME_LIMIT_MS / 1000} s.`);
    return code;
  } finally {
    await browser.close();
    await server.stop();
  }
}
