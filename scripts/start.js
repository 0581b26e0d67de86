// Opens an editor with Tiller on a fresh copy of the example project.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';
import { installTiller, startCodeServer } from './code-server.js';
import { DEMO_MODEL, demoReply } from './demo-script.js';
import { findOrDownload, installedCommand, wantsDesktop } from './desktop-editor.js';
import { cacheFolder, exitIfMissing, requireCodeServer } from './programs.js';
import { startScriptedModel } from './scripted-model.js';

const desktop = wantsDesktop() && (installedCommand() ?? (await findOrDownload())?.command);
if (!desktop) {
  await requireCodeServer().catch((error) => {
    console.error(
      'There is no editor to open. Install VS Code from https://code.visualstudio.com, or get code-server:',
    );
    exitIfMissing(error);
  });
}

const folder = path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'tiller-')), 'invoice');
fs.cpSync('examples/invoice', folder, { recursive: true });
const readme = path.join(folder, 'README.md');

// The demo is offered through the environment, and a model in the editor's settings outranks that.
const demo = process.env.TILLER_MODEL ? undefined : await startScriptedModel((request) => demoReply(request));
const env = demo && { TILLER_MODEL: DEMO_MODEL, OPENAI_BASE_URL: demo.url, OPENAI_API_KEY: '' };
console.log(
  demo
    ? '\nUnless you have set up a model in the editor, Tiller talks to a scripted demo, not a real model.'
    : `\nUnless you have set up a model in the editor, Tiller uses ${process.env.TILLER_MODEL}.`,
);

if (desktop) {
  console.log('Opening VS Code. Press Ctrl+C here when you are done.');
  await execa(desktop, ['--new-window', `--extensionDevelopmentPath=${process.cwd()}`, folder, readme], { env });
} else {
  const profile = path.join(cacheFolder, 'profile');
  const password = randomBytes(12).toString('base64url');
  await installTiller(profile);
  const server = await startCodeServer({ profile, env, password, settings: { 'workbench.startupEditor': 'readme' } });
  console.log(`\nOpen      ${server.url}/?folder=${encodeURIComponent(folder)}\nPassword  ${password}`);
  console.log('\nThere, press F1 and run "Tiller: Run Goal…". Press Ctrl+C here when you are done.');
  await server.ended;
  demo?.close();
}
