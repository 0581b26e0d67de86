// Finds desktop VS Code where it is usually installed, or else downloads it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cacheFolder, findProgram, hasDisplay } from './programs.js';

/** Each installation as its program, and its `code` command. */
export function usualPlaces(platform = process.platform, env = process.env, home = os.homedir()) {
  const within = (folders, programs, command) =>
    folders.flatMap((folder) =>
      programs.map((name) => ({ program: path.join(folder, name), command: path.join(folder, command) })),
    );
  if (platform === 'darwin') {
    const apps = ['/Applications', path.join(home, 'Applications')].map(
      (top) => `${top}/Visual Studio Code.app/Contents`,
    );
    return within(apps, ['MacOS/Code', 'MacOS/Electron'], 'Resources/app/bin/code');
  }
  if (platform !== 'win32') return within(['/usr/share/code', '/opt/visual-studio-code'], ['code'], 'bin/code');
  const tops = [env.LOCALAPPDATA && path.join(env.LOCALAPPDATA, 'Programs'), env.ProgramFiles].filter(Boolean);
  return within(
    tops.map((top) => path.join(top, 'Microsoft VS Code')),
    ['Code.exe'],
    'bin/code.cmd',
  );
}

/** The command of an installed editor that is built on VS Code. */
export function installedCommand() {
  return findProgram('code') ?? installed()?.command ?? findProgram('code-insiders', 'codium', 'cursor');
}

/** Whether `TILLER_EDITOR` and this machine allow for a desktop editor. */
export function wantsDesktop() {
  const wanted = process.env.TILLER_EDITOR;
  if (wanted && !['desktop', 'code-server'].includes(wanted))
    throw new Error(`TILLER_EDITOR is "${wanted}", but must be desktop or code-server.`);
  return wanted ? wanted === 'desktop' : hasDisplay();
}

/** The installed VS Code, or else a downloaded one. Undefined if the download fails. */
export async function findOrDownload() {
  if (installed()) return installed();
  const { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
  try {
    const program = await downloadAndUnzipVSCode({ cachePath: path.join(cacheFolder, 'vscode') });
    return { program, command: resolveCliPathFromVSCodeExecutablePath(program) };
  } catch (error) {
    console.log(`VS Code is not installed, and could not be downloaded: ${error.message}`);
    return undefined;
  }
}

function installed() {
  return usualPlaces().find(({ program }) => fs.existsSync(program));
}
