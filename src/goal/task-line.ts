import { shellQuote } from '../exec/shell.js';

/** An editor task as a command line that runs from the workspace. Undefined if it uses unknown variables. */
export function taskCommandLine(
  task: { command: string; args: string[]; isShell: boolean; cwd: string | undefined },
  root: string,
): string | undefined {
  const relative = (text: string): string => text.replace(/\$\{workspace(Folder|Root)\}/g, '.').replaceAll(root, '.');
  const program = task.isShell ? relative(task.command) : shellQuote(relative(task.command));
  const line = [program, ...task.args.map((arg) => shellQuote(relative(arg)))].join(' ');
  const folder = relative(task.cwd ?? '.');
  const command = folder === '.' ? line : `cd ${shellQuote(folder)} && ${line}`;
  return command.includes('${') ? undefined : command;
}
