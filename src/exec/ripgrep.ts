import { rgPath } from '@vscode/ripgrep';
import { Refusal } from '../store/errors.js';
import { runProgram } from './run-program.js';

export interface Match {
  path: string;
  line: number;
  text: string;
}

/** Windows allows a command line 32,767 characters. */
const BATCH_CHARACTERS = 24_000;
const FLAGS = ['--no-config', '--no-messages', '--null', '--with-filename', '--line-number', '--crlf'];
const LONG_LINES = ['--max-columns=300', '--max-columns-preview'];

/** The first `limit` matches of a regular expression in `files`, which are relative to `cwd`, in their order. */
export async function ripgrep(
  pattern: string,
  files: string[],
  { cwd, limit, signal }: { cwd: string; limit: number; signal: AbortSignal },
): Promise<Match[]> {
  const matches: Match[] = [];
  for (const batch of batches(files)) {
    const args = [...FLAGS, ...LONG_LINES, `--max-count=${limit}`, '--threads=1', '--regexp', pattern, '--', ...batch];
    const result = await runProgram(rgPath, args, { cwd, cancelSignal: signal, stdin: 'ignore', reject: false });
    signal.throwIfAborted();
    if (result.exitCode === undefined) throw new Error(`ripgrep did not run: ${result.shortMessage ?? rgPath}`);
    if (result.stderr) throw new Refusal(result.stderr.replace(/^rg: /, ''));
    for (const [, path = '', line, text = ''] of result.stdout.matchAll(/^\.\/([^\0\n]*)\0(\d+):(.*)/gm)) {
      if (matches.push({ path, line: Number(line), text }) === limit) return matches;
    }
  }
  return matches;
}

/** A pattern that matches just this text. */
export function literally(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

function* batches(files: string[]): Generator<string[]> {
  let batch: string[] = [];
  let length = 0;
  for (const file of files) {
    // The prefix keeps a file named "-" from meaning standard input.
    batch.push(`./${file}`);
    length += file.length + 5;
    if (length < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, length] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}
