import os from 'node:os';
import path from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { platform } from '../platform/platform.js';
import { withFoldersOnPath } from '../platform/search-path.js';
import { firstResults, type Task } from './first-results.js';
import { runRipgrep } from './ripgrep-process.js';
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

/** Windows allows a command line 32,767 characters. Linux and macOS allow 256 KB or more, with the environment. */
const MAX_BATCH_BYTES = platform.isPosix ? 100_000 : 24_000;
/** Ripgrep searches this many ordinary files in the time that it takes to start. */
const MIN_BATCH_FILES = 200;
const FLAGS = ['--null', '--with-filename', '--line-number', '--crlf', '--line-buffered'];
const LONG_LINES = ['--max-columns=300', '--max-columns-preview'];
const MATCH = /^\.\/([^\0\n]*)\0(\d+)([:-])(.*)/gm;

/**
 * The first `limit` lines that a query finds in `files`, which are relative to `cwd`, in their order. Ripgrep's own
 * threads would mix that order, so each core gets a process with one thread.
 */
export function ripgrep(
  { pattern, ignoresCase, isMultiline, before = 0, after = 0, isOnePerFile }: Query,
  files: string[],
  { cwd, limit, signal }: SearchOptions & { cwd: string },
): Promise<Match[]> {
  const wanted = [
    ...(ignoresCase ? ['--ignore-case'] : []),
    ...(isMultiline ? ['--multiline', '--multiline-dotall'] : []),
    ...[`--before-context=${before}`, `--after-context=${after}`, `--max-count=${isOnePerFile ? 1 : limit}`],
  ];
  const args = [...FLAGS, ...LONG_LINES, ...wanted, '--threads=1', '--regexp', pattern, '--'];
  const concurrency = os.availableParallelism();
  function* searches(): Generator<Task<Match>> {
    for (const batch of batches(files, Math.max(MIN_BATCH_FILES, files.length / concurrency)))
      yield (report, stop) => runRipgrep([...args, ...batch], { cwd, signal: stop, onOutput: matchReader(report) });
  }
  return firstResults(searches(), { limit, concurrency, signal });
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
  let output = '';
  await runRipgrep(args, { cwd, input: texts.join('\n'), onOutput: (text) => (output += text) });
  // The last part is the summary.
  return output
    .split('\0')
    .slice(0, -1)
    .map((file) => file.slice('./'.length));
}

/** Takes ripgrep's output in pieces, and reports each match once its line is complete. */
function matchReader(report: (match: Match) => void): (text: string) => void {
  let unfinished = '';
  return (piece) => {
    const output = unfinished + piece;
    const end = output.lastIndexOf('\n') + 1;
    unfinished = output.slice(end);
    for (const [, file = '', line, mark, text = ''] of output.slice(0, end).matchAll(MATCH))
      report({ path: file, line: Number(line), text, isContext: mark === '-' });
  };
}

function* batches(files: string[], maxFiles: number): Generator<string[]> {
  let batch: string[] = [];
  let bytes = 0;
  for (const file of files) {
    // The prefix keeps a file named "-" from meaning standard input.
    batch.push(`./${file}`);
    bytes += Buffer.byteLength(file) + 5;
    if (bytes < MAX_BATCH_BYTES && batch.length < maxFiles) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}
