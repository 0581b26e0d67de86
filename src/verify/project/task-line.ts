import { shellQuote } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';

/** A backslash, a script or variable of PowerShell's, or a switch that bash would take for a path. */
const NOT_FOR_BASH = /\\|\.ps1\b|\$env:| \/\w/i;

/** An editor task as a command line that runs from the workspace. Undefined if it uses unknown variables. */
export function taskCommandLine(
  task: { command: string; args: string[]; isShell: boolean; cwd: string | undefined },
  root: string,
): string | undefined {
  const relative = (text: string): string => text.replace(/\$\{workspace(Folder|Root)\}/g, '.').replaceAll(root, '.');
  const program = task.isShell ? relative(task.command) : shellQuote(relative(task.command));
  const written = [program, ...task.args.map((arg) => shellQuote(relative(arg)))].join(' ');
  // On Windows a task is written for PowerShell, also where Tiller has Git Bash.
  const needsPowerShell = !platform.isPosix && platform.shell().syntax === 'bash' && NOT_FOR_BASH.test(written);
  const line = needsPowerShell
    ? `powershell.exe -NoProfile -ExecutionPolicy Bypass -Command ${shellQuote(written.replace(/^['"]/, '& $&'))}`
    : written;
  const folder = relative(task.cwd ?? '.');
  const command = folder === '.' ? line : `cd ${shellQuote(folder)} && ${line}`;
  return command.includes('${') ? undefined : command;
}
