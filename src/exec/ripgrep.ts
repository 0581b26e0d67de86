import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import type { Options } from 'execa';
import { Refusal } from '../base/errors.js';
import { platform } from '../platform/platform.js';
import { withFoldersOnPath } from '../platform/search-path.js';
import { runProgram } from './run-program.js';

export interface Match {
  path: string;
  line: number;
  text: string;
  /** The line is only near a match. */
  isContext?: boolean;
}

export interface Query {
  pattern: string;
  ignoresCase?: boolean | undefined;
  isMultiline?: boolean | undefined;
  /** Lines of context. */
  before?: number;
  after?: number;
  /** Only the first match in each file is wanted. */
  isOnePerFile?: boolean;
}

export interface SearchOptions {
  limit: number;
  signal: AbortSignal;
}

/** Windows allows a command line 32,767 characters. */
const BATCH_CHARACTERS = 24_000;
const FLAGS = ['--null', '--with-filename', '--line-number', '--crlf'];
/** A file that has gone since it was listed, or that the user cannot read either, does not spoil a search. */
const SKIPPED_FILE = new RegExp(`^rg: \\./.*\\(os error (${platform.isPosix ? '1|2|13|20|21' : '2|3|5|32'})\\)$`);
/** What `--stats` prints after a complete search. Exit code 1 can mean no match, or that Windows killed the process. */
const SUMMARY = /\n\d+ matches\r?\n[\w\s.]+$/;
const LONG_LINES = ['--max-columns=300', '--max-columns-preview'];

/** The first `limit` lines that a query finds in `files`, which are relative to `cwd`, in their order. */
export async function ripgrep(
  { pattern, ignoresCase, isMultiline, before = 0, after = 0, isOnePerFile }: Query,
  files: string[],
  { cwd, limit, signal }: SearchOptions & { cwd: string },
): Promise<Match[]> {
  const matches: Match[] = [];
  const wanted = [
    ...(ignoresCase ? ['--ignore-case'] : []),
    ...(isMultiline ? ['--multiline', '--multiline-dotall'] : []),
    ...[`--before-context=${before}`, `--after-context=${after}`, `--max-count=${isOnePerFile ? 1 : limit}`],
  ];
  for (const batch of batches(files)) {
    const args = [...FLAGS, ...LONG_LINES, ...wanted, '--threads=1', '--regexp', pattern, '--', ...batch];
    const output = await run(args, { cwd, cancelSignal: signal, stdin: 'ignore' });
    for (const [, file = '', line, mark, text = ''] of output.matchAll(/^\.\/([^\0\n]*)\0(\d+)([:-])(.*)/gm)) {
      if (matches.push({ path: file, line: Number(line), text, isContext: mark === '-' }) === limit) return matches;
    }
  }
  return matches;
}

/** The globs of one of ripgrep's types of file, such as "py". Undefined if it has no such type. */
export async function globsOfType(type: string): Promise<string[] | undefined> {
  const { stdout } = await runProgram(rgPath, ['--no-config', '--type-list'], {});
  const line = stdout.split(/\r?\n/).find((candidate) => candidate.startsWith(`${type}: `));
  return line?.slice(type.length + 2).split(', ');
}

/** An environment in which `rg` is found. The user's own comes first. */
export function withRipgrep(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return withFoldersOnPath(env, { last: [path.dirname(rgPath)] });
}

/** The files below `cwd`, except ignored ones, that hold one of the texts. Stdin keeps the texts out of `ps`. */
export async function filesWithAny(texts: string[], cwd: string, flags: string[] = []): Promise<string[]> {
  const scope = ['--hidden', '--glob=!.git', '--max-filesize=2M', '--path-separator=/'];
  const args = [...scope, ...flags, '--null', '--files-with-matches', '--fixed-strings', '--file=-', './'];
  const output = await run(args, { cwd, input: texts.join('\n') });
  return output.split('\0').flatMap((file) => file.slice('./'.length) || []);
}

/** Ripgrep's output. Throws if it did not search to the end, since that must not be taken for a search without matches. */
async function run(
  args: string[],
  options: Pick<Options, 'cwd' | 'cancelSignal' | 'stdin' | 'input'>,
): Promise<string> {
  const result = await runProgram(rgPath, ['--no-config', '--no-ignore-messages', '--stats', ...args], {
    ...options,
    reject: false,
  });
  options.cancelSignal?.throwIfAborted();
  const { exitCode, signal, stdout, stderr } = result;
  const errors = stderr.split(/\r?\n/).filter((line) => line !== '' && !SKIPPED_FILE.test(line));
  const advice = stderr.includes('regex parse error') ? '\nFor a plain ( [ { or *, put a backslash before it.' : '';
  if (errors.length > 0) throw new Refusal(errors.join('\n').replace(/^rg: /, '') + advice);
  const summary = stdout.search(SUMMARY);
  if (summary >= 0 && (exitCode === 0 || exitCode === 1 || (exitCode === 2 && stderr !== '')))
    return stdout.slice(0, summary);
  const end = signal ? `was killed by ${signal}` : `ended with exit code ${exitCode ?? ''} before it had finished`;
  const cause = signal || exitCode !== undefined ? end : `did not run (${result.originalMessage ?? rgPath})`;
  throw new Refusal(`The search failed: ripgrep ${cause}. There may be matches.`, { fault: 'system' });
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
    batch = [];
    length = 0;
  }
  if (batch.length > 0) yield batch;
}
