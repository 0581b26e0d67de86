import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { unlessMissing } from '../../base/errors.js';
import type { SandboxRemedy } from '../../protocol/events/permissions.js';
import { copyOrClone, openExclusively } from '../files.js';
import { outputOf } from '../output-of.js';
import { findOnPath } from '../search-path.js';
import type { Platform, Shell } from '../types.js';
import { RecursiveWatcher } from '../watch/recursive-watcher.js';
import { directoryChanges } from './directory-changes.js';
import { findGitBash } from './git-bash.js';
import { startInJob } from './job.js';
import { powerShell } from './powershell.js';

const UV_FS_O_EXLOCK = 0x1000_0000;
/** The id of the account that Windows itself runs as. */
const SYSTEM = '*S-1-5-18';
const POINTER = 'tiller-replicas.txt';

let wsl: Promise<SandboxRemedy | undefined> | undefined;
let chosen: { searchPath: string | undefined; shell: Shell } | undefined;

export const windows: Platform = {
  name: 'Windows',
  isPosix: false,
  ignoresCase: true,
  hasProc: false,
  sandbox: undefined,
  sandboxRemedy: () => (wsl ??= findWsl()),
  cacheFolder: localAppData,
  privateFolder,
  makePrivateFolder,
  administratorsFolder: () => path.join(programData(), 'Tiller'),
  findProgram: (name) => findOnPath(['.exe', '.cmd', '.bat'].map((ending) => name + ending)),
  browserPaths: () =>
    [
      'Google/Chrome/Application/chrome.exe',
      'Microsoft/Edge/Application/msedge.exe',
      'Chromium/Application/chrome.exe',
    ].flatMap((program) =>
      [process.env.ProgramFiles, process.env['ProgramFiles(x86)'], localAppData()].flatMap((folder) =>
        folder ? path.join(folder, program) : [],
      ),
    ),
  start: startInJob,
  openLocked: (file) => openExclusively(file, UV_FS_O_EXLOCK),
  watchTree: (root, listener, options) => new RecursiveWatcher(directoryChanges, root, listener, options),
  minWatchedEntries: 1000,
  lowerThreadPriority: () => undefined,
  copyLargeFile: copyOrClone,

  /** The search is slow here, and every quoted word asks for the shell. */
  shell() {
    const searchPath = process.env.PATH;
    if (!chosen || chosen.searchPath !== searchPath) chosen = { searchPath, shell: findShell() };
    return chosen.shell;
  },
};

function findShell(): Shell {
  const gitBash = findGitBash();
  if (gitBash) return gitBash;
  const latest = findOnPath(['pwsh.exe']);
  return latest
    ? powerShell(latest, 'PowerShell 7')
    : powerShell(systemProgram('WindowsPowerShell/v1.0/powershell.exe'), 'Windows PowerShell 5.1');
}

async function findWsl(): Promise<SandboxRemedy | undefined> {
  const listing = await outputOf(systemProgram('wsl.exe'), ['--list', '--quiet']);
  return hasOwnDistribution(listing ?? '') ? { kind: 'wsl' } : undefined;
}

/** WSL prints UTF-16 unless `WSL_UTF8` is set. Docker and Podman keep distributions for themselves. */
export function hasOwnDistribution(listing: string): boolean {
  return /^(?!docker-desktop|podman-|rancher-desktop)\w/m.test(listing.replaceAll('\0', ''));
}

/** Any user can make a folder in ProgramData. So this one has a name that none can guess, which the profile records. */
function privateFolder(): string | undefined {
  const folder = unlessMissing(() => fs.readFileSync(path.join(localAppData(), POINTER), 'utf8'));
  return folder !== undefined && fs.existsSync(folder) ? folder : undefined;
}

function makePrivateFolder(): string {
  const folder = fs.mkdtempSync(path.join(programData(), 'tiller-'));
  const user = [process.env.USERDOMAIN, os.userInfo().username].filter(Boolean).join('\\');
  const grants = [user, SYSTEM].flatMap((account) => ['/grant:r', `${account}:(OI)(CI)F`]);
  // The folder is open to all users until it stops inheriting their rights.
  execFileSync(systemProgram('icacls.exe'), [folder, '/inheritance:r', ...grants], {
    windowsHide: true,
    stdio: 'pipe',
  });
  fs.mkdirSync(localAppData(), { recursive: true });
  fs.writeFileSync(path.join(localAppData(), POINTER), folder);
  return folder;
}

function localAppData(): string {
  return process.env.LOCALAPPDATA ?? path.join(os.homedir(), 'AppData', 'Local');
}

function systemProgram(name: string): string {
  return path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

function programData(): string {
  return process.env.ProgramData ?? 'C:\\ProgramData';
}
