import { shellQuote } from '../exec/shell.js';

/** A task as one command line, with its folder as wherever that starts. Undefined if it has other variables. */
export function lineOf(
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
