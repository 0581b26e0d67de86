import { platform } from '../platform/platform.js';
import { runProcess, type ProcessOptions, type ProcessResult } from './run-process.js';

/** Quotes a word for the system's shell, if it needs quotes. */
export function shellQuote(word: string): string {
  return platform.shell().quote(word);
}

/** Runs a command line in the system's shell, without a sandbox. */
export function runInShell(
  line: string,
  place: { cwd: string; env: NodeJS.ProcessEnv },
  options: ProcessOptions,
): Promise<ProcessResult> {
  const { argv, env } = platform.shell().launch(line, { env: place.env, isFilter: options.input !== undefined });
  return runProcess(argv, { cwd: place.cwd, env }, options);
}
