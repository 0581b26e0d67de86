import fs from 'node:fs';
import path from 'node:path';

export interface Shell {
  /** The name that the model is told. */
  name: string;
  argv(command: string): [string, ...string[]];
}

const bash: Shell = { name: 'bash', argv: (command) => ['bash', '-c', command] };
const sh: Shell = { name: 'sh', argv: (command) => ['/bin/sh', '-c', command] };

/** Left to itself, PowerShell writes in the console's code page, draws progress bars, and turns every exit code into 0 or 1. */
function powerShell(program: string, name: string): Shell {
  const opening =
    "$ProgressPreference = 'SilentlyContinue'; $OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new()";
  const closing = 'if (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }';
  const flags = ['-NoProfile', '-NonInteractive', '-ExecutionPolicy', 'Bypass', '-Command'];
  return { name, argv: (command) => [program, ...flags, `${opening}\n${command}\n${closing}`] };
}

/** Quotes a word for the system's shell, if it needs quotes. */
export function shellQuote(word: string): string {
  if (/^[\w./:=-]+$/.test(word)) return word;
  return process.platform === 'win32' ? `'${word.replace(/['‘-‛]/g, '$&$&')}'` : singleQuoted(word);
}

/** Quotes text for a POSIX shell, and for git, which reads the same quotes on every system. */
export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Never a login shell: commands get the environment that the host was started with. */
export function systemShell(): Shell {
  if (process.platform !== 'win32') return isOnPath('bash') ? bash : sh;
  if (isOnPath('pwsh.exe')) return powerShell('pwsh.exe', 'PowerShell 7');
  return powerShell('powershell.exe', 'Windows PowerShell 5.1, which has no && or ||');
}

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(path.delimiter).some((folder) => fs.existsSync(path.join(folder, program)));
}
