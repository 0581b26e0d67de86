import fs from 'node:fs';
import path from 'node:path';

export interface Shell {
  /** As the model is told. */
  name: string;
  argv(command: string): [string, ...string[]];
}

const bash: Shell = { name: 'bash', argv: (command) => ['bash', '-c', command] };
const sh: Shell = { name: 'sh', argv: (command) => ['/bin/sh', '-c', command] };
const powerShell: Shell = {
  name: 'Windows PowerShell 5.1, which has no && or ||',
  argv: (command) => [
    'powershell.exe',
    '-NoProfile',
    '-NonInteractive',
    '-ExecutionPolicy',
    'Bypass',
    '-Command',
    command,
  ],
};

/** Never a login shell: commands get the environment that the host was started with. */
export function systemShell(): Shell {
  if (process.platform === 'win32') return powerShell;
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return folders.some((folder) => fs.existsSync(path.join(folder, 'bash'))) ? bash : sh;
}
