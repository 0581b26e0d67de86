import { shellQuote } from '../../exec/shell.js';
import { platform } from '../../platform/platform.js';

const OF_POWERSHELL = /\\|\.ps1\b|\$env:/i;

/** An editor task as a command line that runs from the workspace. Undefined if it uses unknown variables. */
export function taskCommandLine(
  task: { command: string; args: string[]; isShell: boolean; cwd: string | undefined },
  root: string,
): string | undefined {
  const relative = (text: string): string => text.replace(/\$\{workspace(Folder|Root)\}/g, '.').replaceAll(root, '.');
  const program = task.isShell ? relative(task.command) : shellQuote(relative(task.command));
  const written = [program, ...task.args.map((arg) => shellQuote(relative(arg)))].join(' ');
  // The editor runs a task in PowerShell, also where Tiller has Git Bash.
  const needsPowerShell =
    task.isShell && !platform.isPosix && platform.shell().syntax === 'bash' && OF_POWERSHELL.test(program);
  const line = needsPowerShell ? `powershell.exe -NoProfile -Command ${shellQuote(written)}` : written;
  const folder = relative(task.cwd ?? '.');
  const command = folder === '.' ? line : `cd ${shellQuote(folder)} && ${line}`;
  return command.includes('${') ? undefined : command;
}
