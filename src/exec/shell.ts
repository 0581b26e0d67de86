import { platform } from '../platform/platform.js';
import type { Argv } from '../platform/types.js';
import { programPath } from './program-path.js';
import { hasInput, runProcess, type ProcessOptions, type ProcessResult } from './run-process.js';

/** Quotes a word for the system's shell, if it needs quotes. */
export function shellQuote(word: string): string {
  return platform.shell().quote(word);
}

/** A command line, or a program with its arguments. */
export type Command = string | Argv;

export function lineOf(command: Command): string {
  return typeof command === 'string' ? command : command.map(shellQuote).join(' ');
}

/** Runs a command in the system's shell, without a sandbox. */
export function runInShell(
  command: Command,
  place: { cwd: string; env: NodeJS.ProcessEnv },
  options: ProcessOptions,
): Promise<ProcessResult> {
  // PowerShell would pass a program's streams on line by line, and npm installs programs as files that only cmd starts.
  if (typeof command !== 'string' && platform.shell().syntax === 'powershell')
    return runProcess([programPath('cmd'), '/d', '/c', ...command], place, options);
  const { argv, env } = platform.shell().launch(lineOf(command), { env: place.env, isFilter: hasInput(options) });
  return runProcess(argv, { cwd: place.cwd, env }, options);
}
